//! The directory that `build` writes. It may hold other people's files too, so a list in it names the files that
//! runbook wrote.
//!
//! New and changed files are first written to a staging directory, and are moved in when the whole site is made. So a
//! failed build changes nothing, and a web server never reads half a page. An unchanged file keeps its modification
//! time, so `rsync` skips it.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use walkdir::WalkDir;

use super::lock;
use crate::config::BUILT_FILES;
use crate::diagnostic::{Diagnostic, Result};
use crate::system;

const STAGING: &str = ".runbook-staging";
const LARGEST_BADGE: usize = 1024;

pub struct Output {
    directory: PathBuf,
    staging: PathBuf,
    /// True if the directory did not exist before this build.
    is_new: bool,
    before: BTreeSet<String>,
    now: Mutex<BTreeSet<String>>,
    /// The staged file that has each badge.
    badges: Mutex<HashMap<Vec<u8>, PathBuf>>,
    _exclusive: Option<File>,
}

impl Output {
    pub fn open(directory: &Path) -> Result<Self> {
        let unwritable = |cause| Diagnostic::io("write", directory, &cause);
        let is_new = !directory.exists();
        fs::create_dir_all(directory).map_err(unwritable)?;
        let exclusive = system::lock_directory(directory).map_err(unwritable)?;

        let list = directory.join(BUILT_FILES);
        let before = match fs::read(&list) {
            Ok(bytes) => {
                String::from_utf8_lossy(&bytes).lines().filter(|path| stays_inside(path)).map(String::from).collect()
            }
            Err(cause) if cause.kind() == ErrorKind::NotFound => BTreeSet::new(),
            Err(cause) => return Err(Diagnostic::io("read", list, &cause)),
        };
        let staging = directory.join(STAGING);
        // A build that was killed leaves its staging directory behind.
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).map_err(unwritable)?;
        Ok(Self {
            directory: directory.into(),
            staging,
            is_new,
            before,
            now: Mutex::default(),
            badges: Mutex::default(),
            _exclusive: exclusive,
        })
    }

    /// Whether an earlier build wrote the file at `path`.
    pub fn wrote(&self, path: &str) -> bool {
        self.before.contains(path)
    }

    /// Lets this build replace the file at `path`, whoever wrote it.
    pub fn take_over(&mut self, path: &str) {
        if self.directory.join(path).is_file() {
            self.before.insert(path.to_owned());
        }
    }

    pub fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let is_unchanged = || fs::read(self.directory.join(path)).is_ok_and(|old| old == content);
        let is_badge = path.ends_with(".svg") && content.len() < LARGEST_BADGE;
        self.stage(
            path,
            is_unchanged,
            |staged| if is_badge { self.share(staged, content) } else { fs::write(staged, content) },
        )
    }

    /// Most pages have the same badge, and a link to a file costs much less than a file. No file of the site is ever
    /// changed in place.
    fn share(&self, staged: &Path, content: &[u8]) -> io::Result<()> {
        let first = lock(&self.badges).get(content).cloned();
        if first.is_none_or(|first| fs::hard_link(first, staged).is_err()) {
            fs::write(staged, content)?;
            lock(&self.badges).insert(content.to_owned(), staged.to_owned());
        }
        Ok(())
    }

    /// Copies a file without its permissions, because a web server must be able to read the copy.
    pub fn copy(&self, path: &str, original: &Path) -> Result<()> {
        let unreadable = |cause| Diagnostic::io("read", original, &cause);
        let mut file = File::open(original).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        let modified = metadata.modified().map_err(unreadable)?;
        let changed = system::change_time;
        let is_same = |old: fs::Metadata| {
            old.len() == metadata.len() && old.modified().ok() == Some(modified) && changed(&old) >= changed(&metadata)
        };
        self.stage(
            path,
            || self.directory.join(path).metadata().is_ok_and(is_same),
            |staged| {
                let mut copy = File::create(staged)?;
                io::copy(&mut file, &mut copy)?;
                copy.set_modified(modified)
            },
        )
    }

    fn stage(
        &self,
        path: &str,
        is_unchanged: impl FnOnce() -> bool,
        mut create: impl FnMut(&Path) -> io::Result<()>,
    ) -> Result<()> {
        if !stays_inside(path) || path.contains('\n') {
            return Err(Diagnostic::error(format!("{path:?} cannot be a file of the site")).help("rename its source"));
        }
        // If two files have one path, the first is kept.
        if !lock(&self.now).insert(path.to_owned()) || self.before.contains(path) && is_unchanged() {
            return Ok(());
        }
        let staged = self.staging.join(path);
        // A page mostly has a directory of its own, so trying to create its file first would be a wasted call.
        if let Some(directory) = path.strip_suffix("/index.html") {
            let _ = fs::create_dir(self.staging.join(directory));
        }
        let created = create(&staged).or_else(|cause| match (cause.kind(), staged.parent()) {
            (ErrorKind::NotFound, Some(parent)) => fs::create_dir_all(parent).and_then(|()| create(&staged)),
            _ => Err(cause),
        });
        created.map_err(|cause| Diagnostic::io("write", self.directory.join(path), &cause))
    }

    /// Moves the site in, and removes what the last build made and this one did not.
    pub fn commit(self) -> Result<()> {
        let now = std::mem::take(&mut *lock(&self.now));
        let in_the_way = |path: &&String| !self.is_new && self.is_taken(path);
        if let Some(path) = now.difference(&self.before).find(in_the_way) {
            let message =
                format!("a file that runbook did not write is in the way of {}", self.directory.join(path).display());
            return Err(Diagnostic::error(message).help("move it away, or choose another directory with `--out`"));
        }
        // The new files are listed before they are moved in, so that the next build knows them even if this process is
        // killed.
        self.list(now.union(&self.before))?;
        self.before.difference(&now).try_for_each(|path| self.remove(path))?;
        merge(&self.staging, &self.directory).map_err(|cause| Diagnostic::io("write", &self.directory, &cause))?;
        if self.before.is_subset(&now) { Ok(()) } else { self.list(now.iter()) }
    }

    /// Returns whether something that runbook did not write is at `path`, or at the place of one of its directories.
    fn is_taken(&self, path: &str) -> bool {
        match self.directory.join(path).symlink_metadata() {
            Ok(found) if found.is_dir() => {
                let inside = WalkDir::new(self.directory.join(path)).into_iter().flatten();
                let is_ours = |file: &Path| {
                    file.strip_prefix(&self.directory)
                        .is_ok_and(|file| self.before.contains(&system::with_slashes(file)))
                };
                let files: Vec<_> = inside.filter(|entry| !entry.file_type().is_dir()).collect();
                files.is_empty() || !files.iter().all(|entry| is_ours(entry.path()))
            }
            Ok(_) => true,
            Err(cause) if cause.kind() == ErrorKind::NotADirectory => {
                !path.match_indices('/').any(|(at, _)| self.before.contains(&path[..at]))
            }
            Err(_) => false,
        }
    }

    fn list<'a>(&self, paths: impl Iterator<Item = &'a String>) -> Result<()> {
        let (staged, list) = (self.directory.join(format!("{BUILT_FILES}.new")), self.directory.join(BUILT_FILES));
        let text: String = paths.flat_map(|path| [path, "\n"]).collect();
        let written = fs::write(&staged, text).and_then(|()| fs::rename(&staged, &list));
        written.map_err(|cause| Diagnostic::io("write", list, &cause))
    }

    fn remove(&self, path: &str) -> Result<()> {
        let directories = || path.rmatch_indices('/').map(|(at, _)| self.directory.join(&path[..at]));
        // runbook never writes through a symbolic link, so it removes nothing behind one, whatever the list says.
        if directories().any(|directory| directory.is_symlink()) {
            return Ok(());
        }
        let file = self.directory.join(path);
        if file.is_file() {
            fs::remove_file(&file).map_err(|cause| Diagnostic::io("remove", file, &cause))?;
        }
        // This removes only the directories that are now empty.
        let _ = directories().try_for_each(fs::remove_dir);
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.staging);
        if self.is_new {
            let _ = fs::remove_dir(&self.directory);
        }
    }
}

fn stays_inside(path: &str) -> bool {
    !path.is_empty() && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// Moves the content of `from` into `into`. A new directory is moved in one call, so a first build needs only a few.
fn merge(from: &Path, into: &Path) -> io::Result<()> {
    for entry in fs::read_dir(from)?.collect::<io::Result<Vec<_>>>()? {
        let target = into.join(entry.file_name());
        if entry.file_type()?.is_dir() && target.is_dir() {
            merge(&entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), target)?;
        }
    }
    Ok(())
}

/// A file that the build makes besides the pages, such as a download: its path in the site, and its content.
pub type Attachment = (String, Vec<u8>);

/// Copies a site that has been built in one directory into another, with the care that a build takes.
/// `committed` are the files in `from` that came from git, and that the build has left as they were. `to` has its own
/// copies of them.
pub fn install(from: &Path, to: &Path, committed: &BTreeSet<String>) -> Result<()> {
    // runbook's own build stops at a file that it did not write. Another builder replaces it.
    let replaces = !from.join(BUILT_FILES).exists();
    let mut output = Output::open(to)?;
    for entry in WalkDir::new(from).follow_links(true) {
        let entry = entry.map_err(|cause| Diagnostic::io("read", from, &cause.into()))?;
        let path = entry.path().strip_prefix(from).unwrap_or(entry.path()).to_string_lossy();
        if !entry.file_type().is_file() || path == BUILT_FILES || committed.contains(&*path) && !output.wrote(&path) {
            continue;
        }
        if replaces {
            output.take_over(&path);
        }
        output.write(&path, &fs::read(entry.path()).map_err(|cause| Diagnostic::io("read", entry.path(), &cause))?)?;
    }
    output.commit()
}
