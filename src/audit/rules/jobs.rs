//! Jobs that would pass though a command before their last one exits with an error.

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Page;
use crate::bash::script::{has_errexit, shebang};
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::example::Example;
use crate::guide::{Action, Step};
use crate::names::last_part;
use crate::scheduler::WORDS;

pub fn unchecked(Subject { config, page, listing }: &Subject) -> Vec<Finding> {
    Vec::from_iter(page.step_of(listing).and_then(|step| of_step(config, page, step, &listing.example)))
}

fn of_step(config: &Config, page: &Page, step: &Step, example: &Example) -> Option<Finding> {
    // A failure inside a bash job fails the step that submits it. Under `strict`, so does a job that cannot be watched.
    let is_bash = shebang(&step.code()).is_none_or(|first| first.contains("bash"));
    let is_watched = |submitter: &Step| (is_bash || config.settings.strict) && !submitter.options.lenient;
    let is_checked = match &step.action {
        Action::Submit => step.options.dry || is_watched(step) || checks_output(step),
        Action::File { path } => {
            let name = last_part(path);
            let submits = |line: &str| submits_a_job(line) && line.contains(name);
            let mut from_submission = page
                .steps()
                .iter()
                .skip_while(|step| !step.commands().iter().any(|command| submits(&command.text)))
                .peekable();
            let submitter = *from_submission.peek()?;
            // A later step may well print the job's output file.
            is_watched(submitter) || from_submission.any(checks_output)
        }
        _ => true,
    };
    if is_checked || stops_at_errors(&step.code(), example) {
        return None;
    }
    let message = "this job passes whenever its last command does, unless an earlier one crashes or is not found";
    let setting = if is_bash || config.settings.strict { "remove `lenient`" } else { "start it with `#!/bin/bash`" };
    let help = format!("add `set -e` to the script, `expect=` to the step or an `output` block, or {setting}");
    let warning = Diagnostic::warning(message).help(help);
    Some(page.finding(Code::UncheckedJob, &step.span, warning))
}

fn submits_a_job(line: &str) -> bool {
    WORDS.iter().any(|words| {
        let arguments = line.split_once(&format!("{} ", words.submit)).map(|(_, rest)| rest.split_whitespace());
        arguments.is_some_and(|arguments| (words.submits)(&Vec::from_iter(arguments)))
    })
}

fn checks_output(step: &Step) -> bool {
    let compares = !step.options.quiet && !step.options.sample;
    // The first line below a submission is only the job's id.
    let in_transcript =
        step.commands().iter().any(|command| command.output.len() > usize::from(submits_a_job(&command.text)));
    step.options.has_assertions()
        || compares && (in_transcript || step.output.as_ref().is_some_and(|fence| !fence.text().trim().is_empty()))
}

fn stops_at_errors(script: &str, example: &Example) -> bool {
    let settings = example.calls.iter().filter(|call| call.program() == "set").flat_map(|call| call.arguments());
    // Python and the like stop at an error by themselves.
    shebang(script).is_some_and(|first| !first.contains("sh")) || has_errexit(script, settings)
}
