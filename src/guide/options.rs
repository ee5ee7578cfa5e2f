//! A step's options, checked and typed.

use std::fmt::{self, Display};
use std::time;

use regex::Regex;

use super::Metric;
use super::pattern::pattern;
use crate::config::Duration;
use crate::scheduler::WORDS;

const MOST_RETRIES: usize = 10;

#[derive(Clone, Debug)]
pub struct Options {
    pub id: Option<String>,
    pub expect: Vec<String>,
    pub reject: Vec<String>,
    pub matches: Vec<Regex>,
    pub metrics: Vec<Metric>,
    pub exit: Status,
    pub timeout: Duration,
    pub queue: Duration,
    pub needs: Vec<Need>,
    /// Prompts and their replies.
    pub answers: Vec<(String, String)>,
    /// Placeholders and their values.
    pub fills: Vec<(String, String)>,
    pub prompts: Vec<String>,
    pub clusters: Vec<String>,
    /// The names of what the step uses outside its home. Parts with the same name take turns.
    pub shares: Vec<String>,
    pub nowait: bool,
    pub wait: bool,
    pub unordered: bool,
    pub volatile: Vec<Regex>,
    pub exact: bool,
    pub sample: bool,
    /// True if `--update` adds no output to a block that shows none.
    pub bare: bool,
    pub lines: usize,
    pub quiet: bool,
    /// Where the shell goes first. In a guide that has been read, it no longer depends on where the shell is.
    pub directory: Option<String>,
    pub copy: Vec<String>,
    pub folded: bool,
    pub cleanup: Option<String>,
    pub append: bool,
    pub early: bool,
    pub dry: bool,
    /// True if the commands are different ways to do the same thing. If one opens a shell, runbook leaves that shell
    /// before the next command.
    pub alternatives: bool,
    /// True if a failure that a script passes over, and what runbook cannot see, are only warnings.
    pub lenient: bool,
    /// How many more times the step is run if it fails.
    pub retries: usize,
    /// Every option as it was written, with the defaults first. The step's hash covers this list.
    pub(super) words: Vec<String>,
}

/// The exit code that a step's last command must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exactly(u8),
    Any,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Need {
    Gpus(usize),
    /// The step needs the commands of the scheduler at this index in [`WORDS`].
    Scheduler(usize),
    Command(String),
    Module(String),
    /// A word in the cluster's `provides`.
    Provided(String),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            id: None,
            expect: Vec::new(),
            reject: Vec::new(),
            matches: Vec::new(),
            metrics: Vec::new(),
            exit: Status::Exactly(0),
            timeout: Duration(time::Duration::from_mins(5)),
            queue: Duration(time::Duration::from_mins(30)),
            needs: Vec::new(),
            answers: Vec::new(),
            fills: Vec::new(),
            prompts: Vec::new(),
            clusters: Vec::new(),
            shares: Vec::new(),
            nowait: false,
            wait: false,
            unordered: false,
            volatile: Vec::new(),
            exact: false,
            sample: false,
            bare: false,
            lines: 60,
            quiet: false,
            directory: None,
            copy: Vec::new(),
            folded: false,
            cleanup: None,
            append: false,
            early: false,
            dry: false,
            alternatives: false,
            lenient: false,
            retries: 0,
            words: Vec::new(),
        }
    }
}

impl Options {
    /// `name` must be a known option. The error says what is wrong with its value.
    pub(super) fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        match (self.flag(name), value) {
            (Some(flag), None) => *flag = true,
            (Some(_), Some(_)) => return Err(format!("`{name}` takes no value")),
            (None, None | Some("")) => return Err(format!("`{name}` needs a value")),
            (None, Some(value)) => self.set_value(name, value)?,
        }
        if self.nowait && self.retries > 0 {
            return Err(
                "a step with `nowait` cannot have `retries`: the guide has gone on when its job fails".to_owned()
            );
        }
        // These do not change what a step proves.
        if !["shares", "bare"].contains(&name) {
            self.words.push(value.map_or_else(|| name.to_owned(), |value| format!("{name}={value}")));
        }
        Ok(())
    }

    pub fn has_assertions(&self) -> bool {
        !(self.expect.is_empty() && self.reject.is_empty() && self.matches.is_empty() && self.metrics.is_empty())
    }

    fn flag(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "nowait" => &mut self.nowait,
            "wait" => &mut self.wait,
            "unordered" => &mut self.unordered,
            "exact" => &mut self.exact,
            "sample" => &mut self.sample,
            "bare" => &mut self.bare,
            "quiet" => &mut self.quiet,
            "folded" => &mut self.folded,
            "append" => &mut self.append,
            "early" => &mut self.early,
            "dry" => &mut self.dry,
            "alternatives" => &mut self.alternatives,
            "lenient" => &mut self.lenient,
            _ => return None,
        })
    }

    fn set_value(&mut self, name: &str, value: &str) -> Result<(), String> {
        let text = value.to_owned();
        match name {
            "id" if value.contains(char::is_whitespace) => return Err("an id cannot hold spaces".to_owned()),
            "id" => self.id = Some(text),
            "expect" => self.expect.push(text),
            "reject" => self.reject.push(text),
            "match" => self.matches.push(pattern(value)?),
            "metric" => self.metrics.push(value.parse()?),
            "exit" if value.eq_ignore_ascii_case("any") => self.exit = Status::Any,
            "exit" => self.exit = Status::Exactly(value.parse().map_err(|_| "`exit` takes 0 to 255, or `any`")?),
            "timeout" => self.timeout = value.parse()?,
            "queue" => self.queue = value.parse()?,
            "needs" => self.needs.push(Need::parse(value)?),
            "answer" => self.answers.push(pair(value, "answer='PROMPT=>REPLY'")?),
            "fill" => self.fills.push(pair(value, "fill='TEXT=>VALUE'")?),
            "prompt" if value.trim().is_empty() => return Err("a prompt cannot be blank".to_owned()),
            "prompt" => self.prompts.push(text),
            "cluster" => self.clusters.push(text),
            "shares" => self.shares.push(text),
            "volatile" => self.volatile.push(pattern(value)?),
            "lines" => {
                self.lines = value.parse().ok().filter(|lines| *lines > 0).ok_or("`lines` takes a number from 1")?
            }
            "retries" => {
                let count = value.parse().ok().filter(|count| *count <= MOST_RETRIES);
                self.retries = count.ok_or_else(|| format!("`retries` takes a number from 0 to {MOST_RETRIES}"))?;
            }
            "directory" => self.directory = Some(text),
            "copy" => self.copy.push(text),
            "cleanup" => self.cleanup = Some(text),
            _ => return Err(format!("`{name}` does not apply to a step")),
        }
        Ok(())
    }
}

impl Status {
    pub fn accepts(self, status: i32) -> bool {
        match self {
            Self::Exactly(wanted) => status == i32::from(wanted),
            Self::Any => true,
        }
    }
}

impl Need {
    /// A shell command that succeeds if the need holds. `provided` are the cluster's words.
    pub fn test(&self, provided: &[String]) -> String {
        let quote = |name| shlex::try_quote(name).unwrap_or_default();
        match self {
            Self::Gpus(count) => format!("[ \"$(nvidia-smi -L | grep -c ^GPU)\" -ge {count} ]"),
            Self::Scheduler(index) => format!("type {}", WORDS[*index].submit),
            Self::Command(name) => format!("type -- {}", quote(name)),
            // Environment Modules 3 has no `is-avail`.
            Self::Module(name) => format!(
                "module is-avail {0} || {{ [[ ${{MODULE_VERSION-}} == 3.* ]] && module -t avail {0} 2>&1 | grep -qv :$; }}",
                quote(name)
            ),
            Self::Provided(word) => provided.contains(word).to_string(),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let argument = text.split_once(':').map(|(_, argument)| argument).filter(|argument| !argument.is_empty());
        Ok(match (lower.split(':').next().unwrap_or_default(), argument) {
            ("gpu", None) => Self::Gpus(1),
            ("gpu", Some(count)) if let Ok(count @ 1..) = count.parse() => Self::Gpus(count),
            (name, None) if let Some(index) = WORDS.iter().position(|words| words.need == name) => {
                Self::Scheduler(index)
            }
            ("cmd", Some(name)) => Self::Command(name.to_owned()),
            ("module", Some(name)) => Self::Module(name.to_owned()),
            _ if !text.contains([':', ',', ' ']) => Self::Provided(text.to_owned()),
            _ => {
                let schedulers = WORDS.map(|words| words.need).join(", ");
                return Err(format!("`needs` takes one of gpu, gpu:N, {schedulers}, cmd:NAME, module:NAME or a word"));
            }
        })
    }
}

impl Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpus(1) => write!(formatter, "a GPU"),
            Self::Gpus(count) => write!(formatter, "{count} GPUs"),
            Self::Scheduler(index) => formatter.write_str(WORDS[*index].title),
            Self::Command(name) => write!(formatter, "the command `{name}`"),
            Self::Module(name) => write!(formatter, "the module `{name}`"),
            Self::Provided(word) => write!(formatter, "a cluster that provides `{word}`"),
        }
    }
}

fn pair(text: &str, form: &str) -> Result<(String, String), String> {
    let halves = text.split_once("=>").filter(|(left, _)| !left.is_empty());
    halves.map(|(left, right)| (left.to_owned(), right.to_owned())).ok_or_else(|| format!("the form is {form}"))
}
