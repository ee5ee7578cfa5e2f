//! Tells an author's remarks from the output that they stand in. A remark is never compared, and `--update` keeps it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use similar::TextDiff;

use crate::names::is_in;
use crate::scheduler::WORDS;

/// After `#`, these words are C.
const PREPROCESSOR: &str = "define undef include pragma ifdef ifndef endif";
/// After some output and a space, each of these starts a remark.
const NOTE_SIGNS: [&str; 3] = ["# ", "<-", "←"];

/// The author's text, from `column` to the end of one of the lines that a page shows as output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub line: usize,
    /// This is 0 if the whole line is the author's.
    pub column: usize,
}

/// Finds the remarks in the `page`'s lines. `same` says whether a line of the page agrees with a live one.
///
/// Every comment is a remark if the command prints none. Otherwise a comment is a remark only if it stands before or
/// after the output, and the command prints nothing like it.
pub fn find(page: &[&str], live: &[&str], is_above_a_command: bool, same: impl Fn(&str, &str) -> bool) -> Vec<Remark> {
    let is_output = output_lines(page, live, is_above_a_command, same);
    let output = extent(&is_output);
    let prints_comments = prints_comments(live);
    let signs = NOTE_SIGNS.map(|sign| (!live.iter().any(|line| note_start(line, sign).is_some())).then_some(sign));
    let column = |line: usize, text: &str| {
        if is_output[line] {
            return signs.iter().flatten().filter_map(|sign| note_start(text, sign)).min();
        }
        // Docusaurus takes `# highlight-next-line` out of the block.
        let is_inside = text.contains("# highlight-") || is_comment(text) && !prints_comments;
        (is_inside || !output.contains(&line)).then_some(0)
    };
    page.iter().enumerate().filter_map(|(line, text)| Some(Remark { line, column: column(line, text)? })).collect()
}

/// The `page`'s lines without their `remarks`.
pub fn without<'a>(page: &[&'a str], remarks: &[Remark]) -> Vec<&'a str> {
    let mut lines: Vec<Option<&str>> = page.iter().copied().map(Some).collect();
    for &Remark { line, column } in remarks {
        lines[line] = (column > 0).then(|| &page[line][..column]);
    }
    lines.into_iter().flatten().collect()
}

pub fn prints_comments(live: &[&str]) -> bool {
    live.iter().any(|line| line.trim_start().starts_with('#'))
}

/// Where the spaces begin that part `sign` from the text before it.
fn note_start(line: &str, sign: &str) -> Option<usize> {
    let spaces = line.match_indices(sign).map(|(start, _)| line[..start].trim_end().len()..start);
    spaces.filter(|spaces| spaces.start > 0 && !spaces.is_empty()).map(|spaces| spaces.start).next()
}

/// A line that means something to a program, such as `#!/bin/bash`, is no comment.
fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.strip_prefix('#').is_some_and(|rest| {
        !rest.starts_with(['!', '%'])
            && !is_in(PREPROCESSOR, rest.split(' ').next().unwrap_or_default())
            && !WORDS.iter().any(|words| line.starts_with(words.directive))
    })
}

/// Says for each line of the page whether it is surely output. Each live comment accounts for one on the page.
fn output_lines(
    page: &[&str],
    live: &[&str],
    is_above_a_command: bool,
    same: impl Fn(&str, &str) -> bool,
) -> Vec<bool> {
    let is_plain = |line: &&str| !line.trim().is_empty() && !is_comment(line);
    let mut is_output: Vec<bool> = page.iter().map(is_plain).collect();
    let (plain, live_plain) = (extent(&is_output), extent(&Vec::from_iter(live.iter().map(is_plain))));
    let mut unclaimed: HashMap<Vec<&str>, Vec<usize>> = HashMap::new();
    for (line, text) in live.iter().enumerate().rev().filter(|(_, text)| is_comment(text)) {
        unclaimed.entry(words(text)).or_default().push(line);
    }
    for (line, text) in page.iter().enumerate().filter(|(_, text)| is_comment(text)) {
        is_output[line] = unclaimed.get_mut(&words(text)).and_then(Vec::pop).is_some();
    }
    // A comment at one end of the output may be an older form of a live comment at that end.
    let mut changed: Vec<usize> = unclaimed.into_values().flatten().collect();
    changed.sort_unstable();
    for (line, text) in page.iter().enumerate().filter(|(line, text)| is_comment(text) && !plain.contains(line)) {
        let is_at_that_end = |other: usize| {
            if line < plain.start { other < live_plain.start || live_plain.is_empty() } else { other >= live_plain.end }
        };
        // Most remarks stand right above a command, so more must speak against one there.
        let least = if is_above_a_command && line + 1 == page.len() { 0.6 } else { 0.5 };
        let is_like = |other: &str| TextDiff::from_slices(&words(text), &words(other)).ratio() >= least;
        let is_newer = |&other: &usize| is_at_that_end(other) && (is_like(live[other]) || same(text, live[other]));
        if !is_output[line]
            && let Some(newer) = changed.iter().position(is_newer)
        {
            changed.remove(newer);
            is_output[line] = true;
        }
    }
    is_output
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// From the first `true` to the last.
fn extent(marks: &[bool]) -> std::ops::Range<usize> {
    marks.iter().position(|mark| *mark).unwrap_or(0)..marks.iter().rposition(|mark| *mark).map_or(0, |last| last + 1)
}

#[cfg(test)]
mod tests {
    use super::{find, without};

    #[test]
    fn only_what_the_command_printed_is_left() {
        for (page, live, output) in [
            ("old\n\n## Next", "new", "old"),
            ("\n#before\nold\n  # inside\nend\n# after", "new", "old\nend"),
            ("# A remark", "# printed\nnew", ""),
            ("# printed\n\n# printed", "# printed", "# printed"),
            (
                "# Test v5\n# Type: char\n# Size\n8\n# Now plot it",
                "# Test v7\n# Size\n8",
                "# Test v5\n# Type: char\n# Size\n8",
            ),
            ("# old\n\n# Next", "# new", "# old"),
            (
                "#!/bin/sh\n# Run the job\nsolve\n# Submit the job",
                "#!/bin/sh\n# Run a job\nsolve",
                "#!/bin/sh\n# Run the job\nsolve",
            ),
            ("#SBATCH -N 2\n#define N 3", "", "#SBATCH -N 2\n#define N 3"),
            ("gcc 4   # or newer\n12 <-- the id\nDevice #0", "gcc 12", "gcc 4\n12\nDevice #0"),
            ("n = 1 # old", "n = 1 # new", "n = 1 # old"),
        ] {
            let [lines, live] = [page, live].map(|text| Vec::from_iter(text.lines()));
            assert_eq!(without(&lines, &find(&lines, &live, true, |_, _| false)).join("\n"), output, "{page}");
        }
    }
}
