//! The verdicts of tables and facts. Their steps have no code block, so each stands below what it keeps true.

use std::fmt::Write;

use super::markup::count;
use super::placing::{Notice, Reach};
use super::view::{PageView, fact_words};
use crate::guide::{Form, Step, Target};
use crate::health::Run;
use crate::page::Source;
use crate::record::{State, Verdict};

impl PageView<'_> {
    pub(super) fn notices_of_stated(&self, source: &Source) -> Vec<Notice> {
        let steps = self.guide.steps.iter().enumerate().filter(|(_, step)| !step.has_block());
        // Several facts may share a paragraph. Each has one line here, so that twins can be told apart.
        let (mut lines, mut placed, mut last) = (Vec::new(), Vec::new(), None);
        for (number, target) in steps.filter_map(|(number, step)| Some((number, step.targets.first()?))) {
            let Some((end, line)) = last_words(source, target) else { continue };
            lines.extend((last.replace(end) != Some(end)).then_some(line));
            placed.push((number, target, lines.len() - 1));
        }
        let all = lines.join("\n");
        let notice = |(number, target, index): (usize, &Target, usize)| {
            let (panels, mut html) = (self.panels(number), String::new());
            self.open_step(number, &panels, false, &mut html);
            self.write_foot(number, &panels, &mut html);
            let mut notice = Notice::at(&all, index, &lines[index], html + "</div>");
            notice.reach = if target.below.table.is_some() { Reach::Table } else { Reach::Block };
            notice.above = self.software_bar(&self.guide.steps[number]).unwrap_or_default();
            notice
        };
        placed.into_iter().map(notice).collect()
    }

    /// As in "1 table and 2 facts agree with the cluster".
    pub(super) fn remarks_on_stated(&self, run: &Run) -> Vec<String> {
        let remark = |(verdict, verb, rest)| {
            let steps = self.guide.steps.iter().zip(&run.steps);
            let steps = steps.filter(|(step, _)| !step.has_block());
            let steps = steps.filter(|(_, standing)| standing.is_some_and(|it| it.state == State::Current(verdict)));
            let (facts, tables): (Vec<&Step>, Vec<_>) =
                steps.map(|(step, _)| step).partition(|it| fact_words(it).is_some());
            let counts = [(tables.len(), "table"), (facts.len(), "fact")].into_iter().filter(|(number, _)| *number > 0);
            let mut remark = Vec::from_iter(counts.map(|(number, thing)| count(number, thing))).join(" and ");
            let all = tables.len() + facts.len();
            let _ = write!(remark, " {verb}{} {rest} the cluster", if all == 1 { "s" } else { "" });
            (all > 0).then_some(remark)
        };
        [(Verdict::Drift, "differ", "from"), (Verdict::Pass, "agree", "with")].into_iter().filter_map(remark).collect()
    }
}

/// Where the target ends, and what readers see of its last row or its paragraph. `None` for a table yet to be written.
fn last_words(source: &Source, target: &Target) -> Option<(usize, String)> {
    if let Some(table) = &target.below.table {
        return Some((table.span.end, Vec::from_iter(table.rows.last()?.iter().map(|cell| cell.plain())).join(" ")));
    }
    // A fact in a cell is found by its whole row.
    let span = target.below.paragraph.as_ref().filter(|_| target.form != Form::Table)?;
    let start = source.text.get(..span.start)?.rfind('\n').map_or(0, |at| at + 1);
    let end = span.end + source.text.get(span.end..)?.split('\n').next()?.len();
    Some((end, target.below.plain(&source.text[start..end].replace(['\r', '\n'], " "))))
}
