//! The connection to one cluster and its settings, shared by all the guides of a run.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use jiff::Timestamp;

use super::Stop;
use super::gpus::Probes;
use super::listings::{Relay, SharedListing};
use super::loaders::Loaders;
use crate::config::{Cluster, Config};
use crate::diagnostic::{Diagnostic, Result};
use crate::scheduler::{Job, Resources, Scheduler, WORDS};
use crate::shell::{Host, LoginSpec, Reply, Route};
use crate::software::Catalogue;

/// runbook may itself be run by a guide. Its own commands must not go through that guide's stand-ins.
const OUT_OF_ANY_GUIDE: &str = r#"[[ ${BASH_ENV-} != */runbook-env ]] || PATH=${PATH//"${BASH_ENV%/*}/bin:"/}"#;

pub struct Access<'a> {
    pub config: &'a Config,
    pub cluster: Cluster,
    pub(super) login: LoginSpec,
    pub(super) host: Host,
    pub(super) listings: SharedListing,
    pub(super) relay: Option<Relay>,
    /// Why a login failed. No other login is tried after that.
    pub(super) refused: OnceLock<String>,
    /// The part that holds this is the next to submit again a job that the account had no room for.
    pub(super) refused_jobs: Mutex<()>,
    /// What the jobs of the run have asked for so far.
    pub(super) core_hours: Mutex<f64>,
    pub(super) gpus: Probes,
    pub(super) resources: OnceLock<Result<Resources, Stop>>,
    pub(super) catalogue: OnceLock<Result<Catalogue, Stop>>,
    pub(super) loaders: OnceLock<Loaders>,
}

impl<'a> Access<'a> {
    /// No connection is opened until one is needed.
    pub fn new(config: &'a Config, name: &str) -> Result<Self> {
        let cluster = config.cluster(name)?;
        let login = LoginSpec::of(&cluster);
        let host = Host::new(Route::to(&cluster)?, format!("{OUT_OF_ANY_GUIDE}\n{}", login.as_the_caller()));
        let listings = SharedListing::new(cluster.query_interval.map(|interval| interval.0));
        Ok(Self {
            config,
            cluster,
            login,
            host,
            listings,
            relay: Relay::of_this_job(),
            refused: OnceLock::new(),
            refused_jobs: Mutex::default(),
            core_hours: Mutex::default(),
            gpus: Probes::default(),
            resources: OnceLock::new(),
            catalogue: OnceLock::new(),
            loaders: OnceLock::new(),
        })
    }

    /// Fails if no guide could start from this machine, whatever the state of the cluster.
    pub fn check_programs(&self) -> Result<()> {
        let program = self.host.route().program();
        let path = std::env::var_os("PATH").unwrap_or_default();
        if std::env::split_paths(&path).any(|directory| directory.join(program).is_file()) {
            return Ok(());
        }
        Err(Diagnostic::error(format!("there is no `{program}` on the PATH"))
            .help(format!("install {program}, or add its directory to PATH")))
    }

    /// The account's own `user` and `group`, and its default `project` and `partition`, as far as the cluster tells.
    pub fn own_values(&self) -> Result<HashMap<String, String>> {
        let scripts = WORDS.map(|words| words.defaults).join("\n");
        let reply = self
            .host
            .run(&format!("echo \"user=$(id -un)\"; echo \"group=$(id -gn)\"; echo \"homes=${{HOME%/*}}\"\n{scripts}"));
        let reply =
            reply.map_err(|cause| Diagnostic::error(format!("{} does not answer: {cause}", self.cluster.name)))?;
        let is_plain = |(name, value): &(&str, &str)| {
            let signs = if *name == "homes" { "-_./" } else { "-_." };
            !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
        };
        let pairs = reply.text.lines().filter_map(|line| line.trim().split_once('=')).filter(is_plain);
        Ok(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    pub(super) fn is_here(&self) -> bool {
        *self.host.route() == Route::Here
    }

    pub(super) fn on_host(&self, script: &str) -> Result<Reply, Stop> {
        self.host.run(script).map_err(Stop::Unavailable)
    }

    /// Lists the user's jobs of the last `age`, as the login node sees them.
    pub(super) fn jobs(
        &self,
        scheduler: &dyn Scheduler,
        age: Duration,
        clusters: &[String],
    ) -> Result<Vec<Job>, String> {
        let reply =
            self.host.run(&scheduler.list(Timestamp::now().as_second() - age.as_secs().cast_signed(), clusters))?;
        scheduler.read_list(reply.status, &reply.text).map_err(|error| error.0)
    }
}
