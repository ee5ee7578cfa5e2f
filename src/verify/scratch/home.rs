//! The scratch home that one part of a guide runs in.

use super::directory::Made;
use super::directory::{self, close, end_processes};
use super::ledger::Ledger;
use crate::config::Home;
use crate::names::last_part;
use crate::verify::account::Place;
use crate::verify::run_directory::RUN_DIGITS;
use crate::verify::{Access, Stop};

pub struct Scratch {
    /// The run's id. Its processes have it in their environment, so that they can be found.
    pub run: String,
    /// The run's directory. It holds the home, and beside it runbook's own files.
    pub directory: String,
    pub home: String,
    pub real_home: String,
    /// The machine on which the directory was made.
    pub host: String,
    pub ledger: Ledger,
}

impl Scratch {
    /// Of the homes made with the same `page` and `key`, only the last that failed is kept.
    pub fn make(access: &Access, page: &str, key: &str) -> Result<Self, Stop> {
        let run = format!("{:0RUN_DIGITS$x}", fastrand::u64(..1 << (4 * RUN_DIGITS)));
        let stem = last_part(page).split('.').next().unwrap_or_default();
        let stem: String = stem.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(24).collect();
        let identity = format!("{}\n{page}\n{}\n{key}", access.config.root.display(), access.cluster.name);
        let name = format!("{stem}-{}.{run}", &blake3::hash(identity.as_bytes()).to_hex()[..6]);
        let Made { directory, real_home, host } = directory::make(access, &name)?;
        let home = if access.cluster.home == Home::Real { real_home.clone() } else { format!("{directory}/home") };
        Ok(Self { ledger: Ledger::open(access, &run, &directory), run, directory, home, real_home, host })
    }

    pub fn place(&self) -> Place<'_> {
        let home = Some(self.home.as_str()).filter(|home| *home != self.real_home);
        Place { room: last_part(&self.directory), home, real_home: &self.real_home }
    }

    /// Ends what is left of the run's processes, in `session` or anywhere.
    pub fn end_processes(&self, access: &Access, session: Option<u32>) -> Result<(), Stop> {
        access.on_host(&end_processes(&self.run, session)).map(drop)
    }

    /// Keeps or removes the home.
    pub fn close(&self, access: &Access, keep: bool) -> Result<(), Stop> {
        close(access, &self.directory, keep)
    }
}
