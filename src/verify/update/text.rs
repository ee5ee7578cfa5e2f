//! The text of a page with new output in it.

use std::ops::Range;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Step};
use crate::page::{Edit, Output, Source, Writer};
use crate::verify::outcome::Rewrite;

/// The page and the files that it includes, with the new output.
pub fn rewritten(config: &Config, source: &Source, rewrites: &[(&Step, &[Rewrite])]) -> Result<Source> {
    let (writer, mut edits) = (Writer::new(config, source), Vec::new());
    for (step, rewrites) in rewrites {
        for rewrite in *rewrites {
            edits.extend(edits_for(source, &writer, step, rewrite)?);
        }
    }
    Ok(source.edited(edits))
}

fn edits_for(source: &Source, writer: &Writer, step: &Step, rewrite: &Rewrite) -> Result<Vec<Edit>> {
    let refuse = |span: &Range<usize>, cause: &str, help: &str| {
        Err(Diagnostic::error(format!("{} was not updated: {cause}", source.path))
            .at(source.place(span.clone()))
            .help(help))
    };
    let in_other_file =
        |span| refuse(span, "this output belongs in an included file", "change that file, or mark the step `quiet`");
    let (fence, lines) = match (rewrite.command, &step.output) {
        (Some(command), _) => {
            let start = step.commands()[command].output.start;
            (&step.fence, start..start + rewrite.shown.len())
        }
        (None, Some(output)) => (output, 0..output.lines.len()),
        (None, None) if step.fence.layout.as_ref().is_some_and(|layout| !layout.may_grow) => {
            return in_other_file(&step.fence.open);
        }
        (None, None) => return Ok(vec![writer.add_output(&step.fence, &rewrite.live)]),
    };
    let touched = &fence.lines[lines.start.saturating_sub(1)..lines.end];
    if let Some(line) = touched.iter().find(|line| line.included) {
        return in_other_file(&line.span);
    }
    if fence.layout.as_ref().is_some_and(|layout| !layout.is_writable) {
        return in_other_file(&fence.open);
    }
    if rewrite.command.is_none() {
        return Ok(writer.replace(fence, lines, Output::Whole(&rewrite.live)));
    }
    let (shown, live) = (&fence.lines[lines.clone()], Vec::from_iter(rewrite.live.iter().map(String::as_str)));
    if let Some(lost) = guide::lost_command(shown.iter().map(|line| line.text.as_str()), &live) {
        let help = "it did not run; write `$ ` as its prompt in the first column, add a `prompt=` option, or delete it";
        return refuse(&shown[lost].span, "this line would be deleted, but looks like a command", help);
    }
    let is_command = |line: &str| guide::would_misread(line, &step.options.prompts);
    Ok(writer.replace(fence, lines, Output::BelowCommand(&rewrite.live, &is_command)))
}
