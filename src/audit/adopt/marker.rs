//! The strongest marker with which a block can pass, judged by its content and by the blocks before it.

use std::collections::{BTreeMap, BTreeSet};

use super::naming::{announces_output, file_name};
use super::obstacle::Obstacle;
use super::placeholders::{Placeholders, is_filled, is_of_the_reader};
use super::walk::follow;
use super::workspace::Workspace;
use super::{program, risk, trial};
use crate::audit::code::Code;
use crate::audit::page::{Listing, Page};
use crate::audit::rules::{self, Subject};
use crate::config::Config;
use crate::diagnostic::Severity;
use crate::example::passage::Kind;
use crate::example::programs::is_common;
use crate::example::{Call, Example, is_gap, is_plain_language};
use crate::guide::{Action, Intent, Runner};
use crate::names::is_in;
use crate::scheduler::request::{Name, Request, Script};
use crate::scheduler::words::asks_for_a_job;

/// What these print is the same on every cluster and every day.
const REPEATABLE: &str = "cat cc chmod cut echo export g++ gcc gfortran head mkdir printf seq sort tail wc";

const SILENT: &str = "cc chmod export g++ gcc gfortran mkdir";

#[derive(Default)]
pub struct Choice {
    /// The words of the directive. `None` if the block stays unmarked.
    pub marker: Option<String>,
    /// What keeps it from being run.
    pub obstacles: Vec<Obstacle>,
    /// The placeholders that its step needs values for.
    pub placeholders: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Markers<'a> {
    config: &'a Config,
    page: &'a Page,
    pub workspace: Workspace,
    /// The last block that was marked here as a step with no output of its own.
    awaits_output: Option<usize>,
    /// How many shells the steps so far have opened and not left.
    depth: isize,
}

impl Choice {
    fn marked(marker: impl Into<String>) -> Self {
        Self { marker: Some(marker.into()), ..Self::default() }
    }

    pub fn left(obstacles: impl IntoIterator<Item = Obstacle>) -> Self {
        Self { obstacles: obstacles.into_iter().collect(), ..Self::default() }
    }
}

impl<'a> Markers<'a> {
    pub fn new(config: &'a Config, page: &'a Page) -> Self {
        Self { config, page, workspace: Workspace::default(), awaits_output: None, depth: 0 }
    }

    /// The choice for a block, and the state after it if it is marked so. `None` if it has a marker already.
    pub fn choose(&mut self, index: usize) -> Option<(Choice, Self)> {
        let listing = &self.page.listings[index];
        let mut next = Self { awaits_output: None, ..self.clone() };
        match self.page.step_of(listing) {
            Some(step) if let Action::File { path } = &step.action => {
                self.workspace.create(path, self.content(listing))
            }
            Some(step) if !step.options.dry => {
                follow(&mut self.workspace, self.config, &listing.example);
                self.depth += self.moves(&listing.example).iter().sum::<isize>();
            }
            None if !listing.is_output => {
                let is_shell = listing.example.is_shell() && !self.is_output(index);
                return Some((if is_shell { next.shell(index) } else { self.other(index, &mut next) }, next));
            }
            _ => {}
        }
        None
    }

    fn is_output(&self, index: usize) -> bool {
        let Listing { fence, example, .. } = &self.page.listings[index];
        (is_plain_language(&fence.language) || ["output", "console"].contains(&&*fence.language))
            && !example.is_transcript
            && example.headers.is_empty()
            && !example.calls.first().is_some_and(|call| is_common(&call.words[0].text))
            && index.checked_sub(1).is_some_and(|before| self.awaits_output == Some(before))
            && announces_output(self.page.lead(fence))
    }

    /// What would keep a listing from passing, if it were saved and run.
    fn content(&self, listing: &Listing) -> Vec<Obstacle> {
        let text = listing.fence.text();
        if listing.example.is_shell() {
            let risk = risk::of(listing).map(Obstacle::Risk);
            return risk
                .into_iter()
                .chain(follow(&mut self.workspace.clone(), self.config, &listing.example))
                .collect();
        }
        // Only these languages are looked into. A file in any other may do anything when it is run.
        let is_program = Runner::of(&listing.fence.language, &text, &BTreeMap::new()).is_some();
        let unknown = || Obstacle::other("runbook cannot tell what the file that it runs does");
        Vec::from_iter(if is_program { program::obstacle(&listing.fence.language, &text) } else { Some(unknown()) })
    }

    /// A file, some output, or a program in another language.
    fn other(&self, index: usize, next: &mut Self) -> Choice {
        let listing = &self.page.listings[index];
        let text = listing.fence.text();
        if self.is_output(index) {
            return Choice::marked("output");
        }
        if text.lines().any(is_gap) {
            return Choice::left([Obstacle::other("a part of it is left out")]);
        }
        if let Some(name) = file_name(self.page, index) {
            let content = if name == "Makefile" {
                Vec::from_iter(program::makefile_obstacle(&text))
            } else {
                self.content(listing)
            };
            next.workspace.create(name, content);
            return Choice::marked(format!("file {name}"));
        }
        let runner = Runner::of(&listing.fence.language, &text, &self.config.settings.languages);
        let is_whole = program::is_whole(&text) && !text.contains("mpi") && listing.fence.language != "cuda";
        match (runner, program::obstacle(&listing.fence.language, &text)) {
            (None, _) => {
                Choice::left([Obstacle::other("it does not look like commands, and no step uses it as a file")])
            }
            (Some(_), None) if is_whole => {
                next.awaits_output = Some(index);
                Choice::marked("run")
            }
            (Some(_), obstacle) => {
                Choice::left([obstacle.unwrap_or(Obstacle::other("it looks like a part of a program"))])
            }
        }
    }

    fn shell(&mut self, index: usize) -> Choice {
        let (config, page) = (self.config, self.page);
        let listing = &page.listings[index];
        if let Some(obstacle) = risk::of(listing).map(Obstacle::Risk).or_else(|| self.fault(listing)) {
            return Choice::left([obstacle]);
        }
        let (example, text) = (&listing.example, listing.fence.text());
        let (before, requests) = (self.workspace.clone(), example.requests());
        let is_job = Script::parse(&text).syntax().is_some();
        let Placeholders { in_options, in_commands } = Placeholders::of(page, listing);
        let lacking = in_commands.iter().filter(|text| !is_filled(config, text) && !is_of_the_reader(text));
        let mut obstacles = Vec::from_iter(self.objection_to_running(listing, &requests, is_job));
        obstacles.extend(lacking.map(|text| Obstacle::Placeholder(text.clone())));
        obstacles.extend(follow(&mut self.workspace, config, example));
        obstacles.extend(requests.iter().find_map(trial::objection));
        // A script runs in a shell and a directory of its own.
        if is_job || text.starts_with("#!") || !obstacles.is_empty() {
            self.workspace = before;
        }
        if !obstacles.is_empty() {
            let marker =
                trial::is_possible(listing, &requests, is_job).then(|| format!("submit dry{}", prompts(example)));
            return Choice { marker, obstacles, placeholders: in_options };
        }
        let marker = match file_name(page, index).filter(|_| !example.is_transcript) {
            Some(name) => {
                self.workspace.create(name, Vec::new());
                format!("file {name}")
            }
            None => self.step(index, is_job),
        };
        Choice { placeholders: in_options.into_iter().chain(in_commands).collect(), ..Choice::marked(marker) }
    }

    /// The marker for commands that can pass.
    fn step(&mut self, index: usize, is_job: bool) -> String {
        let example = &self.page.listings[index].example;
        let is_repeatable = |call: &Call| {
            is_in(REPEATABLE, call.program()) && !call.arguments().any(|word| word.contains(['$', '/']))
                || call.words[0].text.starts_with("./")
        };
        let is_repeatable = example.calls.iter().all(is_repeatable);
        let prints = example.calls.iter().any(|call| !is_in(SILENT, call.program()));
        self.awaits_output = (is_repeatable && prints && !example.is_transcript).then_some(index);
        if is_job {
            return "submit".to_owned();
        }
        let moves = self.moves(example);
        let are_alternatives = moves.len() > 1 && moves.iter().all(|change| *change > 0);
        self.depth += if are_alternatives { 1 } else { moves.iter().sum() };
        // What the page shows was printed for another user on another day.
        let is_sample = !is_repeatable && example.passages.iter().any(|passage| passage.output.is_some());
        let options = [(are_alternatives, " alternatives"), (is_sample, " sample")];
        format!(
            "run{}{}",
            options.iter().filter(|(applies, _)| *applies).map(|(_, name)| *name).collect::<String>(),
            prompts(example)
        )
    }

    fn fault(&self, listing: &Listing) -> Option<Obstacle> {
        let found = rules::on_block(&Subject { config: self.config, page: self.page, listing });
        let stops_a_step =
            [Code::UnknownOption, Code::LateOption, Code::BadShebang, Code::BrokenContinuation, Code::IndentedOption];
        let mut found = found
            .into_iter()
            .filter(|finding| finding.diagnostic.severity == Severity::Error || stops_a_step.contains(&finding.code));
        let (requests, declared) = (listing.example.requests(), &self.config.settings.audit.options);
        let mut options = requests.iter().flat_map(|request| &request.options);
        let undeclared =
            options.find(|given| given.name == Name::Foreign && !declared.iter().any(|own| own == given.written()));
        let undeclared = undeclared.map(|given| Obstacle::UnknownOption(given.written().to_owned()));
        undeclared.or_else(|| found.next().map(|finding| Obstacle::Fault(finding.diagnostic.message)))
    }

    /// For each command that opens or leaves a shell, by how many shells it goes deeper.
    fn moves(&self, example: &Example) -> Vec<isize> {
        let change = |call: &Call| {
            let words: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
            Intent::of(&words.join(" "), &self.config.settings.shells).depth_change()
        };
        let is_script = !example.headers.is_empty()
            || example.passages.first().is_some_and(|passage| passage.text.starts_with("#!"));
        example.calls.iter().filter(|_| !is_script).map(change).filter(|change| *change != 0).collect()
    }

    fn objection_to_running(&self, listing: &Listing, requests: &[Request], is_job: bool) -> Option<Obstacle> {
        let (example, text) = (&listing.example, listing.fence.text());
        let most_nodes = self.config.settings.cluster.values().map(|cluster| cluster.max_nodes).min().unwrap_or(4);
        let is_whole = example.headers.first().is_some_and(|header| {
            header.has_commands && (header.has_shebang || !header.lines[0].syntax.needs_shebang())
        });
        let is_typed = |line: &&str| {
            !example.is_transcript || example.passages.iter().any(|passage| passage.text.contains(line.trim()))
        };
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
            "the job sends mail, or needs a display"
        } else if self.depth > 0 && example.calls.iter().any(|call| asks_for_a_job(call.program())) {
            "it asks for a job within one that an earlier step holds"
        } else if !is_job && self.depth + self.moves(example).iter().sum::<isize>() < 0 {
            "it leaves a shell that no step opened"
        } else if example
            .headers
            .iter()
            .flat_map(|header| &header.lines)
            .flat_map(|line| &line.words)
            .any(|word| word.text.contains(['/', '(']))
        {
            "its options name a directory, or hold the mark of a note"
        } else {
            return None;
        };
        Some(Obstacle::other(reason))
    }
}

fn prompts(example: &Example) -> String {
    example.prompts.iter().map(|prompt| format!(" prompt='{} '", prompt.replace('\'', r"'\''"))).collect()
}
