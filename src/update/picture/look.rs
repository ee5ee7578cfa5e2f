//! Whether a step has made or changed a file, as two looks at it show.

use jiff::{SignedDuration, Timestamp};

/// The clock that stamps files lags by up to one tick of the kernel.
const TICK: SignedDuration = SignedDuration::from_millis(10);

/// One look at a picture's file.
pub struct Look {
    /// By the clock of the shell's machine.
    pub time: Timestamp,
    pub directory: String,
    pub file: Option<Stamp>,
}

pub struct Stamp {
    pub bytes: u64,
    inode: String,
    written: String,
    /// Unlike the time of writing, no program can set this back.
    changed: Timestamp,
}

impl Look {
    /// `text` has the time, the directory, and if there is a file its stamp, each on a line.
    pub fn read(text: &str) -> Option<Self> {
        let mut lines = text.lines();
        let (time, directory) = (lines.next()?.parse().ok()?, lines.next()?.to_owned());
        let stamp = |line: &str| {
            let [bytes, inode, written, changed] = Vec::from_iter(line.split('|'))[..] else { return None };
            let changed = Timestamp::strptime("%F %T%.f %z", changed).ok()?;
            Some(Stamp { bytes: bytes.parse().ok()?, inode: inode.to_owned(), written: written.to_owned(), changed })
        };
        Some(Self { time, directory, file: lines.next().and_then(stamp) })
    }

    /// Only a step that moves to another directory needs clocks, and a file server's may differ from the node's.
    pub fn is_newer_than(&self, before: &Self) -> bool {
        match (&self.file, &before.file) {
            (None, _) => false,
            (Some(now), _) if self.directory != before.directory => before.time.duration_since(now.changed) <= TICK,
            (Some(now), Some(then)) => {
                (now.bytes, &now.inode, &now.written) != (then.bytes, &then.inode, &then.written)
            }
            (Some(_), None) => true,
        }
    }
}
