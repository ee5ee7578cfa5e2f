//! The file that holds a cluster's [`Confirmations`]. It serves every guide, so a process reads it once.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::confirmations::{Confirmation, Confirmations};
use super::paths::read_lossy;
use crate::atomic;
use crate::system;

/// Tells one state of a file from another.
type Stamp = (u64, u64, (i64, i64));
type Known = BTreeMap<PathBuf, (Stamp, Arc<Confirmations>)>;

/// `serve` and the nightly outlive the runs that write these files, so each use looks at the file's stamp.
static KNOWN: Mutex<Known> = Mutex::new(BTreeMap::new());

fn known() -> MutexGuard<'static, Known> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stamp(file: &Metadata) -> Stamp {
    (system::identity(file), file.len(), system::change_time(file))
}

pub fn read(path: &Path) -> io::Result<Arc<Confirmations>> {
    let now = match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Arc::default()),
        file => stamp(&file?),
    };
    let mut known = known();
    if let Some((_, confirmations)) = known.get(path).filter(|(then, _)| *then == now) {
        return Ok(Arc::clone(confirmations));
    }
    let confirmations = Arc::new(Confirmations::parse(whole_lines(&read_lossy(path)?)));
    known.insert(path.to_owned(), (now, Arc::clone(&confirmations)));
    Ok(confirmations)
}

/// A last line that is cut short is still being written, or its writer was killed.
fn whole_lines(text: &str) -> &str {
    let (lines, last) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
    if serde_json::from_str::<serde::de::IgnoredAny>(last).is_ok() { text } else { lines }
}

/// Adds one run. The file may be large and each guide adds to it, so it is not written anew.
pub fn append(path: &Path, record: &str, run: Confirmation) -> io::Result<()> {
    let mut file = File::options().create(true).read(true).append(true).open(path)?;
    let (before, line, mut last) = (file.metadata()?, run.line(record), *b"\n");
    if let Some(end) = before.len().checked_sub(1) {
        file.seek(SeekFrom::Start(end))?;
        file.read_exact(&mut last)?;
    }
    if last != *b"\n" {
        return atomic::write(path, (read(path)?.text() + &line).as_bytes());
    }
    if let Err(cause) = file.write_all(line.as_bytes()).and_then(|()| file.sync_data()) {
        // If this fails too, readers pass over the part of a line that is left.
        let _ = file.set_len(before.len());
        return Err(cause);
    }
    let after = file.metadata()?;
    if let Some((then, confirmations)) = known().get_mut(path)
        && *then == stamp(&before)
        && after.len() == before.len() + line.len() as u64
    {
        Arc::make_mut(confirmations).add(record, run);
        *then = stamp(&after);
    }
    Ok(())
}

/// Writes the file anew with a line for each day, after `change`.
pub fn rewrite(path: &Path, change: impl FnOnce(&mut Confirmations) -> io::Result<()>) -> io::Result<()> {
    let before = match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        file => stamp(&file?),
    };
    let confirmations = read(path)?;
    known().remove(path);
    let mut confirmations = Arc::unwrap_or_clone(confirmations);
    change(&mut confirmations)?;
    let text = confirmations.text();
    // Where the file system has no locks, another run may have added a line. It then does this work itself.
    if text == read_lossy(path)? || stamp(&path.metadata()?) != before {
        return Ok(());
    }
    atomic::write(path, text.as_bytes())
}

/// Adds the runs of another copy of the file.
pub fn take_in(path: &Path, theirs: &str) -> io::Result<()> {
    let ours = read_lossy(path)?;
    if ours == theirs {
        return Ok(());
    }
    atomic::write(
        path,
        Confirmations::parse(&format!("{}\n{}", whole_lines(&ours), whole_lines(theirs))).text().as_bytes(),
    )
}
