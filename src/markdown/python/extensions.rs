//! The extensions that a MkDocs project has enabled.
//!
//! Fences, tables, footnotes, admonitions, details and tabs are always enabled, because no page holds their syntax by
//! chance. The other extensions would change ordinary text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::markdown::slug::Slug;
use crate::markdown::text::TextExtensions;

#[derive(Clone, Debug, Default)]
pub struct Extensions {
    /// No include may leave this directory.
    pub root: PathBuf,
    /// The directory of pages, as a path from `root`.
    pub docs_dir: PathBuf,
    pub snippets: Option<Snippets>,
    pub macros: Option<Macros>,
    pub include_markdown: bool,
    pub autorefs: bool,
    pub abbreviations: bool,
    pub definition_lists: bool,
    pub markdown_in_html: bool,
    /// False if the project's own builder reads no fence in a list or a quote. runbook's always does.
    pub nested_fences: bool,
    pub math: bool,
    pub inline_highlight: bool,
    pub escape_all: bool,
    pub line_breaks: bool,
    pub annotations: bool,
    /// True if bullets and numbers make separate lists, and a numbered list starts at its first number.
    pub sane_lists: bool,
    /// How far a list's content is indented, if that is not four columns.
    pub list_indent: Option<usize>,
    /// The project's own names for `///` blocks.
    pub box_types: BTreeMap<String, BoxType>,
    pub slug: Slug,
    /// How tabs get their ids from their titles. Without it, they are numbered.
    pub tab_slug: Option<Slug>,
    /// True if a tab's id starts with the id of the heading above it.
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

/// The settings for includes of the form `--8<--`.
#[derive(Clone, Debug, Default)]
pub struct Snippets {
    /// The directories in which files are looked for, as paths from the project root.
    pub directories: Vec<PathBuf>,
    pub appended: Vec<String>,
    pub must_exist: bool,
    pub dedent: bool,
}

/// The settings for Jinja in pages.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    /// The directory in which included files are looked for, as a path from the project root.
    pub directory: PathBuf,
    pub variables: serde_json::Map<String, serde_json::Value>,
    /// Whether Jinja is rendered in a page whose front matter does not say.
    pub by_default: bool,
}
