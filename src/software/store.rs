//! The files under `.runbook/software/`: one for each cluster.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::Catalogue;
use super::stock::{FORMAT, Stock};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result, Severity, Subject};
use crate::record::{SOFTWARE_DIRECTORY, Store, software_path, stated_format};

pub struct Stocks {
    root: PathBuf,
}

impl Stocks {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// The stock of each cluster, by its name, and a warning for each that cannot be used.
    pub fn all(&self) -> (Vec<Stock>, Vec<Diagnostic>) {
        let files = fs::read_dir(self.root.join(SOFTWARE_DIRECTORY)).into_iter().flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        let mut clusters: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
        clusters.sort();
        let (mut stocks, mut warnings) = (Vec::new(), Vec::new());
        for cluster in clusters {
            match self.of(&cluster) {
                Ok(stock) => stocks.extend(stock),
                Err(error) => warnings.push(Diagnostic { severity: Severity::Warning, ..error }.about(Subject::Record)),
            }
        }
        (stocks, warnings)
    }

    /// Damage is a warning, and the file may be written anew. After an error it may not.
    pub fn of(&self, cluster: &str) -> Result<Option<Stock>> {
        let path = software_path(cluster);
        match fs::read(self.root.join(&path)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            bytes => parse(&bytes.map_err(|cause| Diagnostic::io("read", &path, &cause))?, cluster).map(Some),
        }
    }

    /// Stores what a cluster has at `time`. If that is what it had before, the file is left alone.
    pub fn keep(&self, cluster: &str, packages: &Catalogue, time: Timestamp) -> Result<()> {
        let _lock = Store::new(&self.root).lock()?;
        let before = self.replaceable(cluster)?;
        if before.as_ref().is_some_and(|before| before.packages == *packages) {
            return Ok(());
        }
        let json = Stock::after(before, cluster, packages, time).to_json();
        self.write(cluster, json.map(String::into_bytes).map_err(io::Error::other))
    }

    /// Takes in another copy of a cluster's file, such as that in the nightly's branch, unless the project's is later.
    pub fn take_in(&self, cluster: &str, theirs: &[u8]) -> Result<()> {
        let time = |stock: Stock| stock.time;
        let is_kept = self.replaceable(cluster)?.map(time) > parse(theirs, cluster).ok().map(time);
        if is_kept { Ok(()) } else { self.write(cluster, Ok(theirs.to_vec())) }
    }

    fn replaceable(&self, cluster: &str) -> Result<Option<Stock>> {
        self.of(cluster).or_else(|error| if error.severity == Severity::Warning { Ok(None) } else { Err(error) })
    }

    fn write(&self, cluster: &str, json: io::Result<Vec<u8>>) -> Result<()> {
        let path = software_path(cluster);
        let written = json.and_then(|json| atomic::write(&self.root.join(&path), &json));
        written.map_err(|cause| Diagnostic::io("write", &path, &cause))
    }
}

fn parse(bytes: &[u8], cluster: &str) -> Result<Stock> {
    let (path, text) = (software_path(cluster), encoding_rs::UTF_8.decode(bytes).0);
    let cause = match serde_json::from_str::<Stock>(&text) {
        Ok(stock) if stock.format == FORMAT && stock.cluster == cluster => return Ok(stock),
        Ok(stock) => format!("it has format {} and the cluster `{}`", stock.format, stock.cluster),
        Err(cause) => cause.to_string(),
    };
    Err(match stated_format(text.as_bytes()) {
        format if format > FORMAT => {
            Diagnostic::error(format!("{path} has format {format}, and this runbook reads up to format {FORMAT}"))
                .help("upgrade runbook")
        }
        _ => Diagnostic::warning(format!("{path} is damaged: {cause}"))
            .help("restore it from git, or run `runbook verify` on the software list to write it anew"),
    })
}
