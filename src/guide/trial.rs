//! Builds the job scripts that the scheduler checks for a `submit dry` step.

use std::ops::Range;

use super::{Prompt, read_transcript};
use crate::bash::{Line, Simple};
use crate::placeholder::masked;
use crate::scheduler::request::{Word, trial_of_command, trial_of_lines};

/// `text` is a job script, a part of one, or commands of which some ask for a job. Any other text goes to the scheduler
/// unchanged, so the result is never empty. `prompts` holds the step's `prompt=` options.
pub fn trials(text: &str, prompts: &[String]) -> Vec<String> {
    if let Some(script) = trial_of_lines(text) {
        return vec![script];
    }
    // runbook never writes output into such a code block, so its prompts may be indented.
    let lines = text.lines().map(|line| Some(line.trim_start()).filter(|rest| rest.starts_with("$ ")).unwrap_or(line));
    let typed = match read_transcript(&Vec::from_iter(lines), prompts) {
        Ok(Some(commands)) => {
            let for_the_shell = commands.into_iter().filter(|command| !matches!(command.prompt, Prompt::Program(_)));
            for_the_shell.map(|command| command.text + "\n").collect()
        }
        _ => text.to_owned(),
    };
    // If a placeholder has no value, the scheduler's message should show it as the page spells it.
    let word = |(text, span): (String, Range<usize>)| Word {
        text: if text.contains("<x") { typed[span.clone()].to_owned() } else { text },
        span,
    };
    let trial =
        |command: Simple| trial_of_command(&Vec::from_iter(command.words.into_iter().zip(command.spans).map(word)));
    let scripts: Vec<String> = Line::scan(&masked(&typed)).commands.into_iter().filter_map(trial).collect();
    if scripts.is_empty() { vec![text.to_owned()] } else { scripts }
}
