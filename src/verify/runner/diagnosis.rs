//! Asks the cluster about a failure whose own message leaves out what staff need to know.

use super::{Attempt, PartRun};
use crate::guide::{self, Action};
use crate::record::missing_path;
use crate::scheduler::words::is_about_time_limit;
use crate::shell::{quote, script};
use crate::verify::Stop;
use crate::verify::inside::Note;

impl PartRun<'_> {
    /// What it finds is added to the reason. It never changes a verdict.
    pub(super) fn diagnose(&mut self, attempt: &mut Attempt) {
        let Some(Stop::Fail(reason)) = attempt.seen.halted.as_ref().filter(|_| self.shells.idle().is_some()) else {
            return;
        };
        let said = format!("{reason}\n{}", attempt.outputs.last().map_or("", String::as_str));
        attempt.diagnosis = if is_about_time_limit(&said) {
            self.exceeded_time_limit(attempt)
        } else {
            let path = missing_path(&said).filter(|path| !self.publisher.redactor.has_alias(path));
            path.and_then(|path| self.first_missing_part(path))
        };
    }

    /// Guides that miss different files of one moved directory then have one cause.
    fn first_missing_part(&mut self, path: &str) -> Option<String> {
        let reply = self.terminal().ok()?.ask(&script(include_str!("missing.bash"), &[("path", path)])).ok()?;
        let part = reply.text.trim_end();
        (reply.status == 0 && part != path && path.starts_with(part)).then(|| format!("`{part}` does not exist"))
    }

    fn exceeded_time_limit(&mut self, attempt: &Attempt) -> Option<String> {
        let scheduler = self.terminal().ok()?.facts()?.scheduler?;
        let step = attempt.task.step;
        let scripts = if step.action == Action::Submit {
            guide::trials(&self.publisher.live_text(step, &step.code()), &step.options.prompts)
        } else if let Some(sent) = self.notes.of_command(self.notes.commands).iter().rev().find_map(Note::submission) {
            // The options of the command come last, since they override those of the script.
            let command = Vec::from_iter(sent.arguments.iter().map(|word| quote(word))).join(" ");
            let both = [sent.text.clone(), guide::trials(&command, &[]).concat()].join("\n");
            vec![both.lines().filter(|line| line.starts_with('#')).flat_map(|line| [line, "\n"]).collect()]
        } else {
            guide::trials(&attempt.seen.commands.last()?.typed.text, &[])
        };
        scripts.iter().find_map(|script| match self.check_limits(scheduler, script, "") {
            Err(Stop::Fail(objection)) => Some(objection),
            _ => None,
        })
    }
}
