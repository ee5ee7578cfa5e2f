//! A step: one code block with a directive, and what runbook does to run it.

use std::ops::Range;

use super::{Options, Prompt, Runner, Target, remarks};
use crate::facts::{Choice, SubjectPath, Topic};
use crate::page::{Fence, as_held};

#[derive(Clone, Debug)]
pub struct Step {
    /// The directive's line. For a step in an included file, it is the line of the page that includes that file.
    pub line: usize,
    /// The line on which the step's code starts.
    pub first_line: usize,
    /// The file that holds the step's code, if that is not the page.
    pub file: Option<String>,
    /// The place of the directive in the page.
    pub span: Range<usize>,
    /// The block of a `table` or a `fact` is not on the page. It holds the fact's command, or nothing.
    pub fence: Fence,
    /// The table or the words that the step keeps true.
    pub targets: Vec<Target>,
    /// A digest of what the page shows in those, if there are any.
    pub shown: Option<String>,
    /// The code block that an `output` directive gives to this step.
    pub output: Option<Fence>,
    pub action: Action,
    pub options: Options,
    /// The hash of this step and of everything that runs before it. No two steps of a guide have the same hash.
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Commands after prompts, each with its output below it.
    Transcript(Vec<Command>),
    Commands(Vec<Command>),
    Script,
    Program(Runner),
    File {
        path: String,
    },
    Submit,
    /// These two read the cluster's description, and run nothing. A fact with a command is [`Self::Commands`].
    Table(Choice),
    Fact(SubjectPath),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    /// The text to type, with LF between its lines and without prompts.
    pub text: String,
    pub prompt: Prompt,
    /// The lines of the code block that hold the command.
    pub lines: Range<usize>,
    /// The lines of the code block that hold the command's output, without blank lines at the end. The range starts
    /// where `lines` ends.
    pub output: Range<usize>,
}

impl Step {
    /// The first line of the command at which the step failed, or that line of its script.
    pub fn failed_command(&self, record: &crate::record::StepRecord) -> Option<&str> {
        let index = record.evidence.as_ref()?.failed_at?;
        match self.commands() {
            [] => Some(self.fence.lines.get(index)?.text.as_str()),
            commands => commands.get(index)?.text.lines().next(),
        }
    }

    pub fn exists_on(&self, cluster: &str) -> bool {
        self.options.clusters.is_empty() || self.options.clusters.iter().any(|name| name == cluster)
    }

    pub fn only_writes(&self) -> bool {
        matches!(self.action, Action::File { .. })
    }

    /// Such a step depends on no other, and no other depends on it.
    pub fn only_reads(&self) -> bool {
        matches!(self.action, Action::Table(_) | Action::Fact(_))
    }

    /// False for a `table` and for a `fact`.
    pub fn has_block(&self) -> bool {
        self.targets.first().is_none_or(|target| target.directive != self.span)
    }

    /// Output that goes into a table, a fact or a picture is not shown as text too, unless the page has it so.
    pub fn shows_text(&self) -> bool {
        self.targets.is_empty()
            || self.output.is_some()
            || self.commands().iter().any(|command| !command.output.is_empty())
    }

    /// The options of a `table software`.
    pub fn software(&self) -> Option<&Choice> {
        match &self.action {
            Action::Table(choice) if choice.topic == Topic::Software => Some(choice),
            _ => None,
        }
    }

    /// The list is empty for a script, a program, a file or a job script.
    pub fn commands(&self) -> &[Command] {
        match &self.action {
            Action::Transcript(commands) | Action::Commands(commands) => commands,
            _ => &[],
        }
    }

    /// All that the step types or writes, with LF after every line and no prompts or output.
    pub fn code(&self) -> String {
        match &self.action {
            Action::Transcript(commands) => commands.iter().flat_map(|command| [command.text.as_str(), "\n"]).collect(),
            _ => self.fence.text(),
        }
    }

    /// The output that a transcript shows below one of its commands.
    pub fn shown_below(&self, command: &Command) -> Vec<&str> {
        self.fence.lines[command.output.clone()].iter().map(|line| line.text.as_str()).collect()
    }

    /// The author's lines below a command that has printed `output`: those before all the page's output, and the rest.
    pub fn remarks_below(&self, command: &Command, output: &str) -> [Vec<&str>; 2] {
        let page = self.shown_below(command);
        if !page.iter().any(|line| line.contains('#')) {
            return Default::default();
        }
        let mut found = remarks::find(&page, &Vec::from_iter(output.lines()), true, |_, _| false);
        found.retain(|remark| remark.column == 0);
        let leading = found.iter().enumerate().take_while(|(index, remark)| remark.line == *index).count();
        let (before, rest) = found.split_at(if leading == page.len() { 0 } else { leading });
        [before, rest].map(|remarks| remarks.iter().map(|remark| page[remark.line]).collect())
    }

    /// The lines below the command with this index. For `None`, they are those of the step's `output` block.
    pub fn shown_at(&self, command: Option<usize>) -> Vec<&str> {
        match command {
            Some(index) => self.shown_below(&self.commands()[index]),
            None => self.output.iter().flat_map(|fence| &fence.lines).map(|line| line.text.as_str()).collect(),
        }
    }

    /// Returns lines of output as this step's page would show them. `is_whole` is true for the output of the whole
    /// step, and false for that of one command.
    pub fn as_shown(&self, output: &[impl AsRef<str>], is_whole: bool) -> Vec<String> {
        as_held(self.output.as_ref().filter(|_| is_whole).unwrap_or(&self.fence), output, is_whole)
    }

    /// Returns a one-line title that identifies this step in a report.
    pub fn title(&self) -> String {
        match &self.action {
            Action::Transcript(commands) | Action::Commands(commands) => {
                let mut lines = commands.iter().flat_map(|command| command.text.lines());
                let first = lines.next().unwrap_or_default().trim();
                if lines.next().is_some() { format!("{first} …") } else { first.to_owned() }
            }
            Action::Script => "a script".to_owned(),
            Action::Program(_) => format!("a {} program", self.fence.language),
            Action::File { path } if self.options.append => format!("append to {path}"),
            Action::File { path } => format!("write {path}"),
            Action::Submit => "a batch job".to_owned(),
            Action::Table(choice) => format!("the table of {}", choice.topic.name()),
            Action::Fact(path) => format!("the fact {path}"),
        }
    }
}

/// Quotes the path of a `file` directive as one shell word, in which `~` and variables are still expanded.
pub fn expanding(path: &str) -> String {
    let (home, rest) = path.strip_prefix("~/").map_or(("", path), |rest| ("$HOME/", rest));
    let escaped = rest.replace('\\', r"\\").replace('"', "\\\"").replace('`', "\\`").replace("$(", "\\$(");
    format!("\"{home}{escaped}\"")
}
