//! What the form of a block says against running it, whatever the cluster has.

use super::obstacle::Obstacle;
use super::walk::values_in;
use super::workspace::Workspace;
use crate::audit::code::Code;
use crate::audit::page::{Listing, Page};
use crate::audit::rules::{self, Subject};
use crate::config::Config;
use crate::diagnostic::Severity;
use crate::example::passage::Kind;
use crate::example::{Call, Example, is_gap};
use crate::guide::Intent;
use crate::scheduler::WORDS;
use crate::scheduler::request::{Name, Size};
use crate::scheduler::words::asks_for_a_job;

pub const WITHIN_A_JOB: &str = "it asks for a job within one that an earlier step holds";

pub fn fault(config: &Config, page: &Page, listing: &Listing) -> Option<Obstacle> {
    let stops_a_step =
        [Code::UnknownOption, Code::LateOption, Code::BadShebang, Code::BrokenContinuation, Code::IndentedOption];
    let (requests, declared) = (listing.example.requests(), &config.settings.audit.options);
    let mut options = requests.iter().flat_map(|request| &request.options);
    let undeclared =
        options.find(|given| given.name == Name::Foreign && !declared.iter().any(|own| own == given.written()));
    let found = rules::on_block(&Subject { config, page, listing }).into_iter().find(|finding| {
        finding.diagnostic.severity == Severity::Error
            || stops_a_step.contains(&finding.code) && (undeclared.is_none() || finding.code != Code::UnknownOption)
    });
    let undeclared = undeclared.map(|given| Obstacle::UnknownOption(given.written().to_owned()));
    found.map(|finding| Obstacle::Fault(finding.diagnostic.message)).or(undeclared)
}

fn depth_change(call: &Call, shells: &[String]) -> isize {
    let words: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
    Intent::of(&words.join(" "), shells).depth_change()
}

/// For each command that opens or leaves a shell, by how many shells it goes deeper.
pub fn moves(example: &Example, config: &Config) -> Vec<isize> {
    let is_script =
        !example.headers.is_empty() || example.passages.first().is_some_and(|passage| passage.text.starts_with("#!"));
    let calls = example.calls.iter().filter(|_| !is_script);
    calls.map(|call| depth_change(call, &config.settings.shells)).filter(|change| *change != 0).collect()
}

/// Whether the first shell that a block opens is in a job.
pub fn opens_allocation(example: &Example, config: &Config) -> bool {
    let first = example.calls.iter().find(|call| depth_change(call, &config.settings.shells) != 0);
    moves(example, config).first() == Some(&1)
        && first.is_some_and(|call| asks_for_a_job(call.program()) || depth_change(call, &[]) == 0)
}

/// The jobs of the site's own `shells`. Such a command mostly takes the scheduler's options.
pub fn of_own_shells(example: &Example, config: &Config) -> Vec<Size> {
    let is_own = |call: &&Call| depth_change(call, &config.settings.shells) > depth_change(call, &[]);
    let line = |call: &Call| format!("{} {}\n", WORDS[0].submit, Vec::from_iter(call.arguments()).join(" "));
    let lines: String =
        example.calls.iter().filter(|_| !config.settings.shells.is_empty()).filter(is_own).map(line).collect();
    if lines.is_empty() {
        Vec::new()
    } else {
        Example::of_text(&lines).jobs(|_| None).into_iter().map(|(size, _)| size).collect()
    }
}

pub fn to_running(listing: &Listing, workspace: &Workspace, is_job: bool) -> Option<Obstacle> {
    let (example, text, requests) = (&listing.example, listing.fence.text(), listing.example.requests());
    let (config, depth) = (workspace.config, workspace.shell.depth);
    let most_nodes = config.settings.cluster.values().map(|cluster| cluster.max_nodes).min().unwrap_or(4);
    let is_whole = example
        .headers
        .first()
        .is_some_and(|header| header.has_commands && (header.has_shebang || !header.lines[0].syntax.needs_shebang()));
    let is_typed = |line: &&str| {
        !example.is_transcript || example.passages.iter().any(|passage| passage.text.contains(line.trim()))
    };
    let mut option_words = example.headers.iter().flat_map(|header| &header.lines).flat_map(|line| &line.words);
    let reason = if text.lines().filter(is_typed).any(is_gap)
        || example.calls.iter().any(|call| call.arguments().any(|word| word == "..."))
    {
        "a part of it is left out"
    } else if !example.is_transcript && example.passages.iter().any(|passage| passage.kind == Kind::Typed) {
        "its prompt is indented, or is not one that a step knows"
    } else if !example.headers.is_empty() && !is_whole && example.passages.len() < 2 {
        "it is only a part of a job script"
    } else if example.calls.is_empty() && !example.passages.iter().any(|passage| passage.text.contains('=')) {
        "it has no command"
    } else if requests.iter().any(|request| request.syntax.is_large(request, most_nodes)) {
        "the job is too large for a test"
    } else if requests.iter().any(|request| request.syntax.involves_a_person(request)) {
        "the job needs a display, or may send mail"
    } else if depth > 0 && opens_allocation(example, config) {
        WITHIN_A_JOB
    } else if !is_job && depth + moves(example, config).iter().sum::<isize>() < 0 {
        "it leaves a shell that no step opened"
    } else if option_words.clone().any(|word| {
        ["(", "..", "$HOME"].iter().any(|sign| word.text.contains(sign))
            || values_in(&word.text).any(|value| value.starts_with(['/', '~']))
    }) {
        "its options name a directory, or hold the mark of a note"
    } else if option_words.any(|word| word.text.contains('/')) {
        return Some(Obstacle::doubt("its options name a directory"));
    } else if depth > 0 && example.calls.iter().any(|call| asks_for_a_job(call.program())) {
        return Some(Obstacle::doubt(WITHIN_A_JOB));
    } else {
        return None;
    };
    Some(Obstacle::other(reason))
}
