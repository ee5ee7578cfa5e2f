//! Reduces output to what a terminal would show: no colours, and the last state of a progress bar.

use std::collections::VecDeque;

use vte::{Params, Parser, Perform};

use super::escapes::Escapes;

/// How far up a program may move the cursor to redraw.
const ROWS: usize = 50;
/// A longer line is passed on in parts, and only its last part can be redrawn.
const COLUMNS: usize = 1 << 16;

#[derive(Default)]
pub struct Screen {
    escapes: Escapes,
    parser: Parser,
    grid: Grid,
    /// The start of a character whose other bytes are still to come.
    partial: Vec<u8>,
}

struct Grid {
    rows: VecDeque<Vec<char>>,
    row: usize,
    column: usize,
    /// What has left the top of the screen and can no longer change.
    scrolled: String,
}

impl Default for Grid {
    fn default() -> Self {
        Self { rows: VecDeque::from([Vec::new()]), row: 0, column: 0, scrolled: String::new() }
    }
}

impl Screen {
    /// Decodes before parsing: vte treats invalid UTF-8 differently where a read happens to end in it.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.partial.extend_from_slice(bytes);
        let last = self.partial[self.partial.len().saturating_sub(3)..].utf8_chunks().last();
        let unfinished = |end: &&[u8]| str::from_utf8(end).is_err_and(|error| error.error_len().is_none());
        let held = last.map(|chunk| chunk.invalid()).filter(unfinished).map_or(0, <[u8]>::len);
        let whole = self.partial.len() - held;
        let text = String::from_utf8_lossy(&self.partial[..whole]);
        self.escapes.feed(&text, |part| self.parser.advance(&mut self.grid, part.as_bytes()));
        self.partial.drain(..whole);
    }

    /// Hands over the text that can no longer change.
    pub fn take_scrolled(&mut self) -> String {
        std::mem::take(&mut self.grid.scrolled)
    }

    /// The line that the cursor is on: a prompt or a question, if the output has stopped.
    pub fn tail(&self) -> String {
        self.grid.rows[self.grid.row].iter().collect()
    }

    pub fn last_text(&self) -> String {
        let mut rows = self.grid.rows.iter().rev().map(|row| row.iter().collect::<String>());
        rows.find(|row| !row.trim().is_empty()).unwrap_or_default()
    }

    pub fn erase_tail(&mut self) {
        self.grid.rows[self.grid.row].clear();
    }

    /// All the text not yet handed over, with LF after its last line.
    pub fn finish(mut self) -> String {
        self.parser.advance(&mut self.grid, self.escapes.finish().as_bytes());
        if !self.partial.is_empty() {
            self.grid.print(char::REPLACEMENT_CHARACTER);
        }
        if self.grid.rows.back().is_some_and(Vec::is_empty) {
            self.grid.rows.pop_back();
        }
        while self.grid.scroll().is_some() {}
        self.grid.scrolled
    }
}

impl Grid {
    /// Returns the emptied row, to be used again.
    fn scroll(&mut self) -> Option<Vec<char>> {
        let mut row = self.rows.pop_front()?;
        let length = row.iter().rposition(|c| *c != ' ').map_or(0, |last| last + 1);
        self.scrolled.extend(&row[..length]);
        self.scrolled.push('\n');
        row.clear();
        self.row = self.row.saturating_sub(1);
        Some(row)
    }

    fn line_feed(&mut self) {
        self.row += 1;
        self.column = 0;
        if self.row == self.rows.len() {
            let row = if self.rows.len() == ROWS { self.scroll() } else { None };
            self.rows.push_back(row.unwrap_or_default());
        }
    }

    fn erase(&mut self, mode: usize) {
        let row = &mut self.rows[self.row];
        match mode {
            0 => row.truncate(self.column),
            1 => row.iter_mut().take(self.column + 1).for_each(|cell| *cell = ' '),
            _ => row.clear(),
        }
    }
}

impl Perform for Grid {
    fn print(&mut self, c: char) {
        if self.column >= COLUMNS {
            while self.row > 0 {
                self.scroll();
            }
            self.scrolled.extend(self.rows[0].drain(..));
            self.column = 0;
        }
        let row = &mut self.rows[self.row];
        if let Some(cell) = row.get_mut(self.column) {
            *cell = c;
        } else {
            row.resize(self.column, ' ');
            row.push(c);
        }
        self.column += 1;
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' | 0x0b | 0x0c => self.line_feed(),
            b'\r' => self.column = 0,
            b'\t' => self.print('\t'),
            0x08 => self.column = self.column.saturating_sub(1),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, parameters: &Params, _: &[u8], _: bool, action: char) {
        let first = parameters.iter().next().map_or(0, |parameter| usize::from(parameter[0]));
        let count = first.clamp(1, 1000);
        match action {
            'A' => self.row = self.row.saturating_sub(count),
            'B' => self.row = (self.row + count).min(self.rows.len() - 1),
            'C' => self.column += count,
            'D' => self.column = self.column.saturating_sub(count),
            'F' => (self.row, self.column) = (self.row.saturating_sub(count), 0),
            'G' => self.column = count - 1,
            'K' => self.erase(first),
            'J' if first == 0 => {
                self.erase(0);
                self.rows.truncate(self.row + 1);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{COLUMNS, Screen};

    fn shown(bytes: &[u8]) -> String {
        let mut screen = Screen::default();
        screen.feed(bytes);
        screen.finish()
    }

    #[test]
    fn only_the_last_state_of_a_progress_display_is_kept() {
        assert_eq!(shown(b"10%\r\x1b[32m100% done\x1b[0m  \r\n"), "100% done\n");
        assert_eq!(shown(b"a: waiting\r\nb: waiting\r\n\x1b[2A\x1b[Ka: ok\r\n\x1b[Kb: ok\r\n"), "a: ok\nb: ok\n");
        assert_eq!(shown(b"|\x08/\x08done"), "done\n");
    }

    #[test]
    fn a_sequence_that_never_ends_hides_nothing() {
        for start in ["P", "_", "^", "X", "]0;title", "[", "[1;", "(", ""] {
            assert_eq!(shown(format!("\x1b{start}\n12\nPanic").as_bytes()), format!("{start}\n12\nPanic\n"));
        }
        assert_eq!(shown(b"\x1bPerror"), "Perror\n");
        assert_eq!(shown(b"\x1b_error\x07!\x1b[0m"), "_error!\n");
        let long = "x".repeat(5000);
        assert_eq!(shown(format!("\x1b]{long}\x07").as_bytes()), format!("]{long}\n"));
    }

    #[test]
    fn titles_links_and_other_whole_strings_are_not_output() {
        assert_eq!(shown("\x1b]0;é\x07a\x1b]8;;file:x\x1b\\b\x1bPq#0\x1b\\c\x1b(Bd".as_bytes()), "abcd\n");
    }

    #[test]
    fn bytes_that_are_not_utf8_are_replaced_and_tabs_stay() {
        assert_eq!(shown(b"caf\xe9\r\n\tx\xe9"), "caf\u{fffd}\n\tx\u{fffd}\n");
    }

    #[test]
    fn nothing_is_lost_from_long_lines_or_many() {
        let text = format!("{}{}\nend\n", "line\n".repeat(200), "x".repeat(3 * COLUMNS + 5));
        assert_eq!(shown(text.as_bytes()), text);
    }
}
