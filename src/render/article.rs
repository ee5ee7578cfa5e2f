//! A rendered page, and the calls by which the site takes part in rendering it.

use crate::diagnostic::Diagnostic;
use crate::markdown::Listing;

#[derive(Clone, Debug, Default)]
pub struct Article {
    pub html: String,
    /// Every heading in order, including those of level 1.
    pub headings: Vec<Heading>,
    /// True if the page has a `<pre class="mermaid">`, which needs Mermaid's script.
    pub has_diagrams: bool,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    /// The title is plain text, and is not escaped.
    pub title: String,
}

/// The renderer calls these to let the site show steps and resolve links. Every `offset` is in the page's source.
pub trait Hooks {
    /// Lets the site write a step's HTML, or nothing, in place of a fence. Returns whether it did. Only the first tag
    /// keeps a `data-verdict` attribute, because the rest holds text from the page and from commands.
    fn fence(&mut self, listing: &Listing, html: &mut String) -> bool;

    /// Returns the URL to write for `target`, or `None` to keep it.
    fn link(&mut self, target: &str, offset: usize) -> Option<String>;

    /// Returns the URL of the heading or anchor `id`, on whichever page it is. With `None`, the text stays as it was
    /// typed.
    fn autoref(&mut self, id: &str, offset: usize) -> Option<String>;
}
