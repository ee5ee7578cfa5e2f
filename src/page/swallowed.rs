//! Finds a directive that reStructuredText shows as code, because it is indented like the block above or below it.

use super::writer::sets_edge;
use super::{Fence, FenceLine, looks_like_directive};
use crate::names::is_in;

/// The line of such a directive in `fence`. `is_marked` is true if the block is a step or a step's output.
pub fn swallowed_directive(fence: &Fence, is_marked: bool) -> Option<&FenceLine> {
    if is_marked {
        // `--update` indents output that looks like a directive.
        let has_edge = fence.lines.iter().any(|line| sets_edge(&line.text));
        return fence.lines.iter().find(|line| has_edge && !line.text.starts_with(' ') && is_directive(line));
    }
    let starts_block =
        |line: &FenceLine| !is_directive(line) && (line.text.starts_with(".. ") || line.text.ends_with("::"));
    let is_example = is_in("rst rest restructuredtext md markdown myst", &fence.language)
        || fence.lines.first().is_some_and(is_directive) && fence.lines.iter().any(starts_block);
    fence.lines.iter().find(|line| !is_example && is_directive(line))
}

fn is_directive(line: &FenceLine) -> bool {
    line.text.trim_start().starts_with("..") && looks_like_directive(&line.text)
}
