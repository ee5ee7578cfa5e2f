//! Markdown's `[words][label]`, where the page does not say what the label stands for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::links::Text;
use crate::audit::page::Page;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, nearest};
use crate::page::{Format, MOST_WARNINGS};

pub fn undefined(config: &Config, page: &Page, text: &Text) -> Vec<Finding> {
    // `a[i][j]` is an index, and `[-a][-b]` are options.
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:^|[\s(*|>])!?\[([^\[\]\^\-][^\[\]]*)\]\[((?:[A-Za-z0-9][^\[\]\r\n:]*)?)\](?:$|[^(\[])").unwrap()
    });
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\[([^\[\]\r\n]+)\]:").unwrap());
    let has_includes = || page.format == Format::Markdown && ["--8<--", "{%"].iter().any(|sign| text.contains(sign));
    if page.format == Format::Rst || !text.contains("][") || has_includes() {
        return Vec::new();
    }
    let Some(shared) = config.dialect.text_of_every_page(&config.root) else { return Vec::new() };
    let normal = |label: &str| Vec::from_iter(label.split_whitespace()).join(" ").to_lowercase();
    let definitions = [&page.source.text, &shared].into_iter().flat_map(|text| DEFINITION.captures_iter(text));
    let defined: BTreeSet<String> = definitions.map(|groups| normal(&groups[1])).collect();
    let finding = |groups: regex::Captures| {
        let (words, label) = (groups.get(1)?, groups.get(2)?);
        let span = if label.is_empty() { words.range() } else { label.range() };
        let written = &page.source.text[span.clone()];
        let is_formula = words.len() < 3 || !words.as_str().contains(|c: char| c.is_alphabetic() || c.is_control());
        if is_formula || defined.contains(&normal(written)) || !text.is_prose(span.start) {
            return None;
        }
        // Two single words in brackets may be the optional parts of a command.
        let diagnostic =
            if words.as_str().contains(' ') || !defined.is_empty() { Diagnostic::error } else { Diagnostic::warning };
        let help = match nearest(&normal(written), defined.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("add a line `[{written}]: URL`, or put the target in round brackets"),
        };
        let diagnostic = diagnostic(format!("this page does not define the link `{written}`")).help(help);
        Some(page.finding(Code::UndefinedReference, &span, diagnostic))
    };
    USE.captures_iter(text).filter_map(finding).take(MOST_WARNINGS).collect()
}
