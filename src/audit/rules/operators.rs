//! An `&` or `|` in the value of an option, where the shell ends the command.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::example::Call;
use crate::example::programs::{is_common, is_filter};
use crate::scheduler::words::is_scheduler_command;

pub fn unquoted(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let finding = |call: &Call| {
        let passage = &listing.example.passages[call.origin.0];
        let command = &passage.line.commands[call.origin.1];
        let (last, before) = (command.spans.last()?, command.words.iter().rev().nth(1)?);
        let (value, rest) = (&passage.text[last.clone()], passage.text[last.end..].split_whitespace().next()?);
        let right = passage.text[last.end..].strip_prefix(['&', '|'])?.trim_start_matches(['&', '|']);
        let right = &right[..right.find(|c: char| c.is_whitespace() || "&|;)`".contains(c)).unwrap_or(right.len())];
        let is_value = value.starts_with('-') || before.starts_with('-') && !before.contains('=');
        let is_address = value.contains("://") && value.contains('?') && rest.starts_with('&');
        let is_meant = if is_scheduler_command(call.program()) {
            is_value && !rest.starts_with("&&")
        } else {
            is_address
                || value.starts_with("--") && value.contains('=') && !rest.starts_with("&&") && !rest.starts_with("||")
        };
        let is_command = is_filter(right) || is_common(right) || right == "wait";
        let is_text = right.starts_with(|c: char| c.is_alphanumeric() || "%[".contains(c));
        // `--mode=a|b` may show the choices, unless it is in a real script or asks for a job.
        let shows_choices = rest.starts_with('|')
            && (value.contains(['[', '{']) && !value.contains("=[") && !value.starts_with('[') || right.ends_with('}'));
        if !call.is_sure || !is_meant || is_command || !is_text || shows_choices || !passage.is_bare(last.end - 1) {
            return None;
        }
        let sign = &rest[..1];
        let start = last.start + value.find('=').filter(|_| value.starts_with('-')).map_or(0, |at| at + 1);
        let whole = passage.span(start..last.end + rest.len());
        let typed = page.source.text.get(whole.clone())?;
        let error =
            Diagnostic::error(format!("the shell ends the command at this `{sign}`, and runs `{right}` as another"));
        let span = passage.span(last.end..last.end + 1);
        let finding = page.finding(Code::UnquotedOperator, &span, error.help(format!("write `\"{typed}\"`")));
        let is_plain = !typed.starts_with('-') && !typed.contains(['"', '\'', '`', ';', ')', '\\']);
        Some(if is_plain { finding.fixed_by(whole, format!("\"{typed}\"")) } else { finding })
    };
    listing
        .example
        .calls
        .iter()
        .filter(|call| !listing.example.passages[call.origin.0].fails)
        .filter_map(finding)
        .collect()
}
