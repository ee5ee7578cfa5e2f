//! Finds mistakes in markup that would silently drop a step, or make `--update` treat prose as output.

use std::ops::Range;

use super::directive::Directive;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Block, Fence, FenceLine, Format, Source, looks_like_directive, swallowed_directive};

/// True if the line starts a directive, even if a word processor has changed its `<` or its hyphens.
fn starts_directive(line: &str) -> bool {
    let dashes = line.strip_prefix(['<', '‹']).and_then(|rest| rest.strip_prefix('!')).unwrap_or_default();
    let words = dashes.trim_start_matches(['-', '–', '—']);
    let name = words.split_once(':').map_or("", |(name, _)| name.trim());
    words.len() < dashes.len() && name.eq_ignore_ascii_case("runbook")
}

/// Fails if Markdown does not read a directive as one. That happens when the directive is not closed, or when a comment
/// or a code block above it is not closed.
pub fn check_page(source: &Source, blocks: &[Block]) -> Result<()> {
    let (mut fences, mut comments) = (Vec::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Fence(fence) => {
                check_swallowed(source, fence)?;
                fences.push(fence.open.start..fence.lines.last().map_or(fence.open.end, |line| line.span.end));
            }
            Block::Comment { span, .. } => comments.push(span.clone()),
            _ => {}
        }
    }
    [&mut fences, &mut comments].into_iter().for_each(|spans| spans.sort_by_key(|span| span.start));
    let text = &source.text;
    for bang in memchr::memchr_iter(b'!', text.as_bytes()) {
        let start = text.floor_char_boundary(bang.saturating_sub(1));
        let rest = &text[start..text.floor_char_boundary(start + 1000)];
        let line = rest.split(['\n', '\r']).next().unwrap_or_default();
        let before = text[..start].trim_end_matches(|c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c));
        if !(before.is_empty() || before.ends_with(['\n', '\r']))
            || !starts_directive(line)
            || holding(&fences, start).is_some()
        {
            continue;
        }
        let (error, help) = match holding(&comments, start) {
            Some(comment) if comment.start == start => continue,
            Some(_) => ("this directive is inside another comment", "end the comment above it with `-->`"),
            // This is an example of a directive, in an indented code block.
            None if line.starts_with("<!--")
                && rest.split("\n\n").next().is_some_and(|lines| lines.contains("-->")) =>
            {
                continue;
            }
            None => {
                ("this directive is no whole comment", "begin it with `<!--` and end it with `-->`, in plain hyphens")
            }
        };
        return Err(Diagnostic::error(error).at(source.place(start..start + line.len())).help(help));
    }
    Ok(())
}

/// Does the same as [`check_page`] for the other page formats, whose parsers find such directives themselves.
pub fn check_placing(blocks: &[Block]) -> Result<()> {
    blocks.iter().try_for_each(|block| if let Block::Misplaced(error) = block { Err(error.clone()) } else { Ok(()) })
}

/// Fails if a directive has ended up inside a code block that is not a step. For Markdown, [`check_page`] does that.
pub fn check_unmarked(source: &Source, fence: &Fence) -> Result<()> {
    match &fence.layout {
        Some(layout) if layout.is_fenced() => check_swallowed(source, fence),
        Some(layout) if layout.shows_own_rst() => check_indented(source, fence, false),
        _ => Ok(()),
    }
}

fn check_indented(source: &Source, fence: &Fence, is_marked: bool) -> Result<()> {
    swallowed_directive(fence, is_marked).map_or(Ok(()), |line| {
        Err(Diagnostic::error("this directive is inside a code block, so readers would see it as code")
            .at(source.place(line.span.clone()))
            .help(format!("{}; an example belongs in `code-block:: rst`", Format::Rst.placing())))
    })
}

/// Returns the span that contains `offset`. `spans` must be sorted.
fn holding(spans: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    spans[..spans.partition_point(|span| span.start <= offset)].last().filter(|span| span.contains(&offset))
}

/// Fails if a code block contains a directive followed by an opening fence like its own. That cannot be an example,
/// because an example would need a longer fence around it.
fn check_swallowed(source: &Source, fence: &Fence) -> Result<()> {
    let is_directive = |line: &str| {
        starts_directive(line) || fence.layout.is_some() && !line.starts_with(' ') && looks_like_directive(line)
    };
    let is_step = |pair: &[FenceLine]| is_directive(&pair[0].text) && opens_like(source, fence, &pair[1].text);
    if fence.lines.windows(2).any(is_step) { Err(never_closed(source, fence)) } else { Ok(()) }
}

/// Fails if the code block of a step or of its output is not closed, so that it runs on into a later block.
pub fn check_marked(source: &Source, fence: &Fence) -> Result<()> {
    if let Some(layout) = &fence.layout {
        if let Some(refusal) = layout.refusal {
            let (cause, help) = refusal.split_once("; ").unwrap_or((refusal, ""));
            return Err(Diagnostic::error(format!("this block cannot be marked: {cause}"))
                .at(source.place(fence.open.clone()))
                .help(help));
        }
        if !layout.is_fenced() {
            return if layout.shows_own_rst() { check_indented(source, fence, true) } else { Ok(()) };
        }
    }
    let last = fence.lines.last().map_or("", |line| line.text.trim_end());
    let between = |open: &str, close: &str| last.strip_prefix(open)?.strip_suffix(close);
    let in_other_format = || between("%", "").or(between("{/*", "*/}")).filter(|_| fence.layout.is_some());
    let comment = between("<!--", "-->").or_else(in_other_format);
    let directive = comment.and_then(|comment| Directive::parse(source, comment, 0..0).ok()?);
    let runs_on = fence.close.is_none()
        || directive.is_some_and(|directive| directive.takes_a_fence())
        || fence.lines.iter().any(|line| !line.included && opens_like(source, fence, &line.text));
    if runs_on { Err(never_closed(source, fence)) } else { Ok(()) }
}

fn opens_like(source: &Source, fence: &Fence, line: &str) -> bool {
    let info = line.strip_prefix(&source.text[fence.open.clone()]).filter(|_| !fence.open.is_empty());
    // `~~~^~~` is how Python marks an error, and `~~~ Summary ~~~` is a heading.
    let language = info.map(|info| info.trim_start_matches(['`', '~', ' ', '{', '.']));
    language
        .is_some_and(|language| language.starts_with(char::is_alphabetic) && !language.trim_end().ends_with(['`', '~']))
}

pub fn never_closed(source: &Source, fence: &Fence) -> Diagnostic {
    let error = Diagnostic::error("this code block is never closed, or only by a later block")
        .at(source.place(fence.open.clone()))
        .help("end it with the same signs, indented alike; to show a code block inside it, give it longer ones");
    fence.lines.iter().find_map(|line| odd_space(source, line.span.start)).unwrap_or(error)
}

/// Returns the offset of the first character that looks like a space but is not one to Markdown or the shell, and the
/// character.
pub fn special_space(line: &str) -> Option<(usize, char)> {
    line.char_indices().find(|(_, c)| c.is_whitespace() && !c.is_ascii())
}

/// Returns an error if the line at `start` would be a fence, except that it has such a special space.
pub fn odd_space(source: &Source, start: usize) -> Option<Diagnostic> {
    let line = source.text.get(start..)?.split(['\n', '\r']).next()?;
    let (offset, space) = special_space(line)?;
    let signs = line.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
    let error =
        Diagnostic::error(format!("a special space (U+{:04X}) keeps this from being a code block", u32::from(space)));
    (signs.starts_with("```") || signs.starts_with("~~~")).then(|| {
        error.at(source.place(start + offset..start + offset + space.len_utf8())).help("type it again as a plain space")
    })
}
