//! A step on the page: its commands, and apart from them the output that they really gave.

use std::fmt::Write;

use super::claim::Claim;
use super::markup::download_link;
use super::{GuideView, Panel, details};
use crate::guide::{Action, Command, Prompt, Step};
use crate::markdown::Listing;
use crate::names::last_part;
use crate::record::{Evidence, Verdict};
use crate::render::highlight::highlight;
use crate::render::{disarm_verdicts, escape, escaped, pre};
use crate::site::url;

impl<'a> Panel<'a> {
    pub(super) fn evidence(&self) -> Option<&'a Evidence> {
        self.standing.record?.evidence.as_ref()
    }

    /// With nothing real to show, a step shows what its author wrote, and says so.
    fn shows_written(&self) -> bool {
        self.standing.record.is_none_or(|record| record.evidence.is_none() && record.last_pass.is_none())
    }
}

impl GuideView<'_> {
    pub(super) fn write_step(&self, number: usize, listing: &Listing, out: &mut String) {
        let (step, panels) = (&self.guide.steps[number], self.panels(number));
        let (mut id, state) = (escaped(&self.step_id(number)), panels[0].standing.state.name());
        disarm_verdicts(&mut id, 0);
        let _ = write!(out, "<div class=\"guide-step\" id=\"{id}\" data-verdict=\"{state}\">");
        if step.options.folded {
            let has_failed =
                |panel: &Panel| panel.standing.record.is_some_and(|record| record.verdict == Verdict::Fail);
            let open = if panels.iter().any(has_failed) { " open" } else { "" };
            let _ = write!(
                out,
                "<details class=\"folded\"{open}><summary><code>{}</code></summary>",
                escaped(&step.title())
            );
        }
        out.push_str("<div class=\"highlight\">");
        self.write_caption(number, listing, out);
        match &step.action {
            Action::Transcript(commands) => write_transcript(step, commands, &panels, out),
            _ => pre(listing, out),
        }
        out.push_str("</div>");
        if !interleaves(step) && !self.has_detached_output(step) {
            write_output(step, &panels, out);
        }
        out.push_str(if step.options.folded { "</details>" } else { "" });
        for panel in &panels {
            let claim = Claim::of_step(panel.standing.state);
            let made = panel.standing.record.map(|record| record.time);
            let _ = write!(out, "<div{}{}>", panel.selector, claim.attributes(&self.site.config, made));
            details::write(step, panel, claim, out);
            out.push_str("</div>");
        }
        out.push_str("</div>\n");
    }

    pub(super) fn step_id(&self, number: usize) -> String {
        match &self.guide.steps[number].options.id {
            Some(id) => id.clone(),
            // A heading may well be called "Step 1".
            None => format!("step:{}", number + 1),
        }
    }

    pub(super) fn write_detached_output(&self, number: usize, out: &mut String) {
        out.push_str("<div class=\"detached\">");
        write_output(&self.guide.steps[number], &self.panels(number), out);
        out.push_str("</div>\n");
    }

    fn write_caption(&self, number: usize, listing: &Listing, out: &mut String) {
        let step = &self.guide.steps[number];
        let caption = match (&step.action, &listing.title) {
            (Action::File { path }, _) if step.options.append => format!("Append to {path}"),
            (Action::File { path }, _) => path.clone(),
            (_, Some(title)) => title.clone(),
            (Action::Submit, None) => "Batch script".to_owned(),
            _ => return,
        };
        let link = self.files[number].as_ref().map(|path| {
            let name = last_part(path);
            download_link(&url::relative(&self.page.url, &url::encode(path)), name, "Download")
        });
        let _ = write!(out, "<span class=\"filename\">{} {}</span>", escaped(&caption), link.unwrap_or_default());
    }
}

/// Each command's output stands right below it.
fn interleaves(step: &Step) -> bool {
    matches!(step.action, Action::Transcript(_)) && step.output.is_none()
}

fn write_transcript(step: &Step, commands: &[Command], panels: &[Panel], out: &mut String) {
    out.push_str("<pre class=\"transcript\"><code>");
    let mut line = 0;
    for (number, command) in commands.iter().enumerate() {
        write_remarks(step, line..command.lines.start, out);
        line = command.output.end;
        out.push_str("<span class=\"command\"><span class=\"gp\">");
        escape(command.prompt.text(), out);
        out.push_str(" </span>");
        let language = match &command.prompt {
            Prompt::Program(prompt) if prompt == Prompt::PYTHON => "python",
            Prompt::Program(_) => "",
            Prompt::Shell(_) | Prompt::Custom(_) => "bash",
        };
        highlight(language, &command.text, out);
        out.push_str("\n</span>");
        for panel in panels.iter().filter(|_| interleaves(step)) {
            let (class, output) = match panel.evidence() {
                None if panel.shows_written() => ("go written", step.shown_below(command).join("\n")),
                evidence => {
                    ("go", evidence.and_then(|evidence| evidence.outputs.get(number).cloned()).unwrap_or_default())
                }
            };
            if !output.trim().is_empty() {
                let _ =
                    write!(out, "<samp class=\"{class}\"{}>{}\n</samp>", panel.selector, escaped(output.trim_end()));
            }
        }
    }
    write_remarks(step, line..step.fence.lines.len(), out);
    out.push_str("</code></pre>");
}

/// The comments that stand before a transcript's commands.
fn write_remarks(step: &Step, lines: std::ops::Range<usize>, out: &mut String) {
    for line in
        step.fence.lines.get(lines).unwrap_or_default().iter().filter(|line| line.text.trim_start().starts_with('#'))
    {
        let _ = write!(out, "<span class=\"command c\">{}\n</span>", escaped(&line.text));
    }
}

fn write_output(step: &Step, panels: &[Panel], out: &mut String) {
    for panel in panels {
        let (class, label, output) = match (panel.evidence(), &step.output) {
            (Some(evidence), _) => ("", "Output", details::whole_output(evidence)),
            (None, Some(fence)) if panel.shows_written() => {
                (" written", "Output as written, not verified", fence.text())
            }
            _ => continue,
        };
        if !output.trim().is_empty() {
            details::write_output(&format!(" class=\"step-output{class}\"{}", panel.selector), label, &output, out);
        }
    }
}
