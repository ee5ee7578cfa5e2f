//! The roles `ref`, `doc` and `download`, in reStructuredText and in MyST.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::files;
use super::names::{normal, similar};
use super::place::{Place, is_path, target_of};
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::page::MOST_WARNINGS;

pub fn undefined(place: &Place) -> Vec<Finding> {
    static ROLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[^A-Za-z:])[:{](ref|doc|download)[:}]`([^`]+)`").unwrap());
    let finding = |groups: regex::Captures| {
        let (content, span) = (&groups[2], groups.get(2)?.range());
        // `!` asks for no link, and a role that wraps in a grid table has other cells' text in it.
        let target = Some(target_of(content)).filter(|_| !content.starts_with('!') && !content.contains('|'))?;
        match &groups[1] {
            _ if !place.text.is_prose(span.start) => None,
            "ref" => label(place, &span, target),
            _ if !is_path(target) => None,
            "download" => files::file(place, &span, target),
            _ => {
                let names = place.resolved(target, span.start);
                let is_there = names.iter().any(|name| place.index.may_have_page(name));
                (!is_there).then(|| place.no_page(&span, target, &names[0]))
            }
        }
    };
    ROLE.captures_iter(place.text).filter_map(finding).take(MOST_WARNINGS).collect()
}

fn label(place: &Place, span: &Range<usize>, target: &str) -> Option<Finding> {
    let (index, name) = (place.index, normal(target));
    if index.labels.contains(&name) || name.contains("{{") {
        return None;
    }
    let meant = similar(&name, &index.labels);
    let message = format!("no page has the label `{name}`");
    let diagnostic = if index.settings.knows_other_sites {
        // Another site may have it, so only a typo is reported.
        meant.filter(|meant| strsim::damerau_levenshtein(meant, &name) == 1).map(|_| Diagnostic::warning(message))?
    } else {
        place.missing(message)
    };
    let help = meant.map_or("put the label above a title".to_owned(), |meant| format!("did you mean `{meant}`?"));
    Some(place.page.finding(Code::UndefinedReference, span, diagnostic.help(help)))
}
