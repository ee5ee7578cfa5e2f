//! Reads from a command's text what it lists, and how that reaches its output.

use std::sync::LazyLock;

use regex::Regex;

use super::OwnedByRun;
use super::programs::query;
use super::reading::{Listing, Path, Reading};
use crate::bash::launchers::{passes_output, runs_elsewhere};
use crate::bash::script::shell_shebang;
use crate::bash::word::expands;
use crate::bash::{Line, Simple};
use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::scheduler::printed::{Query, Subject};
use crate::scheduler::words::asks_for_a_job;

/// These print whole lines of their input.
const SELECTORS: &str = "cat egrep fgrep grep head less more sort tac tail tee";
/// These print parts of it.
const CUTTERS: &str = "awk column cut jq nl paste sed tr uniq wc xargs";
/// These print nothing but errors.
const SILENT: &str = ": [ [[ alias break cd chmod continue exit export false kill local mkdir read return rm set sleep \
                      test touch true wait";
/// These words also name a partition, a job or a file.
const EVERYDAY_WORDS: &str = "finger last top users w who";
/// How deeply scripts and quoted commands are followed.
const DEEPEST: usize = 4;
/// The name under which what jobs have listed is remembered.
const JOB_OUTPUT: &str = "/";

/// Reads the commands of a guide in turn. It remembers the files, variables and functions that hold a listing.
#[derive(Default)]
pub struct Reader {
    holders: Vec<(String, Reading)>,
}

/// What is known while one command is read.
struct Context<'a> {
    own: &'a OwnedByRun<'a>,
    /// Returns the text of a file that the guide has written.
    file: &'a dyn Fn(&str) -> Option<String>,
    depth: usize,
    is_here: bool,
}

impl Reader {
    pub fn read(
        &mut self,
        code: &str,
        is_a_job: bool,
        own: &OwnedByRun,
        file: &dyn Fn(&str) -> Option<String>,
    ) -> Reading {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)(\w+)=|(\w+) *\(\)|\bfunction +(\w+)|\btee +(?:-a +)?([!-~]+)").unwrap()
        });
        let reading = self.scan(code, &Context { own, file, depth: 0, is_here: !is_a_job });
        if reading.listings.is_empty() && self.holders.is_empty() {
            return reading;
        }
        let named =
            NAME.captures_iter(code).filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()));
        let targets = Line::scan(code).targets;
        let mut names: Vec<&str> = named
            .chain(targets.iter().map(String::as_str).filter(|path| !path.starts_with("/dev/")))
            .map(last_part)
            .collect();
        if reading.listings.is_empty() {
            self.holders.retain(|(name, _)| code.contains(">>") || !names.contains(&name.as_str()));
            return reading;
        }
        if is_a_job || WORDS.iter().any(|words| reading.programs.iter().any(|program| program == words.submit)) {
            self.holders.push((JOB_OUTPUT.to_owned(), Reading { is_mixed: true, ..reading.clone() }));
        }
        let mut held = reading.clone();
        held.listings.iter_mut().for_each(|listing| listing.path = Path::Shown);
        held.is_mixed &= reading.listings.iter().all(|listing| listing.path == Path::Shown);
        names.dedup();
        self.holders.extend(names.into_iter().map(|name| (name.to_owned(), held.clone())));
        reading
    }

    fn scan(&self, code: &str, context: &Context) -> Reading {
        let (line, mut reading) = (Line::scan(code), Reading::default());
        for (index, simple) in line.commands.iter().enumerate() {
            let mut found = self.command(simple, context);
            if !found.listings.is_empty() {
                follow(&mut found, code, &line, index);
            }
            found.is_mixed &= !simple.is_captured(code);
            reading.add(found);
        }
        reading
    }

    /// Reads one program with its arguments.
    fn command(&self, simple: &Simple, context: &Context) -> Reading {
        let (program, words) = (simple.program(), simple.words());
        let mut reading = Reading { programs: vec![program.to_owned()], ..Reading::default() };
        let is_remote = runs_elsewhere(program) || asks_for_a_job(program);
        let starts = is_remote || passes_output(program);
        let inner = Context { depth: context.depth + 1, is_here: context.is_here && !is_remote, ..*context };
        let is_filter = is_in(SELECTORS, program) || is_in(CUTTERS, program);
        let is_echo = simple.is_echo();
        let mut is_known = is_echo || is_filter && simple.fed || is_in(SILENT, program);
        if is_echo {
            let text = words[1..].iter().skip_while(|word| ["-e", "-n"].contains(word)).copied();
            reading
                .texts
                .extend(Vec::from_iter(text).join(" ").replace("\\n", "\n").lines().map(|text| text.trim().to_owned()));
        }
        for (name, held) in &self.holders {
            let is_read = |word: &&str| if name == JOB_OUTPUT { is_job_output(word) } else { last_part(word) == name };
            if program == name
                || is_filter && words[1..].iter().any(is_read)
                || is_echo && words.iter().any(|word| expands(word, name))
            {
                reading.add(held.clone());
                is_known = true;
            }
        }
        // What a starter runs is not the value of an option, nor an argument of the guide's own program.
        let count = if starts || program == "alias" { words.len() } else { 1 };
        for (place, word) in words.iter().enumerate().take(count).filter(|_| context.depth < DEEPEST) {
            let is_a_value = place > 0 && words[place - 1].starts_with('-') && is_in(EVERYDAY_WORDS, word);
            if let Some(query) =
                query(&words[place..], inner.is_here).filter(|_| !is_a_value && !word.starts_with("./"))
            {
                reading.programs.push(last_part(word).to_owned());
                self.list(&mut reading, &query, &inner);
                return reading;
            }
            reading.shows_processes |= last_part(word) == "nvidia-smi" && inner.is_here;
            let quoted = word.split_once('=').filter(|(name, _)| !name.contains(' ')).map_or(*word, |(_, value)| value);
            let script = (context.file)(word).filter(|text| place > 0 && !is_remote || shell_shebang(text).is_some());
            if let Some(code) = script.as_deref().or((place > 0 && quoted.contains(' ')).then_some(quoted)) {
                reading.add(self.scan(code, &inner));
                return reading;
            }
            if word.starts_with("./") {
                break;
            }
        }
        reading.is_mixed |= !is_known;
        reading
    }

    fn list(&self, reading: &mut Reading, query: &Query, context: &Context) {
        let is_trusted = |word: &str| {
            word.starts_with('$') && !word.contains('(') && !self.holders.iter().any(|(name, _)| expands(word, name))
        };
        let is_user =
            |word: &str| ["$USER", "${USER}", "$LOGNAME", "$(whoami)"].contains(&word) || context.own.is_user(word);
        let is_own = |word: &str| match query.subject {
            Subject::Jobs => is_trusted(word) || context.own.has(Subject::Jobs, word),
            Subject::Processes => is_trusted(word) && !is_user(word),
            Subject::People | Subject::Sessions => is_user(word),
        };
        reading.shows_processes |= query.subject == Subject::Processes && context.is_here;
        if !query.only.is_empty() && query.only.iter().flat_map(|list| list.split(',')).all(is_own) {
            // The run's own rows are like any other output.
            reading.confined.push(query.subject);
            return;
        }
        reading.listings.push(Listing {
            subject: query.subject,
            path: Path::Shown,
            has_known_rows: query.has_known_rows,
            is_the_accounts: query.users.iter().any(|user| is_user(user)),
            is_counted: query.is_counted,
            is_cut: query.is_cut,
            is_joined: false,
        });
    }
}

/// Follows the listings of the command at `index` through the rest of its pipeline.
fn follow(reading: &mut Reading, code: &str, line: &Line, index: usize) {
    let simple = &line.commands[index];
    let stages = line.pipelines.iter().find_map(|pipeline| {
        Some(&pipeline.stages[pipeline.stages.iter().position(|stage| *stage == Some(index))? + 1..])
    });
    let stages = stages.unwrap_or_default();
    let later: Vec<&Simple> = stages.iter().flatten().map(|stage| &line.commands[*stage]).collect();
    let greps_with =
        |letter: char| later.iter().any(|stage| stage.program().ends_with("grep") && stage.has_flag(letter));
    if greps_with('q') {
        return reading.listings.clear();
    }
    let last = later.last().unwrap_or(&simple);
    let rest = code[last.spans.last().map_or(last.at, |span| span.end)..]
        .split([';', '\n', ')', '|'])
        .next()
        .unwrap_or_default();
    let is_saved = rest.split("&&").next().unwrap_or_default().replace("2>", "").replace(">&", "").contains('>');
    let before = code[..simple.at].trim_end_matches(['$', '(', '`', '"', ' ']);
    let variable = before.strip_suffix('=').or_else(|| before.strip_suffix(" in"));
    let variable = variable.and_then(|text| text.rsplit([' ', ';', '\n']).next());
    let prints_it = |echo: &Simple| {
        echo.spans.iter().any(|span| span.contains(&simple.at))
            || variable.is_some_and(|variable| echo.words.iter().any(|word| expands(word, variable)))
    };
    let is_echoed = simple.is_echo() || line.commands.iter().filter(|outer| outer.is_echo()).any(prints_it);
    let runs = |programs: &str| later.iter().any(|stage| is_in(programs, stage.program()));
    for listing in reading.listings.iter_mut().filter(|listing| listing.path == Path::Shown) {
        listing.has_known_rows &= later.len() == stages.len()
            && !greps_with('o')
            && later.iter().all(|stage| is_in(SELECTORS, stage.program()));
        listing.is_counted |= runs("wc") || greps_with('c');
        listing.is_cut |= runs("head tail");
        listing.is_joined |=
            is_echoed || runs("paste xargs") || later.iter().any(|stage| stage.words.iter().any(|word| word == r"\n"));
        listing.has_known_rows &= !listing.is_joined;
        listing.path = match () {
            () if is_saved => Path::Saved,
            () if is_echoed => Path::Echoed,
            () if simple.is_captured(code) => Path::Captured,
            () => Path::Shown,
        };
    }
}

fn is_job_output(path: &str) -> bool {
    let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
    is_in("out err log", ending) || ending.strip_prefix('o').is_some_and(|id| !id.starts_with(char::is_alphabetic))
}
