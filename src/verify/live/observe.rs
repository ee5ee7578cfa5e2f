//! Brings an attempt's observation up to date with the notes and listings that have come in.

use std::collections::HashMap;

use super::attempt::Stage;
use super::{Attempt, Live};
use crate::guide::syntax::Line;
use crate::scheduler::words::asks_for_a_job;
use crate::scheduler::{Job, JobId, announced_ids};
use crate::verify::inside::{Inside, Label, Note, Submission};
use crate::verify::jobs::Own;
use crate::verify::judge::{JobSeen, Queue};

#[derive(Default)]
pub struct Notes {
    /// By the label of the command.
    of_commands: HashMap<usize, Vec<Note>>,
    /// By the job's own name for itself.
    of_jobs: HashMap<String, Vec<Note>>,
    /// Those that no listing has been taken for yet.
    pub submissions: Vec<Submission>,
}

impl Notes {
    /// A note that does not say where it is from counts against the command in hand, `current`.
    pub fn add(&mut self, note: Note, current: usize) {
        let submission = note.submission().cloned();
        let known = match note.label {
            // Its writer was one of runbook's own scripts, or a profile.
            Label::Command(0) => return,
            Label::Command(label) if label <= current => self.of_commands.entry(label).or_default(),
            Label::Job => self.of_jobs.entry(note.job.clone()).or_default(),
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

    fn of_job(&self, job: &Job) -> &[Note] {
        let is_it = |name: &String| {
            let is_same = |id: JobId| (id.number(), id.task()) == (job.id.number(), job.id.task());
            JobId::new(name).is_some_and(is_same)
        };
        let by_id = || self.of_jobs.iter().find(|(name, _)| is_it(name)).map(|(_, notes)| notes);
        self.of_jobs.get(&job.own_number).or_else(by_id).map_or(&[], Vec::as_slice)
    }
}

impl Live<'_> {
    /// Takes in the notes that the terminal has shown.
    pub(super) fn read_notes(&mut self) {
        for note in self.terminal.iter_mut().flat_map(|terminal| terminal.session.take_notes()) {
            self.notes.add(Note::parse(&note), self.commands);
        }
    }

    pub(super) fn observe(&self, attempt: &mut Attempt, stage: Stage) {
        for (seen, sent) in attempt.seen.commands.iter_mut().zip(&mut attempt.sent) {
            // A script in the background may have gone on.
            let notes = self.notes.of_command(sent.label);
            if notes.len() > sent.notes {
                (seen.inside, sent.notes) = (Inside::of_command(&sent.code, notes, &self.plan.written), notes.len());
            }
            seen.queue = match &sent.span {
                None => Queue::NoScheduler,
                Some(span) if stage == Stage::Forecast || self.queue.jobs.has_listed(span) => Queue::Listed,
                Some(_) => Queue::Unlisted(self.queue.last_error.clone()),
            };
        }
        let batch = self.queue.jobs.of(attempt.number).filter(|own| own.job.is_batch);
        attempt.seen.jobs = batch.map(|own| self.observe_job(attempt, own)).collect();
    }

    pub(super) fn observe_job(&self, attempt: &Attempt, own: &Own) -> JobSeen {
        let inside =
            || Inside::of_job(self.notes.of_job(&own.job), &self.sources(attempt, &own.job), &self.plan.written);
        let output = attempt.job_outputs.get(&own.job.id);
        JobSeen {
            // Its notes are read with its output.
            inside: output.map(|_| inside()).unwrap_or_default(),
            output: output.cloned().unwrap_or_default(),
            ..own.seen()
        }
    }

    /// The submissions that a job may have come from: by the stand-in's notes, or else by the typed text.
    fn sources(&self, attempt: &Attempt, job: &Job) -> Vec<Submission> {
        let notes = attempt.sent.iter().flat_map(|sent| self.notes.of_command(sent.label));
        let noted: Vec<&Submission> = notes.filter_map(Note::submission).collect();
        let announces = |submission: &&&Submission| announced_ids(&submission.said, true).contains(&job.id.number());
        if let Some(submission) = noted.iter().find(announces) {
            return vec![(*submission).clone()];
        }
        let silent = noted.into_iter().filter(|submission| submission.status == 0 && submission.said.is_empty());
        let silent: Vec<Submission> = silent.cloned().collect();
        if !silent.is_empty() {
            return silent;
        }
        let typed = attempt.seen.commands.iter().flat_map(|seen| Line::scan(&seen.typed.text).commands);
        let submission = |arguments: Vec<String>| Submission {
            text: arguments.iter().find_map(|word| self.plan.written.script(word)).unwrap_or_default().to_owned(),
            arguments,
            ..Submission::default()
        };
        typed
            .filter(|simple| simple.words.iter().any(|word| asks_for_a_job(word)))
            .map(|simple| submission(simple.words))
            .collect()
    }
}

impl Own {
    /// With nothing but what the scheduler says of it.
    pub(super) fn seen(&self) -> JobSeen {
        JobSeen {
            job: self.job.clone(),
            is_cancelled: self.cancelled,
            is_shared: self.attempts.len() > 1,
            output: Default::default(),
            inside: Inside::default(),
        }
    }
}
