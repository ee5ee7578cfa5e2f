//! One part of a guide while it runs: its shells, its jobs, the notes of its scripts, and its output.

use crate::guide::Step;
use crate::names::last_part;
use crate::verify::inside::{Body, Note, Notes};
use crate::verify::jobs::Queue;
use crate::verify::publisher::Publisher;
use crate::verify::scratch::Scratch;
use crate::verify::shells::{Login, Shells, Terminal};
use crate::verify::slots::Slot;
use crate::verify::{Access, Plan, Progress, Stop};

pub struct PartRun<'a> {
    pub(super) access: &'a Access<'a>,
    pub(super) plan: &'a Plan<'a>,
    pub(super) scratch: &'a Scratch,
    pub shells: Shells<'a>,
    pub(super) queue: Queue<'a>,
    pub(super) notes: Notes,
    pub publisher: Publisher<'a>,
    pub(super) attempts: usize,
}

impl<'a> PartRun<'a> {
    pub fn new(
        access: &'a Access<'a>,
        plan: &'a Plan<'a>,
        scratch: &'a Scratch,
        slot: &'a Slot<'a>,
        progress: &'a dyn Progress,
    ) -> Self {
        let (shells, queue) = (Shells::new(access, plan, scratch), Queue::new(access, scratch, slot, progress));
        let (notes, publisher) = (Notes::default(), Publisher::new(plan, scratch));
        Self { access, plan, scratch, shells, queue, notes, publisher, attempts: 0 }
    }

    /// Goes on with an edited guide.
    pub fn follow_plan(&mut self, plan: &'a Plan<'a>) {
        self.publisher.follow_plan(plan);
        (self.plan, self.shells.plan) = (plan, plan);
    }

    /// Whether the page shows this cluster's results for the step.
    pub(super) fn is_shown_cluster(&self, step: &Step) -> bool {
        let primary = self.access.config.settings.primary.as_ref();
        primary.is_none_or(|primary| *primary == self.access.cluster.name) || !step.options.clusters.is_empty()
    }

    /// Returns the terminal, and logs in first if need be.
    pub(super) fn terminal(&mut self) -> Result<&mut Terminal, Stop> {
        if self.shells.terminal.is_none() {
            let login = self.shells.start()?;
            self.settle_in(login)?;
        }
        self.shells.open_terminal()
    }

    /// Prepares a shell that has just opened, and notes where it is.
    pub(super) fn settle_in(&mut self, login: Login) -> Result<(), Stop> {
        let equipped = self.shells.prepare(login, &mut self.publisher.redactor);
        self.read_notes();
        self.publisher.learn_secrets(self.shells.idle());
        let equipped = equipped.and(self.notes.obstacle.take().map(Stop::Unavailable).map_or(Ok(()), Err));
        let Some(facts) = self.shells.terminal.as_ref().and_then(Terminal::facts) else { return equipped };
        self.queue.note_shell(facts, login == Login::First);
        self.publisher.note_shell(facts);
        if login == Login::First {
            self.shells.machine = facts.machine.clone();
        }
        equipped
    }

    /// Looks for a scheduler again in a shell that had none. A guide may load one as a module, or point at it with a
    /// variable.
    pub(super) fn find_scheduler(&mut self, even_if_unchanged: bool) -> Result<(), Stop> {
        let named = self.access.cluster.scheduler;
        if self.terminal()?.look_for_scheduler(named, even_if_unchanged)? {
            self.shells.bring_submitter()
        } else {
            Ok(())
        }
    }

    pub(super) fn note_closed_shells(&mut self) {
        self.queue.note_closed_shells(&self.shells.terminal.as_ref().map(Terminal::sessions).unwrap_or_default());
    }

    /// Takes in the notes that the terminal has shown.
    pub(super) fn read_notes(&mut self) {
        let notes = self.shells.terminal.as_mut().map(|terminal| terminal.session.take_notes()).unwrap_or_default();
        notes.iter().for_each(|note| self.take_in(Note::parse(note)));
    }

    pub(super) fn take_in(&mut self, note: Note) {
        match &note.body {
            Body::Alias { path, real } => {
                self.publisher.redactor.show_path_as(path, real);
                if last_part(path).starts_with(".runbook-") {
                    self.publisher.redactor.show_as(last_part(path), last_part(real));
                }
            }
            Body::Unseen(text) => self.publisher.redactor.leave_out(text.clone()),
            Body::Secrets(all) => {
                all.iter().for_each(|(name, value)| self.publisher.redactor.learn_from_guide(name, value))
            }
            _ => self.notes.add(note),
        }
    }
}
