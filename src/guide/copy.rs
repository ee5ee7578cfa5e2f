//! The files that `copy=` names.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Result};
use crate::system;

const MOST_COPIED_MIB: u64 = 64;

pub struct CopiedFile {
    /// The path to copy the file to, relative to the shell's current directory.
    pub path: String,
    pub content: Vec<u8>,
    pub executable: bool,
}

/// Reads the files that the option `copy=path` names on the page at `page`.
pub fn copied_files(root: &Path, page: &str, path: &str) -> Result<Vec<CopiedFile>> {
    let unreadable = |cause| Diagnostic::io("copy", path, &cause);
    let top = root.join(page).with_file_name(path);
    let real = top.canonicalize().map_err(unreadable)?;
    let name = Path::new(top.file_name().or(real.file_name()).unwrap_or_default());
    let real_root = root.canonicalize().map_err(unreadable)?;
    let (mut files, mut bytes) = (Vec::new(), 0);
    let entries = WalkDir::new(&real).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".runbook") {
        let entry = entry.map_err(|cause| unreadable(cause.into()))?;
        if !entry.path().canonicalize().map_err(unreadable)?.starts_with(&real_root) {
            return Err(Diagnostic::error(format!("`copy={path}` leads out of the project")).help("use `cp` in a step"));
        }
        let metadata = fs::metadata(entry.path()).map_err(unreadable)?;
        if !metadata.is_file() {
            continue;
        }
        bytes += metadata.len();
        if bytes > MOST_COPIED_MIB << 20 {
            return Err(Diagnostic::error(format!("`copy={path}` is over the copy limit of {MOST_COPIED_MIB} MiB"))
                .help("keep large data on the cluster, and use `cp` in a step"));
        }
        let inside = entry.path().strip_prefix(&real).unwrap_or(Path::new(""));
        files.push(CopiedFile {
            path: system::with_slashes(&name.iter().chain(inside).collect::<PathBuf>()),
            content: fs::read(entry.path()).map_err(unreadable)?,
            executable: system::mode(&metadata) & 0o100 != 0,
        });
    }
    Ok(files)
}
