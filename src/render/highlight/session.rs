//! Colours transcripts: prompts, the commands typed after them, and output. The theme's copy button uses the classes to
//! copy only the commands.

use super::languages::PYTHON;
use super::program::program;
use super::shell::shell;
use super::token::{Cursor, Token};
use crate::bash::{HereDocument, prompt};

/// Returns whether the first line that is no comment has a prompt.
pub fn has_prompt(code: &str) -> bool {
    code.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#')).and_then(prompt::shown).is_some()
}

pub fn shell_session(cursor: &mut Cursor) {
    let mut prompted = false;
    while !cursor.rest.is_empty() {
        match prompt::shown(cursor.line()) {
            Some(length) => {
                prompted = true;
                cursor.emit(Token::Prompt, length);
                cursor.embed(command_length(cursor.rest), shell);
            }
            None => cursor.emit_line(if prompted { Token::Output } else { Token::Comment }),
        }
    }
}

/// Returns the length of the lines that make up the first command of `text`.
fn command_length(text: &str) -> usize {
    let (mut length, mut heredoc) = (0, None);
    for line in text.split_inclusive('\n') {
        length += line.len();
        let line = line.trim_end();
        heredoc = match heredoc {
            Some(end) if line.trim_start_matches(['>', ' ']) == end => None,
            Some(end) => Some(end),
            None => HereDocument::opened_by(line).map(|document| document.end),
        };
        if heredoc.is_none() && !line.ends_with(['\\', '|']) && !line.ends_with("&&") {
            break;
        }
    }
    length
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
