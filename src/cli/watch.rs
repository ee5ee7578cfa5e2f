//! `runbook verify --watch`: waits for the guide to be saved, and runs what has changed.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::Exit;
use crate::config;
use crate::diagnostic::Result;
use crate::page::Source;
use crate::report::Display;
use crate::verify::{Access, Audience, Draft, GuideRun, Outcome, Plan, signals};

/// The page is polled, because a shared file system sends no events for an edit on another machine.
const POLL: Duration = Duration::from_millis(25);
/// How often the guide is read anew, for an edit to a file that it copies or includes, or to a prerequisite.
const REREAD: Duration = Duration::from_secs(1);

/// Ends only on a signal. `read` gives the guide as it is now.
pub fn run<'a>(
    access: &'a Access<'a>,
    first: Plan<'a>,
    read: impl Fn() -> Result<Plan<'a>>,
    idle: config::Duration,
    display: &Display,
) -> Exit {
    let (path, cluster) = (first.guide.path.clone(), &access.cluster.name);
    let (file, progress) = (access.config.root.join(&path), display.piece(0, &path, Some(cluster)));
    let show = |guide_run: GuideRun, source: &Source| {
        let outcome =
            Outcome { path: path.clone(), cluster: cluster.clone(), runs: vec![guide_run], ..Outcome::default() };
        display.conclude(0, &outcome, source);
        outcome
    };
    let mut draft = Draft::new(access, &progress);
    // The guide may have been saved since `first` was read, and the first rereading sees to that.
    let mut saves = Saves::new(&file);
    let (mut source, mut due) = (first.source.clone(), Some(first.into_draft()));
    let (mut last_run, mut last_read, mut last_error) = (Instant::now(), Instant::now(), None);
    while signals::received().is_none() {
        if let Some(plan) = due.take() {
            source = plan.source.clone();
            let outcome = show(draft.run(plan), &source);
            display.await_save(&outcome, &progress, draft.holds_a_nested_shell().then_some(idle));
            last_run = Instant::now();
        } else if draft.holds_a_nested_shell() && last_run.elapsed() > idle.0 {
            show(draft.release(), &source);
            display
                .say(&format!("Released the allocation after {idle} with no edit. The next save asks for a new one."));
        }
        std::thread::sleep(POLL);
        let is_saved = saves.has_come();
        if is_saved || last_read.elapsed() > REREAD && saves.is_quiet() {
            match read().map(Plan::into_draft) {
                Ok(plan) => (due, last_error) = ((is_saved || draft.differs_from(&plan)).then_some(plan), None),
                Err(error) if is_saved || last_error.as_ref() != Some(&error.message) => {
                    display.tell(&error);
                    last_error = Some(error.message);
                }
                Err(_) => {}
            }
            last_read = Instant::now();
        }
    }
    show(draft.close(), &source);
    signals::received().map_or(Exit::Success, Exit::Signal)
}

/// A file's time and size. `None` while it is missing.
type Stamp = Option<(SystemTime, u64)>;

struct Saves<'a> {
    file: &'a Path,
    reported: Stamp,
    last: Stamp,
}

impl<'a> Saves<'a> {
    fn new(file: &'a Path) -> Self {
        let now = stamp(file);
        Self { file, reported: now, last: now }
    }

    /// An editor may write in several pieces, so a save counts once the file is the same at two looks.
    fn has_come(&mut self) -> bool {
        let now = stamp(self.file);
        std::mem::replace(&mut self.last, now) == now && std::mem::replace(&mut self.reported, now) != now
    }

    fn is_quiet(&self) -> bool {
        self.last == self.reported
    }
}

fn stamp(file: &Path) -> Stamp {
    let found = file.metadata().ok()?;
    Some((found.modified().ok()?, found.len()))
}
