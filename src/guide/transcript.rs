//! Tells commands from prompts and output in a fence's lines.

use std::sync::LazyLock;

use regex::Regex;

use super::Command;
use super::syntax::Line;
use crate::diagnostic::Diagnostic;

/// `(env) ` may lead any prompt of a shell, and a prompt may end its line.
static SHELL_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    let user_at_host = r"[^ @\[\]]+@[^ :@]+:(?:[~/][^$#>]*|[^ $#>]*) ?[$#>]";
    let prompts =
        format!(r"\$|\[[^ @\]]+@[^\]]*\] ?[$#]|{user_at_host}|-?(?:ba)?sh-[0-9.]+[$#]|Apptainer>|Singularity>");
    Regex::new(&format!(r"^(?:\([^() ]+\) )*(?:{prompts}|(?<weak>[%>]))(?:[ \t\x{{a0}}]+|$)")).unwrap()
});

/// `ruby01$ ls`, `[gpu01]% ls`, `julia> 1`, `In [1]: x`, `~/src $ ls`, `PS C:\> dir`, `❯ ls`.
static OTHER_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"(?:\[[^ \]][^\]]*\] ?|[^ ='\x22`]+)[$%]|[A-Za-z][A-Za-z0-9_.@:-]*[A-Za-z]>|In \[[0-9]+\]:|[~/][^ ]* \$|[^ ]+@[^ ]+ [^ ]+ [$%]|PS [^>]*>|[❯➜»λ]";
    Regex::new(&format!(r"^(?:\([^() ]+\) )*(?:{forms})[ \x{{a0}}]")).unwrap()
});

const PYTHON: &str = ">>>";
const PYTHON_CONTINUES: &str = "...";
const PROGRAM_PROMPTS: [&str; 3] = [PYTHON, "(gdb)", "(cuda-gdb)"];

/// The index of a line, and what is wrong with it.
pub type LineError = (usize, Diagnostic);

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
struct Prompts<'a> {
    custom: &'a [String],
    /// `%` or `>`, if the block began with it. Output begins with these too often for them to count elsewhere.
    weak: Option<char>,
}

impl Prompts<'_> {
    fn split<'l>(&self, line: &'l str) -> Option<(Prompt, &'l str)> {
        if let Some((prompt, rest)) =
            self.custom.iter().find_map(|prompt| Some((prompt, after(line, prompt.trim_end())?)))
        {
            return Some((Prompt::Custom(prompt.trim_end().to_owned()), rest));
        }
        if let Some((prompt, rest)) = PROGRAM_PROMPTS.iter().find_map(|prompt| Some((prompt, after(line, prompt)?))) {
            return Some((Prompt::Program((*prompt).to_owned()), rest));
        }
        let found = SHELL_PROMPT.captures(line)?;
        let counts = found.name("weak").is_none_or(|weak| self.weak.is_some_and(|own| weak.as_str().starts_with(own)));
        counts.then(|| (Prompt::Shell(found[0].trim_end().to_owned()), &line[found[0].len()..]))
    }
}

/// The rest of a line that starts with `marker` and a space, or is only `marker`.
fn after<'l>(line: &'l str, marker: &str) -> Option<&'l str> {
    let rest = line.strip_prefix(marker)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix([' ', '\u{a0}']) }
}

fn is_idle(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// The commands of a transcript, or `None` if these lines have no prompt. `custom` holds the `prompt=` options.
pub fn read_transcript(lines: &[&str], custom: &[String]) -> Result<Option<Vec<Command>>, LineError> {
    let starts = |line: &&str| !is_idle(line) || custom.iter().any(|prompt| after(line, prompt.trim_end()).is_some());
    let Some(mut index) = lines.iter().position(starts) else { return Ok(None) };
    let weak = SHELL_PROMPT.captures(lines[index]).and_then(|found| found.name("weak")?.as_str().chars().next());
    let prompts = Prompts { custom, weak };
    if prompts.split(lines[index]).is_none() {
        return foreign_prompt(lines[index]).map_or(Ok(None), |error| Err((index, error)));
    }
    let mut commands: Vec<Command> = Vec::new();
    let mut open = false;
    while let Some(line) = lines.get(index) {
        let Some((prompt, text)) = prompts.split(line) else {
            index += 1;
            match commands.last_mut() {
                _ if line.trim().is_empty() => {}
                Some(command) if open => command.output.end = index,
                _ => return Err((index - 1, stray_output())),
            }
            continue;
        };
        open = if matches!(prompt, Prompt::Shell(_)) { !is_idle(text) } else { !text.trim().is_empty() };
        let first = index;
        index += 1;
        if open {
            let text = match &prompt {
                Prompt::Shell(_) => finish(text, lines, &mut index, |line| after(line, ">").unwrap_or(line))?,
                Prompt::Program(prompt) if prompt == PYTHON => finish_python(text, lines, &mut index),
                _ => text.to_owned(),
            };
            commands.push(Command { text, prompt, lines: first..index, output: index..index });
        }
    }
    Ok(Some(commands))
}

/// The commands in a block with no prompts.
pub fn commands(lines: &[&str]) -> Result<Vec<Command>, LineError> {
    let (mut commands, mut index) = (Vec::new(), 0);
    while let Some(line) = lines.get(index) {
        let first = index;
        index += 1;
        if !is_idle(line) {
            let text = finish(line, lines, &mut index, |line| line)?;
            commands.push(Command {
                text,
                prompt: Prompt::Shell(String::new()),
                lines: first..index,
                output: index..index,
            });
        }
    }
    Ok(commands)
}

/// Whether this line of output, written below a command of this transcript, would be read as something else.
pub fn would_misread(line: &str, custom: &[String]) -> bool {
    ['%', '>'].iter().any(|weak| Prompts { custom, weak: Some(*weak) }.split(line).is_some())
        || after(line, PYTHON_CONTINUES).is_some_and(|rest| !rest.is_empty())
}

/// Takes lines from `next` on until the command is one that bash would run.
fn finish<'l>(
    start: &str,
    lines: &[&'l str],
    next: &mut usize,
    strip: fn(&'l str) -> &'l str,
) -> Result<String, LineError> {
    let first = *next - 1;
    let mut text = start.to_owned();
    let mut awaited = Line::scan(&text).unfinished;
    while let Some(unfinished) = &awaited {
        let Some(line) = lines.get(*next).map(|line| strip(line)) else {
            return Err((
                first,
                Diagnostic::error("this command is never finished").help(format!("it lacks {unfinished}")),
            ));
        };
        *next += 1;
        text.push('\n');
        text.push_str(line);
        if unfinished.may_end_at(line) {
            awaited = Line::scan(&text).unfinished;
        }
    }
    Ok(text)
}

/// A bare `...` stands for output, except right after a line that `... ` continues.
fn finish_python(start: &str, lines: &[&str], next: &mut usize) -> String {
    let mut text = start.to_owned();
    while let Some(rest) = lines.get(*next).and_then(|line| after(line, PYTHON_CONTINUES)) {
        if rest.is_empty() && (!text.contains('\n') || text.ends_with('\n')) {
            break;
        }
        text.push('\n');
        text.push_str(rest);
        *next += 1;
    }
    text
}

fn foreign_prompt(line: &str) -> Option<Diagnostic> {
    if line.starts_with(char::is_whitespace) && SHELL_PROMPT.is_match(line.trim_start()) {
        return Some(
            Diagnostic::error("this prompt is indented").help("prompts count in the fence's first column only"),
        );
    }
    let prompt = OTHER_PROMPT.find(line)?.as_str();
    let error =
        Diagnostic::error(format!("`{}` looks like a prompt, but not one that runbook knows", prompt.trim_end()));
    Some(error.help(format!("write `$ `, or add the option prompt='{prompt}'")))
}

fn stray_output() -> Diagnostic {
    Diagnostic::error("this line follows a prompt with no command").help("move it below the command that prints it")
}

#[cfg(test)]
mod tests {
    use super::{commands, read_transcript};

    /// Each command with the output below it.
    fn read(text: &str) -> Vec<(String, String)> {
        let lines: Vec<&str> = text.lines().collect();
        let commands = read_transcript(&lines, &[]).unwrap().unwrap();
        commands.into_iter().map(|command| (command.text, lines[command.output].join("\n"))).collect()
    }

    fn pairs(pairs: &[(&str, &str)]) -> Vec<(String, String)> {
        pairs.iter().map(|(command, output)| ((*command).to_owned(), (*output).to_owned())).collect()
    }

    #[test]
    fn every_known_prompt_is_taken_off() {
        let prompts = [
            "$ ",
            "[user@node dir]$ ",
            "user@node:~$ ",
            "user@node:~/a b$ ",
            "user@node:~> ",
            "-bash-4.1$ ",
            "(env) $ ",
            "(base) [u@n ~]$ ",
            "Apptainer> ",
            "% ",
            "> ",
            "$\u{a0}",
            "$\t",
            ">>> ",
            "(gdb) ",
        ];
        for prompt in prompts {
            assert_eq!(
                read(&format!("# A remark\n\n{prompt}echo a > b\nout")),
                pairs(&[("echo a > b", "out")]),
                "{prompt}"
            );
        }
    }

    #[test]
    fn weak_prompts_count_only_in_a_block_that_began_with_them() {
        assert_eq!(read("$ diff a b\n> new\n% done"), pairs(&[("diff a b", "> new\n% done")]));
        assert_eq!(read("> a\n$ b\n> c"), pairs(&[("a", ""), ("b", ""), ("c", "")]));
    }

    #[test]
    fn an_unfinished_command_continues_with_or_without_a_prompt() {
        let text = "$ for n in 1; do\n>   echo $n\ndone\n1\n\n$ cat <<END\n$ ls\nEND\n[u@n ~]$";
        assert_eq!(read(text), pairs(&[("for n in 1; do\n  echo $n\ndone", "1"), ("cat <<END\n$ ls\nEND", "")]));
    }

    #[test]
    fn dots_continue_python_or_stand_for_output() {
        let text = ">>> for n in [1]:\n...     n\n...\n1\n>>> help()\n...";
        assert_eq!(read(text), pairs(&[("for n in [1]:\n    n\n", "1"), ("help()", "...")]));
    }

    #[test]
    fn other_prompts_are_errors_and_plain_commands_are_not() {
        for line in ["ruby01$ ls", "[gpu01]% ls", "julia> 1", "~/src $ ls", "In [1]: x", "me@mac ~ % ls", "  $ ls"] {
            assert!(read_transcript(&[line], &[]).is_err(), "{line}");
        }
        for line in
            ["ls > out", "echo 50% done", "x=5% y", "[ -f a ] && echo $ b", "$CC a.c", "grep a$ b", "cmd 2> log"]
        {
            assert_eq!(read_transcript(&[line], &[]), Ok(None), "{line}");
        }
    }

    #[test]
    fn a_command_that_never_ends_is_named_by_its_first_line() {
        let (line, error) = commands(&["true", "echo 'a", "b"]).unwrap_err();
        assert_eq!((line, error.help.as_deref()), (1, Some("it lacks a closing `'`")));
    }
}
