//! The text of a page with new output in it.

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{self, Step};
use crate::page::{Edit, INDENT, Source, Writer, edited};
use crate::verify::outcome::Rewrite;

pub fn rewritten(config: &Config, source: &Source, rewrites: &[(&Step, &[Rewrite])]) -> Result<String> {
    let (writer, mut edits) = (Writer::new(config, source), Vec::new());
    for (step, rewrites) in rewrites {
        for rewrite in *rewrites {
            edits.push(StepWriter { source, writer: &writer, step }.edit(rewrite)?);
        }
    }
    Ok(edited(&source.text, edits))
}

struct StepWriter<'a> {
    source: &'a Source,
    writer: &'a Writer<'a>,
    step: &'a Step,
}

impl StepWriter<'_> {
    fn edit(&self, rewrite: &Rewrite) -> Result<Edit> {
        let output: Vec<String> =
            rewrite.live.iter().map(|line| self.harmless(line, rewrite.command.is_some())).collect();
        let (fence, lines) = match (rewrite.command, &self.step.output) {
            (Some(command), _) => {
                let start = self.step.commands()[command].output.start;
                (&self.step.fence, start..start + rewrite.shown.len())
            }
            (None, Some(output)) => (output, 0..output.lines.len()),
            (None, None) => return Ok(self.writer.add_output(&self.step.fence, &output)),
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
        Ok(self.writer.replace(fence, lines, &output))
    }

    /// A line of output that cannot be read as a command, a fence or a directive.
    fn harmless(&self, line: &str, in_transcript: bool) -> String {
        let is_command = in_transcript && guide::would_misread(line, &self.step.options.prompts);
        if is_command || self.writer.would_misread(line) { format!("{INDENT}{line}") } else { line.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop_assert, prop_assert_eq, proptest};

    use crate::config::Config;
    use crate::guide::Guide;
    use crate::page::Source;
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
