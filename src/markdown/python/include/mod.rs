//! Expands a page's includes and Jinja, in the order that MkDocs does.

mod files;
mod jinja;
mod locate;
mod plugin;
mod snippets;

use std::cell::LazyCell;
use std::ops::Range;

use self::files::Files;
use super::extensions::Extensions;
use super::mapped::Mapped;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::block::{Fence, addressed};
use crate::markdown::document::Document;
use crate::markdown::front_matter::{self, FrontMatter};
use crate::markdown::node::Node;
use crate::markdown::source::{Source, with_line_feeds};

pub struct Expanded {
    pub text: Mapped,
    /// The spans of the includes that gave nothing or stayed as they were typed.
    failed: Vec<Range<usize>>,
}

/// `typed` is the text of the document's source, whose Markdown begins at `start`.
pub fn expand(document: &mut Document, typed: &str, start: usize, extensions: &Extensions) -> Result<Expanded> {
    let source = document.source;
    let mut files = Files::new(source, extensions);
    let text = expand_all(Mapped::page(&typed[..source.own_text().len()], start), &document.front_matter, &mut files)?;
    document.warnings.append(&mut files.warnings);
    Ok(Expanded { text: locate::locate(text, source, typed), failed: files.failed })
}

fn expand_all(mut text: Mapped, front_matter: &FrontMatter, files: &mut Files) -> Result<Mapped> {
    let extensions = files.extensions;
    if extensions.include_markdown {
        text = plugin::expand(text, &extensions.root.join(&files.page.path), files)?;
    }
    if extensions.include_markdown || extensions.macros.is_some() {
        text = jinja::expand(text, front_matter, files)?;
    }
    if let Some(settings) = &extensions.snippets {
        text = snippets::expand_page(text, settings, files)?;
    }
    Ok(text)
}

/// The page followed by each file that it includes and that has a code block or a comment. Steps and their output can
/// then lie in those files. A file that `given` holds already is not read again.
pub fn with_included(given: Source, extensions: &Extensions) -> Source {
    let (text, mut files) = (with_line_feeds(given.own_text()), Files::new(&given, extensions));
    let (front_matter, start, _) = front_matter::split(&given, &text);
    // Whoever parses the page meets the same error.
    let _ = expand_all(Mapped::page(&text, start), &front_matter, &mut files);
    let mut source = given.alone();
    for (file, anchor) in files.read {
        let has_blocks = ["```", "~~~", "<!--"].iter().any(|sign| file.text.contains(sign));
        if has_blocks && source.files().all(|known| known.path != file.path) {
            source.append(file, anchor);
        }
    }
    source
}

/// Returns `line` with escapes that keep it from being expanded, or `None` if it needs none.
pub fn escape(line: &str, extensions: &Extensions) -> Option<String> {
    let escaped = extensions.snippets.as_ref().and_then(|_| snippets::escape(line));
    let has_jinja = extensions.include_markdown || extensions.macros.is_some();
    has_jinja.then(|| jinja::escape(escaped.as_deref().unwrap_or(line))).flatten().or(escaped)
}

/// Escapes `lines` for the place `offset` in a page. Jinja is escaped only where it is rendered, because elsewhere
/// MkDocs would show the escapes.
pub fn escape_at(source: &Source, offset: usize, lines: &mut [String], extensions: &Extensions) {
    // Finding this out reads the whole page. It is done lazily, because most output has nothing to escape.
    let has_jinja = LazyCell::new(|| {
        extensions.macros.as_ref().is_some_and(|macros| {
            let (front_matter, ..) = front_matter::split(source, &with_line_feeds(&source.text));
            jinja::is_rendered(&source.text[..offset], &front_matter, macros)
        })
    });
    for line in lines {
        if let Some(escaped) = escape(line, extensions)
            && (jinja::is_read_anywhere(line) || snippets::escape(line).is_some() || *has_jinja)
        {
            *line = escaped;
        }
    }
}

impl Expanded {
    /// Drops the directives that have no place of their own in a file, and checks that no step lacks included text.
    pub fn check_directives(&self, document: &mut Document) -> Result<()> {
        let source = document.source;
        let is_lost = |node: &Node| {
            let Node::Comment { text, span } = node else { return None };
            let words = Vec::from_iter(addressed(text)?.split_whitespace());
            let is_located = source.text.get(span.clone()).is_some_and(|typed| typed.starts_with("<!--"));
            let is_about_prose = matches!(words[..], ["table" | "fact", ..] | ["output", _, ..]);
            (!is_located || is_about_prose && !source.is_own(span.start)).then(|| source.anchor(span.start))
        };
        if let Some(offset) = document.nodes.iter().find_map(is_lost) {
            let warning = Diagnostic::warning("this includes a directive that does not count here")
                .at(source.place(offset..offset))
                .help("a step counts once in a page, if no Jinja makes it. A table, a fact or a picture counts only in its own page");
            document.warnings.push(warning);
            document.nodes.retain(|node| is_lost(node).is_none());
        }
        let mut waiting = None;
        for node in &document.nodes {
            // Visible text between a directive and a fence means that the directive is not for that fence.
            waiting =
                directive(node).or(waiting.filter(|_| !matches!(node, Node::Text(text) if !text.trim().is_empty())));
            if let Node::Listing(listing) = node
                && let Some(directive) = waiting.take()
            {
                self.check_fence(document, directive, &listing.fence)?;
            }
        }
        Ok(())
    }

    fn check_fence(&self, document: &Document, directive: &Range<usize>, fence: &Fence) -> Result<()> {
        let source = document.source;
        let is_beside = |signs: &Range<usize>| {
            !signs.is_empty() && source.end_of_file(signs.start) == source.end_of_file(directive.start)
        };
        let Some(close) = fence.close.as_ref().filter(|close| is_beside(close) && is_beside(&fence.open)) else {
            return Err(Diagnostic::error("the code block of this step comes from an include")
                .at(source.place(directive.clone()))
                .help("put the directive in the file that holds the code block"));
        };
        match self.failed.iter().find(|span| (fence.open.end..close.start).contains(&span.start)) {
            None => Ok(()),
            Some(span) => {
                // The page is refused, so its warnings would be lost. They say why, and what else cannot be included.
                let line = |warning: &Diagnostic| {
                    Some(format!("\nline {}: {}", warning.place.as_ref()?.line, warning.message))
                };
                let causes: String = document.warnings.iter().filter_map(line).collect();
                Err(Diagnostic::error("this cannot be expanded, so its step would not be whole")
                    .at(source.place(span.clone()))
                    .help(format!("include a file that the project holds, or escape the line{causes}")))
            }
        }
    }
}

/// Returns the span of `node`, if it is a directive.
fn directive<'n>(node: &'n Node) -> Option<&'n Range<usize>> {
    let Node::Comment { text, span } = node else { return None };
    addressed(text).map(|_| span)
}
