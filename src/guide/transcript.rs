//! Splits the lines of a code block into prompts, commands and output.

use super::Command;
use super::prompt::{Prompt, Prompts, after, foreign_prompt};
use crate::bash::whole_command;
use crate::diagnostic::Diagnostic;

/// The index of a line, and what is wrong with it.
type LineError = (usize, Diagnostic);

fn is_idle(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// The commands of a transcript, or `None` if these lines have no prompt. `custom` holds the `prompt=` options.
pub fn read_transcript(lines: &[&str], custom: &[String]) -> Result<Option<Vec<Command>>, LineError> {
    let starts = |line: &&str| !is_idle(line) || custom.iter().any(|prompt| after(line, prompt.trim_end()).is_some());
    let Some(mut index) = lines.iter().position(starts) else { return Ok(None) };
    let prompts = Prompts::of(lines[index], custom);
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
                Prompt::Program(prompt) if prompt == Prompt::PYTHON => finish_python(text, lines, &mut index),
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

/// Takes lines from `next` on until the command is one that bash would run.
fn finish<'l>(
    start: &str,
    lines: &[&'l str],
    next: &mut usize,
    strip: fn(&'l str) -> &'l str,
) -> Result<String, LineError> {
    let (text, taken) =
        whole_command(start, lines[*next..].iter().map(|line| strip(line))).map_err(|error| (*next - 1, error))?;
    *next += taken;
    Ok(text)
}

/// Adds the `... ` lines that continue a Python statement. A bare `...` stands for output, unless it comes right after
/// such a line.
fn finish_python(start: &str, lines: &[&str], next: &mut usize) -> String {
    let mut text = start.to_owned();
    while let Some(rest) = lines.get(*next).and_then(|line| after(line, Prompt::PYTHON_CONTINUES)) {
        if rest.is_empty() && (!text.contains('\n') || text.ends_with('\n')) {
            break;
        }
        text.push('\n');
        text.push_str(rest);
        *next += 1;
    }
    text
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
            "[user@node [cluster] ~]$ ",
            "user@node:~$ ",
            "user@node:~/a b$ ",
            "user@node:~> ",
            "-bash-4.1$ ",
            "(env) $ ",
            "$> ",
            "(access)$ ",
            "(env) (gpu-node)$> ",
            "(base) [u@n ~]$ ",
            "Apptainer> ",
            "% ",
            "> ",
            "$\u{a0}",
            "$\u{202f}",
            "[u@n ~]$\u{3000}",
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
