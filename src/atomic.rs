//! Replacing a file so that a reader, a crash or a full disk finds it whole, old or new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// Hidden, so that what `kill -9` leaves is no page.
const PREFIX: &str = ".runbook-";

/// Writes through a symbolic link, keeps the file's mode and group, and makes missing folders.
pub fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = temporary_in(folder)?;
    if let Ok(old) = fs::metadata(&target) {
        // Only root may give a file away, and only a member may choose a group. Neither is worth failing for.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&file, None, Some(old.gid())));
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_data()?;
    file.persist(target)?;
    Ok(())
}

/// Fails if [`write`] would be refused: it needs the nearest folder that exists, whatever the file's own mode.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(Path::new("."));
    // Only trying tells: on NFS and with access lists, the mode does not.
    temporary_in(folder).map(drop)
}

fn temporary_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opened here, since tempfile's own errors name the temporary file, which means nothing to the user.
    Builder::new().prefix(PREFIX).make_in(folder, |path| File::create_new(path))
}
