//! Reads a page in the Markdown that runbook itself renders.

use std::ops::Range;

use super::lines::end_of_line;
use super::{Block, InlineCode, Source};
use crate::diagnostic::Result;
use crate::markdown::node::{Element, Kind, Node};
use crate::markdown::{Dialect, Document};

/// The opening signs of the fences that are shown as prose, because nothing closes them.
type Unclosed = Vec<Range<usize>>;

pub fn parse(source: &Source, dialect: &Dialect) -> Result<(Vec<Block>, Vec<InlineCode>, Unclosed)> {
    let document = Document::parse(source, dialect)?;
    let blocks = document.blocks();
    let inline_code = document.nodes.windows(2).filter_map(|pair| match pair {
        [Node::Open(Element { kind: Kind::Tag("code"), offset, .. }), Node::Literal(text)] => {
            Some(locate(&source.text, text, *offset))
        }
        _ => None,
    });
    Ok((blocks, inline_code.collect(), document.unclosed_fences.clone()))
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
            let (blocks, inline, _) = parse(&Source::new("g.md", page), &dialect).unwrap();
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
