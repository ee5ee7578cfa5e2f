//! A directory of pages, and where in the site it is served.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directory {
    /// The directory's path from the project root. It is empty for the root itself.
    pub path: String,
    /// The URL path at which the directory is served, with a final `/`. It is empty for the top of the site.
    pub route: String,
}

impl Directory {
    /// Returns what follows this directory in `path`, if `path` is in it.
    pub fn within<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.path.is_empty() { Some(path) } else { path.strip_prefix(&self.path)?.strip_prefix('/') }
    }
}
