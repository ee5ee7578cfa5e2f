//! The lines that start a block, and so may end the one before them.

use super::line::{self, Line, TAB};
use crate::markdown::marker::Marker;

/// Returns the lines up to one that ends any block.
pub fn up_to_break<'l, 't>(lines: &'l [Line<'t>]) -> &'l [Line<'t>] {
    line::run(lines, |line| !is_break(line))
}

pub fn is_break(line: &Line) -> bool {
    line.is_blank() || is_heading(line) || is_rule(line) || marker(line).is_some() || slash_header(line).is_some()
}

pub fn marker(line: &Line) -> Option<Marker> {
    (line.indent == 0 && line.text.starts_with(['!', '?', '='])).then(|| Marker::parse(line.text)).flatten()
}

/// In Python-Markdown, a heading needs no space after its `#`.
pub fn is_heading(line: &Line) -> bool {
    line.indent == 0 && line.text.starts_with('#')
}

pub fn is_rule(line: &Line) -> bool {
    let Some(sign @ (b'-' | b'_' | b'*')) = line.text.bytes().next() else { return false };
    line.indent < TAB
        && line.text.bytes().all(|byte| byte == sign || byte == b' ')
        && line.text.matches(char::from(sign)).count() >= 3
}

/// The slashes, the name and the argument of a line such as `/// details | Title`.
pub fn slash_header<'t>(line: &Line<'t>) -> Option<(&'t str, &'t str, &'t str)> {
    let rest = line.text.strip_prefix("///").filter(|_| line.indent < TAB)?.trim_start_matches('/');
    let (name, argument) = rest.split_once('|').unwrap_or((rest, ""));
    let name = name.trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_name.then(|| (&line.text[..line.text.len() - rest.len()], name, argument.trim()))
}

pub fn is_description(line: &Line) -> bool {
    line.indent < TAB && line.text.strip_prefix(':').is_some_and(|rest| rest.starts_with([' ', '\t']))
}

/// Returns the blocks that are indented by `columns`. A block also takes the unindented lines right below it, up to one
/// for which `stops` is true.
pub fn indented_blocks<'l, 't>(lines: &'l [Line<'t>], columns: usize, stops: impl Fn(&Line) -> bool) -> &'l [Line<'t>] {
    let ends =
        |pair: &[Line]| !pair[1].is_blank() && pair[1].indent < columns && (pair[0].is_blank() || stops(&pair[1]));
    &lines[..lines.windows(2).position(ends).map_or(lines.len(), |index| index + 1)]
}
