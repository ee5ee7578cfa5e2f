//! Slurm.

mod account;
mod accounting;
mod clusters;
mod limits;
mod listing;
mod options;
mod outputs;
mod printed;
mod script;
mod state;
mod survey;
mod syntax;
mod values;
mod words;

use super::interface::{
    Doubt, Family, Job, JobId, Kind, LoginNode, Scheduler, State, Survey, Unreadable, Words, frame,
};
pub use limits::seconds;
pub use printed::{column, has_odd_heading, lasting_columns, user_column};
pub use syntax::ON_A_GPU;
use syntax::SlurmSyntax;
pub use words::VARIABLES;
use words::WORDS;

pub const FAMILY: Family = Family {
    schedulers: &[&Slurm],
    words: &WORDS,
    syntax: &SlurmSyntax,
    account: &account::ACCOUNT,
    printed: &printed::PRINTED,
    variables: &VARIABLES,
};

struct Slurm;

impl Scheduler for Slurm {
    fn kind(&self) -> Kind {
        Kind::Slurm
    }

    fn words(&self) -> &'static Words {
        &WORDS
    }

    /// If Slurm is installed but no cluster is configured, even `sinfo --version` fails. The script still succeeds if
    /// `qstat` is then Slurm's own wrapper. That ends the detection, because the wrapper is a slow Perl script that is
    /// not worth trying.
    fn detect(&self) -> &'static str {
        r##"sinfo --version 2>/dev/null ||
        { (($? != 127)) && hash qstat && read -rn 2 start <"${BASH_CMDS[qstat]}" && [[ $start == '#'* ]]; } 2>/dev/null"##
    }

    fn version(&self, line: &str) -> Option<String> {
        let (name, version) = line.trim().split_once(' ')?;
        ["slurm", "slurm-wlm"].contains(&name).then(|| format!("Slurm {version}"))
    }

    fn list(&self, _since: i64, clusters: &[String]) -> String {
        frame::run(include_str!("list.bash"), clusters)
    }

    fn clusters_in(&self, text: &str) -> Vec<String> {
        clusters::named_in(text)
    }

    fn read_list(&self, status: i32, reply: &str) -> Result<Vec<Job>, Unreadable> {
        listing::read(frame::read(status, reply)?)
    }

    fn recall(&self, jobs: &[JobId], _directory: &str) -> String {
        frame::run(include_str!("recall.bash"), jobs)
    }

    fn read_recalled(&self, status: i32, reply: &str) -> Result<Vec<(JobId, State)>, Unreadable> {
        accounting::read(frame::read(status, reply)?)
    }

    fn cancel(&self, jobs: &[JobId]) -> String {
        clusters::cancel(jobs)
    }

    fn carry(&self, script: &str, log: &str, options: &str, node: Option<&str>) -> String {
        let on = node.map(|node| format!("--nodes=1 --nodelist={node}")).unwrap_or_default();
        format!("sbatch --parsable --job-name=runbook --no-requeue --nice=100 -o {log} {options} {on} {script}")
    }

    fn node_count(&self, script: &str) -> Option<u32> {
        script::node_count(script)
    }

    fn try_script(&self, file: &str) -> String {
        format!("sbatch --test-only {file}")
    }

    fn limits(&self, script: &str) -> Option<String> {
        Some(script::limits_query(script))
    }

    fn check_trial(&self, script: &str, said: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
        script::check_trial(script, said, status, limits)
    }

    fn survey<'a>(&self, login: &'a dyn LoginNode) -> Result<Box<dyn Survey + 'a>, Doubt> {
        Ok(Box::new(survey::Partitions::ask(login)?))
    }

    fn cluster_name(&self, login: &dyn LoginNode) -> Result<Option<String>, Doubt> {
        survey::cluster_name(login).map(Some)
    }
}
