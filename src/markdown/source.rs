//! Reads a file as text, and can encode text again in the form that the file was saved in.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::diagnostic::{Diagnostic, Place, Result};
use crate::system;

const LARGEST_PAGE_MIB: u64 = 16;
/// This stands between two files in one text, so that no line and no paragraph runs from one into the next.
const SEPARATOR: &str = "\n\n";

/// A file's text. It keeps the file's line ends and has no byte-order mark. All spans are byte ranges of `text`.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path starts at the project root, and has `/` between its parts.
    pub path: String,
    /// The file's own text, followed by that of each file which [`Self::append`] has added.
    pub text: String,
    appended: Vec<Appended>,
    encoding: &'static Encoding,
    byte_order_mark: bool,
}

/// A span of a text, and what takes its place.
pub type Edit = (Range<usize>, String);

/// A file that a page includes.
#[derive(Clone, Debug)]
struct Appended {
    /// Where its text starts in the page's.
    start: usize,
    /// The offset in the page itself of the directive that brought it in.
    anchor: usize,
    source: Source,
}

impl Source {
    pub fn new(path: &str, text: impl Into<String>) -> Self {
        Self { path: path.to_owned(), text: text.into(), appended: Vec::new(), encoding: UTF_8, byte_order_mark: false }
    }

    pub fn read(root: &Path, path: &str) -> Result<Self> {
        let unreadable = |cause| Diagnostic::io("read", path, &cause);
        let file = system::open_at_once(&root.join(path)).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Diagnostic::error(format!("{path} is no ordinary file")).help("save the text to a file first"));
        }
        if metadata.len() > LARGEST_PAGE_MIB << 20 {
            return Err(Diagnostic::error(format!("{path} is over the page size limit of {LARGEST_PAGE_MIB} MiB"))
                .help("split the page, or link to the data as a file"));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        // Without `take`, `read_to_end` would ask the system for the file's size again.
        file.take(u64::MAX).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::decode(path, bytes)
    }

    pub fn decode(path: &str, bytes: Vec<u8>) -> Result<Self> {
        let source = match Encoding::for_bom(&bytes) {
            Some((encoding, length)) => {
                let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[length..]);
                let text = text.ok_or_else(|| {
                    Diagnostic::error(format!("{path} is marked as {} but is not", encoding.name()))
                        .help("save it as UTF-8")
                })?;
                Self { encoding, byte_order_mark: true, ..Self::new(path, text) }
            }
            None => match String::from_utf8(bytes) {
                Ok(text) => Self::new(path, text),
                Err(invalid) if is_partly_utf8(invalid.as_bytes()) => {
                    let offset = invalid.utf8_error().valid_up_to();
                    return Err(Diagnostic::error("this character is not UTF-8, though others in the file are")
                        .at(Place::new(path, &String::from_utf8_lossy(invalid.as_bytes()), offset..offset))
                        .help("type it again, and save the file as UTF-8"));
                }
                Err(invalid) => {
                    let text = WINDOWS_1252.decode_without_bom_handling(invalid.as_bytes()).0;
                    Self { encoding: WINDOWS_1252, ..Self::new(path, text) }
                }
            },
        };
        match memchr::memchr(0, source.text.as_bytes()) {
            None => Ok(source),
            Some(offset) => Err(Diagnostic::error("a NUL byte: this is no text, or UTF-16 with no byte-order mark")
                .at(source.place(offset..offset))
                .help("save the file as UTF-8")),
        }
    }

    /// Returns `text` in the form that this file was saved in, or `None` if it would not read back the same.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let marked = if self.byte_order_mark { format!("\u{feff}{text}") } else { text.to_owned() };
        // The Encoding Standard, and so encoding_rs, never writes UTF-16.
        if self.encoding == UTF_16LE {
            return Some(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Some(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let bytes = self.encoding.encode(&marked).0.into_owned();
        // Windows-1252 lacks most characters, and some pairs of its characters would be read back as UTF-8.
        Self::decode(&self.path, bytes.clone()).is_ok_and(|read| read.text == text).then_some(bytes)
    }

    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        match self.appended.iter().rfind(|file| file.start <= span.start) {
            Some(file) => file.source.place(span.start - file.start..span.end.saturating_sub(file.start)),
            None => Place::new(&self.path, self.own_text(), span),
        }
    }

    /// The text without the files that it includes.
    pub fn own_text(&self) -> &str {
        &self.text[..self.appended.first().map_or(self.text.len(), |file| file.start - SEPARATOR.len())]
    }

    /// Whether `offset` is in the file itself, and not in one that it includes.
    pub fn is_own(&self, offset: usize) -> bool {
        self.appended.first().is_none_or(|file| offset < file.start)
    }

    /// The file that holds `offset`, and the offset in that file.
    pub fn file_at(&self, offset: usize) -> (&Self, usize) {
        self.appended
            .iter()
            .rfind(|file| file.start <= offset)
            .map_or((self, offset), |file| (&file.source, offset - file.start))
    }

    /// Where the text of the file that holds `offset` ends.
    pub fn end_of_file(&self, offset: usize) -> usize {
        self.appended
            .iter()
            .find(|file| file.start > offset)
            .map_or(self.text.len(), |file| file.start - SEPARATOR.len())
    }

    /// `offset` itself if it is in the page, and otherwise the offset of the directive that includes its file.
    pub fn anchor(&self, offset: usize) -> usize {
        self.appended.iter().rfind(|file| file.start <= offset).map_or(offset, |file| file.anchor)
    }

    /// Adds the text of a file that the directive at `offset` includes, so that spans can point into it.
    pub fn append(&mut self, source: Self, offset: usize) -> Range<usize> {
        let anchor = self.anchor(offset);
        self.text.push_str(SEPARATOR);
        let start = self.text.len();
        self.text.push_str(&source.text);
        self.appended.push(Appended { start, anchor, source });
        start..self.text.len()
    }

    /// The file without those that it includes.
    pub fn alone(&self) -> Self {
        Self { path: self.path.clone(), text: self.own_text().to_owned(), appended: Vec::new(), ..*self }
    }

    pub fn included(&self) -> impl ExactSizeIterator<Item = &Self> {
        self.appended.iter().map(|file| &file.source)
    }

    /// The file itself, and then each that it includes.
    pub fn files(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.included())
    }

    /// The same files after some edits. Of several edits of one span, the longest counts.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|(span, new)| (span.start, span.end, std::cmp::Reverse(new.len())));
        edits.dedup_by(|next, first| next.0 == first.0 && !first.0.is_empty());
        let mut edits = edits.into_iter().peekable();
        let mut edit = |file: &Self, start: usize| {
            let (mut text, mut done, end) = (String::new(), start, start + file.own_text().len());
            while let Some((span, new)) = edits.next_if(|(span, _)| span.start <= end) {
                text.extend([&self.text[done..span.start.max(done)], &new]);
                done = span.end.max(done);
            }
            Self { path: file.path.clone(), text: text + &self.text[done.min(end)..end], appended: Vec::new(), ..*file }
        };
        let mut edited = edit(self, 0);
        for file in &self.appended {
            edited.append(edit(&file.source, file.start), 0);
        }
        edited
    }
}

/// Returns true for a UTF-8 file with a few damaged bytes. Read as Windows-1252, it would have other commands than its
/// author sees. Windows-1252 text can form a UTF-8 character by chance, as in `É»`, so most characters must be valid.
fn is_partly_utf8(bytes: &[u8]) -> bool {
    let valid = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    valid.count() >= bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count()
}

/// Replaces each carriage return that ends a line by itself with a line feed. No offset moves.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let mut lone = memchr::memchr_iter(b'\r', text.as_bytes()).filter(|at| !text[at + 1..].starts_with('\n'));
    match lone.next() {
        None => text.into(),
        Some(_) => text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into(),
    }
}

pub fn without_line_end(line: &str) -> &str {
    let line = line.strip_suffix('\n').unwrap_or(line);
    line.strip_suffix('\r').unwrap_or(line)
}

#[cfg(test)]
mod tests {
    use super::Source;

    #[test]
    fn every_encoding_reads_as_the_same_text_and_is_written_back_unchanged() {
        let saved: [&[u8]; 5] = [
            b"\xc3\xa9\r\n",
            b"\xef\xbb\xbf\xc3\xa9\r\n",
            b"\xe9\r\n",
            b"\xff\xfe\xe9\0\r\0\n\0",
            b"\xfe\xff\0\xe9\0\r\0\n",
        ];
        for bytes in saved {
            let source = Source::decode("g.md", bytes.to_vec()).unwrap();
            assert_eq!(source.text, "é\r\n");
            assert_eq!(source.encode(&source.text).unwrap(), bytes);
        }
    }

    #[test]
    fn text_that_would_read_back_differently_is_not_encoded() {
        let source = Source::decode("g.md", b"\xe9".to_vec()).unwrap();
        assert_eq!(["✓", "é JosÃ©", "JosÃ©"].map(|text| source.encode(text)), [None, None, None]);
    }
}
