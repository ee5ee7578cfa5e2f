//! What a block makes of the lines that are written into it. reStructuredText cannot hold every text as it is.

use super::Fence;
use super::lines::expand_tabs;
use crate::markdown::{Layout, Syntax};

/// Python ends a line at each of these, so Sphinx would read what follows one as markup.
const LINE_BREAKS: [char; 8] = ['\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'];

/// `lines` as they read back from `fence`. `is_whole` is true if they are all of its content.
pub fn as_held(fence: &Fence, lines: &[impl AsRef<str>], is_whole: bool) -> Vec<String> {
    in_layout(fence.layout.as_deref(), lines, is_whole)
}

pub fn in_layout(layout: Option<&Layout>, lines: &[impl AsRef<str>], is_whole: bool) -> Vec<String> {
    let lines = lines.iter().map(AsRef::as_ref);
    let Some(layout) = layout.filter(|layout| layout.syntax != Syntax::File) else {
        return lines.map(str::to_owned).collect();
    };
    let held = |line: &str| match line.replace(LINE_BREAKS, " ") {
        line if layout.is_rst => expand_tabs(line.trim_end(), 0, 8),
        line => line,
    };
    let mut lines: Vec<String> = lines.map(held).collect();
    if layout.syntax == Syntax::Doctest {
        lines.retain(|line| !line.is_empty());
    }
    if is_whole && !layout.keeps_indentation {
        let indent = |line: &String| line.len() - line.trim_start_matches(' ').len();
        let shared = lines.iter().filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
        lines.iter_mut().for_each(|line| drop(line.drain(..shared.min(line.len()))));
    }
    lines
}
