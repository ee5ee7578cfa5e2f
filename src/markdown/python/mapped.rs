//! A text that is put together from pieces, and remembers where in the page each piece came from.

use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Mapped {
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    /// The place in the page that the piece came from. For a copied piece only the start is used.
    origin: Range<usize>,
    is_copy: bool,
}

impl Mapped {
    /// Returns the page's own text, from the offset `start`.
    pub fn page(text: &str, start: usize) -> Self {
        Self { text: text[start..].to_owned(), pieces: vec![Piece { start: 0, origin: start..start, is_copy: true }] }
    }

    /// Returns text that takes the place of `origin` in the page.
    pub fn generated(text: &str, origin: Range<usize>) -> Self {
        let mut mapped = Self::default();
        mapped.insert(text, origin);
        mapped
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn insert(&mut self, text: &str, origin: Range<usize>) {
        if !text.is_empty() {
            self.pieces.push(Piece { start: self.text.len(), origin, is_copy: false });
            self.text.push_str(text);
        }
    }

    /// Adds text that stands at `offset`, in a file that the page includes.
    pub fn insert_copy(&mut self, text: &str, offset: usize) {
        if !text.is_empty() {
            self.pieces.push(Piece { start: self.text.len(), origin: offset..offset, is_copy: true });
            self.text.push_str(text);
        }
    }

    pub fn copy(&mut self, from: &Self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        for piece in from.pieces[from.piece_index(range.start)..].iter().take_while(|piece| piece.start < range.end) {
            let skipped = range.start.saturating_sub(piece.start);
            let shift = if piece.is_copy { skipped } else { 0 };
            self.pieces.push(Piece {
                start: self.text.len() + piece.start + skipped - range.start,
                origin: piece.origin.start + shift..piece.origin.end + shift,
                is_copy: piece.is_copy,
            });
        }
        self.text.push_str(&from.text[range]);
    }

    /// Puts a space in place of each `character`, which is ASCII.
    pub fn blank_out(&mut self, character: char) {
        if self.text.contains(character) {
            self.text = self.text.replace(character, " ");
        }
    }

    fn piece_index(&self, index: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= index).saturating_sub(1)
    }

    /// Returns the place in the page of the byte at `index`.
    fn origin(&self, index: usize) -> Range<usize> {
        match self.pieces.get(self.piece_index(index)) {
            Some(Piece { start, origin, is_copy: true }) => {
                let offset = origin.start + index - start;
                offset..offset + 1
            }
            Some(piece) => piece.origin.clone(),
            None => 0..0,
        }
    }

    pub fn offset(&self, index: usize) -> usize {
        self.origin(index).start
    }

    pub fn span(&self, range: Range<usize>) -> Range<usize> {
        let start = self.offset(range.start);
        start..if range.is_empty() { start } else { self.origin(range.end - 1).end.max(start) }
    }

    /// Returns whether the page itself holds the byte at `index`.
    pub fn is_own(&self, index: usize) -> bool {
        self.pieces.get(self.piece_index(index)).is_some_and(|piece| piece.is_copy)
    }
}

/// Returns the lines of `text`, with their line ends, and where each starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |position, line| {
        *position += line.len();
        Some((*position - line.len(), line))
    })
}
