//! The guide's terminal: its open shells, and which of them the guide means to be in.

use std::collections::HashMap;

use super::facts::Facts;
use crate::shell::{Ending, Environment, Level, Reply, Session, quote};
use crate::verify::judge::{Place, loss};
use crate::verify::output::Redactor;
use crate::verify::scratch::{self, Scratch};
use crate::verify::{Access, Stop, signals};

pub struct Terminal {
    pub session: Session,
    pub(super) facts: HashMap<u32, Facts>,
    /// The id of the shell that the guide should be in. If another shell is the innermost, nothing may be typed.
    pub(super) expected: u32,
    pub(super) over_ssh: bool,
    /// The id of the shell that runbook started.
    first: u32,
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
        Ok(Self { expected: first, first, session, facts: HashMap::new(), over_ssh: !access.is_here() })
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
    }

    /// Where the guide's shell is, or was.
    pub fn place(&self) -> Place {
        let facts = self.facts.get(&self.expected);
        let by_ssh = facts.is_some_and(|facts| facts.by_ssh) || self.over_ssh && self.level().is_none();
        Place { node: facts.map(|facts| facts.node.clone()), by_ssh }
    }

    fn loss(&self, ending: &Ending) -> Stop {
        let is_interrupted = *ending == Ending::Stopped && signals::received().is_some();
        if is_interrupted { Stop::interrupted() } else { loss(&self.place(), ending) }
    }

    /// Runs a script of runbook's own, unseen by the guide. A program that waits at its prompt is ended first.
    pub fn ask(&mut self, script: &str) -> Result<Reply, Stop> {
        self.take_back()?;
        self.session.ask(script).map_err(|ending| self.loss(&ending))
    }

    /// Does the same as [`Self::ask`] for builtins that change nothing, without a subshell. Returns what they print.
    pub fn glance(&mut self, script: &str) -> Result<String, Stop> {
        self.take_back()?;
        self.session.glance(script).map(|reply| reply.text).map_err(|ending| self.loss(&ending))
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
        self.session.source(script, Redactor::GLOB).map_err(|ending| self.loss(&ending))
    }

    /// Puts `directory` at the front of the PATH, for the guide's commands.
    pub fn put_on_path(&mut self, directory: &str) -> Result<(), Stop> {
        self.source(&format!("__rb_path={}:$__rb_path", quote(directory))).map(drop)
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
