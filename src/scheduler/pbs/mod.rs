//! OpenPBS, PBS Professional and Torque.

mod listing;
mod options;
mod printed;
mod script;
mod server;
mod survey;
mod syntax;
mod words;

use super::{Doubt, Job, JobId, Kind, LoginNode, Scheduler, State, Survey, Unreadable, Words};
pub use options::{resources, seconds};
pub use printed::{PRINTED, headings};
pub use script::node_count;
pub use syntax::PbsSyntax;
pub use words::WORDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pbs {
    Open,
    Torque,
}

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

    fn list(&self, since: i64) -> String {
        if *self == Self::Open { listing::list_open_pbs(since) } else { listing::LIST_TORQUE.to_owned() }
    }

    fn read_list(&self, status: i32, reply: &str) -> Result<Vec<Job>, Unreadable> {
        if status == 0 { Ok(listing::parse_list(*self, reply)) } else { Err(Unreadable::complaint(reply)) }
    }

    fn recall(&self, _jobs: &[JobId], _folder: &str) -> String {
        ":".to_owned()
    }

    fn read_recalled(&self, _status: i32, _reply: &str) -> Result<Vec<(JobId, State)>, Unreadable> {
        Ok(Vec::new())
    }

    fn cancel(&self, jobs: &[JobId]) -> String {
        jobs.iter().fold("command qdel".to_owned(), |command, job| format!("{command} '{job}'"))
    }

    fn carry(&self, script: &str, log: &str, options: &str, node: Option<&str>) -> String {
        let option = if *self == Self::Open { "-l select=1:host=" } else { "-l host=" };
        let on = node.map(|node| format!("{option}{node}")).unwrap_or_default();
        format!("qsub -N runbook -V -r n -j oe -o {log} {options} {on} {script}")
    }

    fn node_count(&self, script: &str) -> Option<u32> {
        script::node_count(script)
    }

    /// PBS has no trial, but a held job is checked like any other and cannot start.
    fn try_script(&self, file: &str) -> String {
        format!(r#"(job=$(qsub -h {file}) && qdel "$job")"#)
    }

    fn limits(&self) -> Option<&'static str> {
        Some(server::QUERY)
    }

    fn check_trial(&self, script: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
        script::check_trial(script, status, limits)
    }

    fn survey<'a>(&self, login: &'a dyn LoginNode) -> Result<Box<dyn Survey + 'a>, Doubt> {
        Ok(Box::new(server::Server::ask(login)?))
    }
}
