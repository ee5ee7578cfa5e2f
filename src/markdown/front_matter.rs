//! Reads the front matter, which is the YAML between two `---` lines at the top of a page.

use std::ops::Range;

use serde_json::Value;

use super::source::{Source, with_line_feeds};
use super::yaml::Yaml;
use crate::diagnostic::{Diagnostic, Severity};

pub type FrontMatter = serde_json::Map<String, Value>;

/// Returns the front matter, the offset at which the Markdown starts, and a warning if the YAML is broken. `text` is
/// the page with line feeds.
pub fn split(source: &Source, text: &str) -> (FrontMatter, usize, Option<Diagnostic>) {
    let Some((yaml, end)) = delimited(text) else { return (FrontMatter::new(), 0, None) };
    match Yaml::parse(source, yaml.clone(), 0).map(|yaml| yaml.to_json()) {
        Ok(Value::Object(map)) => (map, end, None),
        Ok(Value::Null) if source.text[yaml.clone()].trim().is_empty() => (FrontMatter::new(), end, None),
        // Text that starts like `key: value` was meant as front matter. Anything else is prose between two horizontal
        // rules.
        Err(error) if source.text[yaml].split_whitespace().next().is_some_and(|word| word.ends_with(':')) => {
            (FrontMatter::new(), 0, Some(Diagnostic { severity: Severity::Warning, ..error }))
        }
        _ => (FrontMatter::new(), 0, None),
    }
}

pub fn of(source: &Source) -> FrontMatter {
    split(source, &with_line_feeds(source.own_text())).0
}

fn delimited(text: &str) -> Option<(Range<usize>, usize)> {
    let mut lines = text.strip_prefix("---").map(|_| text.split_inclusive('\n'))?;
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut position = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((start..position, position + line.len()));
        }
        position += line.len();
    }
    None
}
