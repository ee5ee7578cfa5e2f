//! What a command lists, and what follows from that for the lines of its output.

use regex::Regex;

use crate::names::{is_in, last_part};
use crate::scheduler::printed::Subject;

/// What one command, script or job lists.
#[derive(Clone, Default)]
pub struct Reading {
    pub(super) listings: Vec<Listing>,
    /// The subjects of the listings that can show only the run's own rows.
    pub(super) confined: Vec<Subject>,
    /// True if some other program prints too.
    pub(super) is_mixed: bool,
    /// The texts of `echo` and `printf`.
    pub(super) texts: Vec<String>,
    /// The programs, which start their messages with their names.
    pub(super) programs: Vec<String>,
    /// True if the output may show processes of the shell's own machine.
    pub shows_processes: bool,
}

/// A command that may list what is not the run's.
#[derive(Clone)]
pub(super) struct Listing {
    pub(super) subject: Subject,
    pub(super) path: Path,
    pub(super) has_known_rows: bool,
    pub(super) is_the_accounts: bool,
    pub(super) is_counted: bool,
    pub(super) is_cut: bool,
    /// True if several rows may end up in one line.
    pub(super) is_joined: bool,
}

/// Where a command's output goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Path {
    Shown,
    /// It is substituted, as in `$(…)`.
    Captured,
    /// It is substituted into a text that is printed.
    Echoed,
    Saved,
}

impl Reading {
    pub(super) fn add(&mut self, other: Self) {
        self.listings.extend(other.listings);
        self.confined.extend(other.confined);
        self.texts.extend(other.texts);
        self.programs.extend(other.programs);
        self.is_mixed |= other.is_mixed;
        self.shows_processes |= other.shows_processes;
    }

    /// The listings whose rows may be in the output.
    fn open(&self) -> impl Iterator<Item = &Listing> {
        let may_show =
            |listing: &&Listing| listing.path != Path::Saved && (listing.path != Path::Captured || !self.is_mixed);
        self.listings.iter().filter(|listing| !listing.is_counted).filter(may_show)
    }

    pub fn lists(&self) -> bool {
        self.open().next().is_some()
    }

    pub(super) fn lists_only(&self, subject: Subject) -> bool {
        subject != Subject::People || self.open().all(|listing| listing.subject != Subject::Jobs)
    }

    /// The subjects that any line of the output may be about, if `tables` of its listings have been recognised.
    pub(super) fn unbounded(&self, tables: usize) -> Vec<Subject> {
        let is_bounded = self.is_mixed && self.open().filter(|listing| !listing.has_known_rows).count() <= tables;
        self.open().filter(|_| !is_bounded).map(|listing| listing.subject).collect()
    }

    /// Whether all rows about this subject are the run's. A job's id is always checked where a row has one.
    pub(super) fn is_confined(&self, subject: Subject) -> bool {
        subject != Subject::Jobs
            && self.confined.contains(&subject)
            && self.listings.iter().all(|listing| listing.subject != subject)
    }

    pub(super) fn joins_rows(&self) -> bool {
        self.open().any(|listing| listing.is_joined)
    }

    /// Whether only the account's own jobs are listed.
    pub(super) fn is_the_accounts(&self) -> bool {
        self.open().all(|listing| listing.is_the_accounts)
    }

    /// Whether the guide itself prints just this line.
    pub(super) fn spells(&self, line: &str) -> bool {
        self.texts.iter().any(|text| text == line)
    }

    /// Whether a line is a message of one of the programs, or a text of the guide's that holds no listing.
    pub(super) fn may_say(&self, line: &str) -> bool {
        let speaker = line.split_once(": ").map(|(name, _)| last_part(name).trim_start_matches('-'));
        let is_speaker =
            |name: &str| is_in("bash sh error", name) || self.programs.iter().any(|program| program == name);
        let may_hold_rows = self.open().any(|listing| listing.path != Path::Shown)
            || self.programs.iter().any(|program| program == "read");
        let starts_it = |text: &String| {
            let start = text.split(['$', '%', '`']).next().unwrap_or_default();
            !start.trim().is_empty() && line.starts_with(start)
        };
        speaker.is_some_and(is_speaker) || self.spells(line) || !may_hold_rows && self.texts.iter().any(starts_it)
    }

    /// Whether other people's rows decide which of the run's are shown, as after `| head`.
    pub fn is_cut(&self) -> bool {
        self.open().any(|listing| listing.is_cut)
    }

    /// A pattern for the number of rows, if the output has one that counts other people's too.
    pub fn count(&self) -> Option<Regex> {
        let is_counted = self.listings.iter().any(|listing| listing.is_counted && listing.path != Path::Saved);
        let texts = self
            .texts
            .iter()
            .filter_map(|text| text.split_once(['$', '%', '`']))
            .map(|(start, _)| regex::escape(start));
        is_counted
            .then(|| Regex::new(&format!(r"^\s*(?:{})\s*[0-9]+(?:\s+[0-9]+)*", Vec::from_iter(texts).join("|"))).ok())
            .flatten()
    }
}
