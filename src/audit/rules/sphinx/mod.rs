//! Links and references within a Sphinx site. Sphinx is never run, so what an extension may supply is not judged.

mod files;
mod index;
mod names;
mod paths;
mod place;
mod roles;
mod targets;

pub use index::Index;

use crate::audit::finding::Finding;
use crate::audit::links::Text;
use crate::audit::page::Page;
use crate::page::Format;

pub fn on_page(index: &Index, page: &Page, text: &Text) -> Vec<Finding> {
    // A part of another page is checked with that page, which has its targets and decides where its paths start.
    let is_page = matches!(page.format, Format::Rst | Format::Myst) && !index.is_included(&page.source.path);
    let Some(here) = index.document_of(&page.source.path).filter(|_| is_page) else { return Vec::new() };
    let place = place::Place { index, page, text, here };
    [roles::undefined, targets::undefined, files::missing, paths::broken].iter().flat_map(|rule| rule(&place)).collect()
}
