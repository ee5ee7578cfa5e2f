//! The guide's terminal: its open shells, and which of them the guide means to be in.

use std::collections::HashMap;

use tracing::debug;

use super::facts::Facts;
use crate::shell::{Ending, Environment, Level, Reply, Session, quote, script};
use crate::verify::judge::{Place, loss};
use crate::verify::scratch::{self, Scratch};
use crate::verify::{Access, Stop, kit, signals};

pub struct Terminal {
    pub session: Session,
    pub(super) facts: HashMap<u32, Facts>,
    /// The id of the shell that the guide should be in. If another shell is the innermost, nothing may be typed.
    pub expected: u32,
    pub(super) over_ssh: bool,
    /// The id of the shell that runbook started.
    first: u32,
    /// The ids of the shells that were opened by ssh, on the way to the expected one.
    by_ssh: Vec<u32>,
    /// A pattern for the names of the variables that may hold a secret.
    pub secret_names: String,
}

impl Terminal {
    pub fn open(access: &Access, scratch: &Scratch) -> Result<Self, Stop> {
        if let Some(reason) = access.refused.get() {
            return Err(Stop::Unavailable(reason.clone()));
        }
        let environment = Environment { login: &access.login, home: &scratch.home, run: &scratch.run };
        let session = Session::open(access.host.route(), &environment, signals::count).map_err(|reason| {
            let _ = (!access.is_here()).then(|| access.refused.set(reason.clone()));
            Stop::Unavailable(reason)
        })?;
        let first = session.levels()[0].id;
        let (over_ssh, secret_names) = (!access.is_here(), kit::secret_names(&access.config.settings.secrets));
        let by_ssh = Vec::from_iter(over_ssh.then_some(first));
        Ok(Self { expected: first, first, session, facts: HashMap::new(), over_ssh, by_ssh, secret_names })
    }

    pub fn level(&self) -> Option<&Level> {
        self.session.levels().last()
    }

    pub fn facts(&self) -> Option<&Facts> {
        self.facts.get(&self.level()?.id)
    }

    pub fn facts_mut(&mut self) -> Option<&mut Facts> {
        self.facts.get_mut(&self.session.levels().last()?.id)
    }

    /// A name for each open shell, the outermost first.
    pub fn shells(&self) -> Vec<String> {
        self.session.levels().iter().map(|level| format!("{}/{}", self.session.nonce(), level.id)).collect()
    }

    /// The session ids of the open shells.
    pub fn sessions(&self) -> Vec<u32> {
        self.session.levels().iter().filter_map(|level| Some(self.facts.get(&level.id)?.origin.session)).collect()
    }

    /// True if the guide's shell is at its prompt.
    pub fn is_idle(&self) -> bool {
        self.check().is_ok() && self.session.program_prompt().is_none()
    }

    /// True if the guide is still in the shell that runbook started on this machine. The two then see the same files.
    pub fn is_here(&self) -> bool {
        !self.over_ssh && self.expected == self.first
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.level().is_some_and(|level| level.id == self.expected) { Ok(()) } else { Err(self.loss(&Ending::Lost)) }
    }

    /// Accepts the innermost shell as the one that the guide should be in.
    pub fn follow(&mut self) {
        self.expected = self.level().map_or(self.expected, |level| level.id);
        let open = self.session.levels();
        self.by_ssh.retain(|id| open.is_empty() || open.iter().any(|level| level.id == *id));
    }

    /// Does the same for a shell that has just opened. One that replaces a shell on another host is on that host too.
    pub fn enter(&mut self, by_ssh: bool) {
        let has_replaced = self.by_ssh.contains(&self.expected) && !self.is_open(self.expected);
        self.follow();
        self.by_ssh.extend((by_ssh || has_replaced).then_some(self.expected));
    }

    fn is_open(&self, shell: u32) -> bool {
        self.session.levels().iter().any(|level| level.id == shell)
    }

    /// Where the guide's shell is, or was.
    pub fn place(&self) -> Place {
        let node = self.facts.get(&self.expected).map(|facts| facts.node.clone());
        Place { node, by_ssh: self.by_ssh.iter().any(|shell| !self.is_open(*shell)) }
    }

    fn loss(&self, ending: &Ending) -> Stop {
        let is_interrupted = *ending == Ending::Stopped && signals::received().is_some();
        if is_interrupted { Stop::interrupted() } else { loss(&self.place(), ending) }
    }

    /// Runs a script of runbook's own, unseen by the guide. A program that waits at its prompt is ended first.
    pub fn ask(&mut self, script: &str) -> Result<Reply, Stop> {
        debug!("asks: {script}");
        self.ask_unlogged(script).inspect(|reply| debug!("exit code {}: {}", reply.status, reply.text))
    }

    /// For a script that holds a file. A secret in it may be escaped, and the log would not know it then.
    pub fn ask_unlogged(&mut self, script: &str) -> Result<Reply, Stop> {
        self.take_back()?;
        self.session.ask(script).map_err(|ending| self.loss(&ending))
    }

    /// Does the same as [`Self::ask`] for builtins that change nothing, without a subshell. Returns what they print.
    pub fn ask_builtins(&mut self, script: &str) -> Result<String, Stop> {
        self.take_back()?;
        self.session.ask_builtins(script).map(|reply| reply.text).map_err(|ending| self.loss(&ending))
    }

    /// Whether each of these commands is the system's own, and no wrapper or function that has its name.
    pub fn are_plain(&mut self, names: &str) -> bool {
        self.ask(&script(include_str!("plain.bash"), &[("names", names)])).is_ok_and(|reply| reply.status == 0)
    }

    /// Ends a program that waits at its own prompt, so that the shell is free.
    pub fn end_program(&mut self) {
        if self.session.program_prompt().is_some() {
            self.session.interrupt();
        }
    }

    fn take_back(&mut self) -> Result<(), Stop> {
        self.end_program();
        self.check()
    }

    pub fn source(&mut self, script: &str) -> Result<Reply, Stop> {
        debug!("sets up the shell: {script}");
        self.session.source(script, &self.secret_names).map_err(|ending| self.loss(&ending))
    }

    /// Leaves shells until `depth` are open. A shell on a machine that nothing else will clean up ends the run's
    /// processes there as it exits.
    pub fn leave_to(&mut self, depth: usize, scratch: &Scratch) {
        self.end_program();
        while self.session.levels().len() > depth {
            let open = self.session.levels().len();
            let elsewhere =
                self.facts().is_some_and(|facts| (facts.by_ssh || open == 1) && facts.origin.host != scratch.host);
            let sweep = quote(&scratch::end_processes(&scratch.run, None));
            self.session.leave(&if elsewhere {
                format!("exec env -u RUNBOOK_RUN bash -c {sweep}")
            } else {
                "exit 0; exit 0".to_owned()
            });
        }
        self.follow();
    }

    pub fn close(mut self, scratch: &Scratch) {
        // On this machine SIGHUP is enough to close the outermost shell, and bash passes it on to its jobs.
        self.leave_to(usize::from(!self.over_ssh), scratch);
    }
}
