//! Windows. Its files have no modes, and it locks no directory.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::Path;

pub fn host_name() -> String {
    std::env::var("COMPUTERNAME").unwrap_or_default()
}

pub fn open_at_once(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn lock_directory(_: &Path) -> io::Result<Option<File>> {
    Ok(None)
}

/// That of a file which is no program, and which others may read.
pub fn mode(_: &Metadata) -> u32 {
    0o644
}

pub fn with_mode(options: &mut OpenOptions, _: u32) -> &mut OpenOptions {
    options
}

pub fn change_time(file: &Metadata) -> (i64, i64) {
    (file.last_write_time().cast_signed(), 0)
}

pub fn identity(file: &Metadata) -> u64 {
    file.creation_time()
}

/// A new file takes its access rights from its directory.
pub fn take_owner(_: &File, _: &Metadata) {}

/// Ctrl-C reaches every process of the console by itself.
pub fn ask_to_end(_: u32) {}
