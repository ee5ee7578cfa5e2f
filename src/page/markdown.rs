//! Reads a page in the Markdown that runbook itself renders.

use std::ops::Range;

use super::lines::end_of_line;
use super::parsed::Parsed;
use super::{Block, Format, InlineCode, Source, digest_of, table};
use crate::diagnostic::Result;
use crate::markdown::node::{Element, Kind, Node};
use crate::markdown::{Commented, Dialect, Document};

pub fn parse(source: Source, dialect: &Dialect) -> Result<Parsed> {
    let source = dialect.with_included(source);
    let document = Document::parse(&source, dialect)?;
    let blocks = document.blocks();
    let inline_code = document.nodes.windows(2).filter_map(|pair| match pair {
        [Node::Open(Element { kind: Kind::Tag("code"), offset, .. }), Node::Literal(text)] => {
            Some(locate(&source.text, text, *offset))
        }
        _ => None,
    });
    let (hidden, digest) = (Commented::of(&source.text, &blocks), digest_of(&document));
    let inline_code = inline_code.filter(|code| !hidden.hides(code.span.start)).collect();
    let mut prose = prose(source.own_text(), &blocks, !document.front_matter.is_empty());
    prose.retain(|line| !hidden.hides(line.start));
    let is_python = matches!(dialect, Dialect::Python(_));
    let (landmarks, tables) =
        (landmarks(&document, &prose), table::read::in_prose(&source.text, &prose, &[], is_python));
    let unclosed = document.unclosed_fences.iter().filter(|signs| !hidden.hides(signs.start)).cloned().collect();
    Ok(Parsed { source, format: Format::Markdown, blocks, inline_code, prose, landmarks, tables, unclosed, digest })
}

fn landmarks(document: &Document, prose: &[Range<usize>]) -> Vec<usize> {
    let page = &document.source.text;
    let start_of_line = |at: usize| page[..page.floor_char_boundary(at)].rfind(['\n', '\r']).map_or(0, |end| end + 1);
    let indent = |line: &Range<usize>| line.start - start_of_line(line.start);
    // A node does not know where it ends. A tab's content is indented, unless slashes enclose it.
    let end_of_tab = |start: usize| {
        let (first, rest) = prose.get(start..)?.split_first()?;
        let has_slashes = page[first.clone()].starts_with("///");
        let ends = |line: &Range<usize>| {
            indent(line) <= indent(first) && (!has_slashes || page[line.clone()].starts_with("///"))
        };
        Some(start + 1 + rest.iter().position(ends)?)
    };
    let (mut landmarks, mut open) = (Vec::new(), Vec::new());
    for node in &document.nodes {
        match node {
            Node::Open(Element { kind, offset, .. }) => {
                let is_tab = matches!(kind, Kind::Tab { .. });
                let line = (is_tab || matches!(kind, Kind::Heading(_)))
                    .then(|| prose.partition_point(|line| line.end <= start_of_line(document.source.anchor(*offset))));
                landmarks.extend(line);
                open.push(line.filter(|_| is_tab));
            }
            Node::Close => landmarks.extend(open.pop().flatten().map(|tab| end_of_tab(tab).unwrap_or(prose.len()))),
            _ => {}
        }
    }
    landmarks
}

/// All that is no code block, comment or front matter, line by line.
fn prose(page: &str, blocks: &[Block], has_front_matter: bool) -> Vec<Range<usize>> {
    let hidden = |block: &Block| match block {
        Block::Comment { span, .. } => Some(span.clone()),
        Block::Fence(fence) | Block::Indented(fence) => {
            let last = fence.close.as_ref().or(fence.lines.last().map(|line| &line.span)).unwrap_or(&fence.open);
            Some(fence.open.start..last.end)
        }
        _ => None,
    };
    let mut gaps: Vec<Range<usize>> = blocks.iter().filter_map(hidden).collect();
    let is_rule = |(at, _): &(usize, &str)| page[..*at].ends_with(['\n', '\r']);
    gaps.extend(has_front_matter.then(|| page.match_indices("---").find(is_rule)).flatten().map(|(at, _)| 0..at + 3));
    gaps.sort_by_key(|gap| gap.start);
    let (mut lines, mut at) = (Vec::new(), 0);
    for gap in gaps.into_iter().chain(std::iter::once(page.len()..page.len())) {
        while at < gap.start.min(page.len()) {
            let end = end_of_line(page, at);
            let line = page.get(at..end.start.min(gap.start)).unwrap_or_default();
            let start = at + line.len() - line.trim_start().len();
            lines.extend((!line.trim().is_empty()).then(|| start..start + line.trim().len()));
            at = end.end.min(gap.start);
        }
        at = page.ceil_char_boundary(at.max(gap.end));
    }
    lines
}

/// `offset` is that of the opening backticks, or of a place before them on their line.
fn locate(page: &str, code: &str, offset: usize) -> InlineCode {
    let offset = page.floor_char_boundary(offset);
    let near = &page[offset..page.floor_char_boundary(offset + code.len() + 200)];
    let start = near[..end_of_line(near, 0).start].find(code).map(|found| offset + found);
    InlineCode { text: code.to_owned(), span: start.map_or(offset..offset, |start| start..start + code.len()) }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::parse;
    use crate::config::Config;
    use crate::markdown::Dialect;
    use crate::page::{Block, Parsed, Source};
    use std::path::Path;

    fn dialects() -> [Dialect; 2] {
        [Dialect::CommonMark, Dialect::Python(Arc::default())]
    }

    #[test]
    fn inline_and_indented_code_have_their_true_places() {
        let page = "Run `sbatch  -N1`:\r\n\r\n    ls\r\n\r\n      -l\r\n\r\nEnd.\r\n";
        for dialect in dialects() {
            let Parsed { blocks, inline_code: inline, .. } = parse(Source::new("g.md", page), &dialect).unwrap();
            assert_eq!(inline.iter().map(|code| &page[code.span.clone()]).collect::<Vec<_>>(), ["sbatch  -N1"]);
            let Block::Indented(fence) = &blocks[1] else { panic!("{blocks:?}") };
            let lines: Vec<_> = fence.lines.iter().map(|line| (&*line.text, &page[line.span.clone()])).collect();
            assert_eq!(lines, [("ls", "    ls\r\n"), ("", "\r\n"), ("  -l", "      -l\r\n")]);
        }
    }

    #[test]
    fn a_fence_that_is_never_closed_is_listed() {
        let page = "```sh\nls\n```\n\n~~~sh\nls\n";
        for dialect in dialects() {
            let config = Config { dialect, ..Config::load(Path::new("/nonexistent")).unwrap() };
            let unclosed = Parsed::of(&config, Source::new("g.md", page)).unwrap().unclosed;
            assert_eq!(unclosed.iter().map(|signs| signs.start).collect::<Vec<_>>(), [14]);
        }
    }
}
