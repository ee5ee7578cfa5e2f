//! Takes the values of `fill=` and `answer=` out of a page whose source is published. They are for the centre's own
//! runs, and a reader must not see them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::config::Config;
use crate::diagnostic::Result;
use crate::markdown::Document;
use crate::page::{Block, Edit, Format, Parsed, Source};

/// The first option with a value, all that follows it, and the signs that close the comment. It also matches a directive
/// that is misspelt.
static VALUES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?is)\b(?:fill|answer)=(.*?)\s*(?:-->|\*/\s*\})?\s*\z").unwrap());
/// A later line of a comment keeps what holds it in its list, quote or comment.
static LATER_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\r?\n[ \t>%]*)[^\r\n]*").unwrap());

/// Each of these pages that has values, and each file with values that they include, without them. The keys are paths.
pub fn without_values<'a>(config: &Config, pages: impl IntoIterator<Item = &'a str>) -> BTreeMap<String, Source> {
    let mut files = BTreeMap::new();
    // Whoever publishes a page that cannot be read reports that.
    for page in pages.into_iter().filter_map(|path| Parsed::read(config, path).ok()) {
        let edited = page.source.edited(edits(&page));
        let changed = page.source.files().zip(edited.files()).filter(|(old, new)| old.own_text() != new.own_text());
        files.extend(changed.map(|(_, new)| (new.path.clone(), new.alone())));
    }
    files
}

/// A page of any format, ready to be shown as plain Markdown. That takes only some of its directives for comments, and
/// shows the others as text.
pub fn for_plain_markdown(config: &Config, source: Source) -> Result<Source> {
    if Format::of(config, &source.path) == Format::Markdown {
        return Ok(source);
    }
    let (page, plain) = (Parsed::of(config, source.clone())?, Document::parse(&source, &config.dialect)?.blocks());
    let is_hidden =
        |at: usize| plain.iter().any(|block| matches!(block, Block::Comment { span, .. } if span.contains(&at)));
    Ok(page.source.edited(edits(&page).into_iter().filter(|(span, _)| !is_hidden(span.start)).collect()).alone())
}

/// The page keeps its number of lines.
fn edits(page: &Parsed) -> Vec<Edit> {
    let edit = |block: &Block| {
        let Block::Comment { span, .. } = block else { return None };
        let values = VALUES.captures(&page.source.text[span.clone()])?.get(1)?;
        let lines = LATER_LINE.captures_iter(values.as_str()).map(|line| format!("{}...", &line[1]));
        Some((span.start + values.start()..span.start + values.end(), format!("...{}", lines.collect::<String>())))
    };
    page.blocks.iter().filter_map(edit).collect()
}
