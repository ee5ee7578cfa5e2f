//! The batch scripts that a `submit dry` step has the scheduler try.

use std::ops::Range;

use super::syntax::{Line, Simple};
use super::{Prompt, read_transcript};
use crate::placeholder::masked;
use crate::scheduler::request::{Word, trial_of_command, trial_of_lines};

/// `text` is a batch script, a part of one, or commands of which some ask for a job. It is never empty: other text
/// goes to the scheduler as it is. `prompts` holds the step's `prompt=` options.
pub fn trials(text: &str, prompts: &[String]) -> Vec<String> {
    if let Some(script) = trial_of_lines(text) {
        return vec![script];
    }
    // Nothing is written back into such a block, so its prompts need not stand in the first column.
    let lines = text.lines().map(|line| Some(line.trim_start()).filter(|rest| rest.starts_with("$ ")).unwrap_or(line));
    let typed = match read_transcript(&Vec::from_iter(lines), prompts) {
        Ok(Some(commands)) => {
            let for_the_shell = commands.into_iter().filter(|command| !matches!(command.prompt, Prompt::Program(_)));
            for_the_shell.map(|command| command.text + "\n").collect()
        }
        _ => text.to_owned(),
    };
    // The scheduler's message about a placeholder that has no value should name it as the page does.
    let word = |(text, span): (String, Range<usize>)| Word {
        text: if text.contains("<x") { typed[span.clone()].to_owned() } else { text },
        span,
    };
    let trial =
        |command: Simple| trial_of_command(&Vec::from_iter(command.words.into_iter().zip(command.spans).map(word)));
    let scripts: Vec<String> = Line::scan(&masked(&typed)).commands.into_iter().filter_map(trial).collect();
    if scripts.is_empty() { vec![text.to_owned()] } else { scripts }
}
