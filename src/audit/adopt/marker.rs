//! The strongest directive with which a block can pass, judged by its content and by the blocks before it.

use std::collections::{BTreeMap, BTreeSet};

use super::memory::Learnt;
use super::naming::{Names, announces_output};
use super::obstacle::Obstacle;
use super::placeholders::{Placeholders, is_filled, is_of_the_reader};
use super::walk::{follow, variables_set};
use super::workspace::{Mark, Workspace};
use super::{dry, last_job, objection, program, risk, skip};
use crate::audit::page::{Listing, Page};
use crate::config::Budget;
use crate::example::programs::is_common;
use crate::example::{Call, Example, is_gap, is_plain_language};
use crate::guide::{Action, Options, Runner, Step};
use crate::names::{is_in, last_part};
use crate::placeholder::is_job_id;
use crate::scheduler::request::{Script, Size};
use crate::scheduler::words::asks_for_a_job;

/// What these print is the same on every cluster and every day.
const REPEATABLE: &str = "cat cc chmod cut echo export g++ gcc gfortran head mkdir printf seq sort tail wc";

const SILENT: &str = "cc cd chmod export g++ gcc gfortran mkdir touch";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Run,
    Submit,
    Dry,
    File(String),
    Output,
    Skip(String),
}

#[derive(Default)]
pub struct Choice {
    /// `None` if the block stays unmarked.
    pub kind: Option<Kind>,
    pub options: Vec<String>,
    pub directory: Option<String>,
    /// What keeps it from being run.
    pub obstacles: Vec<Obstacle>,
    /// The placeholders that its step needs values for.
    pub placeholders: BTreeSet<String>,
    pub learnt: Learnt,
    /// It is run although nothing on the page says that it can pass.
    pub has_guesses: bool,
    /// The names of its files, and of its variables with their `$`.
    pub makes: Vec<String>,
    /// How many shells are open after it.
    pub depth: isize,
    pub core_hours: f64,
    /// The last job stands in for one that the page names.
    pub names_the_last_job: bool,
    /// A `reset` goes above it.
    pub begins_part: bool,
    /// It asks for an allocation while an earlier one is open. Without a `reset`, a `login` goes above it.
    pub logs_in: bool,
    /// A `reset` parts it from a step that it may need.
    pub may_need_more: bool,
}

impl Choice {
    fn marked(kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }

    pub fn left(obstacles: impl IntoIterator<Item = Obstacle>) -> Self {
        Self { obstacles: obstacles.into_iter().collect(), ..Self::default() }
    }

    pub fn is(&self, kind: &Kind) -> bool {
        self.kind.as_ref() == Some(kind)
    }

    pub fn is_step(&self) -> bool {
        !matches!(self.kind, None | Some(Kind::Output | Kind::Skip(_)))
    }

    /// The directive that goes above its own.
    pub fn lead(&self) -> Option<&'static str> {
        if self.begins_part { Some("reset") } else { self.logs_in.then_some("login") }
    }

    /// The words of the directive.
    pub fn marker(&self) -> Option<String> {
        let kind = match self.kind.as_ref()? {
            Kind::Run => "run".to_owned(),
            Kind::Submit => "submit".to_owned(),
            Kind::Dry => "submit dry".to_owned(),
            Kind::File(name) => format!("file {name}"),
            Kind::Output => "output".to_owned(),
            Kind::Skip(reason) => format!("skip {reason}"),
        };
        let directory =
            self.directory.iter().map(|path| format!("directory={}", shlex::try_quote(path).unwrap_or_default()));
        Some(Vec::from_iter([kind].into_iter().chain(self.options.clone()).chain(directory)).join(" "))
    }
}

/// What is known of a block from outside its page.
#[derive(Clone, Default, PartialEq)]
pub struct Limit {
    pub not_run: Option<Obstacle>,
    pub not_marked: Option<Obstacle>,
    pub is_sample: bool,
}

pub struct Markers<'a> {
    pub page: &'a Page,
    pub names: &'a Names,
    pub budget: Budget,
    /// The cluster will be asked, so a guess is no obstacle.
    pub is_trying: bool,
    /// Whether a `reset` or a `login` may be written.
    pub may_part: bool,
    pub workspace: Workspace<'a>,
    /// The last block that was marked here as a step with no output of its own.
    pub awaits_output: Option<usize>,
}

impl Markers<'_> {
    /// Follows a step that has a directive already.
    pub fn follow_step(&mut self, listing: &Listing, step: &Step) {
        if let Some(path) = step.options.directory.as_ref().and_then(|path| self.workspace.resolve(path)) {
            self.workspace.shell.directory = path;
        }
        let before = self.workspace.mark();
        match &step.action {
            Action::File { path } => {
                let content = self.content(listing);
                self.workspace.create(path, content);
                self.workspace.scripts.insert(last_part(path).to_owned(), step.code());
            }
            _ if step.options.dry => {}
            action => {
                follow(&mut self.workspace, &listing.example);
                self.workspace.shell.depth += self.depth_change(&listing.example).0;
                if matches!(action, Action::Submit | Action::Script) {
                    self.workspace.leave_script(&before);
                }
            }
        }
    }

    /// The choice for an unmarked block. The workspace is then as it would be after that.
    pub fn choose(&mut self, index: usize, limit: &Limit, fault: Option<&Obstacle>, words: &Placeholders) -> Choice {
        let (listing, before) = (&self.page.listings[index], self.workspace.mark());
        let is_output = self.is_output(index);
        self.awaits_output = None;
        let logs_in = self.may_part
            && self.workspace.shell.depth > 0
            && self.page.source.is_own(listing.fence.open.start)
            && objection::opens_allocation(&listing.example, self.workspace.config);
        if logs_in {
            self.workspace.log_in();
        }
        let mut choice = match () {
            () if is_output => Choice::marked(Kind::Output),
            () if listing.example.is_shell() => self.shell(index, limit, fault, words),
            () => self.other(index, limit),
        };
        if let Some(obstacle) = limit.not_marked.clone().filter(|_| choice.kind.is_some()) {
            choice.obstacles.insert(0, obstacle);
            (choice, self.awaits_output) = (Choice::left(choice.obstacles), None);
        }
        if !choice.is_step() || choice.is(&Kind::Dry) {
            self.workspace.go_back(&before);
        }
        choice.makes.extend(self.workspace.written_since(&before).map(|path| last_part(path).to_owned()));
        choice.logs_in = logs_in && choice.is(&Kind::Run);
        choice.depth = self.workspace.shell.depth;
        if matches!(choice.kind, Some(Kind::Run | Kind::Submit)) {
            let has_block = index + 1 < self.page.listings.len() && self.is_output(index + 1);
            let has_own = listing.example.passages.iter().any(|passage| passage.output.is_some());
            let is_sure = self.is_trying || is_repeatable(&listing.example);
            choice.options.extend(match has_block || has_own {
                true => (limit.is_sample || !is_sure).then(|| "sample".to_owned()),
                false => (prints(&listing.example) || choice.is(&Kind::Submit)).then(|| "bare".to_owned()),
            });
        }
        choice
    }

    fn is_output(&self, index: usize) -> bool {
        let listing @ Listing { fence, example, .. } = &self.page.listings[index];
        index.checked_sub(1).is_some_and(|before| self.awaits_output == Some(before))
            && (is_plain_language(&fence.language) || ["output", "console"].contains(&&*fence.language))
            && !example.is_transcript
            && example.headers.is_empty()
            && !example.calls.first().is_some_and(|call| is_common(&call.words[0].text))
            && self.page.step_of(listing).is_none()
            && announces_output(self.page, listing)
    }

    /// What would keep a listing from passing, if it were saved and run.
    fn content(&mut self, listing: &Listing) -> Vec<Obstacle> {
        let (text, example) = (listing.fence.text(), &listing.example);
        if example.is_shell() {
            let before = self.workspace.mark();
            let found =
                [risk::of(example, self.workspace.shell.surroundings), follow(&mut self.workspace, example)].concat();
            self.workspace.go_back(&before);
            return found;
        }
        // Only these languages are looked into. A file in any other may do anything when it is run.
        let is_program = Runner::of(&listing.fence.language, &text, &BTreeMap::new()).is_some();
        let unknown =
            || program::risk(&text).unwrap_or(Obstacle::doubt("runbook cannot tell what the file that it runs does"));
        Vec::from_iter(if is_program { program::obstacle(&listing.fence.language, &text) } else { Some(unknown()) })
    }

    /// A file, or a program in another language.
    fn other(&mut self, index: usize, limit: &Limit) -> Choice {
        let listing = &self.page.listings[index];
        let text = listing.fence.text();
        if text.lines().any(is_gap) {
            return Choice::left([Obstacle::other("a part of it is left out")]);
        }
        if let Some(name) =
            self.names.of_file(index).filter(|name| limit.not_run.is_none() && self.is_free(index, name))
        {
            let content = match name {
                "Makefile" => Vec::from_iter(program::makefile_obstacle(&text)),
                _ => self.content(listing),
            };
            self.workspace.create(name, content);
            return Choice::marked(Kind::File(name.to_owned()));
        }
        if Runner::of(&listing.fence.language, &text, &self.workspace.config.settings.languages).is_none() {
            return Choice::left([Obstacle::other("it does not look like commands, and no step uses it as a file")]);
        }
        let is_whole = program::is_whole(&text) && !text.contains("mpi") && listing.fence.language != "cuda";
        let fragment = (!is_whole).then(|| Obstacle::other("it looks like a part of a program"));
        let own = program::obstacle(&listing.fence.language, &text);
        let obstacles = Vec::from_iter([limit.not_run.clone(), own, fragment].into_iter().flatten());
        if !self.allows(&obstacles) {
            return Choice::left(obstacles);
        }
        self.awaits_output = Some(index);
        Choice { has_guesses: !obstacles.is_empty(), ..Choice::marked(Kind::Run) }
    }

    fn allows(&self, obstacles: &[Obstacle]) -> bool {
        obstacles.iter().all(|obstacle| self.is_trying && obstacle.is_a_guess())
    }

    fn shell(&mut self, index: usize, limit: &Limit, fault: Option<&Obstacle>, words: &Placeholders) -> Choice {
        let (config, page) = (self.workspace.config, self.page);
        let listing = &page.listings[index];
        if let Some(reason) = skip::reason(page, listing) {
            return Choice::marked(Kind::Skip(reason));
        }
        if let Some(fault) = fault.filter(|fault| !self.allows(std::slice::from_ref(fault))) {
            return Choice::left([fault.clone()]);
        }
        let (example, text, before) = (&listing.example, listing.fence.text(), self.workspace.mark());
        let (requests, is_job) = (example.requests(), Script::parse(&text).syntax().is_some());
        let Placeholders { in_options, in_commands, .. } = words;
        let name = self.names.of_file(index).filter(|name| !example.is_transcript && self.is_free(index, name));
        let may_borrow = self.is_trying && self.workspace.shell.has_job && !is_job && name.is_none();
        // `verify` refuses a page whose shell would meet a `<word>`.
        let is_lacking = |text: &&String| {
            !is_filled(config, text)
                && !(is_job_id(text)
                    && (self.workspace.shell.has_job
                        || example.calls.iter().any(|call| asks_for_a_job(call.program()))))
                && (text.contains('<') || !is_of_the_reader(text) && !in_options.contains(*text))
        };
        let mut obstacles = Vec::from_iter(limit.not_run.clone());
        obstacles.extend(risk::of(example, self.workspace.shell.surroundings));
        obstacles.extend(objection::to_running(listing, &self.workspace, is_job));
        obstacles.extend(in_commands.iter().filter(is_lacking).map(|text| Obstacle::Placeholder(text.clone())));
        let (mut found, directory) = self.follow_where_it_fits(example, &before);
        let borrowed = if may_borrow { last_job::borrow(&mut found, &text, &self.workspace) } else { None };
        let sizes = self.sizes(example, is_job);
        obstacles.extend(sizes.iter().find_map(|size| self.budget.objection(size)).map(Obstacle::Other));
        obstacles
            .extend(found.into_iter().chain(requests.iter().find_map(dry::objection_to_running)).chain(fault.cloned()));
        if !self.allows(&obstacles) {
            obstacles.sort_by_key(|obstacle| self.is_trying && obstacle.is_a_guess());
            // With a value in the settings, the next `adopt` will do better than a dry run.
            let awaits_value =
                |found: &Obstacle| matches!(found, Obstacle::Placeholder(text) if is_of_the_reader(text));
            // A first `adopt` writes `login` for such a block, and a later one may not. Both must choose alike.
            let needs_login = |found: &Obstacle| *found == Obstacle::other(objection::WITHIN_A_JOB);
            let is_waiting = obstacles.iter().any(awaits_value)
                && obstacles.iter().all(|found| awaits_value(found) || needs_login(found));
            let is_dry = !is_waiting && dry::is_possible(listing, &requests, is_job);
            let options = prompts(example).collect();
            return Choice {
                kind: is_dry.then_some(Kind::Dry),
                options,
                obstacles,
                placeholders: in_options.clone(),
                ..Choice::default()
            };
        }
        let mut choice = match name {
            Some(name) => {
                self.workspace.needs.insert(name.to_owned(), self.workspace.used_since(&before).to_vec());
                self.workspace.go_back(&before);
                self.workspace.create(name, obstacles);
                self.workspace.scripts.insert(name.to_owned(), text);
                Choice::marked(Kind::File(name.to_owned()))
            }
            None => {
                let core_hours =
                    sizes.iter().map(|size| size.core_hours(Options::default().timeout.0.as_secs_f64())).sum();
                Choice {
                    directory,
                    core_hours,
                    has_guesses: !obstacles.is_empty(),
                    ..self.step(index, is_job, &before)
                }
            }
        };
        choice.placeholders = in_options.iter().chain(in_commands).filter(|text| !is_job_id(text)).cloned().collect();
        choice.names_the_last_job = borrowed.is_some();
        choice.options.extend(borrowed);
        choice
    }

    /// A name that the page does not give to the block must not be that of another file.
    fn is_free(&self, index: usize, name: &str) -> bool {
        let examples = self.workspace.examples;
        !self.names.is_inferred(index) || !examples.is_some_and(|examples| examples.has_one_named(name))
    }

    /// Follows the commands where the shell is, or else in the directory of the examples that has their files.
    fn follow_where_it_fits(&mut self, example: &Example, before: &Mark) -> (Vec<Obstacle>, Option<String>) {
        let found = follow(&mut self.workspace, example);
        let missing = found
            .iter()
            .filter_map(|found| if let Obstacle::MissingFile(name) = found { Some(name.as_str()) } else { None });
        let examples = self.workspace.examples;
        // After a `cd` into the first, the others are somewhere else.
        let missing = Vec::from_iter(missing);
        let moves = example.calls.first().is_some_and(|call| call.program() == "cd");
        let names = if moves { &missing[..missing.len().min(1)] } else { &missing };
        let place = examples.and_then(|examples| examples.directory_with(names, &self.page.source));
        let Some((examples, place)) = examples.zip(place) else { return (found, None) };
        self.workspace.go_back(before);
        self.workspace.shell.directory = place.to_owned();
        let below = place.strip_prefix(&format!("{}/", examples.setting.path()));
        (follow(&mut self.workspace, example), Some(below.map_or_else(|| format!("~/{place}"), String::from)))
    }

    /// The jobs that the block starts. Within an allocation, only a batch job asks for more.
    fn sizes(&self, example: &Example, is_job: bool) -> Vec<Size> {
        let jobs = example.jobs(|name| self.workspace.script(name)).into_iter();
        let jobs = jobs.filter(|(_, is_batch)| *is_batch || is_job || self.workspace.shell.depth == 0);
        jobs.map(|(size, _)| size).chain(objection::of_own_shells(example, self.workspace.config)).collect()
    }

    /// For commands that can pass.
    fn step(&mut self, index: usize, is_job: bool, before: &Mark) -> Choice {
        let listing = &self.page.listings[index];
        let example = &listing.example;
        let may_show = (self.is_trying || is_repeatable(example)) && prints(example);
        self.awaits_output = (may_show && !example.is_transcript).then_some(index);
        let mut choice = Choice::marked(if is_job { Kind::Submit } else { Kind::Run });
        choice.options.extend(self.workspace.has_fetched_since(before).then(|| "needs=network".to_owned()));
        if is_job || listing.fence.text().starts_with("#!") {
            self.workspace.shell.has_job |= is_job;
            self.workspace.leave_script(before);
            return choice;
        }
        let (change, are_alternatives) = self.depth_change(example);
        self.workspace.shell.depth += change;
        choice.options.extend(are_alternatives.then(|| "alternatives".to_owned()).into_iter().chain(prompts(example)));
        choice.makes = variables_set(example).map(|(name, _)| format!("${name}")).collect();
        choice
    }

    /// How many shells deeper the block goes, and whether its commands are several ways to open one.
    fn depth_change(&self, example: &Example) -> (isize, bool) {
        let moves = objection::moves(example, self.workspace.config);
        let are_alternatives = moves.len() > 1 && moves.iter().all(|change| *change > 0);
        (if are_alternatives { 1 } else { moves.iter().sum() }, are_alternatives)
    }
}

/// If not, what the page shows was printed for another user on another day.
fn is_repeatable(example: &Example) -> bool {
    example.calls.iter().all(|call: &Call| {
        is_in(REPEATABLE, call.program()) && !call.arguments().any(|word| word.contains(['$', '/']))
            || call.words[0].text.starts_with("./")
    })
}

fn prints(example: &Example) -> bool {
    example.passages.is_empty() || example.calls.iter().any(|call| !is_in(SILENT, call.program()))
}

fn prompts(example: &Example) -> impl Iterator<Item = String> {
    example.prompts.iter().map(|prompt| match prompt.as_str() {
        "$" => "prompt='$'".to_owned(),
        _ => format!("prompt='{} '", prompt.replace('\'', r"'\''")),
    })
}
