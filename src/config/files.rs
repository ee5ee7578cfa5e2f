//! Tells what a file is by its name or its place.

use std::path::Path;

/// The file in which `build` lists what it wrote. A folder that has one holds no sources.
pub const BUILT_FILES: &str = ".runbook-files";

/// Whether `path` is inside `folder` once all links are followed.
pub fn stays_in(folder: &Path, path: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| path.canonicalize().is_ok_and(|path| path.starts_with(folder)))
}

/// Dot-files, editors' back-ups and installed packages.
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
