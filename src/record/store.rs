//! The files under `.runbook/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use super::offer::Shown;
use super::{Audits, FORMAT, HistoryLine, Record, history, stated_format};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};

const DIRECTORY: &str = ".runbook";

/// Written once, and the user's to change after that.
const GIT_FILES: [(&str, &str); 2] =
    [(".gitattributes", "*.jsonl merge=union\n"), (".gitignore", "/lock\n.runbook-*\n")];

pub struct Store {
    root: PathBuf,
}

enum Stored {
    Absent,
    Whole(Box<Record>),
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
            warnings.extend(self.damage_to_history(guide, &cluster).unwrap_or_else(|error| Some(as_warning(error))));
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
            Stored::Whole(record) => Ok(Some(record.with_accepted_offers(shown))),
            Stored::Damaged(cause) => {
                Err(damaged(&path, &cause).help("restore it from git, or run `runbook verify` to write it anew"))
            }
            Stored::Unreadable(cause) => Err(as_warning(Diagnostic::io("read", path, &cause))),
            Stored::Newer(format) => Err(Diagnostic::warning(newer(&path, format)).help("upgrade runbook")),
        }
    }

    /// The runs of a guide on a cluster, oldest first.
    pub fn history(&self, guide: &str, cluster: &str) -> Vec<HistoryLine> {
        history::parse(&read_lossy(&self.root.join(history_path(guide, cluster))).unwrap_or_default())
    }

    fn damage_to_history(&self, guide: &str, cluster: &str) -> Result<Option<Diagnostic>> {
        let path = history_path(guide, cluster);
        let text = read_lossy(&self.root.join(&path)).map_err(|cause| Diagnostic::io("read", &path, &cause))?;
        let warning = |line| damaged(&path, &format!("line {line} is no run")).help("delete that line");
        Ok(history::first_damaged(&text).map(warning))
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

    /// Stores a new run, and returns the record that it replaced. `metrics` go into the history.
    pub fn save(&self, run: &Record, metrics: BTreeMap<String, f64>) -> Result<Option<Record>> {
        let _lock = self.lock()?;
        let stored = self.replaceable(&run.guide, &run.cluster)?;
        let previous = if let Stored::Whole(record) = stored { Some(*record) } else { None };
        let mut record = run.clone();
        // A run that began before the stored one and ended after it may be of an older text of the guide.
        if previous.as_ref().is_none_or(|previous| !overtook(previous, run)) {
            previous.iter().for_each(|previous| record.inherit(previous));
            self.write(&record_path(&run.guide, &run.cluster), |_| Ok(serde_json::to_string_pretty(&record)? + "\n"))?;
        }
        self.write(&history_path(&run.guide, &run.cluster), |path| {
            Ok(history::append(&read_lossy(path)?, &serde_json::to_string(&HistoryLine::of(run, metrics))?))
        })?;
        Ok(previous)
    }

    /// Adds a line to the history of a guide that could not start, and so has no record to write.
    pub fn note_unstarted(&self, guide: &str, cluster: &str, reason: &str) -> Result<()> {
        let _lock = self.lock()?;
        self.write(&history_path(guide, cluster), |path| {
            Ok(history::append(&read_lossy(path)?, &serde_json::to_string(&HistoryLine::unstarted(reason))?))
        })
    }

    /// The path of a record from the project root.
    pub fn record_file(guide: &str, cluster: &str) -> String {
        record_path(guide, cluster)
    }

    /// Whether `path`, from the project root, is a record, a history or part of the audit of this cluster.
    pub fn belongs_to(path: &str, cluster: &str) -> bool {
        let is_in = |kind: &str, ending: &str| {
            path.starts_with(&format!("{DIRECTORY}/{kind}/")) && path.ends_with(&format!("/{cluster}.{ending}"))
        };
        (is_in("records", "json") || is_in("history", "jsonl") || Audits::holds(path, cluster))
            && !path.split('/').any(|part| part == "..")
    }

    /// The paths of all of a cluster's files, and of those that tell git how to treat them.
    pub fn files_of(&self, cluster: &str) -> Vec<String> {
        let files =
            WalkDir::new(self.root.join(DIRECTORY)).into_iter().flatten().filter(|file| file.file_type().is_file());
        let paths = files.filter_map(|file| Some(file.path().strip_prefix(&self.root).ok()?.to_str()?.to_owned()));
        let is_for_git = |path: &str| GIT_FILES.iter().any(|(name, _)| path == format!("{DIRECTORY}/{name}"));
        paths.filter(|path| Self::belongs_to(path, cluster) || is_for_git(path)).collect()
    }

    /// Takes in another copy of the record or history at `path`. The later record stays, and histories are merged.
    pub fn take_in(&self, path: &str, theirs: &[u8]) -> Result<()> {
        #[derive(Deserialize)]
        struct Stamped {
            run: history::Dated,
        }
        let ours = read_lossy(&self.root.join(path)).map_err(|cause| Diagnostic::io("read", path, &cause))?;
        let theirs = String::from_utf8_lossy(theirs);
        let time = |record: &str| serde_json::from_str::<Stamped>(record).ok().map(|record| record.run.time);
        match path.ends_with(".jsonl") {
            _ if ours == theirs => Ok(()),
            true => self.write(path, |_| Ok(history::merge(&ours, &theirs))),
            false if time(&ours) > time(&theirs) => Ok(()),
            false => self.write(path, |_| Ok(theirs.into_owned())),
        }
    }

    fn write(&self, path: &str, content: impl FnOnce(&Path) -> io::Result<String>) -> Result<()> {
        let file = self.root.join(path);
        let written = content(&file).and_then(|content| atomic::write(&file, content.as_bytes()));
        written.map_err(|cause| Diagnostic::io("write", path, &cause))
    }

    fn replaceable(&self, guide: &str, cluster: &str) -> Result<Stored> {
        match self.read(guide, cluster) {
            stored @ (Stored::Whole(_) | Stored::Absent | Stored::Damaged(_)) => Ok(stored),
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
            Ok(record) if record.cluster == cluster => Stored::Whole(Box::new(record)),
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
    stored.run.time > run.run.time && stored.run.time <= jiff::Timestamp::now()
}

fn read_lossy(path: &Path) -> io::Result<String> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(String::new()),
        bytes => Ok(String::from_utf8_lossy(&bytes?).trim_start_matches('\u{feff}').to_owned()),
    }
}

fn record_path(guide: &str, cluster: &str) -> String {
    format!("{DIRECTORY}/records/{guide}/{cluster}.json")
}

fn history_path(guide: &str, cluster: &str) -> String {
    format!("{DIRECTORY}/history/{guide}/{cluster}.jsonl")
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
