//! Parses a page with the parser of its project's dialect.

use super::dialect::Dialect;
use super::document::Document;
use super::line_ends::with_line_feeds;
use super::source::Source;
use super::{commonmark, front_matter, python};
use crate::diagnostic::Result;

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source, dialect: &Dialect) -> Result<Self> {
        let text = with_line_feeds(&source.text);
        let (front_matter, start, warning) = front_matter::split(source, &text);
        let mut document = Self {
            source,
            front_matter,
            nodes: Vec::new(),
            numbers_notes_as_defined: false,
            unclosed_fences: Vec::new(),
            warnings: warning.into_iter().collect(),
        };
        match dialect {
            Dialect::CommonMark => commonmark::parse(&mut document, &text, start)?,
            Dialect::Python(extensions) => python::parse(&mut document, &text, start, extensions)?,
        }
        Ok(document)
    }
}
