//! Variables that look like a scheduler's, and that the job will not have.

use std::ops::Range;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Form;
use crate::bash::word::is_in_name;
use crate::diagnostic::Diagnostic;
use crate::example::passage::{Kind, Passage};
use crate::page::MOST_WARNINGS;
use crate::scheduler::variables::{addressed_by, meant_by_prefix, owner};

/// One `$NAME` or `${NAME…}`.
struct Use<'a> {
    name: &'a str,
    /// That of the name, in the page.
    span: Range<usize>,
    /// The script provides for its absence, as in `${NAME:-1}` or `[ -n "$NAME" ]`.
    is_guarded: bool,
}

fn uses(passage: &Passage) -> impl Iterator<Item = Use<'_>> {
    let text = passage.text.as_str();
    let is_code = |at: usize| !passage.is_comment(at) && !passage.line.documents.iter().any(|body| body.contains(&at));
    text.match_indices('$').filter_map(move |(at, _)| {
        let start = at + 1 + usize::from(text[at + 1..].starts_with('{'));
        let end = text[start..].find(|c| !is_in_name(c)).map_or(text.len(), |length| start + length);
        let name = &text[start..end];
        let is_test = || ["-n ", "-z ", "-v "].iter().any(|test| text[..at].trim_end_matches('"').ends_with(test));
        let has_default = start > at + 1 && text[end..].trim_start_matches(':').starts_with(['-', '+', '=']);
        // `$SLURM_<NAME>` and `$SLURM_*` stand for many.
        let is_whole = !name.ends_with('_') || !text[end..].starts_with(['<', '*', '.', '$']);
        (name.len() > 3 && is_whole && is_code(at)).then(|| Use {
            name,
            span: passage.span(start..end),
            is_guarded: has_default || is_test(),
        })
    })
}

/// The uses of variables that neither the page nor the site's settings define.
fn undefined<'a>(subject: &Subject<'a>, is_suspect: impl Fn(&str) -> bool) -> Vec<Use<'a>> {
    let Subject { config, page, listing } = subject;
    let is_set = |name: &str| {
        let text = &page.source.text;
        text.match_indices(name).any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + name.len()..]);
            let is_named = ["setenv ", "for ", "read ", "read -r "].iter().any(|word| before.ends_with(word));
            !before.ends_with(is_in_name) && !before.ends_with('$') && (after.starts_with('=') || is_named)
        })
    };
    let passages = listing.example.passages.iter().filter(|passage| !passage.fails);
    let suspects = passages.flat_map(uses).filter(|found| is_suspect(found.name)).take(MOST_WARNINGS);
    suspects
        .filter(|found| !config.settings.audit.variables.iter().any(|own| own == found.name) && !is_set(found.name))
        .collect()
}

pub fn unknown(subject: &Subject) -> Vec<Finding> {
    let is_suspect = |name: &str| {
        let upper = name.to_uppercase();
        owner(&upper).map_or_else(
            || meant_by_prefix(name).is_some(),
            |own| !own.may_have(name) || upper != name && own.may_have(&upper) && name.starts_with(char::is_uppercase),
        )
    };
    let is_block = subject.listing.form != Form::Inline;
    let finding = |Use { name, span, is_guarded }: Use| {
        let Some(own) = owner(&name.to_uppercase()) else {
            let error = Diagnostic::error(format!("no scheduler sets `{name}`"));
            return Some(subject.page.finding(
                Code::UnknownVariable,
                &span,
                error.help(format!("did you mean `{}`?", meant_by_prefix(name)?)),
            ));
        };
        let message = format!("{} sets no variable `{name}`", own.title);
        // As in `out_$SLURM_JOB_ID_final`.
        let start = name
            .rmatch_indices('_')
            .map(|(at, _)| &name[..at])
            .find(|start| start.len() > own.prefix.len() && own.may_have(start));
        let diagnostic = match (own.meant(name), start) {
            (Some(meant), _) if meant.len() + 1 != name.len() || !name.ends_with('_') => {
                Diagnostic::error(message).help(format!("did you mean `{meant}`?"))
            }
            (_, Some(start)) if !name[start.len()..].contains(char::is_uppercase) => {
                Diagnostic::error(message).help(format!("write `${{{start}}}{}`", &name[start.len()..]))
            }
            _ if is_guarded || !is_block => return None,
            _ => Diagnostic::warning(message)
                .help(format!("if your site sets it, add \"{name}\" to `variables` under [audit] in runbook.toml")),
        };
        Some(subject.page.finding(Code::UnknownVariable, &span, diagnostic))
    };
    undefined(subject, is_suspect).into_iter().filter_map(finding).collect()
}

pub fn foreign(subject: &Subject) -> Vec<Finding> {
    let example = &subject.listing.example;
    if !example.passages.iter().any(|passage| passage.kind != Kind::Typed && passage.text.contains('$')) {
        return Vec::new();
    }
    let [own] = addressed_by(&subject.listing.fence.text())[..] else { return Vec::new() };
    let found = undefined(subject, |name| owner(name).is_some_and(|other| other.prefix != own.prefix));
    // A script that asks for one of a scheduler's variables first is written for several schedulers.
    let guarded: Vec<&str> =
        found.iter().filter(|found| found.is_guarded).filter_map(|found| Some(owner(found.name)?.prefix)).collect();
    let finding = |Use { name, span, .. }: &Use| {
        let other = owner(name).filter(|other| !guarded.contains(&other.prefix))?;
        let message = format!("`{name}` is a variable of {}, and this is a script for {}", other.title, own.title);
        let help = match own.counterpart(name) {
            Some(meant) => format!("write `{meant}`"),
            None => format!("if your site sets it, add \"{name}\" to `variables` under [audit] in runbook.toml"),
        };
        Some(subject.page.finding(Code::ForeignVariable, span, Diagnostic::warning(message).help(help)))
    };
    found.iter().filter_map(finding).collect()
}
