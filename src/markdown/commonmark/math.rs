//! Finds `$math$` in prose. pulldown-cmark's own rule would take `$HOME/$USER` for it.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::markdown::math::dollars;
use crate::markdown::node::Node;

/// Maps the offset of each formula's opening `$` to the formula.
pub type Formulas = BTreeMap<usize, Formula>;

pub struct Formula {
    pub end: usize,
    pub display: bool,
}

/// `prose` holds the spans of text that have a `$`, each with the end of its block.
pub fn find(text: &str, prose: &[(Range<usize>, usize)]) -> Formulas {
    let mut formulas = Formulas::new();
    let mut position = 0;
    for (span, block_end) in prose {
        for start in memchr::memchr_iter(b'$', &text.as_bytes()[span.clone()]).map(|found| span.start + found) {
            if start >= position
                && let Some((_, length, display)) =
                    text.get(..*block_end).and_then(|block| dollars(block, start, false))
            {
                position = start + length;
                formulas.insert(start, Formula { end: position, display });
            }
        }
    }
    formulas
}

/// Replaces the dollar signs of each formula with backticks. pulldown-cmark then sees a code span, and reads nothing in
/// it as Markdown.
pub fn masked(text: &str, formulas: &Formulas) -> String {
    let mut copy = String::with_capacity(text.len());
    for (&start, formula) in formulas {
        let ticks = if formula.display { "``" } else { "`" };
        copy.extend([&text[copy.len()..start], ticks, &text[start + ticks.len()..formula.end - ticks.len()], ticks]);
    }
    copy.push_str(&text[copy.len()..]);
    copy
}

impl Formula {
    pub fn node(&self, tex: &str, offset: usize) -> Node<'static> {
        Node::Math { tex: tex.to_owned(), display: self.display, offset }
    }
}
