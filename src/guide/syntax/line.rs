//! What the scanner finds in shell text.

use crate::names::last_part;
use std::fmt::{self, Display};
use std::ops::Range;

/// Of brackets and substitutions.
pub const DEEPEST_NESTING: usize = 100;

/// What bash would read in some shell text.
#[derive(Debug, Default)]
pub struct Line {
    pub commands: Vec<Simple>,
    /// Each command is in one, if only by itself.
    pub pipelines: Vec<Pipeline>,
    /// The files that output is redirected to.
    pub targets: Vec<String>,
    /// The bodies of the here-documents.
    pub documents: Vec<Range<usize>>,
    /// What is still missing, if bash would ask for more.
    pub unfinished: Option<Unfinished>,
    /// Something in it ends with `&`.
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
    /// It stands in a function, loop, condition, subshell or substitution.
    pub nested: bool,
    /// Its input is a pipe, a file or a here-document.
    pub fed: bool,
    /// Its failure is provided for: by `||`, by `!`, or as the condition of an `if` or a loop.
    pub may_fail: bool,
    /// It stands before `&&`, where `set -e` does not stop.
    pub before_and: bool,
    /// It stands after `||`, so it runs only if something has failed.
    pub is_fallback: bool,
    /// It stands in a substitution whose status is dropped, as in `echo $(…)`.
    pub status_is_dropped: bool,
    /// The offset of its first word.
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
    /// The program's name without its folder.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| last_part(word))
    }

    pub fn words(&self) -> Vec<&str> {
        self.words.iter().map(String::as_str).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfinished {
    /// A closing quote, bracket or keyword.
    Closer(&'static str),
    HereDocument(String),
    NextLine,
    /// Nothing can finish it: it is nested deeper than [`DEEPEST_NESTING`].
    TooDeep,
}

impl Unfinished {
    /// False if the command surely goes on after `line`, which spares scanning a long one again for every line.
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
