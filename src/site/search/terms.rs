//! Cuts text into search terms. `search-index.js` in the theme cuts queries in the same way.
//!
//! Every run of letters and digits is a term. A *compound* that readers search for as a whole is a term too: an option
//! (`--gres`), or words joined by punctuation (`cuda/13.0`, `slurm_job_id`).

use std::ops::Range;

use crate::bytes::{self, repeated};

/// A longer term, such as a checksum, is cut to this many bytes and is found by its start.
pub const LONGEST_TERM: usize = 40;

/// Calls `found` with the place of each term in `text`, which is in lower case.
pub fn each_term(text: &str, mut found: impl FnMut(Range<usize>)) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii() && !matches!(byte, b'a'..=b'z' | b'0'..=b'9') {
            at += 1;
            continue;
        }
        let mut end = word_end(text, at);
        if end == at {
            at = text.ceil_char_boundary(at + 1);
            continue;
        }
        found(at..end);
        let dashes = match bytes[..at] {
            [.., b'-', b'-'] => 2,
            [.., b'-'] => 1,
            _ => 0,
        };
        let mut is_compound = dashes > 0;
        while matches!(bytes.get(end), Some(b'-' | b'_' | b'.' | b'/' | b'+')) {
            let next = word_end(text, end + 1);
            if next == end + 1 {
                break;
            }
            found(end + 1..next);
            (end, is_compound) = (next, true);
        }
        if is_compound {
            found(at - dashes..end);
        }
        at = end;
    }
}

/// Chinese and Japanese put no space between words, so each of their characters is a term.
fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}')
}

/// Sets the top bit of each byte that is no ASCII digit or small letter.
fn outside_word(word: u64) -> u64 {
    // Adding `0x80 - limit` to seven bits sets the eighth just when they are at least `limit`.
    let at_least = |limit: u8| (word & repeated(0x7f)) + repeated(0x80 - limit);
    let inside = at_least(b'a') & !at_least(b'z' + 1) | at_least(b'0') & !at_least(b'9' + 1);
    (!inside | word) & repeated(0x80)
}

#[inline(always)]
fn word_end(text: &str, start: usize) -> usize {
    match bytes::find(&text.as_bytes()[start..], outside_word).map(|length| start + length) {
        None => text.len(),
        Some(end) if text.as_bytes()[end].is_ascii() => end,
        Some(end) => end_past_ascii(text, start, end),
    }
}

/// The end of the word at `start`, whose first character outside ASCII is at `end`.
fn end_past_ascii(text: &str, start: usize, end: usize) -> usize {
    match text[end..].chars().next() {
        Some(first) if end == start && stands_alone(first) => end + first.len_utf8(),
        _ => text[end..]
            .find(|next: char| !next.is_alphanumeric() || stands_alone(next))
            .map_or(text.len(), |at| end + at),
    }
}

#[cfg(test)]
mod tests {
    use super::each_term;

    #[test]
    fn options_and_versions_are_terms_and_so_are_their_parts() {
        let mut terms = Vec::new();
        let text = "use --gres=gpu:1, cuda/13.0. zürich—ok 計算";
        each_term(text, |term| terms.push(&text[term]));
        assert_eq!(terms.join(" "), "use gres --gres gpu 1 cuda 13 0 cuda/13.0 zürich ok 計 算");
    }
}
