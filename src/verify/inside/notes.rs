//! Keeps the notes that the watching traps have sent, by the command or the job that they are about.

use std::collections::HashMap;

use super::note::{Body, Label, Note, Submission};
use crate::scheduler::{Job, JobId};

#[derive(Default)]
pub struct Notes {
    /// The notes of each command, by the command's number.
    of_commands: HashMap<usize, Vec<Note>>,
    /// The notes of each job, by the id that the job has in its own environment.
    of_jobs: HashMap<String, Vec<Note>>,
    /// The submissions that have not yet been looked for in a listing.
    pub submissions: Vec<Submission>,
    /// Why the last login could not set up the guide's account.
    pub obstacle: Option<String>,
    /// How many commands have been typed. Each has its number as its label.
    pub commands: usize,
    /// The typed commands that define functions.
    pub functions: String,
    /// True once a command has been put in the background.
    pub has_children: bool,
    /// The note that says that another could not be written. That one may have been any job's.
    loss: Option<Note>,
}

impl Notes {
    /// A note that does not say where it is from is counted against the current command.
    pub fn add(&mut self, note: Note) {
        let current = self.commands;
        let submission = note.submission().cloned();
        if note.body == Body::Lost {
            self.loss = Some(note.clone());
        }
        let known = match note.label {
            Label::Command(0) | Label::Unknown if let Body::Unavailable(reason) = &note.body => {
                return self.obstacle = Some(reason.clone());
            }
            _ if note.body == Body::Lost => self.of_commands.entry(current).or_default(),
            // The note came from one of runbook's own scripts, or from a profile.
            Label::Command(0) => return,
            Label::Command(label) if label <= current => self.of_commands.entry(label).or_default(),
            Label::Job(ref id) => self.of_jobs.entry(id.clone()).or_default(),
            _ => self.of_commands.entry(current).or_default(),
        };
        if !known.contains(&note) || submission.is_some() {
            known.push(note);
            self.submissions.extend(submission);
        }
    }

    pub fn of_command(&self, label: usize) -> &[Note] {
        self.of_commands.get(&label).map_or(&[], Vec::as_slice)
    }

    pub fn of_job(&self, job: &Job) -> Vec<Note> {
        let is_it = |name: &String| {
            let is_same = |id: JobId| (id.number(), id.task()) == (job.id.number(), job.id.task());
            JobId::new(name).is_some_and(is_same)
        };
        let by_id = || self.of_jobs.iter().find(|(name, _)| is_it(name)).map(|(_, notes)| notes);
        self.of_jobs.get(&job.own_number).or_else(by_id).into_iter().flatten().chain(&self.loss).cloned().collect()
    }
}
