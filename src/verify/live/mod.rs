//! One part of a guide as it runs: its shells, its jobs and its steps.

mod attempt;
mod command;
mod drift;
mod facts;
mod files;
mod guard;
mod job_output;
mod judge;
mod needs;
mod prepare;
mod queue;
mod step;
mod terminal;
mod waiting;
mod watch;

use super::jobs::PageIds;
use super::output::Redactor;
use super::scratch::Scratch;
use super::{Access, Plan, Progress, Stop};
use crate::record::Machine;
pub use attempt::Attempt;
use prepare::Login;
use queue::Queue;
use terminal::Terminal;

pub struct Live<'a> {
    access: &'a Access<'a>,
    plan: &'a Plan<'a>,
    progress: &'a dyn Progress,
    scratch: &'a Scratch,
    /// `None` before the first step, and after logging out.
    terminal: Option<Terminal>,
    next_login: Login,
    queue: Queue<'a>,
    ids: PageIds,
    pub redactor: Redactor,
    /// The hosts and users met so far, which another run would name otherwise.
    names: Vec<String>,
    /// Of the login node.
    pub machine: Machine,
    /// The `prompt=` texts that have turned out to be a program's, and not the shell's.
    program_prompts: Vec<String>,
    has_background: bool,
    attempts: usize,
}

impl<'a> Live<'a> {
    pub fn new(access: &'a Access<'a>, plan: &'a Plan<'a>, scratch: &'a Scratch, progress: &'a dyn Progress) -> Self {
        let mut redactor = plan.redactor.clone();
        for home in [&scratch.home, &scratch.real_home] {
            redactor.show_as(home, "/home/user");
        }
        redactor.show_as(&scratch.folder, "/home");
        Self {
            access,
            plan,
            progress,
            scratch,
            terminal: None,
            next_login: Login::First,
            queue: Queue::new(access, scratch),
            ids: PageIds::default(),
            redactor,
            names: Vec::new(),
            machine: Machine::default(),
            program_prompts: Vec::new(),
            has_background: false,
            attempts: 0,
        }
    }

    /// Closes every shell. The next step logs in again.
    pub fn log_out(&mut self) {
        if let Some(terminal) = self.terminal.take() {
            terminal.close(self.scratch);
        }
        self.note_closed_shells();
    }

    fn note_closed_shells(&mut self) {
        let open = self.terminal.as_ref().map(Terminal::sessions).unwrap_or_default();
        for origin in self.queue.jobs.origins.iter_mut().filter(|origin| !open.contains(&origin.session)) {
            origin.until = origin.until.or(Some(origin.now()));
        }
    }

    /// What tells the innermost open shell from every other, if one is open.
    pub fn shell(&self) -> Option<String> {
        self.terminal.as_ref()?.shells().pop()
    }

    /// Leaves nested shells until `shell` is the innermost. False if it has closed.
    pub fn return_to(&mut self, shell: &str) -> bool {
        let Some(terminal) = &mut self.terminal else { return false };
        let Some(depth) = terminal.shells().iter().position(|open| open == shell) else { return false };
        terminal.leave_to(depth + 1, self.scratch);
        self.shell().is_some_and(|innermost| innermost == shell)
    }

    /// Leaves `count` shells, as the `exit`s of a skipped step would have.
    pub fn leave(&mut self, count: usize) {
        match &mut self.terminal {
            Some(terminal) if terminal.shells().len() > count => {
                terminal.leave_to(terminal.shells().len() - count, self.scratch)
            }
            _ => self.log_out(),
        }
        self.note_closed_shells();
    }

    /// Cancels the jobs, ends the processes, and keeps or removes the home. Returns a line on what may be left.
    pub fn close(&mut self, keep_home: bool) -> Option<String> {
        if self.queue.jobs.own.iter().any(|own| own.job.is_batch && !own.job.state.has_ended()) {
            self.progress.note("cancelling its jobs");
        }
        // Only a nested shell may know the way to the scheduler.
        if let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.shells().len() > 1) {
            let _ = self.queue.cancel_all(Some(terminal), |job| job.is_batch);
        }
        self.log_out();
        let cancelled = self.queue.cancel_all(None, |_| true);
        // Only the last login's session: the id of an earlier one may be someone else's by now.
        let last = self.queue.jobs.origins.iter().rfind(|origin| origin.is_outermost);
        let session = last.filter(|origin| origin.host == self.scratch.host).map(|origin| origin.session);
        let swept = if self.plan.is_plain { Ok(()) } else { self.scratch.end_processes(self.access, session) };
        let closed = swept.and_then(|()| self.scratch.close(self.access, keep_home));
        self.progress.note("");
        let left = cancelled.and(closed.map_err(Stop::into_reason)).err();
        if left.is_none() {
            self.scratch.ledger.close();
        }
        left.map(|reason| {
            self.redactor.clean(&format!("could not clean up, which the next run will try again: {reason}"))
        })
    }

    /// The terminal, with the shell open that the guide is in by now.
    fn terminal(&mut self) -> Result<&mut Terminal, Stop> {
        if self.terminal.is_none() {
            self.log_in()?;
        }
        let terminal = self.terminal.as_mut().ok_or_else(|| Stop::Fail("no shell is open".to_owned()))?;
        terminal.check()?;
        Ok(terminal)
    }

    fn log_in(&mut self) -> Result<(), Stop> {
        let login = std::mem::replace(&mut self.next_login, Login::Again);
        self.terminal = Some(Terminal::open(self.access, self.scratch)?);
        self.settle_in(login)
    }

    /// Prepares a shell that has just opened, and notes where it is.
    fn settle_in(&mut self, login: Login) -> Result<(), Stop> {
        let Some(terminal) = &mut self.terminal else { return Ok(()) };
        let prepared = terminal.prepare(self.access, self.scratch, self.plan, login);
        let guarded = prepared.and_then(|()| guard::install(terminal, self.scratch, self.plan));
        if !self.plan.is_plain {
            self.learn_secrets();
        }
        let Some(facts) = self.terminal.as_ref().and_then(Terminal::facts) else { return guarded };
        self.queue.note_shell(facts, login == Login::First);
        for name in
            [&facts.origin.host, facts.origin.host.split('.').next().unwrap_or_default(), &facts.node, &facts.user]
        {
            if !self.names.iter().any(|known| known == name) {
                self.names.push(name.to_owned());
            }
        }
        if let Some(folder) = &facts.guard {
            self.redactor.show_as(&format!("{folder}:"), "");
        }
        if login == Login::First {
            self.machine = facts.machine.clone();
        }
        guarded
    }

    /// A module, a profile or the guide itself may have set one. What the page spells out is no secret.
    fn learn_secrets(&mut self) {
        let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) else { return };
        for (name, value) in terminal.session.variables(|name| self.redactor.may_be_secret(name)) {
            if !self.plan.source.text.contains(&value) {
                self.redactor.learn(&name, &value);
            }
        }
    }
}
