//! The files under `.runbook/`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use walkdir::WalkDir;

use super::agreement::{SameOutput, digest};
use super::confirmations::{Confirmation, Confirmations};
use super::offer::Shown;
use super::paths::{DIRECTORY, confirmations_path, history_path, read_lossy, record_path};
use super::{FORMAT, HistoryLine, Record, confirmation_file, history, stated_format};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};

/// Written once, and the user's to change after that.
pub(super) const GIT_FILES: [(&str, &str); 2] =
    [(".gitattributes", "*.jsonl merge=union\n"), (".gitignore", "/lock\n.runbook-*\n")];

pub struct Store {
    pub(super) root: PathBuf,
}

enum Stored {
    Absent,
    /// The record as its latest run has confirmed it, and the digest of its file.
    Whole(Box<Record>, String),
    Damaged(String),
    /// It may be whole, or newer, so it is not ours to replace.
    Unreadable(io::Error),
    Newer(u32),
}

impl Store {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// A guide's records, by cluster name, and a warning for each that cannot be used.
    pub fn records(&self, guide: &str, shown: impl Shown) -> (Vec<Record>, Vec<Diagnostic>) {
        let (mut records, mut warnings) = (Vec::new(), Vec::new());
        for cluster in self.names_in("records", guide, ".json") {
            match self.record(guide, &cluster, &shown) {
                Ok(record) => records.extend(record),
                Err(warning) => warnings.push(warning),
            }
            for damage in [self.damage_to_history(guide, &cluster), self.damage_to_confirmations(&cluster)] {
                warnings.extend(damage.unwrap_or_else(|error| Some(as_warning(error))));
            }
        }
        (records, warnings.into_iter().map(|warning| warning.about(Subject::Record)).collect())
    }

    /// The clusters on which a guide has a record or a history, by name.
    pub fn clusters(&self, guide: &str) -> Vec<String> {
        let mut clusters = self.names_in("records", guide, ".json");
        clusters.append(&mut self.names_in("history", guide, ".jsonl"));
        clusters.into_iter().collect()
    }

    fn names_in(&self, kind: &str, guide: &str, ending: &str) -> BTreeSet<String> {
        let files = fs::read_dir(self.root.join(DIRECTORY).join(kind).join(guide)).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(ending)?.to_owned())).collect()
    }

    /// The error is a warning: the guide is then simply unverified on this cluster.
    pub fn record(&self, guide: &str, cluster: &str, shown: impl Shown) -> Result<Option<Record>> {
        let path = record_path(guide, cluster);
        match self.read(guide, cluster) {
            Stored::Absent => Ok(None),
            Stored::Whole(record, _) => Ok(Some(record.with_accepted_offers(shown))),
            Stored::Damaged(cause) => {
                Err(damaged(&path, &cause).help("restore it from git, or run `runbook verify` to write it anew"))
            }
            Stored::Unreadable(cause) => Err(as_warning(Diagnostic::io("read", path, &cause))),
            Stored::Newer(format) => Err(Diagnostic::warning(newer(&path, format)).help("upgrade runbook")),
        }
    }

    /// The runs of a guide on a cluster, oldest first.
    pub fn history(&self, guide: &str, cluster: &str) -> Vec<HistoryLine> {
        history::with_confirmations(self.own_history(guide, cluster), &self.confirmations(cluster).unwrap_or_default())
    }

    fn own_history(&self, guide: &str, cluster: &str) -> Vec<HistoryLine> {
        history::parse(&read_lossy(&self.root.join(history_path(guide, cluster))).unwrap_or_default())
    }

    pub(super) fn confirmations(&self, cluster: &str) -> Result<Arc<Confirmations>> {
        let path = confirmations_path(cluster);
        confirmation_file::read(&self.root.join(&path)).map_err(|cause| Diagnostic::io("read", &path, &cause))
    }

    /// Fails if the file that all of a cluster's guides share cannot be read. Warns of damage.
    pub fn damage_to_confirmations(&self, cluster: &str) -> Result<Option<Diagnostic>> {
        Ok(self.confirmations(cluster)?.first_damaged.map(|line| damaged_line(&confirmations_path(cluster), line)))
    }

    fn damage_to_history(&self, guide: &str, cluster: &str) -> Result<Option<Diagnostic>> {
        let path = history_path(guide, cluster);
        let text = read_lossy(&self.root.join(&path)).map_err(|cause| Diagnostic::io("read", &path, &cause))?;
        Ok(history::first_damaged(&text).map(|line| damaged_line(&path, line)))
    }

    /// Fails if a run's record could not be kept, so that no cluster time is spent on it. Warns of damage.
    pub fn check_writable(&self, guide: &str, cluster: &str) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        if let Stored::Damaged(cause) = self.replaceable(guide, cluster)? {
            warnings.push(damaged(&record_path(guide, cluster), &cause).help("this run writes it anew"));
        }
        warnings.extend(self.damage_to_history(guide, cluster)?);
        self.lock()?;
        for path in [record_path(guide, cluster), history_path(guide, cluster)] {
            atomic::check_writable(&self.root.join(&path)).map_err(|cause| Diagnostic::io("write", path, &cause))?;
        }
        Ok(warnings)
    }

    /// Stores a new run, and returns the record as it was before. `metrics` go into the history.
    pub fn save(
        &self,
        run: &Record,
        metrics: BTreeMap<String, f64>,
        same_output: impl SameOutput,
    ) -> Result<Option<Record>> {
        let _lock = self.lock()?;
        let previous = match self.replaceable(&run.guide, &run.cluster)? {
            Stored::Whole(stored, digest)
                if stored.is_confirmed_by(run, same_output) && self.confirm(&stored, &digest, run, &metrics) =>
            {
                return Ok(Some(*stored));
            }
            Stored::Whole(stored, _) => Some(*stored),
            _ => None,
        };
        let (mut record, mut line) = (run.clone(), HistoryLine::of(run, metrics));
        // A run that began before the stored one and ended after it may be of an older text of the guide.
        if previous.as_ref().is_none_or(|previous| !overtook(previous, run)) {
            previous.iter().for_each(|previous| record.inherit(previous));
            self.write(&record_path(&run.guide, &run.cluster), |_| {
                let text = serde_json::to_string_pretty(&record)? + "\n";
                line.record = Some(digest(&text));
                Ok(text)
            })?;
        }
        self.write(&history_path(&run.guide, &run.cluster), |path| {
            Ok(history::append(&read_lossy(path)?, &serde_json::to_string(&line)?))
        })?;
        Ok(previous)
    }

    /// Notes that `run` agrees with the record `stored`. If this returns false, the run must be stored in full.
    fn confirm(&self, stored: &Record, digest: &str, run: &Record, metrics: &BTreeMap<String, f64>) -> bool {
        // A confirmation takes its verdict and its cause from the line of the run that wrote the record.
        let has_line =
            self.own_history(&run.guide, &run.cluster).iter().any(|line| line.record.as_deref() == Some(digest));
        // No true date could replace one from a wrong clock.
        let is_past =
            stored.steps.iter().map(|step| step.time).fold(stored.run.time, Timestamp::max) <= Timestamp::now();
        let file = self.root.join(confirmations_path(&run.cluster));
        has_line && is_past && confirmation_file::append(&file, digest, Confirmation::new(&run.run, metrics)).is_ok()
    }

    /// Joins a cluster's confirmations into a line for each day, and drops those that no guide's history has room for.
    pub fn tidy(&self, cluster: &str) -> Result<()> {
        let (path, name) = (confirmations_path(cluster), format!("{cluster}.jsonl"));
        let file = self.root.join(&path);
        if !file.exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let drop_old = |confirmations: &mut Confirmations| {
            let mut since = HashMap::new();
            for entry in WalkDir::new(file.with_file_name("")).min_depth(2).follow_links(true) {
                let Some(own) = Some(entry?).filter(|entry| entry.file_name() == name.as_str()) else { continue };
                for run in history::with_confirmations(history::parse(&read_lossy(own.path())?), confirmations) {
                    let Some(record) = run.record else { continue };
                    since.entry(record).and_modify(|time| *time = run.time.min(*time)).or_insert(run.time);
                }
            }
            confirmations.keep(&since);
            Ok(())
        };
        confirmation_file::rewrite(&file, drop_old).map_err(|cause| Diagnostic::io("tidy", &path, &cause))
    }

    /// Adds a line to the history of a guide that could not start, and so has no record to write.
    pub fn note_unstarted(&self, guide: &str, cluster: &str, reason: &str) -> Result<()> {
        let _lock = self.lock()?;
        self.write(&history_path(guide, cluster), |path| {
            Ok(history::append(&read_lossy(path)?, &serde_json::to_string(&HistoryLine::unstarted(reason))?))
        })
    }

    pub(super) fn write(&self, path: &str, content: impl FnOnce(&Path) -> io::Result<String>) -> Result<()> {
        let file = self.root.join(path);
        let written = content(&file).and_then(|content| atomic::write(&file, content.as_bytes()));
        written.map_err(|cause| Diagnostic::io("write", path, &cause))
    }

    fn replaceable(&self, guide: &str, cluster: &str) -> Result<Stored> {
        match self.read(guide, cluster) {
            stored @ (Stored::Whole(..) | Stored::Absent | Stored::Damaged(_)) => Ok(stored),
            Stored::Unreadable(cause) => Err(Diagnostic::io("read", record_path(guide, cluster), &cause)),
            Stored::Newer(format) => Err(Diagnostic::error(newer(&record_path(guide, cluster), format))
                .help("upgrade runbook; the record was left as it is")),
        }
    }

    fn read(&self, guide: &str, cluster: &str) -> Stored {
        let bytes = match fs::read(self.root.join(record_path(guide, cluster))) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Stored::Absent,
            Err(cause) => return Stored::Unreadable(cause),
        };
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice::<Record>(bytes) {
            Ok(record) if record.format > FORMAT => Stored::Newer(record.format),
            Err(_) if stated_format(bytes) > FORMAT => Stored::Newer(stated_format(bytes)),
            Ok(mut record) if record.cluster == cluster => {
                let digest = digest(&String::from_utf8_lossy(bytes));
                if let Some(latest) = self.confirmations(cluster).unwrap_or_default().of(&digest).last() {
                    record.confirm(latest);
                }
                Stored::Whole(Box::new(record), digest)
            }
            Ok(record) => Stored::Damaged(format!("it was made on the cluster `{}`", record.cluster)),
            Err(cause) => Stored::Damaged(cause.to_string()),
        }
    }

    /// Keeps two runs in one project from each writing over what the other has just added, to a record or a page.
    /// The lock lasts until the file is dropped, and must not be taken twice.
    pub fn lock(&self) -> Result<File> {
        let directory = self.root.join(DIRECTORY);
        let open = || -> io::Result<File> {
            fs::create_dir_all(&directory)?;
            let file = File::options().create(true).append(true).open(directory.join("lock"))?;
            // Lustre is often mounted without locks. Every file is still replaced whole there.
            let _ = file.lock();
            for (name, content) in GIT_FILES.iter().filter(|(name, _)| !directory.join(name).exists()) {
                atomic::write(&directory.join(name), content.as_bytes())?;
            }
            Ok(file)
        };
        open().map_err(|cause| Diagnostic::io("write in", DIRECTORY, &cause))
    }
}

/// `stored` began after `run` did, and not in the future, as it would seem after a wrong clock.
fn overtook(stored: &Record, run: &Record) -> bool {
    stored.run.time > run.run.time && stored.run.time <= Timestamp::now()
}

fn damaged_line(path: &str, line: usize) -> Diagnostic {
    damaged(path, &format!("line {line} is no run")).help("delete that line")
}

fn damaged(path: &str, cause: &str) -> Diagnostic {
    Diagnostic::warning(format!("{path} is damaged: {cause}"))
}

fn as_warning(error: Diagnostic) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..error }
}

fn newer(path: &str, format: u32) -> String {
    format!("{path} has format {format}, and this runbook reads up to format {FORMAT}")
}
