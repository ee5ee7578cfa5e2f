//! Holds the current state of the served site. Broken settings or templates do not stop the server, since the next edit
//! may fix them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock};

use tokio::sync::watch;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::site::{Answer, Change, Site};

pub struct LiveSite {
    pub root: PathBuf,
    site: RwLock<Result<Site>>,
    /// This number changes whenever the site does. It starts from the current time, so that a restart changes it too.
    pub version: watch::Sender<i64>,
    /// The messages that have been printed, so that a reload does not repeat them.
    printed: Mutex<HashSet<String>>,
}

impl LiveSite {
    pub fn new(config: Config) -> Self {
        let live = Self {
            root: config.root.clone(),
            site: RwLock::new(Site::load(config)),
            version: watch::Sender::new(jiff::Timestamp::now().as_microsecond()),
            printed: Mutex::default(),
        };
        live.report_site();
        live
    }

    pub fn answer(&self, url: &str) -> Result<Answer> {
        let answer = self.with_site(|site| site.answer(url)).flatten();
        match &answer {
            Ok(Answer::Page(_, warnings)) => warnings.iter().for_each(|warning| self.print_once(warning)),
            Ok(_) => {}
            Err(error) => self.print_once(error),
        }
        answer
    }

    /// Returns the directories that hold the site's sources, or `None` if the site could not be loaded.
    pub fn source_directories(&self) -> Option<Vec<PathBuf>> {
        self.with_site(|site| site.source_directories().to_vec()).ok()
    }

    pub fn may_include_any_file(&self) -> bool {
        self.with_site(Site::may_include_any_file).unwrap_or(false)
    }

    /// Tells the site that `files` have changed, and returns what must be done about it.
    pub fn notice(&self, files: &BTreeSet<PathBuf>) -> Change {
        let mut site = self.site.write().unwrap_or_else(PoisonError::into_inner);
        let change =
            |file: &Path, site: &mut Result<Site>| site.as_mut().map_or(Change::Reload, |site| site.notice(file));
        let mut most = Change::Nothing;
        for file in files {
            most = most.max(change(file, &mut site));
            if most == Change::Reload {
                break;
            }
        }
        most
    }

    /// Loads the site again. Until that is done, requests are answered from the old site.
    pub fn reload(&self) {
        let site = Config::load(&self.root).and_then(Site::load);
        let old = std::mem::replace(&mut *self.site.write().unwrap_or_else(PoisonError::into_inner), site);
        drop(old);
        self.report_site();
    }

    pub fn tell_browsers(&self) {
        self.version.send_modify(|version| *version += 1);
    }

    fn with_site<T>(&self, read: impl FnOnce(&Site) -> T) -> Result<T> {
        self.site.read().unwrap_or_else(PoisonError::into_inner).as_ref().map(read).map_err(Clone::clone)
    }

    fn report_site(&self) {
        let findings = self.with_site(|site| site.warnings.clone()).unwrap_or_else(|error| vec![error]);
        findings.iter().for_each(|finding| self.print_once(finding));
    }

    fn print_once(&self, finding: &Diagnostic) {
        if self.printed.lock().unwrap_or_else(PoisonError::into_inner).insert(finding.to_string()) {
            finding.print();
        }
    }
}
