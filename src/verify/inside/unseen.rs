//! Makes a warning for each thing that runbook could not watch.

use super::{Body, Note, Submission, Written};
use crate::bash::launchers::{is_shell, runs_script};
use crate::bash::script::{has_errexit, shell_of};
use crate::bash::{Line, Pipeline, Simple};
use crate::names::{is_in, last_part};
use crate::scheduler::{WORDS, words};

/// These feed a pipe, and do not fail.
const FEEDERS: &str = "echo printf seq sleep true yes";

/// `text` is the command that was typed, or the step's own script if `is_script`.
pub fn in_command(text: &str, is_script: bool, notes: &[Note], written: &Written) -> Vec<String> {
    let mut sentences = Vec::new();
    if is_script && !began(notes, "") {
        sentences.extend(unwatched("this script", text));
    }
    let line = Line::scan(text);
    for simple in line.commands.iter().filter(|_| !is_script) {
        // A bash script that has left no note may just not have run.
        let has_run = !simple.nested && !line.backgrounds && line.commands.iter().all(|other| !other.before_and);
        sentences.extend(unwatched_script(simple, has_run && !simple.is_fallback, notes, written));
    }
    let has_several = is_script || line.commands.len() > 1;
    sentences.extend(line.commands.iter().filter_map(foreign));
    if !is_script {
        sentences.extend(unwatched_in(text, &line, written));
    }
    sentences.extend(in_notes(notes, written, has_several));
    sentences
}

/// `submissions` are those that the job may have come from.
pub fn in_job(notes: &[Note], submissions: &[Submission], written: &Written) -> Vec<String> {
    let mut sentences = in_notes(notes, written, true);
    if !notes.iter().any(|note| matches!(note.body, Body::Began { .. })) {
        let script = |submission: &Submission| {
            let arguments: Vec<&str> = submission.arguments.iter().map(String::as_str).collect();
            let inline = WORDS.iter().find_map(|words| (words.inline_script)(&arguments));
            inline
                .map(|text| format!("#!/bin/sh\n{text}"))
                .or(Some(submission.text.clone()).filter(|text| !text.is_empty()))
        };
        match submissions.iter().map(script).collect::<Option<Vec<String>>>().filter(|scripts| !scripts.is_empty()) {
            Some(scripts) => sentences.extend(scripts.iter().find_map(|text| unwatched("the job's script", text))),
            None => sentences.push(format!("runbook could not see inside the job's script, {ONLY_THE_LAST}")),
        }
    }
    sentences
}

const ONLY_THE_LAST: &str = "so only its last exit code counts";

fn began(notes: &[Note], name: &str) -> bool {
    notes.iter().any(|note| matches!(&note.body, Body::Began { script, .. } if script == name))
}

/// Warns of unwatched scripts and jobs that the watched scripts start, and of the places where watching stopped.
fn in_notes(notes: &[Note], written: &Written, has_several: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    for note in notes {
        match &note.body {
            Body::Began { text, .. } => {
                let line = Line::scan(text);
                for simple in &line.commands {
                    sentences.extend(unwatched_script(simple, false, notes, written).or_else(|| foreign(simple)));
                }
                sentences.extend(unwatched_in(text, &line, written));
            }
            Body::Blind { script, cause } if has_several || !script.is_empty() => {
                let what = if script.is_empty() { "this step" } else { script };
                let cause = if cause == "verbose" { "`set -v`" } else { "a DEBUG or RETURN trap" };
                sentences.push(format!("runbook cannot see inside {what} under {cause}, {ONLY_THE_LAST}"));
            }
            _ => {}
        }
    }
    sentences
}

/// Warns of the commands in `text` that another shell runs unwatched, and of a pipe in the background.
fn unwatched_in(text: &str, line: &Line, written: &Written) -> Vec<String> {
    let string = |simple: &Simple| {
        let at = simple
            .words
            .iter()
            .position(|word| is_shell(last_part(word)) && !word.contains("bash") && !word.contains('$'))?;
        let [shell, flag, string, ..] = &simple.words[at..] else { return None };
        unwatched(&format!("the string of `{shell} -c`"), &format!("#!{shell}\n{string}"))
            .filter(|_| flag.ends_with('c'))
    };
    let can_fail = |stage: &Option<usize>| stage.is_none_or(|index| !is_in(FEEDERS, line.commands[index].program()));
    let hides_a_stage =
        |pipeline: &Pipeline| pipeline.backgrounds && pipeline.stages.iter().rev().skip(1).any(can_fail);
    let in_background = line
        .pipelines
        .iter()
        .any(hides_a_stage)
        .then(|| format!("runbook cannot see inside a pipe in the background, {ONLY_THE_LAST}"));
    line.commands.iter().filter_map(string).chain(fed_to_a_shell(text, line, written)).chain(in_background).collect()
}

/// Warns of `bash < run.sh`, `cat run.sh | bash` and `bash <<END`. A shell that reads its input cannot be watched.
fn fed_to_a_shell(text: &str, line: &Line, written: &Written) -> Option<String> {
    let reads_input = |simple: &&Simple| {
        let operands = simple.words[1..].iter().filter(|word| !word.starts_with('-')).count();
        simple.fed && (is_shell(simple.program()) && operands == 0 || simple.program() == "ssh" && operands == 1)
    };
    let shell =
        Some(line.commands.iter().find(reads_input)?.program()).filter(|shell| *shell != "ssh").unwrap_or("bash");
    let file = text.split([' ', '<', '|', ';', '\n']).find_map(|word| Some((last_part(word), written.text(word)?)));
    let (name, script) = file.or_else(|| Some(("the here-document", &text[line.documents.first()?.clone()])))?;
    unwatched(name, &format!("#!{shell}\n{script}"))
}

fn foreign(simple: &Simple) -> Option<String> {
    let scheduler = words::foreign_submission(&simple.words())?;
    Some(format!("`{}` sends a job to {scheduler}, which runbook cannot follow", simple.program()))
}

/// Returns a warning if `simple` runs one of the guide's scripts, and that script was not watched.
fn unwatched_script(simple: &Simple, has_run: bool, notes: &[Note], written: &Written) -> Option<String> {
    let program = simple.program();
    let is_submission = WORDS.iter().any(|words| words.submit == program);
    let is_runner = runs_script(program) || words::asks_for_a_job(program);
    let is_shell = is_shell(program) && !simple.words.iter().any(|word| word == "-n");
    let reach = if is_shell || is_runner && !is_submission { simple.words.len() } else { 1 };
    // A shell runs its first operand even if that has no `#!` line. The later ones may be data.
    let operand = simple.words.iter().skip(1).find(|word| !word.starts_with('-')).filter(|_| is_shell);
    let text_of = |word| if Some(word) == operand { written.text(word) } else { written.script(word) };
    let (name, text) = simple.words[..reach].iter().find_map(|word| Some((last_part(word), text_of(word)?)))?;
    let text = if is_shell { &format!("#!{program}\n{text}") } else { text };
    if began(notes, name) || !has_run && shell_of(text) == Some("bash") {
        return None;
    }
    let sent = Line::scan(text).commands.iter().find_map(foreign);
    unwatched(name, text).or(sent.filter(|_| shell_of(text).is_some()))
}

/// Returns the warning for a script that was not watched. There is none if its exit code would reveal any failure.
fn unwatched(name: &str, text: &str) -> Option<String> {
    let shell = shell_of(text)?;
    let line = Line::scan(text);
    let (settings, commands): (Vec<&Simple>, Vec<&Simple>) =
        line.commands.iter().partition(|simple| simple.program() == "set");
    let stops = has_errexit(text, settings.iter().flat_map(|set| set.words()));
    let has_pipe = line.pipelines.iter().any(|pipeline| pipeline.stages.len() > 1);
    let is_one = commands.len() <= 1 && commands.iter().all(|simple| !simple.nested);
    if is_one || stops && !has_pipe {
        return None;
    }
    Some(match shell {
        "bash" => format!("runbook could not see inside {name}, {ONLY_THE_LAST}"),
        _ => format!("runbook cannot see inside {name}, which {shell} runs, {ONLY_THE_LAST}"),
    })
}
