//! Carries a run's new output over to a page that another `--update` has changed since the run began.

use std::ops::Range;

use crate::compare::{Names, Rules, agrees, remarks_in};
use crate::config::Config;
use crate::guide::{Form, Guide, Step, Target, remarks};
use crate::page::{Emphasis, Source, Writer};
use crate::update::rewrite::Rewrite;

/// What to do with one piece of new output, on the page as it is now.
#[derive(Debug, PartialEq, Eq)]
pub enum Merge {
    /// That place on the page has not changed since the run began, so the output can be written.
    Write,
    /// The other run has already written output there that agrees with this run's.
    Written,
    Conflict,
}

/// Whether two texts of a page have the same steps and prose, whatever output they show. Of an included file only the
/// steps count, because another page may include more of it, and write output there.
pub fn differ_only_in_output(config: &Config, then: (&Source, &Guide), now: (&Source, &Guide)) -> bool {
    have_same_steps(then.1, now.1) && without_output(config, then.0, then.1) == without_output(config, now.0, now.1)
}

pub fn have_same_steps(one: &Guide, other: &Guide) -> bool {
    let is_same = |(one, other): (&Step, &Step)| one.hash == other.hash && one.targets.len() == other.targets.len();
    one.steps.len() == other.steps.len() && one.steps.iter().zip(&other.steps).all(is_same)
}

fn without_output(config: &Config, source: &Source, guide: &Guide) -> String {
    let writer = Writer::new(config, source);
    let mut outputs: Vec<Range<usize>> =
        guide.steps.iter().flat_map(|step| output_spans(source, &writer, step)).collect();
    outputs.retain(|span| source.is_own(span.start));
    outputs.sort_by_key(|span| span.start);
    let (mut text, mut done) = (String::new(), 0);
    for span in outputs {
        text.push_str(&source.text[done..span.start.max(done)]);
        done = span.end.max(done);
    }
    text + source.own_text().get(done..).unwrap_or_default()
}

/// The parts of the page that `--update` may write for a step.
fn output_spans(source: &Source, writer: &Writer, step: &Step) -> Vec<Range<usize>> {
    let below_commands = step.commands().iter().flat_map(|command| &step.fence.lines[command.output.clone()]);
    let in_own_fence = step.output.iter().flat_map(|fence| &fence.lines);
    // An `output` block right below its step may be a new one, directive and all.
    let whole_block = |output| writer.added_output(&step.fence, output);
    let lines = below_commands.chain(in_own_fence).map(|line| line.span.clone());
    // Output can make a code block's opening and closing fences longer, and can move its emphasised lines.
    let emphasis = |fence| Emphasis::of(&source.text, fence).map(|emphasis| emphasis.span);
    let fences = [&step.fence].into_iter().chain(&step.output);
    let signs = fences.flat_map(|fence| [Some(fence.open.clone()), fence.close.clone(), emphasis(fence)]);
    let of_targets = step.targets.iter().flat_map(|target| target_spans(source, target));
    lines.chain(signs.flatten()).chain(step.output.as_ref().and_then(whole_block)).chain(of_targets).collect()
}

fn target_spans(source: &Source, target: &Target) -> Vec<Range<usize>> {
    let (directive, below) = (&target.directive, &target.below);
    let is_blank = |c: char| c.is_whitespace() || c == '>';
    // A new table or picture comes with blank lines around it.
    let to_next_text = |end: usize| source.text.len() - source.text[end..].trim_start_matches(is_blank).len();
    let block =
        |end: Option<usize>| std::iter::once(directive.end..to_next_text(end.unwrap_or(directive.end))).collect();
    let table = below.table.as_ref().map(|table| table.span.clone());
    match &target.form {
        Form::Table => block(table.map(|span| span.end)),
        Form::Picture(picture) => block(below.end_of_picture(source).filter(|_| picture.file.is_some())),
        Form::Words(_, place) => {
            let words =
                below.paragraph.as_ref().map(|span| span.start + place.bytes.start..span.start + place.bytes.end);
            super::targets::spans_in(source, directive).into_iter().flatten().chain(words.or(table)).collect()
        }
    }
}

/// `then` and `now` are one step, before and after the other run. `names` are this run's hosts and job ids.
pub fn of(rewrite: &Rewrite, then: &Step, now: &Step, names: &Names) -> Merge {
    if let Some((index, _)) = rewrite.target {
        let cells = |step: &Step| {
            let rows = step.targets[index].below.table.iter().flat_map(|table| &table.rows);
            Vec::from_iter(rows.flatten().map(|cell| cell.text.clone()))
        };
        // New rows hold the author's cells as they were, so they must not be written over an edited table.
        return match now.targets[index].lines() {
            lines
                if lines == rewrite.shown && (then.targets[index].form != Form::Table || cells(then) == cells(now)) =>
            {
                Merge::Write
            }
            lines if lines == rewrite.live => Merge::Written,
            _ => Merge::Conflict,
        };
    }
    let after = now.shown_at(rewrite.command);
    if then.shown_at(rewrite.command) == after {
        return Merge::Write;
    }
    let options = &now.options;
    let rules = Rules {
        unordered: options.unordered,
        exact: options.exact,
        backgrounds: now.code().lines().any(|line| line.trim_end().ends_with('&')),
        volatile: &options.volatile,
        names: Some(names),
        now: jiff::Timestamp::now(),
    };
    let live = now.as_shown(&rewrite.live, rewrite.command.is_none());
    let live: Vec<&str> = live.iter().map(String::as_str).collect();
    let after = remarks::without(&after, &remarks_in(now, rewrite.command, &live, rules));
    if options.sample || agrees(&after, &live, rules) { Merge::Written } else { Merge::Conflict }
}
