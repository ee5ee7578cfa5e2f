//! The HTML that goes around a marked block. The site's builder still draws the block itself.

use std::collections::HashMap;
use std::fmt::Write;

use serde::Serialize;

use crate::guide::{Action, Step};
use crate::markdown::Syntax;
use crate::page::{Block, Fence};
use crate::render::escaped;
use crate::site::evidence::markup::output_box;
use crate::site::evidence::notices::whole_output;
use crate::site::evidence::step::write_output;
use crate::site::evidence::view::{PageView, Panel, Role};

/// Material's search takes the first end tag of an excluded element's name for its end, so this name is never nested.
pub const PART: &str = "<runbook-part class=\"runbook-part\" data-search-exclude>";
pub const PART_END: &str = "</runbook-part>";

#[derive(Serialize)]
pub struct Marked {
    /// The extension shows evidence only if the builder's block has this text.
    text: String,
    /// The number of the step that it is. An `output` block has none.
    step: Option<usize>,
    before: String,
    after: String,
}

impl PageView<'_> {
    /// The steps and their `output` blocks, in the order of the page.
    pub(super) fn marked_blocks(&self, blocks: &[Block]) -> Vec<Marked> {
        let steps = self.guide.steps.iter().enumerate();
        let outputs: HashMap<usize, usize> =
            steps.filter_map(|(number, step)| Some((step.output.as_ref()?.open.start, number))).collect();
        let marked = |block: &Block| {
            let Block::Fence(fence) = block else { return None };
            match self.roles.get(&fence.open.start)? {
                Role::Step(number) => Some(self.around_step(*number, &self.guide.steps[*number])),
                _ => Some(self.around_output(*outputs.get(&fence.open.start)?, fence)),
            }
        };
        blocks.iter().filter_map(marked).collect()
    }

    fn around_step(&self, number: usize, step: &Step) -> Marked {
        let (panels, mut before) = (self.panels(number), "<div class=\"runbook-evidence\">".to_owned());
        self.open_step(number, &panels, true, &mut before);
        let mut after = PART.to_owned();
        if let Action::File { path } = &step.action {
            let verb = if step.options.append { "Append to" } else { "Save as" };
            let _ = write!(after, "<p class=\"runbook-file\">{verb} <code>{}</code></p>", escaped(path));
        }
        match &step.output {
            Some(_) if self.shows_output_apart(step) => {}
            Some(_) => write_output(step, &panels, &mut after),
            None => after.extend(panels.iter().filter_map(|panel| latest_output(step, panel))),
        }
        after.extend([PART_END, if step.options.folded { "</details>" } else { "" }, PART]);
        self.write_foot(number, &panels, &mut after);
        Marked { text: step.fence.text(), step: Some(number), before, after: after + PART_END + "</div></div>" }
    }

    /// The output of the latest run takes the place of what the page's source holds.
    fn around_output(&self, number: usize, output: &Fence) -> Marked {
        let mut after = "</div>".to_owned();
        if self.shows_output_apart(&self.guide.steps[number]) {
            after.extend(["<div class=\"runbook-evidence\">", PART]);
            self.write_detached_output(number, &mut after);
            after.extend([PART_END, "</div>"]);
        }
        Marked { text: output.text(), step: None, before: "<div class=\"runbook-evidence\" hidden>".to_owned(), after }
    }

    /// A block after `::` has its own paragraph above it.
    fn shows_output_apart(&self, step: &Step) -> bool {
        let layout = step.output.as_ref().and_then(|output| output.layout.as_ref());
        self.has_detached_output(step) || layout.is_some_and(|layout| layout.syntax == Syntax::Literal)
    }
}

/// `None` if the builder's block already shows just this output below its commands.
fn latest_output(step: &Step, panel: &Panel) -> Option<String> {
    let output = whole_output(panel.evidence().filter(|_| panel.shows_output(step))?);
    let shown = step.commands().iter().flat_map(|command| step.shown_below(command));
    let is_shown = shown.flat_map(str::split_whitespace).eq(output.split_whitespace());
    (!is_shown).then(|| output_box(&format!(" class=\"step-output\"{}", panel.selector), "Latest output", &output))
}
