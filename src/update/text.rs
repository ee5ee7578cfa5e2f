//! The edits that put new output into a page's code blocks.

use std::ops::Range;

use super::weave::{Woven, weave};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Step};
use crate::page::{Edit, Emphasis, Fence, FenceLine, Output, Source, Writer};
use crate::update::rewrite::Rewrite;

/// `rewrites` are in the order of the page.
pub fn edits(config: &Config, source: &Source, rewrites: &[(&Step, &Rewrite)]) -> Result<Vec<Edit>> {
    let (writer, mut edits) = (Writer::new(config, source), Vec::new());
    for of_step in rewrites.chunk_by(|(one, _), (next, _)| std::ptr::eq(*one, *next)) {
        let (step, first) = of_step[0];
        // Which escape would work depends on how each page includes the file.
        let needs_escapes =
            |(_, rewrite): &(&Step, &Rewrite)| config.dialect.escape(source, 0, rewrite.live.clone()) != rewrite.live;
        if !source.is_own(step.span.start) && of_step.iter().any(needs_escapes) {
            return Err(
                refusal(source, &step.span, "this output would be read as an include").help("mark the step `quiet`")
            );
        }
        let Some(fence) = first.command.map_or(step.output.as_ref(), |_| Some(&step.fence)) else {
            if step.fence.layout.as_ref().is_some_and(|layout| !layout.may_grow) {
                return Err(in_other_file(source, &step.fence.open));
            }
            edits.push(writer.add_output(step.span.start, &step.fence, &first.live));
            continue;
        };
        // The new index of each line of the block so far, and the new number of those lines.
        let (mut moved, mut count) = (Vec::new(), 0);
        let mut pass = |moved: &mut Vec<Option<usize>>, until: usize, woven: &Woven| {
            let start = count + until - moved.len();
            moved.extend((count..start).map(Some).chain(woven.moved.iter().map(|line| Some(start + (*line)?))));
            count = start + woven.lines.len();
        };
        for (_, rewrite) in of_step {
            let lines = rewrite.command.map_or(0..fence.lines.len(), |index| step.commands()[index].output.clone());
            check(source, fence, &lines, rewrite)?;
            let live = step.as_shown(&rewrite.live, rewrite.command.is_none());
            let woven = weave(&step.shown_at(rewrite.command), &rewrite.remarks, &live);
            pass(&mut moved, lines.start, &woven);
            edits.extend(replace(&writer, step, fence, lines, &woven));
        }
        pass(&mut moved, fence.lines.len(), &Woven::default());
        edits.extend(Emphasis::of(&source.text, fence).and_then(|emphasis| emphasis.follow(&moved, count)));
    }
    Ok(edits)
}

/// Writes the output between the author's lines, which keep their bytes.
fn replace(writer: &Writer, step: &Step, fence: &Fence, lines: Range<usize>, woven: &Woven) -> Vec<Edit> {
    let is_transcript = step.output.is_none();
    if !is_transcript && woven.kept.is_empty() {
        return writer.replace(fence, lines, Output::Whole(&woven.lines));
    }
    let is_command = |line: &str| is_transcript && guide::would_misread(line, &step.options.prompts);
    let (mut edits, mut from) = (Vec::new(), (0, 0));
    for &(old, new) in woven.kept.iter().chain([&(lines.len(), woven.lines.len())]) {
        let (place, output) = (lines.start + from.0..lines.start + old, &woven.lines[from.1..new]);
        if !place.is_empty() || !output.is_empty() {
            edits.extend(writer.replace(fence, place, Output::Part(output, &is_command)));
        }
        from = (old + 1, new + 1);
    }
    edits
}

/// Fails if these lines of a block must not be replaced.
fn check(source: &Source, fence: &Fence, lines: &Range<usize>, rewrite: &Rewrite) -> Result<()> {
    // Output may follow a command that Jinja or a substitution has only filled in.
    let is_filled_in = |line: &FenceLine| {
        let typed = &source.text[line.span.clone()];
        (typed.contains("{{") || fence.layout.is_some() && typed.contains('|'))
            && !typed.contains("{%")
            && fence.lines.iter().filter(|own| own.span == line.span).count() == 1
    };
    let before = fence.lines[..lines.start].last().filter(|line| line.included && !is_filled_in(line));
    if let Some(line) = before.or(fence.lines[lines.clone()].iter().find(|line| line.included)) {
        return Err(in_other_file(source, &line.span));
    }
    if fence.layout.as_ref().is_some_and(|layout| !layout.is_writable) {
        return Err(in_other_file(source, &fence.open));
    }
    let (shown, live) = (&fence.lines[lines.clone()], Vec::from_iter(rewrite.live.iter().map(String::as_str)));
    let is_kept = |line| rewrite.remarks.iter().any(|remark| (remark.line, remark.column) == (line, 0));
    let replaced = shown.iter().enumerate().map(|(index, line)| if is_kept(index) { "" } else { &line.text });
    match guide::lost_command(replaced, &live).filter(|_| rewrite.command.is_some()) {
        None => Ok(()),
        Some(lost) => Err(refusal(source, &shown[lost].span, "this line would be deleted, but looks like a command")
            .help(
                "it did not run; write `$ ` as its prompt in the first column, add a `prompt=` option, or delete it",
            )),
    }
}

fn in_other_file(source: &Source, span: &Range<usize>) -> Diagnostic {
    refusal(source, span, "this output comes from an include or a macro")
        .help("change that file, or mark the step `quiet`")
}

fn refusal(source: &Source, span: &Range<usize>, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("{} was not updated: {cause}", source.path)).at(source.place(span.clone()))
}
