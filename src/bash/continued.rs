//! Finds the lines of a command that goes on after its first.

use super::{DEEPEST_NESTING, Line, Unfinished};
use crate::diagnostic::{Diagnostic, Result};

/// The limit on the lines of one command, not counting here-documents. It exists because each line may cause the whole
/// command to be scanned again.
const MOST_LINES: usize = 2000;

/// Adds the `following` lines to `start` until bash would run it. Returns the command, and how many lines it took.
pub fn whole_command<'l>(start: &str, mut following: impl Iterator<Item = &'l str>) -> Result<(String, usize)> {
    let mut text = start.to_owned();
    let mut awaited = Line::scan(&text).unfinished;
    let refuse = |message: String, help: &str| Err(Diagnostic::error(message).help(help));
    let (mut counted, mut taken) = (1, 0);
    while let Some(unfinished) = &awaited {
        counted += usize::from(!matches!(unfinished, Unfinished::HereDocument(_)));
        if *unfinished == Unfinished::TooDeep {
            let message = format!("this command passes the nesting limit of {DEEPEST_NESTING} levels");
            return refuse(message, "look for a long run of brackets");
        }
        let Some(line) = following.next() else {
            return refuse("this command is never finished".to_owned(), &format!("it lacks {unfinished}"));
        };
        if counted > MOST_LINES {
            let message = format!("this command passes the limit of {MOST_LINES} lines");
            return refuse(message, "start the block with `#!/bin/bash`, and it runs as a script");
        }
        taken += 1;
        text.push('\n');
        text.push_str(line);
        if unfinished.may_end_at(line) {
            awaited = Line::scan(&text).unfinished;
        }
    }
    Ok((text, taken))
}
