//! Reads shell text from left to right, keeping track of what is open.

use std::ops::Range;

use super::grammar::{Grammar, Token};
use super::words::placeholder;
use super::{DEEPEST_NESTING, Line, Pipeline, Simple, Unfinished};

pub fn scan(text: &str) -> Line {
    let mut scanner = Scanner { text, at: 0, depth: 0, here_documents: Vec::new(), line: Line::default() };
    let scanned = scanner.list(None).and_then(|()| scanner.here_document_bodies());
    Line { unfinished: scanned.err(), ..scanner.line }
}

pub type Scanned<T = ()> = Result<T, Unfinished>;

pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    depth: usize,
    /// The end lines awaited, whether tabs may lead them, and where each is announced.
    here_documents: Vec<(String, bool, Range<usize>)>,
    pub line: Line,
}

/// The state of one list of commands.
#[derive(Default)]
struct List {
    current: Simple,
    /// The keywords that will close the open compound commands.
    open: Vec<&'static str>,
    /// After `|`, `&&` or a function's name, a command must follow.
    dangling: bool,
    /// In the words after `for` or `case`, or in a pattern: none of them is a program.
    in_head: bool,
    /// For this list and each open compound command, the index of the first command since its last `;`.
    starts: Vec<usize>,
    /// The index of the first command of the condition in hand.
    condition: Option<usize>,
    /// For this list and each open compound command, the stages of its pipeline so far.
    stages: Vec<Vec<Option<usize>>>,
    /// The last operator was `||`, perhaps before a group that is still open: how many were open then.
    fallback: Option<usize>,
    grammar: Grammar,
    /// Where the keywords of the open compound commands stand.
    openers: Vec<Range<usize>>,
    /// The last token that was no newline.
    last: Range<usize>,
}

impl List {
    fn in_pattern(&self) -> bool {
        self.in_head && self.open.last() == Some(&"esac")
    }

    fn start(&mut self) -> &mut usize {
        self.starts.resize(self.open.len() + 1, self.starts.last().copied().unwrap_or_default());
        &mut self.starts[self.open.len()]
    }
}

impl<'a> Scanner<'a> {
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

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    /// Notes the token from `start` to here, if it is the first that bash would refuse.
    fn note(&mut self, list: &mut List, token: Token, start: usize) {
        if !list.grammar.accepts(token) {
            self.line.unexpected.get_or_insert(start..self.at);
        }
        if !matches!(token, Token::Newline | Token::End) {
            list.last = start..self.at;
        }
    }

    /// Scans what the sign from `start` to here opens. If that never ends, the innermost sign is noted.
    pub fn opened<T>(&mut self, start: usize, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        let sign = start..self.at;
        scan(self).inspect_err(|_| {
            self.line.unclosed.get_or_insert(sign);
        })
    }

    /// A list of commands in brackets, whose opening bracket is from `start` to here.
    pub fn inner_list(&mut self, start: usize, closer: &'static str) -> Scanned {
        self.opened(start, |scanner| scanner.within(|scanner| scanner.list(Some(closer))))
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

    /// Commands up to `closer`, or to the end of the text.
    fn list(&mut self, closer: Option<&'static str>) -> Scanned {
        let mut list = List { starts: vec![self.line.commands.len()], ..List::default() };
        loop {
            self.skip_blanks();
            let (start, rest) = (self.at, self.rest());
            if rest.is_empty() {
                self.end_pipeline(&mut list);
                self.line.unclosed = list.openers.pop().or((list.dangling && closer.is_none()).then_some(list.last));
                let missing = list.open.pop().or(closer).map(Unfinished::Closer);
                return missing.or(list.dangling.then_some(Unfinished::NextLine)).map_or(Ok(()), Err);
            } else if rest.starts_with('#') {
                self.at += rest.find('\n').unwrap_or(rest.len());
                self.line.comments.push(start..self.at);
            } else if !list.in_pattern() && closer.is_some_and(|closer| self.eat(closer)) {
                let is_early = list.dangling || !list.open.is_empty();
                self.note(&mut list, if is_early { Token::CloseBracket } else { Token::End }, start);
                self.end_pipeline(&mut list);
                return Ok(());
            } else if !self.redirection(&mut list, closer)? && !self.operator(&mut list)? {
                let substituted = self.line.commands.len();
                let word = self.word(closer)?;
                if list.current.words.is_empty() {
                    list.current.at = start;
                }
                if !list.current.words.is_empty() || !is_assignment(&self.text[start..self.at]) {
                    self.line.commands[substituted..].iter_mut().for_each(|inner| inner.status_is_dropped = true);
                }
                let (span, text) = (start..self.at, self.text);
                self.note(&mut list, Token::Word(&text[span.clone()]), start);
                self.opened(start, |scanner| scanner.take_word(&mut list, &text[span.clone()], word))?;
                list.current.spans.resize(list.current.words.len(), span.clone());
                list.openers.resize(list.open.len(), span);
            }
        }
    }

    fn end_stage(&mut self, list: &mut List) {
        let command = std::mem::take(&mut list.current);
        let index = (!command.words.is_empty()).then_some(self.line.commands.len());
        if index.is_some() {
            let (nested, is_fallback) = (self.depth > 0 || !list.open.is_empty(), list.fallback.is_some());
            self.line.commands.push(Simple { nested, is_fallback, ..command });
        }
        list.stages.resize(list.open.len() + 1, Vec::new());
        list.stages[list.open.len()].push(index);
    }

    fn end_pipeline(&mut self, list: &mut List) {
        self.end_stage(list);
        let stages = list.stages.pop().filter(|stages| stages.iter().any(Option::is_some));
        self.line.pipelines.extend(stages.map(|stages| Pipeline { stages, backgrounds: false }));
    }

    /// At `;`, `&` or the end of a line.
    fn end_sequence(&mut self, list: &mut List) {
        self.end_pipeline(list);
        *list.start() = self.line.commands.len();
        list.fallback.take_if(|open| *open >= list.open.len());
    }

    fn provide_for(&mut self, first: Option<usize>) {
        let commands = first.and_then(|first| self.line.commands.get_mut(first..));
        commands.into_iter().flatten().for_each(|command| command.may_fail = true);
    }

    fn operator(&mut self, list: &mut List) -> Scanned<bool> {
        let start = self.at;
        if list.in_pattern() && (self.eat("(") || self.eat("|")) {
            let token = if self.text[start..].starts_with('(') { Token::BeforePattern } else { Token::Joint };
            self.note(list, token, start);
        } else if self.eat("((") {
            self.note(list, Token::Group, start);
            self.until_balanced(start, '(', ")", 2)?;
            list.dangling = false;
        } else if self.eat("(") {
            self.skip_blanks();
            list.dangling = self.eat(")");
            if list.dangling {
                self.note(list, Token::Parameters, start);
                list.current.words.clear();
                list.current.spans.clear();
            } else {
                self.at = start + 1;
                self.note(list, Token::Group, start);
                self.inner_list(start, ")")?;
            }
        } else if self.eat(")") {
            self.note(list, Token::CloseBracket, start);
            list.in_head = false;
        } else if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
            self.note(list, Token::CaseEnd, start);
            self.end_sequence(list);
            list.in_head = true;
        } else if self.eat("&&") {
            self.note(list, Token::Joint, start);
            self.end_pipeline(list);
            self.line.commands[*list.start()..].iter_mut().for_each(|command| command.before_and = true);
            list.fallback.take_if(|open| *open >= list.open.len());
            list.dangling = true;
        } else if self.eat("||") {
            self.note(list, Token::Joint, start);
            self.end_pipeline(list);
            list.fallback.get_or_insert(list.open.len());
            let first = std::mem::replace(list.start(), self.line.commands.len());
            self.provide_for(Some(first));
            list.dangling = true;
        } else if self.eat("|&") || self.eat("|") {
            self.note(list, Token::Joint, start);
            self.end_stage(list);
            (list.dangling, list.current.fed) = (true, true);
        } else if self.eat(";") || self.eat("&") {
            self.note(list, Token::Separator, start);
            let (backgrounds, known) = (self.text[..self.at].ends_with('&'), self.line.pipelines.len());
            self.line.backgrounds |= backgrounds;
            self.end_sequence(list);
            self.line.pipelines[known..].iter_mut().for_each(|pipeline| pipeline.backgrounds = backgrounds);
            list.in_head = list.in_pattern();
        } else if self.eat("\n") {
            self.note(list, Token::Newline, start);
            if !list.dangling {
                self.end_sequence(list);
            }
            list.in_head = list.in_pattern();
            self.here_document_bodies()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn redirection(&mut self, list: &mut List, closer: Option<&'static str>) -> Scanned<bool> {
        let rest = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        let Some(operator) = operators.into_iter().find(|operator| rest.starts_with(operator)) else {
            return Ok(false);
        };
        if placeholder(rest).is_some() || rest[1..].starts_with('(') {
            return Ok(false);
        }
        let start = self.text.len() - rest.len();
        self.at = start + operator.len();
        self.note(list, Token::Redirection, start);
        self.skip_blanks();
        let before_target = self.at;
        let target = self.word(closer)?;
        if self.at == before_target || self.text[before_target..].starts_with('#') {
            self.line.unexpected.get_or_insert(start..start + operator.len());
        }
        list.current.fed |= operator.starts_with('<');
        if operator == "<<" || operator == "<<-" {
            self.here_documents.push((target, operator == "<<-", start..self.at));
        } else if operator == "<" {
            self.line.inputs.push(target);
        } else if operator.contains('>') && !operator.ends_with('&') {
            self.line.targets.push(target);
        }
        Ok(true)
    }

    fn here_document_bodies(&mut self) -> Scanned {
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

    /// `written` is the word with its quotes, which keep it from being a keyword.
    fn take_word(&mut self, list: &mut List, written: &str, word: String) -> Scanned {
        list.dangling = false;
        let is_first = list.current.words.is_empty();
        match written {
            _ if !is_first || list.in_head => {}
            "if" | "elif" | "while" | "until" => list.condition = Some(self.line.commands.len()),
            "then" | "do" => self.provide_for(list.condition.take()),
            "!" => list.current.may_fail = true,
            _ => {}
        }
        match written {
            _ if is_first && list.open.last() == Some(&written) && (!list.in_head || written == "esac") => {
                list.open.pop();
                list.in_head = false;
            }
            "do" if is_first && !list.in_pattern() => list.in_head = false,
            _ if list.in_head => {}
            _ if !is_first => list.current.words.push(word),
            "if" => list.open.push("fi"),
            "while" | "until" => list.open.push("done"),
            "{" => list.open.push("}"),
            "for" | "select" | "case" => {
                list.open.push(if written == "case" { "esac" } else { "done" });
                list.in_head = true;
            }
            "function" => {
                self.skip_blanks();
                self.word(None)?;
                list.dangling = true;
            }
            "[[" => self.condition()?,
            "then" | "else" | "elif" | "!" | "time" => {}
            _ if is_assignment(written) => {}
            _ => list.current.words.push(word),
        }
        Ok(())
    }

    /// The inside of `[[ … ]]`, where `<`, `(` and `&&` are no operators of the shell's.
    fn condition(&mut self) -> Scanned {
        loop {
            self.skip_blanks();
            let start = self.at;
            if self.word(None)? == "]]" {
                return Ok(());
            }
            if self.at == start && self.next().is_none() {
                return Err(Unfinished::Closer("]]"));
            }
        }
    }
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map(|(name, _)| name.split('[').next().unwrap_or(name).trim_end_matches('+'));
    name.is_some_and(|name| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}
