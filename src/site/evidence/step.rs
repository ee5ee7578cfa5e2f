//! A step on the page: its commands, and apart from them the output that they really gave.

use std::fmt::Write;

use super::label::Label;
use super::markup::{download_link, output_box, sample};
use super::notices::whole_output;
use super::view::{PageView, Panel, Role};
use super::{details, downloads};
use crate::guide::{Action, Command, Prompt, Step};
use crate::markdown::Listing;
use crate::names::last_part;
use crate::render::highlight::highlight;
use crate::render::{disarm_verdicts, escape, escaped, pre};
use crate::site::url;

impl Panel<'_> {
    /// With nothing real to show, a step shows what its author wrote, and says so.
    fn shows_written(&self) -> bool {
        self.passed_elsewhere.is_none()
            && self.standing.record.is_none_or(|record| record.evidence.is_none() && record.last_pass.is_none())
    }
}

impl PageView<'_> {
    /// Writes a step or its output, if that is what `listing` is.
    pub fn write_fence(&self, listing: &Listing, html: &mut String) -> bool {
        match self.roles.get(&listing.fence.open.start) {
            Some(&Role::Step(number)) => self.write_step(number, listing, html),
            Some(&Role::DetachedOutput(number)) => self.write_detached_output(number, html),
            Some(Role::AttachedOutput) => {}
            None => return false,
        }
        true
    }

    fn write_step(&self, number: usize, listing: &Listing, out: &mut String) {
        let (step, panels) = (&self.guide.steps[number], self.panels(number));
        self.open_step(number, &panels, false, out);
        out.push_str("<div class=\"highlight\">");
        self.write_caption(number, listing, out);
        match &step.action {
            Action::Transcript(commands) => write_transcript(step, commands, &panels, out),
            _ => write_code(step, listing, &panels, out),
        }
        out.push_str("</div>");
        if !interleaves(step) && !self.has_detached_output(step) {
            write_output(step, &panels, out);
        }
        out.push_str(if step.options.folded { "</details>" } else { "" });
        self.write_foot(number, &panels, out);
        out.push_str("</div>\n");
    }

    /// Opens the step's frame, and its fold if it has one. With `has_anchor`, the id is not the frame's own: Material
    /// makes the selector of its copy button from the id around a block, and escapes nothing in it.
    pub(super) fn open_step(&self, number: usize, panels: &[Panel], has_anchor: bool, out: &mut String) {
        let step = &self.guide.steps[number];
        let [above, _] = self.objections(number, &panels[0]);
        let first = above.first().map_or(panels[0].standing, |(_, standing)| *standing);
        let (mut id, state) = (escaped(&self.guide.step_id(number)), Label::of_step(first).verdict());
        disarm_verdicts(&mut id, 0);
        let class = if step.has_block() { "guide-step" } else { "guide-stated" };
        let _ = match has_anchor {
            true => write!(out, "<div class=\"{class}\" data-verdict=\"{state}\"><span id=\"{id}\"></span>"),
            false => write!(out, "<div class=\"{class}\" id=\"{id}\" data-verdict=\"{state}\">"),
        };
        if let Some(directory) = step.options.directory.as_ref().filter(|_| step.has_block()) {
            let _ = write!(
                out,
                "<p class=\"step-directory\" data-search-exclude>In <code>{}</code></p>",
                escaped(directory)
            );
        }
        if step.options.folded && step.has_block() {
            let open = if panels.iter().any(|panel| panel.standing.has_failed()) { " open" } else { "" };
            let _ = write!(
                out,
                "<details class=\"folded\"{open}><summary data-search-exclude><code>{}</code></summary>",
                escaped(&step.title())
            );
        }
    }

    /// Writes the step's verdict for each cluster, with all that belongs to it.
    pub(super) fn write_foot(&self, number: usize, panels: &[Panel], out: &mut String) {
        let step = &self.guide.steps[number];
        let open = |panel: &Panel, out: &mut String| {
            let (label, made) = (Label::of(step, panel.standing), panel.standing.record.map(|record| record.time));
            let _ = write!(out, "<div{}{}>", panel.selector, label.attributes(self.config, made));
            label
        };
        for panel in panels {
            let (label, [above, below]) = (open(panel, out), self.objections(number, panel));
            self.write_objections(number, &above, out);
            details::write(step, panel, label, out);
            if let Some(other) = &panel.passed_elsewhere {
                let label = open(other, out);
                let title = format!("Output on {}", escaped(other.record.map_or("", |record| &record.cluster)));
                out.extend(
                    other
                        .evidence()
                        .filter(|_| other.shows_output(step))
                        .map(|there| output_box(" class=\"step-output\"", &title, &whole_output(there))),
                );
                details::write(step, other, label, out);
                out.push_str("</div>");
            }
            self.write_objections(number, &below, out);
            out.push_str("</div>");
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
        let path = &self.files.get_or_init(|| downloads::file_paths(self.page, self.guide))[number];
        let link = path.as_ref().zip(downloads::file_name(step)).map(|(path, name)| {
            let loses_its_dot = step.only_writes() && last_part(&caption).starts_with('.');
            let text = if loses_its_dot { format!("Download as {}", escaped(&name)) } else { "Download".to_owned() };
            download_link(&url::relative(&self.page.url, &url::encode(path)), &name, &text)
        });
        let _ = write!(
            out,
            "<span class=\"filename\"><span>{}</span> {}</span>",
            escaped(&caption),
            link.unwrap_or_default()
        );
    }
}

/// Each command's output stands right below it.
fn interleaves(step: &Step) -> bool {
    matches!(step.action, Action::Transcript(_)) && step.output.is_none()
}

/// An empty element for each cluster on which the step failed at the command or line with this index.
/// The style sheet draws the mark, so it is never copied with the code.
fn marks_of_failure(panels: &[Panel], index: usize) -> String {
    let failed_here = |panel: &&Panel| panel.evidence().is_some_and(|evidence| evidence.failed_at == Some(index));
    panels
        .iter()
        .filter(failed_here)
        .map(|panel| format!("<span class=\"failed-here\"{}></span>", panel.selector))
        .collect()
}

/// A block without prompts. No span of highlighted code crosses a line end, so a mark can go before any of them.
fn write_code(step: &Step, listing: &Listing, panels: &[Panel], out: &mut String) {
    if !panels.iter().any(|panel| panel.standing.has_failed()) {
        return pre(listing, out);
    }
    let mut html = String::new();
    pre(listing, &mut html);
    for (line, text) in html.split('\n').enumerate() {
        let index = match step.commands() {
            [] => Some(line),
            commands => commands.iter().position(|command| command.lines.start == line),
        };
        out.extend([if line > 0 { "\n" } else { "" }, text]);
        out.extend(index.map(|index| marks_of_failure(panels, index)));
    }
}

fn write_transcript(step: &Step, commands: &[Command], panels: &[Panel], out: &mut String) {
    out.push_str("<pre class=\"transcript\"><code>");
    let between = |lines: std::ops::Range<usize>| {
        step.fence.lines.get(lines).into_iter().flatten().map(|line| line.text.as_str())
    };
    // Written output has its remarks in it.
    let is_written = panels.iter().any(|panel| panel.evidence().is_none() && panel.shows_written());
    let mut line = 0;
    for (number, command) in commands.iter().enumerate() {
        write_remarks(between(line..command.lines.start), out);
        line = command.output.end;
        let _ = write!(out, "<span class=\"command\">{}<span class=\"gp\">", marks_of_failure(panels, number));
        escape(command.prompt.text(), out);
        out.push_str(" </span>");
        let language = match &command.prompt {
            Prompt::Program(prompt) if prompt == Prompt::PYTHON => "python",
            Prompt::Program(_) => "",
            Prompt::Shell(_) | Prompt::Custom(_) => "bash",
        };
        highlight(language, &command.text, out);
        out.push_str("\n</span>");
        let printed = panels.iter().find_map(|panel| panel.evidence()?.outputs.get(number)).filter(|_| !is_written);
        let [before, after] = printed.map(|output| step.remarks_below(command, output)).unwrap_or_default();
        write_remarks(before, out);
        for panel in panels.iter().filter(|panel| interleaves(step) && panel.shows_output(step)) {
            let (class, output) = match panel.evidence() {
                None if panel.shows_written() => ("go written", step.shown_below(command).join("\n")),
                evidence => {
                    ("go", evidence.and_then(|evidence| evidence.outputs.get(number).cloned()).unwrap_or_default())
                }
            };
            if !output.trim().is_empty() {
                out.push_str(&sample(
                    &format!(" class=\"{class}\"{}", panel.selector),
                    &format!("{}\n", output.trim_end()),
                ));
            }
        }
        write_remarks(after, out);
    }
    write_remarks(between(line..step.fence.lines.len()), out);
    out.push_str("</code></pre>");
}

/// The author's comments among these lines of a transcript.
fn write_remarks<'a>(lines: impl IntoIterator<Item = &'a str>, out: &mut String) {
    for line in lines.into_iter().filter(|line| line.trim_start().starts_with('#')) {
        let _ = write!(out, "<span class=\"command c\">{}\n</span>", escaped(line));
    }
}

pub(super) fn write_output(step: &Step, panels: &[Panel], out: &mut String) {
    for panel in panels.iter().filter(|panel| panel.shows_output(step)) {
        let (class, label, output) = match (panel.evidence(), &step.output) {
            (Some(evidence), _) => ("", "Output", whole_output(evidence)),
            (None, Some(fence)) if panel.shows_written() => {
                (" written", "Output as written, not verified", fence.text())
            }
            _ => continue,
        };
        out.push_str(&output_box(&format!(" class=\"step-output{class}\"{}", panel.selector), label, &output));
    }
}
