//! Recognises the prompt before a command in a transcript.

use crate::bash::prompt::{certain, in_output, possible};
use crate::diagnostic::Diagnostic;

const PROGRAM_PROMPTS: [&str; 3] = [Prompt::PYTHON, "(gdb)", "(cuda-gdb)"];

/// The prompt before a command on the page, without the space after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// The shell's prompt. It is empty in a code block that has commands without prompts.
    Shell(String),
    Program(String),
    /// A prompt from the option `prompt=`. It belongs to the running program if there is one, and otherwise to the
    /// shell.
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

    /// Returns the prompt's text if a program, and not only the shell, may print it.
    pub fn of_program(&self) -> Option<&str> {
        (!matches!(self, Self::Shell(_))).then(|| self.text())
    }
}

/// The prompts that are recognised in one code block.
pub struct Prompts<'a> {
    custom: &'a [String],
    /// `%` or `>`, if the code block starts with that prompt. In other code blocks they are not prompts, because lines
    /// of output often start with them.
    weak: Option<char>,
}

impl<'a> Prompts<'a> {
    /// Returns the prompts of a code block whose first line is `first`. `custom` holds the `prompt=` options.
    pub fn of(first: &str, custom: &'a [String]) -> Self {
        Self { custom, weak: certain(first).and_then(|(_, weak)| weak) }
    }

    /// The prompt that `line` starts with, and the rest of it.
    pub fn split<'l>(&self, line: &'l str) -> Option<(Prompt, &'l str)> {
        // As in `$module load gcc`. Without the option, that is a variable.
        if let Some(rest) = line.strip_prefix('$').filter(|_| self.custom.iter().any(|prompt| prompt == "$")) {
            return Some((Prompt::Shell("$".to_owned()), rest.trim_start()));
        }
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

/// Finds a line of the page's `shown` output that may really be a command after an unrecognised prompt. A line is
/// suspect if it looks like a prompt and no line of the `live` output starts in the same way. Lines that `--update` has
/// indented by four spaces are always output.
pub fn lost_command<'s>(shown: impl IntoIterator<Item = &'s str>, live: &[&str]) -> Option<usize> {
    shown.into_iter().position(|line| {
        // The letter after the `$` of `$ls` is left out. The line may be R output such as `$mean`, and the live output
        // may have another name there.
        let prompt = in_output(line).map(|prompt| prompt.trim_start().trim_end_matches(|c| c != ' ' && c != '$'));
        prompt.is_some_and(|prompt| !live.iter().any(|line| line.trim_start().starts_with(prompt)))
    })
}

/// Returns an error if a code block's first `line` seems to have a prompt that runbook does not recognise.
pub fn foreign_prompt(line: &str) -> Option<Diagnostic> {
    if line.starts_with(char::is_whitespace) && certain(line.trim_start()).is_some() {
        return Some(
            Diagnostic::error("this prompt is indented")
                .help("a prompt must start in the first column of its code block"),
        );
    }
    let prompt = possible(line)?;
    let error =
        Diagnostic::error(format!("`{}` looks like a prompt, but not one that runbook knows", prompt.trim_end()));
    Some(error.help(format!("write `$ `, or add the option prompt='{prompt}'")))
}
