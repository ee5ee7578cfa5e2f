//! Parses Python-Markdown, with the extensions and plugins that MkDocs projects use.
//!
//! It differs from CommonMark: blocks end at blank lines, nesting is by four spaces, and fences and HTML are taken out
//! before anything else is read.
//!
//! `include` expands the text, `fences` and `scan` cut it into lines, `blocks` builds a tree of them, and `emit` turns
//! that into nodes, with `spans` for what is inside a line. Each stage can map its text back to offsets in the page.

mod blocks;
mod breaks;
mod code_span;
mod definitions;
mod emit;
mod extensions;
mod fence_lines;
mod fences;
mod include;
mod line;
mod mapped;
mod parser;
mod scan;
mod slashes;
mod spans;
mod table;
mod tree;

pub use code_span::code_span_length;
pub use extensions::{BoxType, Extensions, Macros, Snippets};
pub use include::{escape_at, with_included};

use self::parser::Parser;
use super::document::Document;
use super::text;
use crate::diagnostic::Result;

/// Fills in the nodes of `document`, whose Markdown is `text` from the offset `start`.
pub fn parse(document: &mut Document, text: &str, start: usize, extensions: &Extensions) -> Result<()> {
    let source = document.source;
    let expanded = include::expand(document, text, start, extensions)?;
    let mut parser = Parser::new(source, text, &expanded.text, extensions);
    let unclosed = fences::unclosed(expanded.text.as_str(), &parser.fences);
    document.unclosed_fences = unclosed.into_iter().map(|signs| expanded.text.span(signs)).collect();
    let parts = parser.page()?;
    document.nodes = emit::nodes(&mut parser, parts)?;
    expanded.check_directives(document)?;
    text::extend(document, &extensions.text, &parser.definitions.abbreviations);
    text::mark_annotated(&mut document.nodes, extensions.annotations);
    extensions.slug.name_headings(&mut document.nodes);
    if let Some(slug) = &extensions.tab_slug {
        slug.name_tabs(&mut document.nodes, extensions.tabs_under_headings);
    }
    document.numbers_notes_as_defined = true;
    Ok(())
}
