//! Material for MkDocs' `tags` plugin: the tags of a page, and indexes that list pages by tag.

mod request;
mod show;

pub use request::{indexes_in, tags_of};
pub use show::{insert_indexes, labels};
