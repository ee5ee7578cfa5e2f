//! Options that a scheduler does not have, and lines of options that it would not read as they are meant.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Form;
use crate::diagnostic::{Diagnostic, Severity};
use crate::example::{is_plain_language, is_shell_language};
use crate::scheduler::request::{Header, Name, OptionLine, misreadings};
use crate::scheduler::{Objection, misspellings};

pub fn unknown(Subject { config, page, listing }: &Subject) -> Vec<Finding> {
    let requests = listing.example.requests();
    let found = requests.iter().flat_map(|request| misspellings(request, &config.settings.audit.options));
    // A sentence may name an option only in part, or one of another version.
    let is_sure = |misspelt: &Objection| {
        listing.form != Form::Inline || misspelt.diagnostic.severity == Severity::Error && misspelt.meant().is_some()
    };
    found.filter(is_sure).map(|misspelt| page.finding_of(misspelt)).collect()
}

pub fn unread_lines(subject: &Subject) -> Vec<Finding> {
    let headers = subject.listing.example.headers.iter();
    let lines = headers.flat_map(|header| header.lines.iter().map(move |line| (header, line)));
    let with_options = lines.filter(|(_, line)| line.words.first().is_some_and(|word| word.text.starts_with('-')));
    with_options.filter_map(|(header, line)| unread(subject, header, line)).collect()
}

fn unread(Subject { page, listing, .. }: &Subject, header: &Header, line: &OptionLine) -> Option<Finding> {
    let (prefix, meant) = (&line.prefix, line.syntax.words().directive);
    // Without a shebang, the block may be a list of separate examples.
    let diagnostic = if header.has_shebang { Diagnostic::error } else { Diagnostic::warning };
    let help = format!("write `{meant}`");
    if prefix.text.contains([' ', '\t']) {
        let warning = Diagnostic::warning(format!("`{}` is only a comment to the scheduler", prefix.text));
        let help = format!("{help}, or `#{meant}` to show that the line is turned off");
        return (!is_turned_off(header, line, &listing.fence.text()))
            .then(|| page.finding(Code::MisspeltPrefix, &prefix.span, warning.help(help)));
    }
    if prefix.text != meant {
        let what = if prefix.text.starts_with('#') { "only a comment to the scheduler" } else { "run as a command" };
        let error = diagnostic(format!("`{}` is {what}", prefix.text)).help(help);
        return Some(page.finding(Code::MisspeltPrefix, &prefix.span, error).fixed_by(prefix.span.clone(), meant));
    }
    if line.is_late {
        let error = diagnostic(format!("this `{meant}` line comes after the first command, so it is ignored"));
        return Some(page.finding(Code::LateOption, &prefix.span, error.help("move it above that command")));
    }
    // In another language, the script is a string whose indentation the program may take off.
    let indent = line.indent.clone().filter(|_| {
        is_batch_language(&listing.fence.language) || header.has_shebang && listing.fence.text().starts_with("#!")
    })?;
    let error = diagnostic(format!("this `{meant}` line is indented, so it is ignored"));
    let finding = page.finding(Code::IndentedOption, &prefix.span, error.help("start it in the first column"));
    let is_blank = page.source.text.get(indent.clone()).is_some_and(|text| text.trim().is_empty());
    Some(if is_blank { finding.fixed_by(indent, "") } else { finding })
}

fn is_batch_language(language: &str) -> bool {
    is_shell_language(language) || is_plain_language(language)
}

/// A space after the `#` is also how editors turn a line off. The signs of that are another line with the same
/// option, or a comment that tells the reader so.
fn is_turned_off(header: &Header, line: &OptionLine, script: &str) -> bool {
    let name = |line: &OptionLine| {
        let options = line.syntax.options(line.syntax.words().submit, &line.words, true);
        options.first().map(|given| given.name.clone()).filter(|name| matches!(name, Name::Known(_)))
    };
    let script = script.to_lowercase();
    line.is_late
        || name(line).is_none()
        || line.words[0].text.strip_prefix("--").is_some_and(|name| name.len() < 3)
        || header.lines.iter().any(|other| other.is_for(line.syntax) && name(other) == name(line))
        || ["comment", "optional", "enable", "remove"].iter().any(|word| script.contains(word))
}

pub fn misread_lines(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let is_script = is_batch_language(&listing.fence.language) || listing.fence.text().starts_with("#!");
    let headers = listing.example.headers.iter().filter(|_| is_script);
    let found = headers.flat_map(|header| misreadings(&page.source.text, header));
    found
        .map(|misread| Finding {
            fix: misread.meant.map(|meant| (misread.span.clone(), meant)),
            ..page.finding(misread.kind.into(), &misread.span, misread.diagnostic)
        })
        .collect()
}
