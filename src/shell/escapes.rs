//! Lets only whole escape sequences through.
//!
//! A terminal treats everything after a stray `ESC P` as part of that sequence. Here that would hide errors from every
//! check.

const ESCAPE: char = '\x1b';
const BELL: u8 = 0x07;
/// A sequence that has not ended after this many bytes is treated as text.
const LONGEST: usize = 4096;

#[derive(Default)]
pub struct Escapes {
    /// A sequence whose end is still to come.
    open: String,
}

enum Sequence {
    /// A complete sequence, and its length in bytes.
    Whole(usize),
    Open,
    Broken,
}

impl Escapes {
    /// Gives `text` to `pass` in parts, without the `ESC` of any sequence that is broken off.
    pub fn feed(&mut self, text: &str, mut pass: impl FnMut(&str)) {
        let joined = (!self.open.is_empty()).then(|| std::mem::take(&mut self.open) + text);
        let mut rest = joined.as_deref().unwrap_or(text);
        while let Some(start) = rest.find(ESCAPE) {
            let (end, next) = match sequence(&rest.as_bytes()[start..]) {
                Sequence::Whole(length) => (start + length, start + length),
                Sequence::Broken => (start, start + 1),
                Sequence::Open => {
                    rest[start..].clone_into(&mut self.open);
                    (start, rest.len())
                }
            };
            pass(&rest[..end]);
            rest = &rest[next..];
        }
        pass(rest);
    }

    /// Returns the text of an unfinished sequence at the end of the output.
    pub fn finish(self) -> String {
        self.open.replace(ESCAPE, "")
    }
}

/// `bytes` start with `ESC`.
fn sequence(bytes: &[u8]) -> Sequence {
    let bytes = &bytes[..bytes.len().min(LONGEST)];
    let first = |from: usize, ends: fn(&u8) -> bool| bytes[from..].iter().position(ends).map(|found| from + found);
    let whole = |last: usize, is: bool| if is { Sequence::Whole(last + 1) } else { Sequence::Broken };
    let found = match bytes.get(1) {
        None => None,
        Some(b'[') => {
            first(2, |byte| !matches!(byte, b' '..=b'?')).map(|at| whole(at, matches!(bytes[at], b'@'..=b'~')))
        }
        // These sequences hold a string, such as a window's title. Only `ESC ]` may end with the bell.
        Some(kind @ (b']' | b'P' | b'X' | b'^' | b'_')) => {
            first(2, u8::is_ascii_control).and_then(|at| match bytes[at] {
                0x1b => bytes.get(at + 1).map(|next| whole(at + 1, *next == b'\\')),
                byte => Some(whole(at, byte == BELL && *kind == b']')),
            })
        }
        Some(_) => first(1, |byte| !matches!(byte, b' '..=b'/')).map(|at| whole(at, matches!(bytes[at], b'0'..=b'~'))),
    };
    found.unwrap_or(if bytes.len() < LONGEST { Sequence::Open } else { Sequence::Broken })
}
