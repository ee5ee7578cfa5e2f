//! A rendered page, and the ways in which the site takes part in rendering it.

use crate::diagnostic::Diagnostic;
use crate::markdown::Listing;

#[derive(Clone, Debug, Default)]
pub struct Article {
    pub html: String,
    /// All of them, in order, level 1 included.
    pub headings: Vec<Heading>,
    /// It holds a `<pre class="mermaid">`, which needs Mermaid's script.
    pub has_diagrams: bool,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    pub level: u8,
    pub id: String,
    /// Plain text, not escaped.
    pub title: String,
}

/// Every `offset` is in the page's source.
pub trait Hooks {
    /// May write a step's `html`, or nothing, in place of a fence. Returns whether it did.
    /// Only the first tag keeps a `data-verdict`: the rest holds text from the page and from commands.
    fn fence(&mut self, listing: &Listing, html: &mut String) -> bool;

    /// The URL to write for `target`, or `None` to keep it.
    fn link(&mut self, target: &str, offset: usize) -> Option<String>;

    /// The URL of the heading or anchor `id`, on whichever page it is. Without one, the text stays as it was typed.
    fn autoref(&mut self, id: &str, offset: usize) -> Option<String>;
}
