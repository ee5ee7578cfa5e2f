//! What a MkDocs project has switched on.
//!
//! Fences, tables, footnotes, admonitions, details and tabs are always on, because no page holds their syntax by
//! chance. The rest would change ordinary text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::markdown::slug::Slug;
use crate::markdown::text::TextExtensions;

#[derive(Clone, Debug, Default)]
pub struct Extensions {
    /// No include may leave this folder.
    pub root: PathBuf,
    /// From the root.
    pub docs_dir: PathBuf,
    pub snippets: Option<Snippets>,
    pub macros: Option<Macros>,
    pub include_markdown: bool,
    pub autorefs: bool,
    pub abbreviations: bool,
    pub definition_lists: bool,
    pub markdown_in_html: bool,
    pub math: bool,
    pub inline_highlight: bool,
    pub escape_all: bool,
    pub line_breaks: bool,
    pub annotations: bool,
    /// Bullets and numbers make separate lists, and the first number counts.
    pub sane_lists: bool,
    /// How far a list's content is indented, where that is not by four.
    pub list_indent: Option<usize>,
    /// The project's own names for `///` blocks.
    pub box_types: BTreeMap<String, BoxType>,
    pub slug: Slug,
    /// Without it, tabs are numbered.
    pub tab_slug: Option<Slug>,
    /// A tab's id starts with that of the heading above it.
    pub tabs_under_headings: bool,
    pub text: TextExtensions,
}

/// What a `/// NAME` block becomes, for a name from the `types` of `blocks.admonition` or `blocks.details`.
#[derive(Clone, Debug)]
pub struct BoxType {
    /// `!!!` for an admonition, or `???` for details.
    pub sign: &'static str,
    pub class: String,
    pub title: Option<String>,
}

/// `--8<--`
#[derive(Clone, Debug, Default)]
pub struct Snippets {
    /// From the root.
    pub folders: Vec<PathBuf>,
    pub appended: Vec<String>,
    pub must_exist: bool,
    pub dedent: bool,
}

/// Jinja in pages.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    /// From the root.
    pub folder: PathBuf,
    pub variables: serde_json::Map<String, serde_json::Value>,
    /// Whether it applies to a page whose front matter does not say.
    pub by_default: bool,
}
