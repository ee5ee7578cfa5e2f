//! One part of a guide as it runs: its shells, its jobs and its steps.

mod attempt;
mod command;
mod discover;
mod drift;
mod equip;
mod facts;
mod files;
mod guard;
mod job_output;
mod needs;
mod observe;
mod prepare;
mod queue;
mod rewind;
mod step;
mod terminal;
mod waiting;
mod watch;

use super::jobs::PageIds;
use super::output::Redactor;
use super::scratch::Scratch;
use super::{Access, Plan, Progress, Stop};
use crate::record::Machine;
pub use attempt::{Attempt, Stage};
use observe::Notes;
use prepare::Login;
use queue::Queue;
pub use rewind::Bookmark;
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
    notes: Notes,
    /// The typed commands that define functions.
    functions: String,
    /// The paths of the stand-ins that have been written.
    stand_ins: Vec<String>,
    /// A command has shown a sign of a job.
    has_submitted: bool,
    /// What runs in the background may submit a job at any time.
    has_background: bool,
    attempts: usize,
    commands: usize,
    /// The last attempt that typed a command. A job that no command accounts for is taken for its own.
    last_to_type: usize,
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
            notes: Notes::default(),
            functions: String::new(),
            stand_ins: Vec::new(),
            has_submitted: false,
            has_background: false,
            attempts: 0,
            commands: 0,
            last_to_type: 0,
        }
    }

    /// Goes on with an edited guide.
    pub fn follow_plan(&mut self, plan: &'a Plan<'a>) {
        self.redactor.add_aliases(&plan.redactor);
        self.plan = plan;
    }

    /// Closes every shell. The next step logs in again.
    pub fn log_out(&mut self) {
        self.leave_to(0);
    }

    /// Leaves shells until `depth` are open. The guide is then in the innermost.
    pub fn leave_to(&mut self, depth: usize) {
        if !self.queue.is_at_login(self.terminal.as_mut()) {
            self.list_before_leaving();
        }
        if let Some(terminal) = self.terminal.as_mut().filter(|_| depth > 0) {
            terminal.leave_to(depth, self.scratch);
        } else if let Some(terminal) = self.terminal.take() {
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

    /// A name for each open shell, the outermost first.
    pub fn shells(&self) -> Vec<String> {
        self.terminal.as_ref().map(Terminal::shells).unwrap_or_default()
    }

    /// Cancels the jobs, ends the processes, and keeps or removes the home. Returns a line on what may be left.
    pub fn close(&mut self, keep_home: bool) -> Option<String> {
        if self.queue.jobs.open().any(|job| job.is_batch) {
            self.progress.note("cancelling its jobs");
        }
        // Only a nested shell may know the way to the scheduler.
        if let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.shells().len() > 1) {
            let _ = self.queue.cancel_all(Some(terminal), |job| job.is_batch, false);
        }
        self.log_out();
        // A job may have submitted another.
        let is_unsure = self.queue.last_error.is_some() || self.queue.jobs.open().next().is_some();
        let cancelled = self.queue.cancel_all(None, |_| true, self.has_background || self.has_submitted && is_unsure);
        // Only the last login's session: the id of an earlier one may be someone else's by now.
        let last = self.queue.jobs.origins.iter().rfind(|origin| origin.is_outermost);
        let session = last.filter(|origin| origin.host == self.scratch.host).map(|origin| origin.session);
        let swept = self.scratch.end_processes(self.access, session);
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
        let equipped = prepared.and_then(|()| self.equip());
        self.learn_secrets();
        let Some(facts) = self.terminal.as_ref().and_then(Terminal::facts) else { return equipped };
        self.queue.note_shell(facts, login == Login::First);
        for name in
            [&facts.origin.host, facts.origin.host.split('.').next().unwrap_or_default(), &facts.node, &facts.user]
        {
            if !self.names.iter().any(|known| known == name) {
                self.names.push(name.to_owned());
            }
        }
        if login == Login::First {
            self.machine = facts.machine.clone();
        }
        equipped
    }

    /// A module, a profile or the guide itself may have set one. What the page spells out is no secret.
    fn learn_secrets(&mut self) {
        let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) else { return };
        for (name, value) in terminal.session.variables(&self.access.config.settings.secrets) {
            if !self.plan.source.text.contains(&value) {
                self.redactor.learn(&name, &value);
            }
        }
    }
}
