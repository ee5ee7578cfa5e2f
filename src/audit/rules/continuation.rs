//! Long commands whose lines do not join as their author meant.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::example::passage::{Kind, Passage};
use crate::example::programs::is_common;
use crate::page::MOST_WARNINGS;
use crate::scheduler::words::asks_for_a_job;

pub fn broken(subject: &Subject) -> Vec<Finding> {
    let example = &subject.listing.example;
    let mut found = Vec::new();
    for (index, passage) in example.passages.iter().enumerate().filter(|(_, passage)| !passage.fails) {
        let first = example.calls.get(example.calls.partition_point(|call| call.origin.0 < index));
        if passage.kind == Kind::Script || first.is_some_and(|call| call.origin.0 == index && call.is_sure) {
            found.extend(in_passage(subject, passage));
        }
    }
    found
}

fn is_option(line: &str) -> bool {
    let name = line.trim_start().strip_prefix('-').map(|rest| rest.strip_prefix('-').unwrap_or(rest));
    // `ls -l` starts its lines with a dash too.
    let is_mode = |name: &str| name.len() > 9 && name.bytes().take(9).all(|letter| b"rwxsStT-".contains(&letter));
    name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic()) && !is_mode(name))
}

fn in_passage(Subject { page, .. }: &Subject, passage: &Passage) -> Vec<Finding> {
    let finding = |span, diagnostic| page.finding(Code::BrokenContinuation, &passage.span(span), diagnostic);
    let lines: Vec<&str> = passage.text.split('\n').collect();
    let (mut found, mut start) = (Vec::new(), 0);
    // The line before this one ends in a backslash that works.
    let mut is_continued = false;
    for (index, line) in lines.iter().enumerate() {
        let below = lines.get(index + 1).copied().or(passage.output.as_ref().map(|output| output.text.as_str()));
        let comment = passage.line.comments.partition_point(|comment| comment.start < start);
        let comment =
            passage.line.comments.get(comment).map(|comment| comment.start - start).filter(|at| *at < line.len());
        let is_live = |at: usize| passage.is_bare(start + at) && !line[..at].ends_with('\\');
        let last = line.rfind('\\').filter(|at| is_live(*at));
        let after = last.map(|at| &line[at + 1..]);
        let (was_continued, code) = (is_continued, line[..comment.unwrap_or(line.len())].trim_end());
        is_continued = after == Some("");
        match (last, after) {
            _ if found.len() >= MOST_WARNINGS => break,
            (Some(at), Some(after)) if !after.is_empty() && after.trim().is_empty() && below.is_some() => {
                let error = Diagnostic::error("a space follows this backslash, so the command ends here");
                let blank = passage.span(start + at + 1..start + line.len());
                found.push(finding(start + at..start + at + 1, error.help("delete the space")).fixed_by(blank, ""));
            }
            (Some(at), Some(after)) if after.starts_with([' ', '\t']) && after.trim_start().starts_with('#') => {
                // The site does not show the mark of an annotation, and a reader may copy the line without it.
                let is_annotation = after.trim().starts_with("# (") || after.trim().starts_with("#(");
                let diagnostic = if is_annotation { Diagnostic::warning } else { Diagnostic::error };
                let error = diagnostic("a comment follows this backslash, so the command ends here");
                found.push(finding(start + at..start + at + 1, error.help("move the comment above the command")));
            }
            (Some(at), Some("")) if below.is_some_and(|below| starts_a_command(line, below)) => {
                let error = Diagnostic::error("this backslash makes the next command an argument of this one");
                found.push(finding(start + at..start + at + 1, error.help("delete the backslash")));
            }
            _ if is_continued || !passage.is_bare(start) && comment.is_none() => {}
            _ if code.trim().is_empty() => {
                let next = lines[index..]
                    .iter()
                    .map(|line| line.trim())
                    .find(|line| !line.is_empty() && !line.starts_with('#'));
                if was_continued && next.is_some_and(|next| comment.is_some() || is_option(next)) {
                    let what = if comment.is_some() { "comment" } else { "empty line" };
                    let error =
                        Diagnostic::error(format!("this {what} ends the command that the line above continues"));
                    found.push(finding(start..start + line.len(), error.help("take it out of the command")));
                }
            }
            _ if below.is_some_and(is_option) && passage.is_bare(start + code.len() - 1) => {
                let first = passage.text.split_whitespace().next().unwrap_or_default();
                let is_output = index + 1 == lines.len()
                    && !(below.is_some_and(|below| below.starts_with([' ', '\t']))
                        && (was_continued || asks_for_a_job(first)));
                // Each line of a list of options starts with a dash, and no line continues another.
                let is_sure =
                    passage.kind == Kind::Script || index == 0 || line.split_whitespace().next().is_some_and(is_common);
                let is_command = was_continued
                    || is_sure
                        && !is_option(line)
                        && passage
                            .line
                            .commands
                            .iter()
                            .any(|command| (start..start + line.len()).contains(&command.at));
                let is_pattern = below.is_some_and(|below| below.contains(')') && !below.contains('('));
                if !is_output && is_command && !is_pattern && !code.ends_with(':') && !line.contains("<<") {
                    let error =
                        Diagnostic::error("this line lacks a backslash, so the options below it are run as a command");
                    let end = start + code.floor_char_boundary(code.len() - 1)..start + code.len();
                    found.push(finding(end, error.help("end it with ` \\`")));
                }
            }
            _ => {}
        }
        start += line.len() + 1;
    }
    found
}

/// True if `below` is surely a command of its own, and `line` is one that starts no other.
fn starts_a_command(line: &str, below: &str) -> bool {
    let (own, mut next) = (line.split_whitespace().next().unwrap_or_default(), below.split_whitespace());
    let is_open = line.trim_end_matches(['\\', ' ']).ends_with(['&', '|', ';']);
    let next = next.next().filter(|_| !below.starts_with([' ', '\t']) && !is_open).unwrap_or_default();
    is_common(own) && ["module", "export", "cd"].contains(&next)
        || ["module", "export", "cd"].contains(&own) && asks_for_a_job(next)
}
