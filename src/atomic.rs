//! Replaces a file in one step. A reader always finds the whole old file or the whole new one, even after a crash or on
//! a full disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use crate::system;

/// The temporary file is hidden, so that one left behind by `kill -9` is not taken for a page.
const PREFIX: &str = ".runbook-";

/// Writes through a symbolic link, keeps the file's mode and group, and makes missing directories.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let directory = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    let mut file = temporary_in(directory)?;
    if let Ok(old) = fs::metadata(&target) {
        system::take_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_data()?;
    file.persist(target)?;
    Ok(())
}

/// Fails if [`write`] would be refused. Only the nearest existing directory must be writable: the file's own mode does
/// not matter.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let directory = target.ancestors().skip(1).find(|directory| directory.exists()).unwrap_or(Path::new("."));
    // The only sure test is to create a file. On NFS and with access lists, the mode can mislead.
    temporary_in(directory).map(drop)
}

fn temporary_in(directory: &Path) -> io::Result<NamedTempFile> {
    // Opened here, since tempfile's own errors name the temporary file, which means nothing to the user.
    Builder::new().prefix(PREFIX).make_in(directory, |path| File::create_new(path))
}
