//! Expands a page's includes and Jinja, in the order that MkDocs does.

mod files;
mod jinja;
mod plugin;
mod snippets;

use std::ops::Range;

use self::files::Files;
use super::extensions::Extensions;
use super::mapped::Mapped;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::document::Document;
use crate::markdown::node::Node;
use crate::markdown::source::Source;

pub struct Expanded {
    pub text: Mapped,
    /// The includes that gave nothing, or stayed as they were typed.
    failed: Vec<Range<usize>>,
}

pub fn expand(document: &mut Document, start: usize, extensions: &Extensions) -> Result<Expanded> {
    let mut files = Files::new(document.source, extensions);
    let mut text = Mapped::page(&document.source.text, start);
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

/// How to write `line` so that it expands to itself, if it would not as it stands.
pub fn escape(line: &str, extensions: &Extensions) -> Option<String> {
    let escaped = extensions.snippets.as_ref().and_then(|_| snippets::escape(line));
    let has_jinja = extensions.include_markdown || extensions.macros.is_some();
    has_jinja.then(|| jinja::escape(escaped.as_deref().unwrap_or(line))).flatten().or(escaped)
}

impl Expanded {
    /// A step must stand in the page, where its record points and its output is written, and must be whole.
    pub fn check_directives(&self, source: &Source, nodes: &[Node]) -> Result<()> {
        let mut directive = None;
        for node in nodes {
            match node {
                Node::Comment { text, span } if is_directive(text) => {
                    if !source.text.get(span.clone()).is_some_and(|typed| typed.starts_with("<!--")) {
                        return Err(Diagnostic::error(
                            "this brings in a runbook directive, which must stand in the page",
                        )
                        .at(source.place(span.clone()))
                        .help("move the directive and its fence into the page, and include only the fence's text"));
                    }
                    directive = Some(span);
                }
                Node::Listing(listing) => {
                    let Some(directive) = directive.take() else { continue };
                    let fence = &listing.fence;
                    let Some(close) = fence.close.as_ref().filter(|close| !close.is_empty() && !fence.open.is_empty())
                    else {
                        return Err(Diagnostic::error("the fence of this step comes from an include")
                            .at(source.place(directive.clone()))
                            .help("write the fence in the page, and include only its text"));
                    };
                    if let Some(span) =
                        self.failed.iter().find(|span| (fence.open.end..close.start).contains(&span.start))
                    {
                        return Err(Diagnostic::error("this cannot be expanded, so its step would not be whole")
                            .at(source.place(span.clone()))
                            .help("include a file that the project holds, or escape the line"));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn is_directive(comment: &str) -> bool {
    let (name, rest) = comment.trim_start().split_at_checked("runbook".len()).unwrap_or_default();
    name.eq_ignore_ascii_case("runbook") && rest.trim_start().starts_with(':')
}
