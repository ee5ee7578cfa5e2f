//! Separates the marks that the shell's hooks print from everything else on the terminal.
//!
//! A mark is a message from the shell to runbook, such as "this command has begun". The hooks are the bash functions in
//! `hooks.bash`.
//!
//! A mark has the form `ESC ] 7770 ; NONCE ; FIELDS BEL`, with the unit separator between the fields. No typed text
//! holds an ESC, so neither an echo nor the output of `set` can be taken for a mark.

use memchr::memmem;

const LONGEST_MARK: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(Vec<u8>),
    Mark(Mark),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The typed line has begun to run, so the output before this was only prompt and echo. For a guide's command, the
    /// mark holds the id of the shell that runs it.
    Begun(Option<u32>),
    /// A shell is about to show its prompt.
    Prompt(Prompt),
    Settled(String),
    /// The first answer to a probe: the shell's `$0`.
    Named(String),
    /// The second answer to a probe: the shell's `$BASH_VERSION`, and its id if it has the hooks already.
    Probed {
        version: String,
        id: String,
    },
    /// A command that cancels jobs asks whether it may go ahead: its name and its arguments.
    Cancel(Vec<String>),
    /// The names of the variables that the caller has asked for.
    Variables(Vec<String>),
    /// A message from the hooks that the caller has added. This module passes it on unread.
    Note(String),
    /// The user, who was handed the shell, has typed `exit`.
    Left,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompt {
    pub shell: u32,
    pub status: i32,
    pub node: String,
    pub job: String,
    pub modules: String,
}

impl Mark {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(bytes);
        Some(match text.split('\x1f').collect::<Vec<_>>()[..] {
            ["begun", shell] => Self::Begun(shell.parse().ok()),
            ["variables", names] => Self::Variables(names.split_whitespace().map(str::to_owned).collect()),
            ["note", ref fields @ ..] => Self::Note(fields.join("\x1f")),
            ["prompt", shell, status, node, job, modules] => Self::Prompt(Prompt {
                shell: shell.parse().ok()?,
                status: status.parse().ok()?,
                node: node.to_owned(),
                job: job.to_owned(),
                modules: modules.to_owned(),
            }),
            ["settled", count] => Self::Settled(count.to_owned()),
            ["left", _] => Self::Left,
            ["named", name] => Self::Named(name.to_owned()),
            ["probed", version, id] => Self::Probed { version: version.to_owned(), id: id.to_owned() },
            ["cancel", ref words @ ..] => Self::Cancel(words.iter().map(ToString::to_string).collect()),
            _ => return None,
        })
    }
}

pub struct Splitter {
    start: memmem::Finder<'static>,
    unread: Vec<u8>,
}

impl Splitter {
    pub fn new(nonce: &str) -> Self {
        Self { start: memmem::Finder::new(&format!("\x1b]7770;{nonce};")).into_owned(), unread: Vec::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
    }

    /// Returns `None` when more bytes are needed, because all that is left may be the start of a mark.
    pub fn next(&mut self) -> Option<Piece> {
        loop {
            let text = self.start.find(&self.unread).unwrap_or_else(|| {
                let partial = memchr::memrchr(0x1b, &self.unread)
                    .filter(|at| self.start.needle().starts_with(&self.unread[*at..]));
                partial.unwrap_or(self.unread.len())
            });
            if text > 0 {
                return Some(self.take_text(text));
            }
            let Some(end) = memchr::memchr(0x07, &self.unread) else {
                return (self.unread.len() > LONGEST_MARK).then(|| self.take_text(self.unread.len()));
            };
            let mark = Mark::parse(&self.unread[self.start.needle().len()..end]);
            self.unread.drain(..=end);
            if let Some(mark) = mark {
                return Some(Piece::Mark(mark));
            }
        }
    }

    /// Whether `next` may have more to give, with no more bytes pushed.
    pub fn has_more(&self) -> bool {
        self.unread.first().is_some_and(|first| *first != 0x1b)
            || self.unread.contains(&0x07)
            || !self.unread.starts_with(self.start.needle()) && !self.start.needle().starts_with(&self.unread)
    }

    fn take_text(&mut self, length: usize) -> Piece {
        let rest = self.unread.split_off(length);
        Piece::Text(std::mem::replace(&mut self.unread, rest))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{Just, Strategy, prop_assert_eq, prop_oneof, proptest};

    use crate::shell::fuzz::shown;

    #[test]
    fn only_this_sessions_marks_count() {
        let bytes = b"a\x1b]7770;other;begun\x07b\x1b]7770;n0nce;begun\x1f1\x07\\033]7770;n0nce;begun\\a";
        assert_eq!(shown([&bytes[..]].into_iter()), "ab<Begun(Some(1))>\\033]7770;n0nce;begun\\a\n");
    }

    fn fragment() -> impl Strategy<Value = Vec<u8>> {
        let known: [&[u8]; 10] = [
            b"\x1b]7770;n0nce;begun\x1f1\x07",
            b"\x1b]7770;n0",
            b"\x1b[32m",
            b"\x1b[2A\x1b[K",
            b"\r\n",
            b"\r",
            b"\x08",
            "é漢🙂".as_bytes(),
            b"\xe9",
            b"text ",
        ];
        prop_oneof![4 => (0..known.len()).prop_flat_map(move |n| Just(known[n].to_vec())), 1 => proptest::collection::vec(0..=255u8, 0..4)]
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_split_of_the_bytes_gives_the_same_text(fragments in proptest::collection::vec(fragment(), 0..30), size in 1..9usize) {
            let bytes = fragments.concat();
            prop_assert_eq!(shown(bytes.chunks(size)), shown([&bytes[..]].into_iter()));
        }
    }
}
