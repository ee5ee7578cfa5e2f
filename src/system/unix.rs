//! Linux and macOS.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use rustix::process::{Pid, Signal, kill_process};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Opening a named pipe would otherwise wait for a writer.
pub fn open_at_once(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// Keeps others out of `directory` until the file is dropped. Some network file systems cannot lock.
pub fn lock_directory(directory: &Path) -> io::Result<Option<File>> {
    let file = File::open(directory)?;
    Ok(file.lock().is_ok().then_some(file))
}

pub fn mode(file: &Metadata) -> u32 {
    file.mode()
}

pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
    options.mode(mode)
}

/// When the file last changed. Unlike its time of modification, no program can set this back.
pub fn change_time(file: &Metadata) -> (i64, i64) {
    (file.ctime(), file.ctime_nsec())
}

/// Tells a file from the one that it has replaced.
pub fn identity(file: &Metadata) -> u64 {
    file.ino()
}

/// Only root may give a file away, and only a member may choose a group. Neither is worth failing for.
pub fn take_owner(file: &File, old: &Metadata) {
    let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

pub fn ask_to_end(process: u32) {
    let _ = Pid::from_raw(process.cast_signed()).map(|process| kill_process(process, Signal::TERM));
}
