//! The scanner's position in the text, and what is still open at that position.

use super::grammar::{Grammar, Token};
use super::{DEEPEST_NESTING, Line, Pipeline, Simple, Unfinished};
use std::ops::Range;

pub type Scanned<T = ()> = Result<T, Unfinished>;

pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    /// The here-documents whose bodies are still to come. Each has its end line, whether tabs may come before that
    /// line, and the place of its `<<`.
    pub here_documents: Vec<(String, bool, Range<usize>)>,
    /// The indices of the commands in the latest substitution, while its exit code may still be passed on.
    pub substituted: Range<usize>,
    pub line: Line,
}

/// The state of one list of commands.
#[derive(Default)]
pub struct List {
    pub current: Simple,
    /// The keywords that will close the open compound commands.
    pub open: Vec<&'static str>,
    /// True after `|`, `&&` or a function's name, where a command must follow.
    pub dangling: bool,
    /// True in the words after `for` or `case`, and in a pattern. None of those words is a program.
    pub in_head: bool,
    /// For this list and each open compound command, the index of the first command since its last `;`.
    starts: Vec<usize>,
    /// The index of the first command of the condition that is being read.
    pub condition: Option<usize>,
    /// For this list and each open compound command, the stages of its pipeline so far.
    stages: Vec<Vec<Option<usize>>>,
    /// This is set after `||`, and stays set inside a group that follows it. The value is the number of compound
    /// commands that were open at the `||`.
    pub fallback: Option<usize>,
    grammar: Grammar,
    /// Where the keywords of the open compound commands stand.
    pub openers: Vec<Range<usize>>,
    /// The place of the last token that was not a newline.
    pub last: Range<usize>,
}

impl List {
    /// `first` is the index that the list's first command will have in the line.
    pub fn new(first: usize) -> Self {
        Self { starts: vec![first], ..Self::default() }
    }

    pub fn in_pattern(&self) -> bool {
        self.in_head && self.open.last() == Some(&"esac")
    }

    pub fn start(&mut self) -> &mut usize {
        self.starts.resize(self.open.len() + 1, self.starts.last().copied().unwrap_or_default());
        &mut self.starts[self.open.len()]
    }
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0, here_documents: Vec::new(), substituted: 0..0, line: Line::default() }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn eat(&mut self, start: &str) -> bool {
        let found = self.rest().starts_with(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    pub fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    /// Checks the token from `start` to the current position. The first token that bash would refuse is saved.
    pub fn note(&mut self, list: &mut List, token: Token, start: usize) {
        if !list.grammar.accepts(token) {
            self.line.unexpected.get_or_insert(start..self.at);
        }
        if !matches!(token, Token::Newline | Token::End) {
            list.last = start..self.at;
        }
    }

    /// Scans the inside of the quote, bracket or keyword between `start` and the current position. If it is never
    /// closed, the innermost unclosed one is saved.
    pub fn opened<T>(&mut self, start: usize, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        let sign = start..self.at;
        scan(self).inspect_err(|_| {
            self.line.unclosed.get_or_insert(sign);
        })
    }

    pub fn within<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        if self.depth == DEEPEST_NESTING {
            return Err(Unfinished::TooDeep);
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    pub fn end_stage(&mut self, list: &mut List) {
        let command = std::mem::take(&mut list.current);
        let index = (!command.words.is_empty()).then_some(self.line.commands.len());
        if index.is_some() {
            let (nested, is_fallback) = (self.depth > 0 || !list.open.is_empty(), list.fallback.is_some());
            self.line.commands.push(Simple { nested, is_fallback, ..command });
        }
        list.stages.resize(list.open.len() + 1, Vec::new());
        list.stages[list.open.len()].push(index);
    }

    pub fn end_pipeline(&mut self, list: &mut List) {
        self.end_stage(list);
        let stages = list.stages.pop().filter(|stages| stages.iter().any(Option::is_some));
        self.line.pipelines.extend(stages.map(|stages| Pipeline { stages, backgrounds: false }));
    }

    /// This is called at `;`, at `&` and at the end of a line.
    pub fn end_sequence(&mut self, list: &mut List) {
        self.end_pipeline(list);
        *list.start() = self.line.commands.len();
        list.fallback.take_if(|open| *open >= list.open.len());
    }

    pub fn provide_for(&mut self, first: Option<usize>) {
        let commands = first.and_then(|first| self.line.commands.get_mut(first..));
        commands.into_iter().flatten().for_each(|command| command.may_fail = true);
    }

    pub fn here_document_bodies(&mut self) -> Scanned {
        for (end, tabs, announced) in std::mem::take(&mut self.here_documents) {
            let start = self.at;
            loop {
                let Some(line) = self.rest().split_inclusive('\n').next() else {
                    self.line.unclosed = Some(announced);
                    return Err(Unfinished::HereDocument(end));
                };
                self.at += line.len();
                if if tabs { line.trim_start_matches('\t') } else { line }.trim_end_matches('\n') == end {
                    self.line.documents.push(start..self.at - line.len());
                    break;
                }
            }
        }
        Ok(())
    }
}
