//! Decides which token may follow which in one list of commands. The scanner finds the tokens, and checks each one
//! here.

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    /// A word with its quotes, so that a quoted keyword is not treated as a keyword.
    Word(&'a str),
    Redirection,
    /// A whole `( … )` or `(( … ))`.
    Group,
    /// The `()` after the name of a function.
    Parameters,
    /// A `(` before a pattern of `case`.
    BeforePattern,
    CloseBracket,
    /// `;;` and its variants.
    CaseEnd,
    /// `|`, `&&` or `||`.
    Joint,
    /// `;` or `&`.
    Separator,
    Newline,
    /// The end of the text, or the bracket that closes the list.
    End,
}

/// The part of a compound command that is open.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    If,
    Then,
    Else,
    While,
    /// After `for`, with the number of words so far.
    For(usize),
    BeforeDo,
    Do,
    /// After `case`, with the number of words so far.
    Case(usize),
    Pattern,
    Branch,
    Braces,
}

/// What the last token was.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    /// The start of the list, or the end of a whole command.
    #[default]
    Separator,
    /// A keyword or an operator that a command must follow.
    Opener,
    /// `!` or `time`, which may also stand alone. In a pattern, `(` or `|`.
    Prefix,
    FirstWord,
    Word,
    /// The end of a compound command.
    Closer,
    /// A redirection after the end of a compound command. No word may follow it, not even a keyword.
    Redirected,
}

#[derive(Default)]
pub struct Grammar {
    open: Vec<Part>,
    last: Last,
}

impl Grammar {
    /// False if bash would refuse `token` here.
    pub fn accepts(&mut self, token: Token) -> bool {
        let top = self.open.last().copied();
        let has_command = !matches!(self.last, Last::Separator | Last::Opener);
        match (top, token) {
            (Some(Part::For(0)), Token::Word(_)) => self.enter(Part::For(1)),
            (Some(Part::For(0)), Token::Group) => self.enter(Part::BeforeDo),
            (Some(Part::For(1) | Part::BeforeDo), Token::Word("do")) => self.enter(Part::Do),
            (Some(Part::For(1) | Part::BeforeDo), Token::Word("{")) => self.enter(Part::Braces),
            (Some(Part::For(1)), Token::Word("in")) => self.enter(Part::For(2)),
            (Some(Part::For(1) | Part::BeforeDo | Part::Case(1)), Token::Newline)
            | (Some(Part::For(2)), Token::Word(_)) => true,
            (Some(Part::For(1..) | Part::BeforeDo), Token::Separator | Token::Newline) => self.enter(Part::BeforeDo),
            (Some(Part::Case(0)), Token::Word(_)) => self.enter(Part::Case(1)),
            (Some(Part::Case(1)), Token::Word("in")) => self.enter(Part::Pattern),
            (Some(Part::Pattern), Token::Word("esac")) if self.last == Last::Opener => self.close(),
            (Some(Part::Pattern), Token::Word(_)) => std::mem::replace(&mut self.last, Last::Word) != Last::Word,
            (Some(Part::Pattern), Token::BeforePattern) => self.last == Last::Opener && self.after(Last::Prefix),
            (Some(Part::Pattern), Token::Joint) => self.last == Last::Word && self.after(Last::Prefix),
            (Some(Part::Pattern), Token::Newline) => self.last == Last::Opener,
            (Some(Part::Pattern), Token::CloseBracket) => {
                self.last == Last::Word && self.enter(Part::Branch) && self.after(Last::Separator)
            }
            // The scanner says what is missing at the end.
            (Some(_), Token::End) => true,
            (Some(Part::For(_) | Part::BeforeDo | Part::Case(_) | Part::Pattern), _) => false,
            (Some(Part::Branch), Token::CaseEnd) => self.last != Last::Opener && self.enter(Part::Pattern),
            (_, Token::Word(_)) if matches!(self.last, Last::FirstWord | Last::Word) => self.after(Last::Word),
            (_, Token::Word(word)) => self.last != Last::Redirected && self.first_word(word),
            (_, Token::Redirection) if matches!(self.last, Last::Closer | Last::Redirected) => {
                self.after(Last::Redirected)
            }
            (_, Token::Redirection) => self.after(Last::Word),
            (_, Token::Group) => (!has_command || self.last == Last::Prefix) && self.after(Last::Closer),
            (_, Token::Parameters) => matches!(self.last, Last::FirstWord | Last::Opener) && self.after(Last::Opener),
            (_, Token::Joint) => has_command && self.after(Last::Opener),
            (_, Token::Separator) => has_command && self.after(Last::Separator),
            (_, Token::Newline) => self.last == Last::Opener || self.after(Last::Separator),
            (_, Token::End) => true,
            (_, Token::CloseBracket | Token::CaseEnd | Token::BeforePattern) => false,
        }
    }

    /// Checks a word at a place where a command may start. Only such a word can be a keyword.
    fn first_word(&mut self, word: &str) -> bool {
        let (top, is_whole) = (self.open.last().copied(), self.last != Last::Opener);
        let is_in = |parts: &[Part]| is_whole && top.is_some_and(|top| parts.contains(&top));
        match word {
            "then" => is_in(&[Part::If]) && self.enter(Part::Then),
            "elif" => is_in(&[Part::Then]) && self.enter(Part::If),
            "else" => is_in(&[Part::Then]) && self.enter(Part::Else),
            "fi" => is_in(&[Part::Then, Part::Else]) && self.close(),
            "do" => is_in(&[Part::While]) && self.enter(Part::Do),
            "done" => is_in(&[Part::Do]) && self.close(),
            "esac" => is_in(&[Part::Branch]) && self.close(),
            "}" => is_in(&[Part::Braces]) && self.close(),
            "in" | "]]" => false,
            _ if self.last == Last::Closer => false,
            "if" => self.begin(Part::If),
            "while" | "until" => self.begin(Part::While),
            "for" | "select" => self.begin(Part::For(0)),
            "case" => self.begin(Part::Case(0)),
            "{" => self.begin(Part::Braces),
            "[[" => self.after(Last::Closer),
            "function" => self.after(Last::Opener),
            "!" | "time" | "coproc" => self.after(Last::Prefix),
            "-p" if self.last == Last::Prefix => true,
            _ => self.after(Last::FirstWord),
        }
    }

    fn after(&mut self, last: Last) -> bool {
        self.last = last;
        true
    }

    fn begin(&mut self, part: Part) -> bool {
        self.open.push(part);
        self.after(Last::Opener)
    }

    /// Goes on to the next part of the same compound command.
    fn enter(&mut self, part: Part) -> bool {
        self.open.pop();
        self.begin(part)
    }

    fn close(&mut self) -> bool {
        self.open.pop();
        self.after(Last::Closer)
    }
}
