//! Expands a page's includes and Jinja, in the order that MkDocs does.

mod files;
mod jinja;
mod plugin;
mod snippets;

use std::cell::LazyCell;
use std::ops::Range;

use self::files::Files;
use super::extensions::Extensions;
use super::mapped::Mapped;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::markdown::block::{Fence, addressed};
use crate::markdown::document::Document;
use crate::markdown::front_matter;
use crate::markdown::node::Node;
use crate::markdown::source::{Source, with_line_feeds};

pub struct Expanded {
    pub text: Mapped,
    /// The spans of the includes that gave nothing or stayed as they were typed.
    failed: Vec<Range<usize>>,
}

pub fn expand(document: &mut Document, mut text: Mapped, extensions: &Extensions) -> Result<Expanded> {
    let mut files = Files::new(document.source, extensions);
    if extensions.include_markdown {
        text = plugin::expand(text, &extensions.root.join(&document.source.path), &mut files)?;
    }
    if extensions.include_markdown || extensions.macros.is_some() {
        text = jinja::expand(text, &document.front_matter, &mut files)?;
    }
    if let Some(settings) = &extensions.snippets {
        text = snippets::expand_page(text, settings, &mut files)?;
    }
    document.warnings.append(&mut files.warnings);
    Ok(Expanded { text, failed: files.failed })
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
    /// Checks that no step comes from an include and that none lacks included text. A step must be in the page itself,
    /// because its record points there and its output is written there.
    pub fn check_directives(&self, document: &mut Document) -> Result<()> {
        let source = document.source;
        let is_own = |span: &Range<usize>| source.text.get(span.clone()).is_some_and(|typed| typed.starts_with("<!--"));
        let directives = || document.nodes.iter().filter_map(directive);
        if let Some(span) = directives().find(|span| !is_own(span)) {
            let error = Diagnostic::error("this includes a runbook directive, which counts only in the page itself")
                .at(source.place(span.clone()))
                .help("move the directive and its code block into the page, and include only the block's text");
            // A guide is refused, because it could pass with a step left out. Any other page shows the code with no
            // verdict.
            if directives().any(is_own) {
                return Err(error);
            }
            document.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
            document.nodes.retain(|node| directive(node).is_none());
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
        let Some(close) = fence.close.as_ref().filter(|close| !close.is_empty() && !fence.open.is_empty()) else {
            return Err(Diagnostic::error("the code block of this step comes from an include")
                .at(source.place(directive.clone()))
                .help("write the code block in the page, and include only its text"));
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
