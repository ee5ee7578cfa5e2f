//! Knows the commands whose exit code is an answer, and no failure.

use crate::bash::Simple;
use crate::names::is_in;

/// These exit 1 to say that they found nothing, counted to zero or reached the end of their input.
const ALWAYS: &str = "grep egrep fgrep zgrep zegrep bzgrep xzgrep pgrep pkill pidof rg let expr read getopts shift";
/// These exit 1 if files differ. That is a failure only if nothing takes their output.
const COMPARISONS: &str = "diff cmp zdiff zcmp sdiff";
/// These look whether something is there, if their errors are thrown away and their output is taken.
const PROBES: &str = "ls cat head tail stat find du readlink which type command";
/// Before `&&`, these ask a question.
const QUESTIONS: &str = "[ test true false which type hash id getent mountpoint ping tty shopt declare compgen stat \
                         lsof fuser kill";
/// These `module` subcommands answer a question with their exit code, so they do not count as module errors.
const MODULE_QUESTIONS: &str = "is-avail is-loaded is-used is-saved isavail isloaded";
/// SIGHUP, SIGINT, SIGKILL and SIGTERM, with which a guide ends what it has put in the background.
pub const ENDED_ON_PURPOSE: [i32; 4] = [129, 130, 137, 143];

/// `command` is as bash prints it. `is_used` says whether a pipe or a substitution takes its output.
pub fn is_an_answer(command: &str, words: &Simple, status: i32, is_used: bool) -> bool {
    let program = words.program();
    match status {
        1 if command.starts_with("((") || is_in(ALWAYS, program) => true,
        1 if is_in(COMPARISONS, program) => is_used || command.contains(" > ") && !command.contains("/dev/null"),
        123 if program == "xargs" => words.words.iter().any(|word| is_in(ALWAYS, word)),
        1 | 2 if is_used && is_in(PROBES, program) && command.contains("/dev/null") => true,
        // `read -t` has run out of time.
        142 => program == "read",
        // The guide has ended the process, or a signal for a checkpoint has come.
        _ => program == "wait" && [129, 130, 138, 140, 143].contains(&status),
    }
}

/// True for `which NAME` and its like.
pub fn is_a_lookup(words: &Simple) -> bool {
    ["which", "type", "command"].contains(&words.program()) && is_a_question(words)
}

/// Whether the command, if it stands before `&&`, only decides whether the next one runs.
pub fn is_a_question(words: &Simple) -> bool {
    let (program, has) = (words.program(), |option: &str| words.words.iter().any(|word| word == option));
    is_in(QUESTIONS, program)
        || is_in(COMPARISONS, program)
        || program == "command" && (has("-v") || has("-V"))
        || program == "git" && (has("diff") || has("rev-parse"))
        || is_module_question(words)
}

pub fn is_module_question(words: &Simple) -> bool {
    ["module", "ml"].contains(&words.program()) && words.words.iter().any(|word| is_in(MODULE_QUESTIONS, word))
}
