//! The text of a page with new output in it.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Step};
use crate::markdown::{Dialect, Fence, Source};
use crate::verify::outcome::Rewrite;

/// Enough to keep a line from closing a fence, as well as from holding a prompt.
pub const INDENT: &str = "    ";

pub fn rewritten(source: &Source, dialect: &Dialect, rewrites: &[(&Step, &[Rewrite])]) -> Result<String> {
    let mut edits = Vec::new();
    for (step, rewrites) in rewrites {
        for rewrite in *rewrites {
            edits.push(Writer { source, dialect, step }.edit(rewrite)?);
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (mut text, mut done) = (String::new(), 0);
    for (span, new) in edits {
        text.push_str(&source.text[done..span.start.max(done)]);
        text.push_str(&new);
        done = span.end.max(done);
    }
    Ok(text + &source.text[done..])
}

struct Writer<'a> {
    source: &'a Source,
    dialect: &'a Dialect,
    step: &'a Step,
}

impl Writer<'_> {
    fn edit(&self, rewrite: &Rewrite) -> Result<(Range<usize>, String)> {
        let (fence, lines) = match (rewrite.command, &self.step.output) {
            (Some(command), _) => {
                let start = self.step.commands()[command].output.start;
                (&self.step.fence, start..start + rewrite.shown.len())
            }
            (None, Some(output)) => (output, 0..output.lines.len()),
            (None, None) => return Ok(self.new_fence(&rewrite.live)),
        };
        let touched = &fence.lines[lines.start.saturating_sub(1)..lines.end];
        if let Some(line) = touched.iter().find(|line| line.included) {
            return Err(Diagnostic::error(format!(
                "{} was not updated: this output belongs in an included file",
                self.source.path
            ))
            .at(self.source.place(line.span.clone()))
            .help("change that file, or mark the step `quiet`"));
        }
        let (shown, live) = (&fence.lines[lines.clone()], Vec::from_iter(rewrite.live.iter().map(String::as_str)));
        let lost = guide::lost_command(shown.iter().map(|line| line.text.as_str()), &live);
        if let Some(line) = lost.filter(|_| rewrite.command.is_some()).map(|index| &shown[index]) {
            return Err(Diagnostic::error(format!(
                "{} was not updated: this line would be deleted, but looks like a command",
                self.source.path
            ))
            .at(self.source.place(line.span.clone()))
            .help(
                "it did not run; write `$ ` as its prompt in the first column, add a `prompt=` option, or delete it",
            ));
        }
        let start = match lines.start.checked_sub(1) {
            Some(before) => fence.lines[before].span.end,
            None => self.end_of_line(fence.open.end).end,
        };
        let end = fence.lines[lines].last().map_or(start, |last| last.span.end);
        Ok((start..end, self.lines(fence, &rewrite.live, rewrite.command.is_some())))
    }

    /// Goes before the line end of the closing fence, which the page's last line may lack.
    fn new_fence(&self, live: &[String]) -> (Range<usize>, String) {
        let fence = &self.step.fence;
        let at = self.end_of_line(fence.close.as_ref().map_or(fence.open.end, |close| close.end)).start;
        let (prefix, newline, marker) = (&fence.prefix, self.newline(fence), &self.source.text[fence.open.clone()]);
        let head = format!("{newline}{}{newline}{prefix}<!-- runbook: output -->{newline}", prefix.trim_end());
        (at..at, format!("{head}{prefix}{marker}text{newline}{}{prefix}{marker}", self.lines(fence, live, false)))
    }

    fn lines(&self, fence: &Fence, live: &[String], in_transcript: bool) -> String {
        let newline = self.newline(fence);
        let live = live.iter().map(|line| self.harmless(line, in_transcript)).collect();
        let line = |text: &String| match text.as_str() {
            "" => format!("{}{newline}", fence.prefix.trim_end()),
            text => format!("{}{text}{newline}", fence.prefix),
        };
        self.dialect.escape(self.source, fence.open.start, live).iter().map(line).collect()
    }

    /// A line of output that cannot be read as a command, a fence or a directive.
    fn harmless(&self, line: &str, in_transcript: bool) -> String {
        let is_markup = ["```", "~~~", "<!--"].iter().any(|markup| line.trim_start().starts_with(markup));
        let needs_indent = is_markup || in_transcript && guide::would_misread(line, &self.step.options.prompts);
        if needs_indent { format!("{INDENT}{line}") } else { line.to_owned() }
    }

    fn newline(&self, fence: &Fence) -> &str {
        &self.source.text[self.end_of_line(fence.open.end)]
    }

    /// What ends the line which `offset` is in. Empty at the end of the text.
    fn end_of_line(&self, offset: usize) -> Range<usize> {
        let text = &self.source.text;
        match text[offset..].find(['\n', '\r']).map(|found| offset + found) {
            Some(end) => end..end + if text[end..].starts_with("\r\n") { 2 } else { 1 },
            None => text.len()..text.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, prop_assert_eq, proptest};

    use crate::config::Config;
    use crate::guide::Guide;
    use crate::markdown::Source;
    use crate::verify::compare::{Rules, agrees};

    const OUTPUT_LINE: &str = r"( {0,4}|\t)(```+|~~~|\$|\$ rm x|> a|% b|>>> c|\.\.\. d|\(gdb\) r|\[u@n ~\]\$ ls|<!-- runbook: run -->|-->|# h|- i|!!! note|--8<-- 'f'|é|)";

    fn page(prefix: &str, newline: &str) -> String {
        let opener = if prefix == "    " {
            "!!! note\n\n"
        } else if prefix == "   " {
            "1. Item\n\n"
        } else {
            ""
        };
        let steps = "<!-- runbook: run -->\n```console\n> a\nold\n\n>>> b\n```\n\n<!-- runbook: run -->\n~~~bash\nc\n~~~\n\nProse.\n\n<!-- runbook: run -->\n```sh\nd\n```";
        let body: Vec<String> = steps.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned()).collect();
        format!("{opener}{}", body.join("\n")).replace('\n', newline)
    }

    fn updated(config: &Config, text: &str, live: &[String]) -> String {
        let source = Source::new("g.md", text);
        crate::verify::fuzz::updated(config, &source, &Guide::read(config, &source).unwrap(), live).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn output_changes_nothing_but_output_and_only_once(
            lines in proptest::collection::vec(OUTPUT_LINE, 1..6),
            prefix in proptest::sample::select(vec!["", "> ", "   ", "    "]),
            crlf in any::<bool>(),
        ) {
            let config = Config::load(std::path::Path::new("/nonexistent")).unwrap();
            let live: Vec<String> = lines.iter().map(|line| line.trim_end().to_owned()).chain(["end".to_owned()]).collect();
            let before = page(prefix, if crlf { "\r\n" } else { "\n" });
            let after = updated(&config, &before, &live);
            let [old, new] = [&before, &after].map(|text| Guide::read(&config, &Source::new("g.md", text.as_str())).unwrap());

            prop_assert!(old.hashes_on("local").eq(new.hashes_on("local")), "{}", after);
            let live_lines: Vec<&str> = live.iter().map(String::as_str).collect();
            let first = &new.steps[0];
            prop_assert!(first.commands().iter().all(|command| agrees(&first.shown_below(command), &live_lines, Rules::default())));
            prop_assert_eq!(&updated(&config, &after, &live), &after);
            prop_assert_eq!(after.matches("\r\n").count(), if crlf { after.matches('\n').count() } else { 0 });

            let mut remaining = after.lines();
            prop_assert!(before.lines().filter(|line| !line.ends_with("old")).all(|line| remaining.any(|kept| kept == line)));
        }
    }
}
