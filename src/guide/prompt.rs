//! What stands before a command in a transcript.

use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Diagnostic;
use crate::prompt::{certain, possible};

const PROGRAM_PROMPTS: [&str; 3] = [Prompt::PYTHON, "(gdb)", "(cuda-gdb)"];

/// What stands before a command on the page, without the space after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// Empty in a block of bare commands.
    Shell(String),
    Program(String),
    /// From `prompt=`: a program's if one is running, and else the shell's.
    Custom(String),
}

impl Prompt {
    pub const PYTHON: &str = ">>>";
    pub const PYTHON_CONTINUES: &str = "...";

    pub fn text(&self) -> &str {
        match self {
            Self::Shell(text) | Self::Program(text) | Self::Custom(text) => text,
        }
    }

    /// The text, if a program may be what prints it.
    pub fn of_program(&self) -> Option<&str> {
        (!matches!(self, Self::Shell(_))).then(|| self.text())
    }
}

/// The prompts that count in one block.
pub struct Prompts<'a> {
    custom: &'a [String],
    /// `%` or `>`, if the block began with it. Output begins with these too often for them to count elsewhere.
    weak: Option<char>,
}

impl<'a> Prompts<'a> {
    /// Of a block that begins with the line `first`. `custom` holds the `prompt=` options.
    pub fn of(first: &str, custom: &'a [String]) -> Self {
        Self { custom, weak: certain(first).and_then(|(_, weak)| weak) }
    }

    /// The prompt that `line` starts with, and the rest of it.
    pub fn split<'l>(&self, line: &'l str) -> Option<(Prompt, &'l str)> {
        if let Some((prompt, rest)) =
            self.custom.iter().find_map(|prompt| Some((prompt, after(line, prompt.trim_end())?)))
        {
            return Some((Prompt::Custom(prompt.trim_end().to_owned()), rest));
        }
        if let Some((prompt, rest)) = PROGRAM_PROMPTS.iter().find_map(|prompt| Some((prompt, after(line, prompt)?))) {
            return Some((Prompt::Program((*prompt).to_owned()), rest));
        }
        let (length, weak) = certain(line)?;
        (weak.is_none() || weak == self.weak)
            .then(|| (Prompt::Shell(line[..length].trim_end().to_owned()), &line[length..]))
    }
}

/// The rest of a line that starts with `marker` and a space, or is only `marker`.
pub fn after<'l>(line: &'l str, marker: &str) -> Option<&'l str> {
    let rest = line.strip_prefix(marker)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix(|c: char| c.is_whitespace() && c != '\t') }
}

/// Whether this line of output, written below a command of this transcript, would be read as something else.
pub fn would_misread(line: &str, custom: &[String]) -> bool {
    ['%', '>'].iter().any(|weak| Prompts { custom, weak: Some(*weak) }.split(line).is_some())
        || after(line, Prompt::PYTHON_CONTINUES).is_some_and(|rest| !rest.is_empty())
}

/// A line of a transcript's `shown` output that may be a command behind a prompt which does not count, since the
/// `live` output has nothing like it. What `--update` has indented by four is output.
pub fn lost_command<'s>(shown: impl IntoIterator<Item = &'s str>, live: &[&str]) -> Option<usize> {
    static LOOSE: LazyLock<Regex> = LazyLock::new(|| {
        let forms = r"\$[a-z./[:^ascii:]]|[A-Za-z][A-Za-z0-9_.@:-]*> |In \[[0-9]+\]: |[❯➜] |\[[^\]]*\] ?[$%] |\[[^\]]*@[^\]]*\]# |[^ ]*\$ |[^ ]*[:@~/][^ ]* \$ |[^ ]+@[^ ]+ [^ ]+ [$%] ";
        Regex::new(&format!(r"^[ \t]{{0,3}}(?:\([^() ]+\) )*(?:{forms})")).unwrap()
    });
    shown.into_iter().position(|line| {
        let prompt = line.contains(['$', '%', '#', '>', ']', '❯', '➜']).then(|| LOOSE.find(line)).flatten();
        // Without the first letter of `$ls`, which R's `$mean` need not share.
        let prompt = prompt.map(|prompt| prompt.as_str().trim_start().trim_end_matches(|c| c != ' ' && c != '$'));
        prompt.is_some_and(|prompt| !live.iter().any(|line| line.trim_start().starts_with(prompt)))
    })
}

/// The error for a block that begins with `line`, if that seems to have a prompt which does not count.
pub fn foreign_prompt(line: &str) -> Option<Diagnostic> {
    if line.starts_with(char::is_whitespace) && certain(line.trim_start()).is_some() {
        return Some(
            Diagnostic::error("this prompt is indented").help("prompts count in the fence's first column only"),
        );
    }
    let prompt = possible(line)?;
    let error =
        Diagnostic::error(format!("`{}` looks like a prompt, but not one that runbook knows", prompt.trim_end()));
    Some(error.help(format!("write `$ `, or add the option prompt='{prompt}'")))
}
