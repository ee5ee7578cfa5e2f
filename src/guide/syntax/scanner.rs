//! Reads shell text from left to right, keeping track of what is open.

use super::{DEEPEST_NESTING, Line, Pipeline, Simple, Unfinished};

pub fn scan(text: &str) -> Line {
    let mut scanner = Scanner { text, at: 0, depth: 0, here_documents: Vec::new(), line: Line::default() };
    let scanned = scanner.list(None).and_then(|()| scanner.here_document_bodies());
    Line { unfinished: scanned.err(), ..scanner.line }
}

type Scanned<T = ()> = Result<T, Unfinished>;

struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    /// The end lines awaited, and whether tabs may lead them.
    here_documents: Vec<(String, bool)>,
    line: Line,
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
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, start: &str) -> bool {
        let found = self.rest().starts_with(start);
        self.at += if found { start.len() } else { 0 };
        found
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    fn within<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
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
            let rest = self.rest();
            if rest.is_empty() {
                self.end_pipeline(&mut list);
                let missing = list.open.pop().or(closer).map(Unfinished::Closer);
                return missing.or(list.dangling.then_some(Unfinished::NextLine)).map_or(Ok(()), Err);
            } else if rest.starts_with('#') {
                self.at += rest.find('\n').unwrap_or(rest.len());
            } else if !list.in_pattern() && closer.is_some_and(|closer| self.eat(closer)) {
                self.end_pipeline(&mut list);
                return Ok(());
            } else if !self.redirection(&mut list)? && !self.operator(&mut list)? {
                let (start, substituted) = (self.at, self.line.commands.len());
                let word = self.word(closer)?;
                if list.current.words.is_empty() {
                    list.current.at = start;
                }
                if !list.current.words.is_empty() || !is_assignment(&self.text[start..self.at]) {
                    self.line.commands[substituted..].iter_mut().for_each(|inner| inner.status_is_dropped = true);
                }
                self.take_word(&mut list, &self.text[start..self.at], word)?;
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
        if list.in_pattern() && (self.eat("(") || self.eat("|")) {
            return Ok(true);
        }
        if self.eat("((") {
            self.until_balanced('(', ")", 2)?;
            list.dangling = false;
        } else if self.eat("(") {
            self.skip_blanks();
            list.dangling = self.eat(")");
            if list.dangling {
                list.current.words.clear();
            } else {
                self.within(|scanner| scanner.list(Some(")")))?;
            }
        } else if self.eat(")") {
            list.in_head = false;
        } else if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
            self.end_sequence(list);
            list.in_head = true;
        } else if self.eat("&&") {
            self.end_pipeline(list);
            self.line.commands[*list.start()..].iter_mut().for_each(|command| command.before_and = true);
            list.fallback.take_if(|open| *open >= list.open.len());
            list.dangling = true;
        } else if self.eat("||") {
            self.end_pipeline(list);
            list.fallback.get_or_insert(list.open.len());
            let first = std::mem::replace(list.start(), self.line.commands.len());
            self.provide_for(Some(first));
            list.dangling = true;
        } else if self.eat("|&") || self.eat("|") {
            self.end_stage(list);
            (list.dangling, list.current.fed) = (true, true);
        } else if self.eat(";") || self.eat("&") {
            let (backgrounds, known) = (self.text[..self.at].ends_with('&'), self.line.pipelines.len());
            self.line.backgrounds |= backgrounds;
            self.end_sequence(list);
            self.line.pipelines[known..].iter_mut().for_each(|pipeline| pipeline.backgrounds = backgrounds);
            list.in_head = list.in_pattern();
        } else if self.eat("\n") {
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

    fn redirection(&mut self, list: &mut List) -> Scanned<bool> {
        let rest = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        let Some(operator) = operators.into_iter().find(|operator| rest.starts_with(operator)) else {
            return Ok(false);
        };
        if placeholder(rest).is_some() || rest[1..].starts_with('(') {
            return Ok(false);
        }
        self.at = self.text.len() - rest.len() + operator.len();
        self.skip_blanks();
        let target = self.word(None)?;
        list.current.fed |= operator.starts_with('<');
        if operator == "<<" || operator == "<<-" {
            self.here_documents.push((target, operator == "<<-"));
        } else if operator.contains('>') && !operator.ends_with('&') {
            self.line.targets.push(target);
        }
        Ok(true)
    }

    fn here_document_bodies(&mut self) -> Scanned {
        for (end, tabs) in std::mem::take(&mut self.here_documents) {
            let start = self.at;
            loop {
                let Some(line) = self.rest().split_inclusive('\n').next() else {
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

    fn word(&mut self, closer: Option<&'static str>) -> Scanned<String> {
        let mut word = String::new();
        while let Some(c) = self.rest().chars().next() {
            let start = self.at;
            if c.is_ascii_alphanumeric() {
                self.at += self.rest().bytes().take_while(u8::is_ascii_alphanumeric).count();
            } else if let Some(length) = placeholder(self.rest()) {
                self.line.placeholders.push(start..start + length);
                self.at += length;
            } else if self.eat("<(") || self.eat(">(") {
                self.within(|scanner| scanner.list(Some(")")))?;
            } else if c == '(' && word.ends_with(['=', '?', '*', '+', '@', '!']) {
                self.at += 1;
                self.until_balanced('(', ")", 1)?;
            } else if " \t\n;&|<>()".contains(c) || c == '`' && closer == Some("`") {
                break;
            } else {
                self.piece(&mut word)?;
                continue;
            }
            word.push_str(&self.text[start..self.at]);
        }
        Ok(word)
    }

    /// One character, quoted string or expansion.
    fn piece(&mut self, word: &mut String) -> Scanned {
        if self.eat("'") {
            let length = self.rest().find('\'').ok_or(Unfinished::Closer("'"))?;
            word.push_str(&self.rest()[..length]);
            self.at += length + 1;
        } else if self.eat("$'") {
            while !self.eat("'") {
                self.eat("\\");
                word.push(self.next().ok_or(Unfinished::Closer("'"))?);
            }
        } else if self.eat("\"") {
            while !self.eat("\"") {
                if self.rest().is_empty() {
                    return Err(Unfinished::Closer("\""));
                }
                self.expansion_or_character(word)?;
            }
        } else {
            self.expansion_or_character(word)?;
        }
        Ok(())
    }

    fn expansion_or_character(&mut self, word: &mut String) -> Scanned {
        let start = self.at;
        if self.eat("\\") {
            word.extend(Some(self.next().ok_or(Unfinished::NextLine)?).filter(|c| *c != '\n'));
            return Ok(());
        } else if self.eat("$((") {
            self.until_balanced('(', ")", 2)?;
        } else if self.eat("$(") {
            self.within(|scanner| scanner.list(Some(")")))?;
        } else if self.eat("${") {
            self.until_balanced('{', "}", 1)?;
        } else if self.eat("`") {
            self.within(|scanner| scanner.list(Some("`")))?;
        } else {
            self.next();
        }
        word.push_str(&self.text[start..self.at]);
        Ok(())
    }

    fn until_balanced(&mut self, opener: char, closer: &'static str, mut open: usize) -> Scanned {
        self.within(|scanner| {
            while open > 0 {
                match scanner.rest().chars().next() {
                    None => return Err(Unfinished::Closer(closer)),
                    Some(c) if c == opener && c == '(' => open += 1,
                    Some(c) if closer.starts_with(c) => open -= 1,
                    // In an array, a comment may hold an apostrophe.
                    Some('#') if opener == '(' && scanner.text[..scanner.at].ends_with(char::is_whitespace) => {
                        scanner.at += scanner.rest().find('\n').unwrap_or(scanner.rest().len());
                        continue;
                    }
                    Some(_) => {}
                }
                scanner.piece(&mut String::new())?;
            }
            Ok(())
        })
    }
}

fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map(|(name, _)| name.split('[').next().unwrap_or(name).trim_end_matches('+'));
    name.is_some_and(|name| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// The length of the `<word>` or `<some words>` that `text` starts with. In `<in >out` and `<in 2>log` there is none.
fn placeholder(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let name = &inside[..inside.find(|c: char| !c.is_alphanumeric() && !"_-./ ".contains(c))?];
    let last_word = name.rsplit(' ').next()?;
    let is_name = name.starts_with(char::is_alphabetic) && !last_word.chars().all(|c| c.is_ascii_digit());
    (is_name && inside[name.len()..].starts_with('>')).then_some(name.len() + 2)
}
