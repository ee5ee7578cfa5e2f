//! A page with its code and comments blanked out. Every byte keeps its offset, and a link may span lines.

use std::ops::{Deref, Range};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::diagnostic::line_ends;
use crate::page::{Block, Format, Parsed};

/// It stands for each byte of inline code, which is a word of its sentence and no gap.
const CODE: u8 = 1;

pub struct Text<'a> {
    text: String,
    /// In the order of their starts.
    prose: Vec<&'a Range<usize>>,
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<'a> Text<'a> {
    pub fn of(page: &'a Parsed) -> Self {
        static VERBATIM: LazyLock<Regex> = LazyLock::new(|| {
            let element = |name| format!(r"<{name}(?:\s[^<>]*)?>.*?</{name}>");
            let elements = ["code", "pre", "script", "style"].map(element).join("|");
            Regex::new(&format!(r"(?s-u){elements}|<!--.*?-->")).unwrap()
        });
        let source = page.source.text.as_str();
        let mut bytes = source.as_bytes().to_vec();
        let blank = |bytes: &mut [u8], span: Range<usize>, with: u8| {
            let span = source.floor_char_boundary(span.start)..source.ceil_char_boundary(span.end);
            let inside = bytes.get_mut(span).into_iter().flatten();
            inside.filter(|byte| !matches!(byte, b'\r' | b'\n')).for_each(|byte| *byte = with);
        };
        if page.format != Format::Rst {
            blank(&mut bytes, front_matter(source), b' ');
        }
        for block in &page.blocks {
            match block {
                Block::Comment { span, .. } => blank(&mut bytes, span.start..comment_end(source, span), b' '),
                Block::Fence(fence) | Block::Indented(fence) => {
                    fence.lines.iter().for_each(|line| blank(&mut bytes, line.span.clone(), b' '));
                }
                _ => {}
            }
        }
        inline_code(page).into_iter().for_each(|span| blank(&mut bytes, span, CODE));
        let verbatim: Vec<_> = VERBATIM.find_iter(&bytes).map(|found| found.range()).collect();
        verbatim.into_iter().for_each(|span| blank(&mut bytes, span, CODE));
        let mut prose = Vec::from_iter(&page.prose);
        prose.sort_by_key(|line| line.start);
        Self { text: String::from_utf8_lossy(&bytes).into_owned(), prose }
    }

    /// False where inline mark-up means nothing, as in raw HTML, a formula or the options of a directive.
    pub fn is_prose(&self, offset: usize) -> bool {
        self.prose[..self.prose.partition_point(|line| line.start <= offset)]
            .last()
            .is_some_and(|line| offset < line.end)
    }
}

fn front_matter(source: &str) -> Range<usize> {
    let rest = source.strip_prefix("---").filter(|rest| rest.starts_with(['\r', '\n']));
    0..rest.and_then(|rest| rest.find("\n---")).map_or(0, |length| length + "---\n---".len())
}

/// A comment of reStructuredText goes on past a blank line, for as long as the lines are indented.
fn comment_end(source: &str, span: &Range<usize>) -> usize {
    if !source.get(span.clone()).is_some_and(|comment| comment.starts_with("..") && comment.len() > 2) {
        return span.end;
    }
    let column = span.start - source[..span.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let is_inside = |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > column;
    span.end + source[span.end..].split_inclusive(['\n', '\r']).take_while(is_inside).map(str::len).sum::<usize>()
}

/// Unlike [`Parsed::inline_code`], this has code that spans lines, and leaves out Sphinx's roles and links.
fn inline_code(page: &Parsed) -> Vec<Range<usize>> {
    let source = page.source.text.as_str();
    let is_one_paragraph = |line: &Range<usize>, next: &Range<usize>| {
        source.get(line.end..next.start).is_some_and(|gap| line_ends(gap) <= 1)
    };
    let is_markup = |open: &Range<usize>, close: &Range<usize>| match page.format {
        Format::Rst => open.len() != 2,
        Format::Myst => {
            let (before, after) = (&source[..open.start], &source[close.end..]);
            let is_role = ["ref", "doc", "download"].iter().any(|role| {
                [('{', '}'), (':', ':')].iter().any(|(left, right)| before.ends_with(&format!("{left}{role}{right}")))
            });
            is_role || source[..close.start].ends_with('>') && after.starts_with('_')
        }
        _ => false,
    };
    let mut spans = Vec::new();
    for paragraph in page.prose.chunk_by(is_one_paragraph) {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for line in paragraph {
            for at in memchr::memchr_iter(b'`', source[line.clone()].as_bytes()).map(|at| line.start + at) {
                match runs.last_mut() {
                    Some(run) if run.end == at => run.end += 1,
                    _ => runs.push(at..at + 1),
                }
            }
        }
        let mut rest = runs.as_slice();
        while let Some((open, after)) = rest.split_first() {
            let may_open = page.format != Format::Rst || open.len() == 2;
            let close = may_open.then(|| after.iter().position(|run| run.len() == open.len())).flatten();
            spans.extend(close.filter(|close| !is_markup(open, &after[*close])).map(|at| open.start..after[at].end));
            rest = &after[close.map_or(0, |close| close + 1)..];
        }
    }
    spans
}
