//! Finds in the traps' notes the commands that failed inside a script, a pipe or a line of several commands, and that
//! the guide's code did not handle.

use std::fmt::{self, Display};

use super::answers::{ENDED_ON_PURPOSE, is_a_lookup, is_a_question, is_an_answer, is_module_question};
use super::note::{Body, Failure, Next, Note, Seen};
use crate::bash::{Line, Pipeline, Simple};
use crate::record::PASSED_OVER;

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
const LONGEST_COMMAND: usize = 60;

/// One command that failed inside a script, a pipe or a line of several commands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FailedCommand {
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
    pub in_background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Crash(&'static str),
    NotFound,
    Module,
    Other,
}

impl FailedCommand {
    /// True if this fails its step even if that is `lenient`.
    pub fn is_fatal(&self) -> bool {
        self.kind != Kind::Other
    }

    pub fn as_warning(&self) -> String {
        let [script, pipe, line, background] = PASSED_OVER;
        let ending = match self.line {
            _ if self.in_background => background,
            Some(_) => script,
            None if self.in_pipe => pipe,
            None => line,
        };
        format!("{self}{ending}")
    }
}

impl Display for FailedCommand {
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

/// `typed` is the text of the typed command, and of the functions that earlier ones defined. `may_kill` is true
/// if the guide may end processes itself.
pub fn failed_commands<'n>(
    notes: impl IntoIterator<Item = &'n Note>,
    typed: &str,
    may_kill: bool,
) -> Vec<FailedCommand> {
    let failures = notes.into_iter().filter_map(|note| match &note.body {
        Body::Failure(failure) => Some(failure),
        _ => None,
    });
    let (of_groups, of_commands): (Vec<FailedCommand>, Vec<FailedCommand>) = failures
        .flat_map(|failure| Reading::new(failure, typed).failed_commands())
        .partition(|failed| failed.command.is_empty());
    let mut found: Vec<FailedCommand> = Vec::new();
    let is_killed =
        |failed: &FailedCommand| may_kill && failed.in_background && ENDED_ON_PURPOSE.contains(&failed.status);
    for mut failed in of_commands.into_iter().filter(|failed| !is_killed(failed)) {
        // The last command of a loop or a group hands its exit code on, and a pipe after that may then lose it.
        if !failed.is_hidden
            && of_groups.iter().any(|group| (&group.script, group.status) == (&failed.script, failed.status))
        {
            (failed.is_hidden, failed.in_pipe) = (true, true);
        }
        let is_same = |known: &&mut FailedCommand| {
            (&known.script, known.line, known.status, &known.command)
                == (&failed.script, failed.line, failed.status, &failed.command)
        };
        match found.iter_mut().find(is_same) {
            Some(known) => known.is_hidden |= failed.is_hidden,
            None => found.push(failed),
        }
    }
    // bash runs no trap for the only command of a subshell, so then the pipe's exit codes are all that is known.
    for group in of_groups.into_iter().filter(FailedCommand::is_fatal) {
        if !found.iter().any(|failed| (&failed.script, failed.status) == (&group.script, group.status)) {
            found.push(FailedCommand { command: "( … )".to_owned(), ..group });
        }
    }
    // A subshell fails too when its last command fails. Keep only the inner failure, which says more.
    let is_around = |outer: &FailedCommand, inner: &FailedCommand| {
        (&outer.script, outer.status) == (&inner.script, inner.status)
            && inner.is_hidden
            && outer.command.contains('(')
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

    fn failed_commands(&self) -> Vec<FailedCommand> {
        let Failure { seen, status, statuses, commands, .. } = self.failure;
        let latest = &commands[0];
        match (seen, statuses.as_slice()) {
            // Under `pipefail` the earlier stages have a note of their own.
            (Seen::Error, [_, .., 0]) => Vec::new(),
            (Seen::Error, _) => Vec::from_iter(self.error(latest, *status)),
            (Seen::Background | Seen::Gone, _) => Vec::from_iter(self.in_background(latest, *status)),
            (_, [status]) => Vec::from_iter(self.before_a_test(latest, *status)),
            _ => self.before_a_pipe(),
        }
    }

    fn error(&self, command: &str, status: i32) -> Option<FailedCommand> {
        // In `n=$(grep -c x file)` the exit code is that of the last command inside.
        let words = Line::scan(command).commands.pop().unwrap_or_default();
        let simple = self
            .find(&words)
            .into_iter()
            .min_by_key(|simple| (simple.may_fail || simple.before_and, simple.status_is_dropped));
        if status == 1 && self.ends_with_a_question(command, simple) {
            return None;
        }
        let is_dropped = simple.map_or_else(|| self.is_in_a_document(&words), |simple| simple.status_is_dropped);
        let is_used = words.nested || simple.map_or(is_dropped, |simple| self.is_substituted(simple));
        let mut failed = self.failed(command, (&words, is_used), simple, status)?;
        failed.is_hidden = (failed.is_hidden || is_dropped) && (!self.reads_status() || is_sure_crash(&failed));
        // In `[ -n "$(which nvcc)" ]` the question is asked of the output.
        let is_asked =
            simple.is_some_and(|simple| is_a_question(simple) && self.is_in_a_test(simple) || simple.may_fail);
        (failed.is_fatal() || !is_dropped || !is_asked).then_some(failed)
    }

    /// Handles a failure before `&&` or `||`, or in a condition. The ERR trap does not run there.
    fn before_a_test(&self, command: &str, status: i32) -> Option<FailedCommand> {
        let is_assignment = outermost(command).is_none();
        let words = Line::scan(command).commands.pop().unwrap_or_default();
        let simple = self.find(&words).into_iter().min_by_key(|simple| (simple.may_fail, !simple.before_and));
        // Before `&&`, `cat ready 2>/dev/null` is a test. `diff` is one in any case.
        let failed = self.failed(
            command,
            (&words, is_assignment || simple.is_some_and(|simple| simple.before_and)),
            simple,
            status,
        )?;
        // These two exit with the code of a command that has not run yet.
        let is_stale = self.failure.seen == Seen::Again
            && (["eval", "exec"].contains(&words.program())
                || !self.find(&words).iter().all(|simple| self.stands_alone(simple)));
        let is_unprovided = simple.is_some_and(|simple| self.is_before_and(simple)) && !self.reads_status();
        let counts =
            is_sure_crash(&failed) && !is_assignment || is_unprovided && (failed.is_fatal() || !is_a_question(&words));
        (counts && !is_stale).then_some(failed)
    }

    fn in_background(&self, command: &str, status: i32) -> Option<FailedCommand> {
        let words = outermost(command).unwrap_or_default();
        let is_started = |simple: &&Simple| self.pipelines_of(simple).any(|pipeline| pipeline.backgrounds);
        let simple = self.find(&words).into_iter().find(is_started);
        // bash does not name a group that it starts. `wait` gives 127 for a process that it does not know.
        let (command, words) = if simple.is_some() { (command, words) } else { ("( … ) &", Simple::default()) };
        let is_job = self.failure.seen == Seen::Background;
        let counts = if status == 127 { simple.is_some() && is_job } else { simple.is_some() || is_job };
        Some(FailedCommand {
            in_background: true,
            ..self.failed(command, (&words, false), simple, status).filter(|_| counts)?
        })
    }

    /// Whether the exit code is that of a test at the end of a function or a substitution, as in `[ -n "$V" ] && echo`,
    /// or of a lookup whose result the script tests.
    fn ends_with_a_question(&self, command: &str, in_text: Option<&Simple>) -> bool {
        let inner = Line::scan(command).commands;
        let asks = |simple: &Simple| simple.before_and && is_a_question(simple);
        let is_tested = |name: &str| {
            let uses = [format!("-z \"${name}"), format!("-n \"${name}"), format!("-x \"${name}"), format!("{name}:-")];
            uses.iter()
                .any(|test| self.text.replace("${", "$").contains(test) || self.text.contains(&test.replace('"', "")))
        };
        let assigned = command.split_once("=$(").or(command.split_once("=\"$(")).map(|(name, _)| name);
        command.starts_with("[[ ") && self.text.contains("]] &&")
            || command.contains("$([[ ") && command.contains("]] &&")
            || in_text.is_some_and(asks)
            || inner.iter().any(asks)
            || inner.last().is_some_and(is_a_lookup) && assigned.is_some_and(is_tested)
    }

    fn reads_status(&self) -> bool {
        matches!(self.failure.next, Next::ReadsStatus | Next::ReadsStatuses)
    }

    /// Whether the command stands before `&&` and nothing handles its failure. In a function, its caller decides.
    fn is_before_and(&self, simple: &Simple) -> bool {
        if simple.may_fail || simple.before_and || !simple.nested {
            return simple.before_and && !simple.may_fail;
        }
        let is_function = |call: &Simple| {
            let name = call.program();
            [format!("{name}()"), format!("{name} ()"), format!("function {name}")]
                .iter()
                .any(|head| self.text.contains(head))
        };
        let calls = self.failure.commands.iter().skip(1).filter_map(|command| outermost(command)).filter(is_function);
        let mut callers = calls.flat_map(|call| self.find(&call));
        callers.find(|caller| caller.may_fail || caller.before_and).is_some_and(|caller| {
            // The caller handles the function's exit code, and not that of a command which the function went on after.
            !caller.may_fail || self.failure.seen == Seen::After && self.failure.next == Next::Other
        })
    }

    fn pipelines_of(&self, simple: &Simple) -> impl Iterator<Item = &Pipeline> {
        let is_it = move |index: &usize| self.source.commands[*index].at == simple.at;
        self.source.pipelines.iter().filter(move |pipeline| pipeline.stages.iter().flatten().any(is_it))
    }

    /// Whether the shell waits for this command, and for no other at the same time.
    fn stands_alone(&self, simple: &Simple) -> bool {
        self.pipelines_of(simple).all(|pipeline| pipeline.stages.len() == 1 && !pipeline.backgrounds)
    }

    fn is_substituted(&self, simple: &Simple) -> bool {
        ["$(", "<(", "`"].iter().any(|start| self.text[..simple.at].trim_end().ends_with(start))
    }

    /// The scanner does not read the substitutions in a here-document.
    fn is_in_a_document(&self, words: &Simple) -> bool {
        let mut documents = self.source.documents.iter().map(|span| &self.text[span.clone()]);
        documents.any(|text| (text.contains("$(") || text.contains('`')) && text.contains(words.program()))
    }

    fn is_in_a_test(&self, simple: &Simple) -> bool {
        let line = self.text[..simple.at].rsplit(['\n', ';']).next().unwrap_or_default();
        line.contains("[ ") || line.contains("test ")
    }

    /// Handles a failure in a pipeline. bash names only the commands that it has started, so the text must tell which
    /// exit code belongs to which.
    fn before_a_pipe(&self) -> Vec<FailedCommand> {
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

    /// Returns the failures of the stages. The ERR trap reports the last, unless the pipeline stands before `&&`. A loop
    /// or a group has an empty `command`.
    fn in_stages(&self, stages: &[Stage]) -> Vec<FailedCommand> {
        let Failure { statuses, commands, .. } = self.failure;
        let known = || stages.iter().filter_map(|stage| stage.in_text());
        let is_read = self.failure.next == Next::ReadsStatuses || self.reads_status() && self.failure.status != 0;
        let is_handled = is_read || known().any(|simple| simple.may_fail);
        let before_and = known().any(|simple| simple.before_and);
        let is_a_test = before_and && known().any(|simple| is_an_answer("", simple, 1, true) || is_a_question(simple));
        let failed = |(place, command): (usize, &str)| {
            let words = if command.is_empty() { Some(Simple::default()) } else { outermost(command) };
            let is_last = place + 1 == stages.len();
            let words = words.filter(|_| !is_last || before_and)?;
            let failed = self.failed(command, (&words, !is_last), stages[place].in_text(), statuses[place])?;
            let counts = is_sure_crash(&failed) || !is_handled && (failed.is_fatal() || !is_a_test);
            counts.then_some(FailedCommand { in_pipe: !is_last, ..failed })
        };
        let (groups, named): (Vec<usize>, Vec<usize>) =
            (0..stages.len()).rev().partition(|place| matches!(stages[*place], Stage::Compound));
        let places = named.into_iter().zip(commands.iter().map(String::as_str));
        let mut failed_commands: Vec<FailedCommand> =
            places.chain(groups.into_iter().map(|place| (place, ""))).filter_map(failed).collect();
        failed_commands.reverse();
        failed_commands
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
    /// With its words comes whether a pipe or a substitution takes its output.
    fn failed(
        &self,
        command: &str,
        (words, is_used): (&Simple, bool),
        in_text: Option<&Simple>,
        status: i32,
    ) -> Option<FailedCommand> {
        let Failure { script, next, line, text, .. } = self.failure;
        Some(FailedCommand {
            script: script.clone(),
            line: (!text.is_empty()).then(|| in_text.map_or(*line, |simple| self.line_of(simple))),
            command: command.to_owned(),
            status,
            kind: kind_of(words, status).filter(|_| !is_an_answer(command, words, status, is_used))?,
            is_hidden: *next != Next::Nothing || status != self.failure.status,
            in_pipe: false,
            in_background: false,
        })
    }
}

/// Returns the command itself, and not one in its substitutions. Returns `None` for an assignment, a test or the head
/// of a loop.
fn outermost(command: &str) -> Option<Simple> {
    Line::scan(command).commands.pop().filter(|simple| !simple.nested)
}

/// True for a crash that counts even after `||` or in an `if`. SIGKILL does not, because the guide may have sent it.
fn is_sure_crash(failed: &FailedCommand) -> bool {
    matches!(failed.kind, Kind::Crash(_)) && failed.status != SIGKILL
}

fn kind_of(simple: &Simple, status: i32) -> Option<Kind> {
    let program = simple.program();
    let crash = CRASHES.iter().find(|(signal, _)| 128 + signal == status);
    Some(match status {
        0 | SIGPIPE => return None,
        SIGKILL if ["wait", "timeout"].contains(&program) => Kind::Other,
        _ if let Some((_, name)) = crash => Kind::Crash(name),
        126 | 127 => Kind::NotFound,
        _ if ["module", "ml"].contains(&program) && !is_module_question(simple) => Kind::Module,
        _ => Kind::Other,
    })
}
