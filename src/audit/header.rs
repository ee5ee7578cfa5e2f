//! The `#SBATCH` and `#PBS` lines in a fence, script by script.

use std::sync::LazyLock;

use regex::Regex;

use super::placeholder::as_one_word;
use super::word::{Locator, Word};
use crate::markdown::{Fence, Source};

/// A line such as `#SBATCH --time=10`.
#[derive(Debug)]
pub struct OptionLine {
    /// With its `#`, and as it was spelt.
    pub prefix: Word,
    pub words: Vec<Word>,
    /// A command stands between it and the start of its script.
    pub is_late: bool,
}

/// The option lines of one batch script.
#[derive(Debug, Default)]
pub struct Header {
    pub lines: Vec<OptionLine>,
    pub has_shebang: bool,
    pub has_commands: bool,
    /// A line of dots says that something is left out.
    pub has_gap: bool,
}

pub fn headers(source: &Source, fence: &Fence) -> Vec<Header> {
    static OPTION_LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(#SBATCH|#PBS|#[A-Za-z]{3,8})(?:\s+|([-–—]))").unwrap());
    let (mut headers, mut open) = (Vec::new(), Header::default());
    for (index, line) in fence.lines.iter().enumerate() {
        let text = line.text.trim();
        let found = OPTION_LINE.captures(text).and_then(|found| Some(found.get(1)?.as_str()));
        if let Some(prefix) = found.filter(|prefix| meant_prefix(prefix).is_some()) {
            let mut locator = Locator::new(source, fence, index..index + 1);
            let prefix = locator.word(prefix.to_owned());
            let words = split(&text[prefix.text.len()..]).into_iter().map(|word| locator.word(word)).collect();
            open.lines.push(OptionLine { prefix, words, is_late: open.has_commands });
        } else if text.starts_with("#!") && text.contains('/') || text.contains("<<") && !text.starts_with('#') {
            // A here-document may hold a script of its own.
            open.has_commands |= !text.starts_with('#');
            headers
                .push(std::mem::replace(&mut open, Header { has_shebang: text.starts_with('#'), ..Header::default() }));
        } else if text.contains("...") || text.contains('…') || text.starts_with(['<', '[', '{']) {
            open.has_gap |= !open.has_commands;
        } else if !text.is_empty() && !text.starts_with('#') {
            open.has_commands |= open.has_shebang || !open.lines.is_empty();
        }
    }
    headers.push(open);
    headers.retain(|header| !header.lines.is_empty());
    headers
}

/// The prefix that `written` is, or is a slip for.
pub fn meant_prefix(written: &str) -> Option<&'static str> {
    match written.to_uppercase().as_str() {
        "#PBS" | "#PSB" => Some("#PBS"),
        // A letter put in front, as in `#xSBATCH`, turns a line off on purpose.
        upper if upper.starts_with("#S") && strsim::damerau_levenshtein(upper, "#SBATCH") <= 1 => Some("#SBATCH"),
        _ => None,
    }
}

/// Schedulers take quotes as a shell does, and any other `#` for the start of a comment.
fn split(options: &str) -> Vec<String> {
    let options = as_one_word(options);
    let is_comment = |at: &usize| options[..*at].matches(['"', '\'']).count().is_multiple_of(2);
    let options = &options[..options.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(options.len())];
    shlex::split(options).unwrap_or_else(|| options.split_whitespace().map(String::from).collect())
}
