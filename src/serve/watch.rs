//! Watches the project's files. It uses the kernel's events where they can be trusted, and polls elsewhere.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use notify::{Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::live::LiveSite;
use crate::config::{BUILT_FILES, is_hidden};
use crate::diagnostic::{Diagnostic, Result};
use crate::site::Change;

/// An editor saves a file in several steps. The save counts as finished when no event has come for this long.
const QUIET: Duration = Duration::from_millis(8);
/// If events never pause, they are handled in batches of this size.
const MOST_EVENTS_AT_ONCE: usize = 2000;
const POLL_INTERVAL: Duration = Duration::from_secs(1);

type Events = notify::Result<Event>;

struct Watch {
    watcher: Box<dyn Watcher + Send>,
    sender: Sender<Events>,
    is_polling: bool,
    watched: BTreeSet<PathBuf>,
}

/// Starts a thread that tells `site` of every change from now on.
pub fn start(site: &Arc<LiveSite>) -> Result<()> {
    let directories = site.source_directories().unwrap_or_default();
    start_with(site, [&site.root].into_iter().chain(directories.first()).any(|directory| is_on_network(directory)))
}

fn start_with(site: &Arc<LiveSite>, poll: bool) -> Result<()> {
    let (sender, events) = mpsc::channel();
    // On a shared machine the limit on event watches may be used up, and polling is then the only way.
    let watch = Watch::new(sender.clone(), poll).or_else(|_| Watch::new(sender, true));
    let mut watch = watch.map_err(|cause| Diagnostic::error(format!("cannot watch the project's files: {cause}")))?;
    watch.follow(site);
    let site = Arc::clone(site);
    std::thread::spawn(move || watch.run(&site, &events));
    Ok(())
}

impl Watch {
    fn new(sender: Sender<Events>, is_polling: bool) -> notify::Result<Self> {
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE).with_poll_interval(POLL_INTERVAL);
        let watcher: Box<dyn Watcher + Send> = if is_polling {
            Box::new(PollWatcher::new(sender.clone(), config)?)
        } else {
            Box::new(RecommendedWatcher::new(sender.clone(), config)?)
        };
        Ok(Self { watcher, sender, is_polling, watched: BTreeSet::new() })
    }

    fn run(&mut self, site: &LiveSite, events: &Receiver<Events>) {
        while let Ok(first) = events.recv() {
            let more = std::iter::from_fn(|| events.recv_timeout(QUIET).ok()).take(MOST_EVENTS_AT_ONCE);
            let batch: Vec<Event> = [first].into_iter().chain(more).flatten().collect();
            let has_lost_events = batch.iter().any(Event::need_rescan);
            // A directory that was removed has lost its watch, even if another has taken its place since.
            let removed =
                batch.iter().filter(|event| event.kind.is_remove() || is_rename(event)).flat_map(|event| &event.paths);
            let lost_directories = removed.filter(|directory| self.watched.remove(*directory)).count();
            let files = batch.into_iter().flat_map(|event| event.paths).collect();
            let change = if has_lost_events || lost_directories > 0 { Change::Reload } else { site.notice(&files) };
            if change == Change::Reload {
                site.reload();
                // A file that came into a new directory before it was watched has sent no event, so the site is read
                // again.
                while self.follow(site) {
                    site.reload();
                }
            }
            if change != Change::Nothing {
                site.tell_browsers();
            }
        }
    }

    /// Watches the directories that now hold the site's sources. Returns whether any of them is new.
    fn follow(&mut self, site: &LiveSite) -> bool {
        let sources = site.source_directories().unwrap_or_else(|| self.watched.iter().cloned().collect());
        let trees = trees(site, &sources);
        let wanted = sources.into_iter().chain(trees.clone()).chain([site.root.clone()]);
        let wanted: BTreeSet<PathBuf> = wanted.filter(|directory| directory.is_dir()).collect();
        for gone in self.watched.difference(&wanted) {
            let _ = self.watcher.unwatch(gone);
        }
        let new: Vec<&PathBuf> = wanted.difference(&self.watched).collect();
        let mode =
            |directory| if trees.contains(directory) { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        let failures =
            new.iter().filter_map(|directory| self.watcher.watch(directory, mode(directory)).err()).collect::<Vec<_>>();
        let is_exhausted = failures.iter().any(|error| matches!(error.kind, notify::ErrorKind::MaxFilesWatch));
        if is_exhausted
            && !self.is_polling
            && let Ok(polling) = Self::new(self.sender.clone(), true)
        {
            *self = polling;
            return self.follow(site);
        }
        let any_is_new = !new.is_empty();
        self.watched = wanted;
        any_is_new
    }
}

/// Returns the directories that must be watched together with all their subdirectories.
fn trees(site: &LiveSite, sources: &[PathBuf]) -> Vec<PathBuf> {
    let root = &site.root;
    let mut trees = vec![root.join("themes"), root.join(".runbook")];
    if site.may_include_any_file() {
        let is_made = |directory: &Path| {
            [BUILT_FILES, "sitemap.xml", "pyvenv.cfg", "CACHEDIR.TAG"].iter().any(|sign| directory.join(sign).exists())
        };
        let entries = std::fs::read_dir(root).into_iter().flatten().flatten();
        let directories =
            entries.filter(|entry| !is_hidden(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
        trees.extend(directories.filter(|directory| !is_made(directory) && !sources.contains(directory)));
    }
    trees
}

fn is_rename(event: &Event) -> bool {
    matches!(event.kind, notify::EventKind::Modify(notify::event::ModifyKind::Name(_)))
}

#[cfg(not(target_os = "linux"))]
pub fn is_on_network(_: &Path) -> bool {
    false
}

/// Recognises network file systems, which send no events for what another machine writes.
#[cfg(target_os = "linux")]
pub fn is_on_network(directory: &Path) -> bool {
    const NETWORK: [(&str, u32); 13] = [
        ("NFS", 0x6969),
        ("Lustre", 0x0bd0_0bd0),
        ("GPFS", 0x4750_4653),
        ("BeeGFS", 0x1983_0326),
        ("PanFS", 0xaad7_aaea),
        ("WekaFS", 0x1803_1977),
        ("Ceph", 0x00c3_6400),
        ("AFS", 0x5346_414f),
        ("SMB", 0x517b),
        ("SMB2", 0xfe53_4d42),
        ("CIFS", 0xff53_4d42),
        ("9P", 0x0102_1997),
        ("FUSE, as for sshfs", 0x6573_5546),
    ];
    rustix::fs::statfs(directory).is_ok_and(|found| NETWORK.iter().any(|&(_, magic)| found.f_type as u32 == magic))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::{Duration, Instant};

    use crate::config::Config;
    use crate::serve::live::LiveSite;
    use crate::site::Answer;

    #[test]
    fn polling_notices_edits_and_new_pages() {
        let root = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(root.path().join(name), text).unwrap();
        write("a.md", "# A");
        write("b.md", "# First");
        let site = Arc::new(LiveSite::new(Config::load(root.path()).unwrap()));
        super::start_with(&site, true).unwrap();
        for (name, title) in [("b.md", "Other"), ("c.md", "Third")] {
            write(name, &format!("# {title}"));
            let is_listed = || matches!(site.answer("/a/"), Ok(Answer::Page(html, _)) if String::from_utf8_lossy(&html).contains(title));
            let deadline = Instant::now() + Duration::from_secs(30);
            while !is_listed() {
                assert!(Instant::now() < deadline, "{title} never reached the sidebar");
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
}
