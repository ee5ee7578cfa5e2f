//! The YAML between two `---` lines at the top of a page.

use serde_json::Value;

use super::source::Source;
use crate::diagnostic::Diagnostic;

pub type FrontMatter = serde_json::Map<String, Value>;

/// The front matter, the offset at which the Markdown starts, and a warning if the YAML is broken.
pub fn split(source: &Source) -> (FrontMatter, usize, Option<Diagnostic>) {
    let Some((yaml, end)) = delimited(&source.text) else { return (FrontMatter::new(), 0, None) };
    match serde_saphyr::from_str::<Value>(yaml) {
        Ok(Value::Object(map)) => (map, end, None),
        Ok(Value::Null) if yaml.trim().is_empty() => (FrontMatter::new(), end, None),
        // Prose between two rules.
        Ok(_) => (FrontMatter::new(), 0, None),
        Err(error) => (FrontMatter::new(), 0, Some(Diagnostic::warning(error.to_string()).at(source.place(0..3)))),
    }
}

fn delimited(text: &str) -> Option<(&str, usize)> {
    let mut lines = text.strip_prefix("---").map(|_| text.split_inclusive('\n'))?;
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut position = start;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return Some((&text[start..position], position + line.len()));
        }
        position += line.len();
    }
    None
}
