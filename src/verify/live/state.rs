//! The state of one part of a guide while it runs. The other modules in `live` act on it.

use super::notes::Notes;
use super::queue::Queue;
use super::terminal::Terminal;
use crate::guide::Step;
use crate::record::Machine;
use crate::verify::account::Given;
use crate::verify::jobs::PageIds;
use crate::verify::others::Listings;
use crate::verify::output::Redactor;
use crate::verify::scratch::Scratch;
use crate::verify::slots::Slot;
use crate::verify::{Access, Plan, Progress, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    First,
    /// A later login, which reads the profile in the home directory.
    Again,
    /// The guide opened this shell.
    Nested {
        by_ssh: bool,
    },
}

pub struct Live<'a> {
    pub(super) access: &'a Access<'a>,
    pub(super) plan: &'a Plan<'a>,
    pub(super) progress: &'a dyn Progress,
    pub(super) scratch: &'a Scratch,
    pub(super) slot: &'a Slot<'a>,
    /// `None` before the first step, and after logging out.
    pub(super) terminal: Option<Terminal>,
    pub(super) next_login: Login,
    pub(super) queue: Queue<'a>,
    pub(super) ids: PageIds,
    pub redactor: Redactor,
    /// The names of the hosts and users seen so far. They are ignored in comparisons, because another run would have
    /// others.
    pub(super) names: Vec<String>,
    /// The login node's system and scheduler.
    pub machine: Machine,
    /// The `prompt=` texts that have turned out to be a program's, and not the shell's.
    pub(super) program_prompts: Vec<String>,
    pub(super) notes: Notes,
    pub(super) listings: Listings,
    /// The typed commands that define functions.
    pub(super) functions: String,
    pub(super) given: Given,
    /// True once a command has shown a sign of a job.
    pub(super) has_submitted: bool,
    /// True once a command has been put in the background, where it may submit a job at any time.
    pub(super) has_background: bool,
    /// The same for any command, whatever it may do.
    pub(super) has_children: bool,
    pub(super) attempts: usize,
    pub(super) commands: usize,
    /// The last attempt that typed a command. A job that no command accounts for is assigned to this attempt.
    pub(super) last_to_type: usize,
}

impl<'a> Live<'a> {
    pub fn new(
        access: &'a Access<'a>,
        plan: &'a Plan<'a>,
        scratch: &'a Scratch,
        slot: &'a Slot<'a>,
        progress: &'a dyn Progress,
    ) -> Self {
        let mut redactor = plan.redactor.clone();
        for home in [&scratch.home, &scratch.real_home] {
            redactor.show_as(home, "/home/user");
        }
        redactor.show_as(&scratch.directory, "/home");
        Self {
            access,
            plan,
            progress,
            scratch,
            slot,
            terminal: None,
            next_login: Login::First,
            queue: Queue::new(access, scratch),
            ids: PageIds::default(),
            redactor,
            names: Vec::new(),
            machine: Machine::default(),
            program_prompts: Vec::new(),
            notes: Notes::default(),
            listings: Listings::default(),
            functions: String::new(),
            given: Given::default(),
            has_submitted: false,
            has_background: false,
            has_children: false,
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

    /// Returns the terminal. Fails if the shell that the guide should be in has closed.
    pub(super) fn open_terminal(&mut self) -> Result<&mut Terminal, Stop> {
        let terminal = self.terminal.as_mut().ok_or_else(|| Stop::Fail("no shell is open".to_owned()))?;
        terminal.check()?;
        Ok(terminal)
    }

    pub(super) fn note_closed_shells(&mut self) {
        let open = self.terminal.as_ref().map(Terminal::sessions).unwrap_or_default();
        for origin in self.queue.jobs.origins.iter_mut().filter(|origin| !open.contains(&origin.session)) {
            origin.until = origin.until.or(Some(origin.now()));
        }
    }

    /// A name for each open shell, the outermost first.
    pub fn shells(&self) -> Vec<String> {
        self.terminal.as_ref().map(Terminal::shells).unwrap_or_default()
    }

    /// Looks for new secrets in the shell's variables. A module, a profile or the guide itself may have set one. A
    /// value that the page spells out is not a secret.
    pub(super) fn learn_secrets(&mut self) {
        let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_idle()) else { return };
        for (name, value) in terminal.session.variables() {
            self.redactor.learn_from_guide(&name, &value);
        }
    }
}

impl<'a> Live<'a> {
    /// Returns text from the page with this run's job ids, and with its placeholders filled.
    pub(super) fn live_text(&self, step: &Step, text: &str) -> String {
        self.plan.fill(step, &self.ids.to_live(text, &self.plan.source.text))
    }
}
