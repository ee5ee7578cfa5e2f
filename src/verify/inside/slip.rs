//! Turns the traps' notes into slips. A slip is a failure inside a script, a pipe or a line of several commands that
//! the guide's code did not handle.

use std::fmt::{self, Display};

use super::note::{Body, Failure, Note, Seen};
use crate::guide::syntax::{Line, Pipeline, Simple};
use crate::names::is_in;

const SIGPIPE: i32 = 128 + 13;
const SIGKILL: i32 = 128 + 9;
const CRASHES: [(i32, &str); 10] = [
    (4, "SIGILL"),
    (5, "SIGTRAP"),
    (6, "SIGABRT"),
    (7, "SIGBUS"),
    (8, "SIGFPE"),
    (9, "SIGKILL"),
    (11, "SIGSEGV"),
    (24, "SIGXCPU"),
    (25, "SIGXFSZ"),
    (31, "SIGSYS"),
];
/// These programs exit 1 when they find nothing, which is not a failure.
const SEARCHES: &str = "grep egrep fgrep zgrep pgrep rg";
/// These `module` subcommands answer a question with their exit code, so they do not count as module errors.
const MODULE_TESTS: &str = "is-avail is-loaded is-used is-saved isavail isloaded";
const LONGEST_COMMAND: usize = 60;

/// One command that failed inside a script, a pipe or a line of several commands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slip {
    /// The script's file name. It is empty for the step's own text.
    pub script: String,
    /// The line number in the script. A typed command has none.
    pub line: Option<usize>,
    pub command: String,
    pub status: i32,
    pub kind: Kind,
    /// True if the exit code was lost. Otherwise it became the exit code of the script.
    pub is_hidden: bool,
    pub in_pipe: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Crash(&'static str),
    NotFound,
    Module,
    Other,
}

impl Slip {
    /// True if this fails its step even without `strict`.
    pub fn is_fatal(&self) -> bool {
        self.kind != Kind::Other
    }

    pub fn as_warning(&self) -> String {
        match self.line {
            Some(_) => format!("{self}, and the script went on"),
            None if self.in_pipe => format!("{self}, and the pipe hid that"),
            None => format!("{self}, and the line went on"),
        }
    }
}

impl Display for Slip {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.command.lines().next().unwrap_or_default();
        let shown: String = first.chars().take(LONGEST_COMMAND).collect();
        let command = format!("`{shown}{}`", if shown == self.command { "" } else { "…" });
        match (self.line, self.script.as_str()) {
            (None, _) => write!(formatter, "{command} ")?,
            (Some(line), "") => write!(formatter, "line {line}, {command}, ")?,
            (Some(line), script) => write!(formatter, "line {line} of {script}, {command}, ")?,
        }
        match self.kind {
            Kind::Crash(signal) => write!(formatter, "crashed ({signal})"),
            Kind::NotFound if self.status == 126 => write!(formatter, "could not be run (exit 126)"),
            Kind::NotFound => write!(formatter, "was not found (exit 127)"),
            Kind::Module => write!(formatter, "failed (exit {})", self.status),
            Kind::Other => write!(formatter, "exited {}", self.status),
        }
    }
}

/// `typed` is the text of the typed command, and of the functions that earlier ones defined.
pub fn slips<'n>(notes: impl IntoIterator<Item = &'n Note>, typed: &str) -> Vec<Slip> {
    let failures = notes.into_iter().filter_map(|note| match &note.body {
        Body::Failure(failure) => Some(failure),
        _ => None,
    });
    let (of_groups, of_commands): (Vec<Slip>, Vec<Slip>) =
        failures.flat_map(|failure| Reading::new(failure, typed).slips()).partition(|slip| slip.command.is_empty());
    let mut found: Vec<Slip> = Vec::new();
    for mut slip in of_commands {
        // The last command of a loop or a group hands its exit code on, and a pipe after that may then lose it.
        if !slip.is_hidden && of_groups.iter().any(|group| (&group.script, group.status) == (&slip.script, slip.status))
        {
            (slip.is_hidden, slip.in_pipe) = (true, true);
        }
        let is_same = |known: &&mut Slip| {
            (&known.script, known.line, known.status, &known.command)
                == (&slip.script, slip.line, slip.status, &slip.command)
        };
        match found.iter_mut().find(is_same) {
            Some(known) => known.is_hidden |= slip.is_hidden,
            None => found.push(slip),
        }
    }
    // bash runs no trap for the only command of a subshell, so then the pipe's exit codes are all that is known.
    for group in of_groups.into_iter().filter(Slip::is_fatal) {
        if !found.iter().any(|slip| (&slip.script, slip.status) == (&group.script, group.status)) {
            found.push(Slip { command: "( … )".to_owned(), ..group });
        }
    }
    // A subshell fails too when its last command fails. Keep only the inner failure, which says more.
    let is_around = |outer: &Slip, inner: &Slip| {
        (&outer.script, outer.status) == (&inner.script, inner.status)
            && inner.is_hidden
            && outer.command.starts_with('(')
            && outer.command != inner.command
            && outer.command.contains(&inner.command)
    };
    let all = found.clone();
    found.retain(|outer| !all.iter().any(|inner| is_around(outer, inner)));
    found.sort_by(|a, b| (&a.script, a.line).cmp(&(&b.script, b.line)));
    found
}

#[derive(Clone, Copy)]
enum Stage<'a> {
    Simple(&'a Simple),
    /// A loop or a group. bash does not name it as a command, and the traps inside it send their own notes.
    Compound,
    /// The command was not found in the text.
    Unknown,
}

impl<'a> Stage<'a> {
    fn in_text(self) -> Option<&'a Simple> {
        if let Self::Simple(simple) = self { Some(simple) } else { None }
    }
}

/// One note of a failure, together with the text that it is about.
struct Reading<'a> {
    failure: &'a Failure,
    text: &'a str,
    source: Line,
}

impl<'a> Reading<'a> {
    fn new(failure: &'a Failure, typed: &'a str) -> Self {
        let text = if failure.text.is_empty() { typed } else { &failure.text };
        Self { failure, text, source: Line::scan(text) }
    }

    fn slips(&self) -> Vec<Slip> {
        let Failure { seen, status, statuses, commands, .. } = self.failure;
        let latest = &commands[0];
        match (seen, statuses.as_slice()) {
            // Under `pipefail` the earlier stages have a note of their own.
            (Seen::Error, [_, .., 0]) => Vec::new(),
            (Seen::Error, _) => Vec::from_iter(self.error(latest, *status)),
            (_, [status]) => Vec::from_iter(self.before_a_test(latest, *status)),
            _ => self.before_a_pipe(),
        }
    }

    fn error(&self, command: &str, status: i32) -> Option<Slip> {
        // In `n=$(grep -c x file)` the exit code is that of the last command inside.
        let words = Line::scan(command).commands.pop().unwrap_or_default();
        let simple = self
            .find(&words)
            .into_iter()
            .min_by_key(|simple| (simple.may_fail || simple.before_and, simple.status_is_dropped));
        let mut slip = self.slip(command, &words, simple, status)?;
        let is_dropped = simple.is_some_and(|simple| simple.status_is_dropped);
        slip.is_hidden |= is_dropped;
        (slip.is_fatal() || !is_dropped).then_some(slip)
    }

    /// Handles a failure before `&&` or `||`, or in a condition. The ERR trap does not run there.
    fn before_a_test(&self, command: &str, status: i32) -> Option<Slip> {
        let words = outermost(command).unwrap_or_default();
        let simple = self.find(&words).into_iter().min_by_key(|simple| (simple.may_fail, !simple.before_and));
        let slip = self.slip(command, &words, simple, status)?;
        let is_unprovided = simple.is_some_and(|simple| simple.before_and && !simple.may_fail);
        (is_sure_crash(&slip) || slip.is_fatal() && is_unprovided).then_some(slip)
    }

    /// Handles a failure in a pipeline. bash names only the commands that it has started, so the text must tell which
    /// exit code belongs to which.
    fn before_a_pipe(&self) -> Vec<Slip> {
        let Failure { seen, statuses, commands, .. } = self.failure;
        let Some(latest) = outermost(&commands[0]) else { return Vec::new() };
        let pipelines = self.pipelines_ending_with(&latest);
        // An alias or an `eval` is not in the text.
        if *seen == Seen::After && self.find(&latest).is_empty() {
            return self.in_stages(&vec![Stage::Unknown; statuses.len()]);
        }
        // The same words may also stand in the middle of a pipeline that is only now starting.
        if *seen == Seen::Again && pipelines.len() < self.find(&latest).len() {
            return Vec::new();
        }
        let stage =
            |stage: &Option<usize>| stage.map_or(Stage::Compound, |index| Stage::Simple(&self.source.commands[index]));
        let running = pipelines.into_iter().filter(|pipeline| !pipeline.backgrounds);
        running.flat_map(|pipeline| self.in_stages(&Vec::from_iter(pipeline.stages.iter().map(stage)))).collect()
    }

    /// Returns the failures of all stages but the last. The ERR trap reports the last. A loop or a group has
    /// an empty `command`.
    fn in_stages(&self, stages: &[Stage]) -> Vec<Slip> {
        let Failure { statuses, commands, .. } = self.failure;
        let known = || stages.iter().filter_map(|stage| stage.in_text());
        let may_fail = known().any(|simple| simple.may_fail);
        let is_tested = known().any(|simple| simple.before_and || simple.status_is_dropped);
        let slip = |(place, command): (usize, &str)| {
            let words = if command.is_empty() { Some(Simple::default()) } else { outermost(command) };
            let words = words.filter(|_| place + 1 < stages.len())?;
            let slip = self.slip(command, &words, stages[place].in_text(), statuses[place])?;
            let counts = is_sure_crash(&slip) || !may_fail && (slip.is_fatal() || !is_tested);
            counts.then_some(Slip { in_pipe: true, ..slip })
        };
        let (groups, named): (Vec<usize>, Vec<usize>) =
            (0..stages.len()).rev().partition(|place| matches!(stages[*place], Stage::Compound));
        let places = named.into_iter().zip(commands.iter().map(String::as_str));
        let mut slips: Vec<Slip> = places.chain(groups.into_iter().map(|place| (place, ""))).filter_map(slip).collect();
        slips.reverse();
        slips
    }

    /// Finds the pipelines in the text whose commands are the ones that bash has just started.
    fn pipelines_ending_with(&self, latest: &Simple) -> Vec<&Pipeline> {
        let ends = self.find(latest);
        let is_started = |(index, command): (&usize, &String)| {
            outermost(command)
                .is_some_and(|words| words.words == self.source.commands[*index].words || self.find(&words).is_empty())
        };
        let fits = |pipeline: &&Pipeline| {
            let simple = || pipeline.stages.iter().rev().flatten();
            pipeline.stages.len() == self.failure.statuses.len()
                && simple()
                    .next()
                    .is_some_and(|last| ends.iter().any(|end| std::ptr::eq(*end, &self.source.commands[*last])))
                && simple().zip(&self.failure.commands).all(is_started)
        };
        self.source.pipelines.iter().filter(fits).collect()
    }

    /// The commands in the text with these words that are nearest to the note's line.
    fn find(&self, words: &Simple) -> Vec<&Simple> {
        // For a command of several lines, bash gives the first or the last line, depending on its version. For typed
        // commands it gives no useful line.
        let distance = |simple: &Simple| {
            if self.failure.text.is_empty() { 0 } else { self.line_of(simple).abs_diff(self.failure.line) }
        };
        let same = || self.source.commands.iter().filter(|simple| simple.words == words.words);
        let nearest = same().map(distance).min();
        same().filter(|simple| Some(distance(simple)) == nearest).collect()
    }

    fn line_of(&self, simple: &Simple) -> usize {
        1 + self.text[..simple.at].matches('\n').count()
    }

    /// Returns `None` if this exit code does not mean that this command failed.
    fn slip(&self, command: &str, words: &Simple, in_text: Option<&Simple>, status: i32) -> Option<Slip> {
        let Failure { script, went_on, line, text, .. } = self.failure;
        Some(Slip {
            script: script.clone(),
            line: (!text.is_empty()).then(|| in_text.map_or(*line, |simple| self.line_of(simple))),
            command: command.to_owned(),
            status,
            kind: kind_of(words, status)?,
            is_hidden: *went_on || status != self.failure.status,
            in_pipe: false,
        })
    }
}

/// Returns the command itself, and not one in its substitutions. Returns `None` for an assignment, a test or the head
/// of a loop.
fn outermost(command: &str) -> Option<Simple> {
    Line::scan(command).commands.pop().filter(|simple| !simple.nested)
}

/// True for a crash that counts even after `||` or in an `if`. SIGKILL does not, because the guide may have sent it.
fn is_sure_crash(slip: &Slip) -> bool {
    matches!(slip.kind, Kind::Crash(_)) && slip.status != SIGKILL
}

fn kind_of(simple: &Simple, status: i32) -> Option<Kind> {
    let program = simple.program();
    let crash = CRASHES.iter().find(|(signal, _)| 128 + signal == status);
    Some(match status {
        0 | SIGPIPE => return None,
        1 if is_in(SEARCHES, program) => return None,
        SIGKILL if ["wait", "timeout"].contains(&program) => Kind::Other,
        _ if let Some((_, name)) = crash => Kind::Crash(name),
        126 | 127 => Kind::NotFound,
        _ if ["module", "ml"].contains(&program) && !simple.words.iter().any(|word| is_in(MODULE_TESTS, word)) => {
            Kind::Module
        }
        _ => Kind::Other,
    })
}
