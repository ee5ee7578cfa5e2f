//! What the scanner finds in shell text.

use std::fmt::{self, Display};
use std::ops::Range;

use super::word::has_flag;
use crate::names::last_part;

/// The limit on how deeply brackets and substitutions may be nested.
pub const DEEPEST_NESTING: usize = 100;

/// What bash would read in some shell text.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub commands: Vec<Simple>,
    /// Every command is in a pipeline, even if it is the only command there.
    pub pipelines: Vec<Pipeline>,
    /// The files that output is redirected to.
    pub targets: Vec<String>,
    /// The bodies of the here-documents.
    pub documents: Vec<Range<usize>>,
    /// What is still missing, if bash would ask for more.
    pub unfinished: Option<Unfinished>,
    /// True if any command in the text ends with `&`.
    pub backgrounds: bool,
    /// Each `<word>` that bash would take for two redirections.
    pub placeholders: Vec<Range<usize>>,
    /// The first token at which bash would report a syntax error.
    pub unexpected: Option<Range<usize>>,
    /// The quote, bracket, keyword or operator that opens what is unfinished.
    pub unclosed: Option<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    /// Each quoted string, with its quotes.
    pub quoted: Vec<Range<usize>>,
    /// The files that input is redirected from.
    pub inputs: Vec<String>,
}

/// One program and its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simple {
    /// Without quotes, redirections and leading assignments. Expansions stay as they were written.
    pub words: Vec<String>,
    /// Where each of the words is written.
    pub spans: Vec<Range<usize>>,
    /// True if the command is inside a function, loop, condition, subshell or substitution.
    pub nested: bool,
    /// True if the command's input is a pipe, a file or a here-document.
    pub fed: bool,
    /// True if the script handles the command's failure: with `||`, with `!`, or as the condition of an `if` or a loop.
    pub may_fail: bool,
    /// True if the command comes before `&&`, where `set -e` does not stop the script.
    pub before_and: bool,
    /// True if the command comes after `||`, so it runs only if something has failed.
    pub is_fallback: bool,
    /// True if the command is in a substitution whose exit code is ignored, as in `echo $(…)`.
    pub status_is_dropped: bool,
    /// The offset of the command's first word.
    pub at: usize,
}

/// Commands joined by `|`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipeline {
    /// Indexes into the line's commands. `None` stands for a loop, a group or the like.
    pub stages: Vec<Option<usize>>,
    pub backgrounds: bool,
}

impl Simple {
    /// The program's name without its directory.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| last_part(word))
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }

    pub fn has_flag(&self, letter: char) -> bool {
        self.words.iter().any(|word| has_flag(word, letter))
    }

    pub fn is_echo(&self) -> bool {
        ["echo", "printf"].contains(&self.program())
    }

    /// True if the command is in a substitution. `text` is what was scanned.
    pub fn is_captured(&self, text: &str) -> bool {
        let before = &text[..self.at];
        self.nested
            && (before.rfind("$(").max(before.rfind("<(")) > before.rfind(')') || before.matches('`').count() % 2 == 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// A closing quote, bracket or keyword.
    Closer(&'static str),
    HereDocument(String),
    NextLine,
    /// No further input can finish the text, because it is nested deeper than [`DEEPEST_NESTING`].
    TooDeep,
}

impl Unfinished {
    /// Returns false if the command certainly continues after `line`. This avoids scanning a long command again for
    /// every line.
    pub fn may_end_at(&self, line: &str) -> bool {
        match self {
            Self::Closer(closer) => line.contains(closer),
            Self::HereDocument(end) => line.trim_start_matches('\t') == end,
            Self::NextLine => true,
            Self::TooDeep => false,
        }
    }
}

impl Display for Unfinished {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closer(closer) => write!(formatter, "a closing `{closer}`"),
            Self::HereDocument(end) => write!(formatter, "the line `{end}` that ends its here-document"),
            Self::NextLine => write!(formatter, "the line that it continues on"),
            Self::TooDeep => write!(formatter, "an end within {DEEPEST_NESTING} levels"),
        }
    }
}
