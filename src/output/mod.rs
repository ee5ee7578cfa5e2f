//! Processes a step's output as it comes from the terminal: removes secrets, searches all of it, and limits its size.

mod assertions;
mod errors;
pub mod others;
mod redact;
pub mod secret;

pub use assertions::{Assertions, Found};
pub use errors::ErrorsInOutput;
pub use redact::Redactor;

use crate::compare::ELLIPSIS;

const BATCH: usize = 256 << 10;
const LONGEST_KEY: usize = 16 << 10;
const HEAD_KEPT: usize = 512 << 10;
const TAIL_KEPT: usize = 256 << 10;
const LONGEST_SHOWN_LINE: usize = 2000;
/// Fewer equal lines may be a count that matters, such as one for each task.
const MOST_REPEATS: usize = 8;

/// The output of one command or job.
#[derive(Default)]
pub struct Capture {
    /// Output that is not cleaned yet. Cleaning waits, because the command may print a secret before it sets the
    /// variable.
    raw: String,
    head: String,
    tail: String,
    has_gap: bool,
    pub errors: ErrorsInOutput,
}

impl Capture {
    pub fn push(&mut self, text: &str, redactor: &Redactor, assertions: &mut Assertions) {
        self.raw.push_str(text);
        if self.raw.len() > BATCH {
            let whole_lines = self.raw.rfind('\n').map_or(self.raw.len(), |last| last + 1);
            // A private key is recognised only as a whole.
            let key = self.raw.rfind("-----BEGIN ").filter(|start| whole_lines.saturating_sub(*start) < LONGEST_KEY);
            let rest = self.raw.split_off(key.unwrap_or(whole_lines));
            self.flush(redactor, assertions);
            self.raw = rest;
        }
    }

    /// The output that is not flushed yet, as the terminal showed it. Unless the output is very long, that is all of
    /// it.
    pub fn raw(&self) -> &str {
        &self.raw
    }

    pub fn flush(&mut self, redactor: &Redactor, assertions: &mut Assertions) {
        let text = redactor.clean(&std::mem::take(&mut self.raw));
        assertions.feed(&text);
        self.errors.scan(&text);
        self.keep(&text);
    }

    /// Adds text that has been cleaned and searched already.
    pub fn keep(&mut self, text: &str) {
        if self.head.len() < HEAD_KEPT {
            self.head.push_str(text);
            return;
        }
        self.tail.push_str(text);
        if self.tail.len() > TAIL_KEPT {
            let cut = self.tail.floor_char_boundary(self.tail.len() - TAIL_KEPT);
            self.tail.drain(..self.tail[cut..].find('\n').map_or(self.tail.len(), |end| cut + end + 1));
            self.has_gap = true;
        }
    }

    /// Returns all that was flushed. In very long output, [`ELLIPSIS`] replaces the middle.
    pub fn into_text(self) -> String {
        let gap = if self.has_gap {
            format!("{}{ELLIPSIS}\n", if self.head.ends_with('\n') { "" } else { "\n" })
        } else {
            String::new()
        };
        [self.head, gap, self.tail].concat()
    }
}

/// The lines of `text` as a page can show them, without blank ones at either end.
pub fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = std::borrow::Cow<'_, str>> {
    let text = text.trim_end();
    let first = text[..text.len() - text.trim_start().len()].rfind('\n').map_or(0, |newline| newline + 1);
    text[first..].lines().map(|line| match line.char_indices().nth(LONGEST_SHOWN_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]).into(),
        None => line.into(),
    })
}

/// Puts one line and [`ELLIPSIS`] in place of many equal lines.
pub fn fold(text: &str) -> String {
    let lines = Vec::from_iter(text.lines());
    let folded = lines.chunk_by(|line, next| line == next).flat_map(|equal| match equal.len() > MOST_REPEATS {
        true => vec![equal[0], ELLIPSIS],
        false => equal.to_vec(),
    });
    folded.flat_map(|line| [line, "\n"]).collect()
}

/// At most `most` lines: the head, [`ELLIPSIS`] and the tail.
pub fn shorten(text: &str, most: usize) -> Vec<String> {
    if lines_of(text).nth(most).is_none() {
        return lines_of(text).map(Into::into).collect();
    }
    let head = (most - 1) / 2;
    let mut tail: Vec<String> = lines_of(text).rev().take(most - 1 - head).map(Into::into).collect();
    tail.reverse();
    lines_of(text).take(head).map(Into::into).chain([ELLIPSIS.to_owned()]).chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn long_output_keeps_its_head_and_tail() {
        assert_eq!(shorten("\n 1\n2\n3\n4\n\n", 4), [" 1", "2", "3", "4"]);
        assert_eq!(shorten("1\n2\n3\n4\n5\n", 4), ["1", "...", "4", "5"]);
        assert_eq!(shorten("1\n2\n", 1), ["..."]);
        assert_eq!(shorten(&"é".repeat(3000), 1), [format!("{}…", "é".repeat(2000))]);
    }
}
