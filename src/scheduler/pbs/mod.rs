//! OpenPBS, PBS Professional and Torque.

mod account;
mod attributes;
mod listing;
mod options;
mod outputs;
mod printed;
mod recall;
mod resources;
mod script;
mod server;
mod state;
mod survey;
mod syntax;
mod words;

use super::interface::{
    Doubt, Family, Job, JobId, Kind, LoginNode, Scheduler, State, Survey, Unreadable, Words, frame,
};
use crate::bash::word::single_quoted;
pub use options::{resources, seconds};
pub use printed::{headings, heads_only_rows};
pub use script::node_count;
use syntax::PbsSyntax;
use words::Pbs;
pub use words::WORDS;

pub const FAMILY: Family = Family {
    schedulers: &[&Pbs::Open, &Pbs::Torque],
    words: &WORDS,
    syntax: &PbsSyntax,
    account: &account::ACCOUNT,
    printed: &printed::PRINTED,
    variables: &words::VARIABLES,
};

impl Scheduler for Pbs {
    fn kind(&self) -> Kind {
        if *self == Self::Open { Kind::OpenPbs } else { Kind::Torque }
    }

    fn words(&self) -> &'static Words {
        &WORDS
    }

    fn detect(&self) -> &'static str {
        "qstat --version 2>&1"
    }

    fn version(&self, line: &str) -> Option<String> {
        let name = match (self, line.split_whitespace().next()?) {
            (Self::Open, "pbs_version") => "PBS",
            (Self::Torque, "Version:" | "version:") => "Torque",
            _ => return None,
        };
        Some(format!("{name} {}", line.split_whitespace().last()?))
    }

    /// The job history may hold thousands of the user's jobs, so the query is limited by time. It starts one day early,
    /// which covers any time zone.
    fn list(&self, since: i64, _clusters: &[String]) -> String {
        frame::run(include_str!("list.bash"), (*self == Self::Open).then_some(since - 86_400))
    }

    fn read_list(&self, status: i32, reply: &str) -> Result<Vec<Job>, Unreadable> {
        listing::read(*self, frame::read(status, reply)?)
    }

    fn noted(&self, directory: &str) -> Option<String> {
        (*self == Self::Open).then(|| in_directory(directory, &frame::run(include_str!("noted.bash"), [""; 0])))
    }

    /// Only OpenPBS is asked. Torque keeps no other record of a job that a user can read.
    fn recall(&self, jobs: &[JobId], directory: &str) -> String {
        let jobs = if *self == Self::Open { jobs } else { &[] };
        in_directory(directory, &frame::run(include_str!("recall.bash"), jobs))
    }

    fn read_recalled(&self, status: i32, reply: &str) -> Result<Vec<(JobId, State)>, Unreadable> {
        recall::read(frame::read(status, reply)?)
    }

    /// A job may end before the request arrives. `qdel` then exits with 153, 35 or 168, which is not an error here.
    fn cancel(&self, jobs: &[JobId]) -> String {
        let command = jobs.iter().fold("command qdel".to_owned(), |command, job| format!("{command} '{job}'"));
        format!("{command} || (($? == 153 || $? == 35 || $? == 168))")
    }

    fn submitter(&self) -> Option<&'static str> {
        (*self == Self::Open).then_some(include_str!("submit.bash"))
    }

    fn carry(&self, script: &str, log: &str, options: &str, node: Option<&str>) -> String {
        let option = if *self == Self::Open { "-l select=1:host=" } else { "-l host=" };
        let on = node.map(|node| format!("{option}{node}")).unwrap_or_default();
        format!("qsub -N runbook -V -r n -j oe -o {log} {options} {on} {script}")
    }

    fn node_count(&self, script: &str) -> Option<u32> {
        script::node_count(script)
    }

    /// PBS has no dry run. But it checks a held job like any other, and a held job cannot start.
    fn try_script(&self, file: &str) -> String {
        format!(r#"(job=$(qsub -h {file}) && command qdel "$job")"#)
    }

    fn limits(&self, _script: &str) -> Option<String> {
        Some(server::QUERY.to_owned())
    }

    fn check_trial(&self, script: &str, _said: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
        script::check_trial(script, status, limits)
    }

    fn survey<'a>(&self, login: &'a dyn LoginNode) -> Result<Box<dyn Survey + 'a>, Doubt> {
        Ok(Box::new(server::Server::ask(login)?))
    }
}

/// Makes `script` run in `directory`. If that directory does not exist, no job was saved in it. The script then runs in
/// `/`, where it finds no saved jobs either.
fn in_directory(directory: &str, script: &str) -> String {
    format!("builtin cd -- {} 2>/dev/null || builtin cd /; {script}", single_quoted(directory))
}
