//! Brings an attempt's observation up to date with the notes and listings that have come in.

use super::attempt::Stage;
use super::{Attempt, PartRun};
use crate::scheduler::words::asks_for_a_job;
use crate::scheduler::{Job, announced_ids};
use crate::verify::inside::{Code, Note, Submission, TrapReports};
use crate::verify::jobs::OwnJob;
use crate::verify::judge::{JobSeen, Queue};

impl PartRun<'_> {
    pub(super) fn inside_of(&self, code: &Code, notes: &[Note]) -> TrapReports {
        TrapReports::of_command(code, notes, &self.plan.written).cleaned(&self.publisher.redactor)
    }

    pub(super) fn observe(&self, attempt: &mut Attempt, stage: Stage) {
        for (seen, sent) in attempt.seen.commands.iter_mut().zip(&mut attempt.sent) {
            // A script in the background may have sent more notes.
            let notes = self.notes.of_command(sent.label);
            if notes.len() > sent.notes {
                (seen.inside, sent.notes) = (self.inside_of(&sent.code, notes), notes.len());
            }
            seen.queue = match &sent.span {
                None => Queue::NoScheduler,
                Some(span) if stage == Stage::Forecast || self.queue.jobs.has_listed(span) => Queue::Listed,
                Some(_) => Queue::Unlisted(self.queue.last_error.clone()),
            };
        }
        let batch = self.queue.jobs.of(attempt.number).filter(|own| own.job.is_batch);
        let interactive = self.queue.jobs.of(attempt.number).filter(|own| !own.job.is_batch && !own.cancelled);
        attempt.seen.interactive_jobs = interactive.map(|own| own.job.clone()).collect();
        attempt.seen.jobs = batch.map(|own| self.observe_job(attempt, own)).collect();
    }

    pub(super) fn observe_job(&self, attempt: &Attempt, own: &OwnJob) -> JobSeen {
        let inside = || {
            let sources = self.sources(attempt, &own.job);
            TrapReports::of_job(&self.notes.of_job(&own.job), &sources, &self.plan.written)
                .cleaned(&self.publisher.redactor)
        };
        let output = attempt.job_outputs.get(&own.job.id);
        JobSeen {
            // A job's notes are read together with its output, so there are none before that.
            inside: output.map(|_| inside()).unwrap_or_default(),
            output: output.cloned().unwrap_or_default(),
            ..self.queue.jobs.seen(own)
        }
    }

    /// The names of the caller's variables that gave the attempt's jobs an option.
    pub(super) fn supplied(&self, attempt: &Attempt) -> Vec<String> {
        if self.shells.given.is_empty() || !attempt.asked.is_dry && self.queue.jobs.of(attempt.number).next().is_none()
        {
            return Vec::new();
        }
        let notes = attempt.sent.iter().flat_map(|sent| self.notes.of_command(sent.label));
        let submitted =
            notes.filter_map(Note::submission).map(|sent| format!("{}\n{}", sent.arguments.join(" "), sent.text));
        let typed = attempt.seen.commands.iter().map(|seen| seen.typed.text.clone());
        self.shells
            .given
            .supplied_to(&Vec::from_iter(typed.chain(submitted).chain([attempt.task.step.code()])).join("\n"))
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
        let typed = attempt.seen.commands.iter().flat_map(|seen| seen.typed.intent.commands());
        let submission = |arguments: Vec<String>| Submission {
            text: arguments.iter().find_map(|word| self.plan.written.script(word)).unwrap_or_default().to_owned(),
            arguments,
            ..Submission::default()
        };
        typed
            .filter(|simple| simple.words.iter().any(|word| asks_for_a_job(word)))
            .map(|simple| submission(simple.words.clone()))
            .collect()
    }
}

impl<'a> PartRun<'a> {
    /// Records the shell's node, job and modules as the place where the step ran.
    pub(super) fn locate(&self, attempt: &mut Attempt) {
        let terminal = self.shells.terminal.as_ref().filter(|terminal| terminal.check().is_ok());
        if let (Some(evidence), Some((level, facts))) =
            (&mut attempt.evidence, terminal.and_then(|terminal| terminal.level().zip(terminal.facts())))
        {
            (evidence.node, evidence.job) = (level.node.clone(), level.job.clone());
            let modules: Vec<String> =
                level.modules.iter().map(|module| self.publisher.redactor.clean(module)).collect();
            evidence.note_modules(attempt.outputs.len(), &modules);
            (evidence.machine, attempt.gpus) = (facts.machine.clone(), facts.gpus.clone());
        }
    }
}
