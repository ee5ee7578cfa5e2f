//! What differs between systems. Clusters run Linux, and writers build their pages on macOS and Windows too.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod own;

pub use own::*;

/// A path within the project, as pages, records and URLs spell it on every system.
pub fn with_slashes(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
