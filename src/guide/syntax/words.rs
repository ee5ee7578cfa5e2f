//! Reads one word: its quotes, expansions and placeholders.

use super::Unfinished;
use super::scanner::{Scanned, Scanner};

impl Scanner<'_> {
    pub fn word(&mut self, closer: Option<&'static str>) -> Scanned<String> {
        let mut word = String::new();
        while let Some(c) = self.rest().chars().next() {
            let start = self.at;
            if c.is_ascii_alphanumeric() {
                self.at += self.rest().bytes().take_while(u8::is_ascii_alphanumeric).count();
            } else if let Some(length) = placeholder(self.rest()) {
                self.line.placeholders.push(start..start + length);
                self.at += length;
            } else if self.eat("<(") || self.eat(">(") {
                self.inner_list(start, ")")?;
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

    /// One character, quoted string or expansion.
    fn piece(&mut self, word: &mut String) -> Scanned {
        let start = self.at;
        let Some(quote) = ["'", "$'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return self.expansion_or_character(word);
        };
        self.opened(start, |scanner| scanner.string(quote, word))?;
        self.line.quoted.push(start..self.at);
        Ok(())
    }

    /// What follows an opening quote, to the end of the string.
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
            self.inner_list(start, ")")?;
        } else if self.eat("${") {
            self.until_balanced(start, '{', "}", 1)?;
        } else if self.eat("`") {
            self.inner_list(start, "`")?;
        } else {
            self.next();
        }
        word.push_str(&self.text[start..self.at]);
        Ok(())
    }

    /// `open` brackets stand from `start` to here.
    pub fn until_balanced(&mut self, start: usize, opener: char, closer: &'static str, open: usize) -> Scanned {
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

/// The length of the `<word>` or `<some words>` that `text` starts with. In `<in >out` and `<in 2>log` there is none.
pub fn placeholder(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let name = &inside[..inside.find(|c: char| !c.is_alphanumeric() && !"_-./ ".contains(c))?];
    let last_word = name.rsplit(' ').next()?;
    let is_name = name.starts_with(char::is_alphabetic) && !last_word.chars().all(|c| c.is_ascii_digit());
    (is_name && inside[name.len()..].starts_with('>')).then_some(name.len() + 2)
}
