//! Entry points for fuzzing the marks and the screen.

use super::Screen;
use super::marks::{Piece, Splitter};

/// The screen's text after these reads, with each mark written into it.
pub(super) fn shown<'a>(reads: impl Iterator<Item = &'a [u8]>) -> String {
    let (mut splitter, mut screen) = (Splitter::new("n0nce"), Screen::default());
    for bytes in reads {
        splitter.push(bytes);
        while let Some(piece) = splitter.next() {
            match piece {
                Piece::Text(text) => screen.feed(&text),
                Piece::Mark(mark) => screen.feed(format!("<{mark:?}>").as_bytes()),
            }
        }
    }
    screen.finish()
}

/// The first byte is the size of each read, which must make no difference.
pub fn terminal(bytes: &[u8]) {
    if let [size, bytes @ ..] = bytes {
        assert_eq!(shown(bytes.chunks(usize::from(*size % 16) + 1)), shown([bytes].into_iter()));
    }
}
