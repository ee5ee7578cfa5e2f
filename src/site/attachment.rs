//! A file that the build makes besides the pages, such as a download or a part of the search index.

/// Its path in the site, and its content.
pub type Attachment = (String, Vec<u8>);
