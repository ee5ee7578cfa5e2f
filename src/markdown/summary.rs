//! A page's title and front matter, which the navigation needs before any page is rendered.

use super::dialect::Dialect;
use super::document::{Document, stated_title};
use super::front_matter::{self, FrontMatter};
use super::source::{Source, with_line_feeds};
use super::{inline, node};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    pub title: Option<String>,
    pub front_matter: FrontMatter,
}

impl Summary {
    /// Reads only the top of the page if the title is there. A page that does not parse has no title.
    pub fn of(source: &Source, dialect: &Dialect) -> Self {
        let text = with_line_feeds(&source.text);
        let (front_matter, start, _) = front_matter::split(source, &text);
        let title = stated_title(&front_matter)
            .or_else(|| leading_title(&text[start..]))
            .or_else(|| Document::parse(source, dialect).ok()?.title());
        Self { title, front_matter }
    }
}

fn leading_title(markdown: &str) -> Option<String> {
    let line = markdown.trim_start_matches(['\n', '\r']).lines().next()?.strip_prefix("# ")?;
    // These characters could belong to an extension, which only a full parse applies.
    if line.contains(['{', '#', '[', ':', '\'', '"', '$', '\\']) {
        return None;
    }
    if line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ,-./()?".contains(&byte)) {
        return Some(line.trim().to_owned()).filter(|title| !title.is_empty());
    }
    let mut nodes = Vec::new();
    inline::push_line(&mut nodes, line, 0);
    Some(node::plain_text(&nodes)).filter(|title| !title.is_empty())
}
