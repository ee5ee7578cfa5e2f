//! A folder of pages, and where in the site it is served.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder {
    /// From the project root. Empty for the root itself.
    pub path: String,
    /// Where it is served, with a final `/`. Empty for the top of the site.
    pub route: String,
}

impl Folder {
    /// What follows this folder in `path`, if `path` is in it.
    pub fn within<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.path.is_empty() { Some(path) } else { path.strip_prefix(&self.path)?.strip_prefix('/') }
    }
}
