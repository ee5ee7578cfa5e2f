//! Reads shell text from left to right.
//!
//! A list of commands holds words, and a word may hold a list, as in `$(…)`. The two readers call each other, so they
//! share this file.

use super::grammar::Token;
use super::state::{List, Scanned, Scanner};
use super::word::{is_assignment, placeholder};
use super::{Line, Unfinished};

impl Line {
    pub fn scan(text: &str) -> Self {
        let mut scanner = Scanner::new(text);
        let scanned = scanner.list(None).and_then(|()| scanner.here_document_bodies());
        Self { unfinished: scanned.err(), ..scanner.line }
    }
}

impl Scanner<'_> {
    /// Scans a list of commands in brackets. The opening bracket is between `start` and the current position.
    fn inner_list(&mut self, start: usize, closer: &'static str) -> Scanned {
        self.opened(start, |scanner| scanner.within(|scanner| scanner.list(Some(closer))))
    }

    /// Only a command that has no program passes on the exit code of a substitution, and only that of its last.
    fn substitution(&mut self, start: usize, closer: &'static str) -> Scanned {
        self.drop_status();
        let first = self.line.commands.len();
        self.inner_list(start, closer)?;
        self.substituted = first..self.line.commands.len();
        Ok(())
    }

    fn drop_status(&mut self) {
        let commands = &mut self.line.commands[std::mem::take(&mut self.substituted)];
        commands.iter_mut().for_each(|inner| inner.status_is_dropped = true);
    }

    /// Scans commands up to `closer`, or to the end of the text.
    fn list(&mut self, closer: Option<&'static str>) -> Scanned {
        let mut list = List::new(self.line.commands.len());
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
            } else if self.redirection(&mut list, closer)? {
            } else if self.operator(&mut list)? {
                self.substituted = 0..0;
            } else {
                let word = self.word(closer)?;
                if list.current.words.is_empty() {
                    list.current.at = start;
                }
                let (span, text) = (start..self.at, self.text);
                self.note(&mut list, Token::Word(&text[span.clone()]), start);
                self.opened(start, |scanner| scanner.take_word(&mut list, &text[span.clone()], word))?;
                if !list.current.words.is_empty() || !is_assignment(&text[span.clone()]) {
                    self.drop_status();
                }
                list.current.spans.resize(list.current.words.len(), span.clone());
                list.openers.resize(list.open.len(), span);
            }
        }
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
        let (before_target, earlier) = (self.at, std::mem::take(&mut self.substituted));
        let target = self.word(closer)?;
        self.drop_status();
        self.substituted = earlier;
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

    /// Scans the inside of `[[ … ]]`, where `<`, `(` and `&&` are not shell operators.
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

/// These methods read one word, with its quotes, expansions and placeholders.
impl Scanner<'_> {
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
                self.substitution(start, ")")?;
            } else if c == '(' && word.ends_with(['=', '?', '*', '+', '@', '!']) {
                self.at += 1;
                self.until_balanced(start, '(', ")", 1)?;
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

    /// Scans one character, quoted string or expansion.
    fn piece(&mut self, word: &mut String) -> Scanned {
        let start = self.at;
        let Some(quote) = ["'", "$'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return self.expansion_or_character(word);
        };
        self.opened(start, |scanner| scanner.string(quote, word))?;
        self.line.quoted.push(start..self.at);
        Ok(())
    }

    /// Scans from after an opening quote to the end of the string.
    fn string(&mut self, quote: &str, word: &mut String) -> Scanned {
        if quote == "'" {
            let length = self.rest().find('\'').ok_or(Unfinished::Closer("'"))?;
            word.push_str(&self.rest()[..length]);
            self.at += length + 1;
        } else if quote == "$'" {
            while !self.eat("'") {
                self.eat("\\");
                word.push(self.next().ok_or(Unfinished::Closer("'"))?);
            }
        } else {
            while !self.eat("\"") {
                if self.rest().is_empty() {
                    return Err(Unfinished::Closer("\""));
                }
                self.expansion_or_character(word)?;
            }
        }
        Ok(())
    }

    fn expansion_or_character(&mut self, word: &mut String) -> Scanned {
        let start = self.at;
        if self.eat("\\") {
            word.extend(Some(self.next().ok_or(Unfinished::NextLine)?).filter(|c| *c != '\n'));
            return Ok(());
        } else if self.eat("$((") {
            self.until_balanced(start, '(', ")", 2)?;
        } else if self.eat("$(") {
            self.substitution(start, ")")?;
        } else if self.eat("${") {
            self.until_balanced(start, '{', "}", 1)?;
        } else if self.eat("`") {
            self.substitution(start, "`")?;
        } else {
            self.next();
        }
        word.push_str(&self.text[start..self.at]);
        Ok(())
    }

    /// Scans until `open` brackets are closed. Those brackets are between `start` and the current position.
    fn until_balanced(&mut self, start: usize, opener: char, closer: &'static str, open: usize) -> Scanned {
        self.opened(start, |scanner| scanner.balance(opener, closer, open))
    }

    fn balance(&mut self, opener: char, closer: &'static str, mut open: usize) -> Scanned {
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
