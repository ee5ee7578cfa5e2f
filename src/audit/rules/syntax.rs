//! Scripts and commands that bash cannot parse.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::bash::Unfinished;
use crate::diagnostic::Diagnostic;
use crate::example::passage::{Kind, Passage, Row};
use crate::example::programs::is_common;
use crate::example::{is_gap, is_plain_language, is_shell_language};
use crate::scheduler::request::Origin;

pub fn unparsable(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let (example, fence) = (&listing.example, &listing.fence);
    let is_template = |line: &str| line.contains("{%") || line.contains("8<-");
    if fence.lines.iter().any(|line| is_template(&line.text)) {
        return Vec::new();
    }
    let finding = |passage: &Passage, is_whole: bool| {
        let (span, error) = fault(passage, is_whole)?;
        Some(page.finding(Code::ShellSyntax, &passage.span(span), error))
    };
    // A batch script needs no shebang to be whole.
    let is_job = matches!(&example.headers[..], [header] if header.has_commands && !header.has_shebang)
        && !example.is_transcript
        && !fence.language.contains("csh")
        && (is_shell_language(&fence.language) || is_plain_language(&fence.language))
        && fence.lines.first().is_some_and(|line| line.text.starts_with('#') && !line.text.starts_with("#!"));
    if is_job {
        let origins = fence.lines.iter().map(|line| Origin::of(&page.source.text, &line.text, line.span.clone()));
        let origins: Vec<Origin> = origins.collect();
        let rows = fence.lines.iter().zip(&origins).map(|(line, origin)| Row { text: &line.text, prompt: 0, origin });
        return Vec::from_iter(finding(&Passage::scan(Kind::Script, &Vec::from_iter(rows)), true));
    }
    let passages = example.passages.iter().filter(|passage| !passage.fails);
    let first = passages.filter_map(|passage| match passage.kind {
        Kind::Script => finding(passage, true),
        Kind::Typed | Kind::Labelled => finding(passage, false),
        Kind::Unsure | Kind::Document => None,
    });
    first.take(1).collect()
}

/// A passage that is not whole may show only the start or the end of a loop, or the form of a command.
fn fault(passage: &Passage, is_whole: bool) -> Option<(std::ops::Range<usize>, Diagnostic)> {
    let text = &passage.text;
    let has_gap = text.lines().any(is_gap);
    let counts = |at: usize| {
        let line = passage.line_at(at);
        // A special character or a broken continuation is the cause, and is reported as that.
        let has_other_cause = line.contains(['“', '”', '‘', '’'])
            || line.contains("&amp;")
            || line.contains("&gt;")
            || line.contains("\\ ") && line.contains('#');
        !has_other_cause
            && !is_gap(line)
            && (is_whole || line.split_whitespace().next().is_some_and(is_common) && !line.contains("..."))
    };
    if let Some(span) = passage.line.unexpected.clone() {
        let token = &text[span.clone()];
        let is_keyword = token.starts_with(char::is_alphabetic) || token == "}";
        // After a space, a bracket may start a remark, unless it is the value of an option.
        let before = text[..span.start].strip_suffix(' ').map(|before| before.rsplit(' ').next().unwrap_or_default());
        let is_value = |option: &str| {
            option.starts_with('-') && !option.contains('=') && passage.line_at(span.start).contains(['|', '&'])
        };
        let is_in_word = token == "(" && before.is_none_or(is_value);
        let help = match token {
            "(" | ")" => "put quotes around a bracket in an argument, or `#` before a comment",
            "|" | "&&" | "||" => "an operator needs a command before it: end the line above with it",
            "<" | ">" | ">>" => "a redirection needs a file after it",
            _ => "look for a missing `then`, `do` or `;` before it, or for a keyword too many",
        };
        let token = if token == "\n" { "the end of this line".to_owned() } else { format!("`{token}`") };
        let error = Diagnostic::error(format!("bash reports a syntax error at {token}")).help(help);
        let is_sure = if is_whole { !(has_gap && is_keyword) } else { is_in_word };
        return (is_sure && counts(span.start)).then_some((span, error));
    }
    let (span, unfinished) = (passage.line.unclosed.clone()?, passage.line.unfinished.as_ref()?);
    let is_quote = matches!(unfinished, Unfinished::Closer("'" | "\"" | "`" | ")"));
    let message = match unfinished {
        Unfinished::TooDeep => return None,
        Unfinished::NextLine => format!("no command follows this `{}`", &text[span.clone()]),
        _ => format!("this `{}` is never closed", &text[span.clone()]),
    };
    let error = Diagnostic::error(message).help(format!("bash waits for {unfinished}"));
    let is_sure =
        if is_whole { !has_gap } else { is_quote && passage.row_at(text.len()) == passage.row_at(span.start) };
    (is_sure && counts(span.start)).then_some((span, error))
}
