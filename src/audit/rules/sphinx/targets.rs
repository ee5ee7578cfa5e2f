//! reStructuredText's `name_`, which names a title or a target on its own page.

use std::sync::LazyLock;

use regex::Regex;

use super::names::{normal, similar};
use super::place::{Place, target_of};
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::page::{Format, MOST_WARNINGS};

pub fn undefined(Place { index, page, text, here }: &Place) -> Vec<Finding> {
    // All text in backticks is matched, so that no closing backtick is taken for an opening one.
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`([^`\s][^`]*)`(_*)|\*\*?[^*\s][^*\r\n]*\*|(?:^|[\s(])([A-Za-z0-9]+(?:[-_.+][A-Za-z0-9]+)*)(_+)")
            .unwrap()
    });
    let own = index.documents.get(*here).filter(|_| page.format == Format::Rst && !index.settings.computes_targets);
    let Some(own) = own else { return Vec::new() };
    let sets = [&own.labels, &own.titles, &own.targets, &index.shared.labels, &index.shared.targets];
    let finding = |groups: regex::Captures| {
        let (written, signs) = groups.get(1).zip(groups.get(2)).or(groups.get(3).zip(groups.get(4)))?;
        let ends_word = text[signs.end()..].chars().next().is_none_or(|c| c.is_whitespace() || ".,;:!?)".contains(c));
        let name = match target_of(written.as_str()) {
            _ if signs.is_empty() || !ends_word || written.as_str().contains(['|', '\u{1}']) => return None,
            target if written.as_str().ends_with('>') => target.strip_suffix('_').filter(|name| !name.contains('/'))?,
            _ if signs.len() > 1 => return None,
            name => name,
        };
        let name = normal(name);
        if sets.iter().any(|names| names.contains(&name)) || !text.is_prose(written.start()) {
            return None;
        }
        let help = match similar(&name, sets.into_iter().flatten()) {
            _ if index.labels.contains(&name) => format!("it is on another page, so write :ref:`{name}`"),
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("add a line `.. _{name}: URL`, or write `\\_` if this is no link"),
        };
        let error = Diagnostic::error(format!("this page has no title or target `{name}`")).help(help);
        Some(page.finding(Code::UndefinedReference, &written.range(), error))
    };
    REFERENCE.captures_iter(text).filter_map(finding).take(MOST_WARNINGS).collect()
}
