//! Tells what a file is by its name or its place.

use std::path::Path;

/// `build` lists the files that it wrote in a file of this name. A directory that has such a file is never read for
/// pages.
pub const BUILT_FILES: &str = ".runbook-files";

/// Returns whether `path` is inside `directory` once all links are followed.
pub fn stays_in(directory: &Path, path: &Path) -> bool {
    directory.canonicalize().is_ok_and(|directory| path.canonicalize().is_ok_and(|path| path.starts_with(directory)))
}

/// Returns true for dot-files, editors' backup files and installed packages, which are no part of a site.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.ends_with(['~', '#']) || name == "node_modules"
}

pub fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| ["md", "markdown"].iter().any(|md| ending.eq_ignore_ascii_case(md)))
}

/// Whether a file has the ending of a format that runbook reads.
pub fn is_page(name: &str) -> bool {
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    is_markdown(name) || ["rst", "mdx"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}
