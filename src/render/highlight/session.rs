//! Colours transcripts: prompts, the commands typed after them, and output. The theme's copy button uses the classes to
//! copy only the commands.

use super::languages::PYTHON;
use super::program::program;
use super::shell::shell;
use super::token::{Cursor, Token};
use crate::bash::{prompt, whole_command};

/// A longer command counts as one line.
const MOST_LINES: usize = 500;

/// Returns whether the first line that is no comment has a prompt.
pub fn has_prompt(code: &str) -> bool {
    code.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#')).and_then(prompt::shown).is_some()
}

pub fn shell_session(cursor: &mut Cursor) {
    let (lines, mut next, mut prompted) = (Vec::from_iter(cursor.rest.split_terminator('\n')), 0, false);
    while let Some(line) = lines.get(next) {
        next += 1;
        let Some(length) = prompt::shown(line) else {
            cursor.emit_line(if prompted { Token::Output } else { Token::Comment });
            continue;
        };
        prompted = true;
        cursor.emit(Token::Prompt, length);
        // A stray quote must not take in the commands below, but a here-document may hold anything.
        let is_within = |other: &&&str| line.contains("<<") || prompt::shown(other).is_none();
        let following = lines[next..].iter().take(MOST_LINES).take_while(is_within);
        let whole = whole_command(&line[length..], following.map(|line| &line[second_prompt(line)..]));
        let more = &lines[next..][..whole.map_or(0, |(_, taken)| taken)];
        next += more.len();
        let mut pending = line.len() - length + 1;
        for line in more {
            let length = second_prompt(line);
            if length > 0 {
                cursor.embed(std::mem::take(&mut pending), shell);
                cursor.emit(Token::Prompt, length);
            }
            pending += line.len() - length + 1;
        }
        cursor.embed(pending, shell);
    }
}

/// The length of the `> ` that bash shows before each further line of a command, or 0.
fn second_prompt(line: &str) -> usize {
    if line == ">" || line.starts_with("> ") { line.len().min(2) } else { 0 }
}

pub fn python_session(cursor: &mut Cursor) {
    while !cursor.rest.is_empty() {
        let line = cursor.line();
        if line.starts_with(">>> ") || line.starts_with("... ") || line == "..." {
            cursor.emit(Token::Prompt, line.len().min(4));
            cursor.embed(cursor.line().len() + 1, |cursor| program(cursor, PYTHON));
        } else {
            cursor.emit_line(Token::Output);
        }
    }
}
