//! Whether the page shows what a step that has passed really printed.

use regex::Regex;

use crate::bash::Line;
use crate::compare::{self, Names, Rules};
use crate::guide::remarks::{self, Remark};
use crate::guide::{Action, Command, Step, lost_command};
use crate::output::others::{self, OwnedByRun, Reading};
use crate::output::{fold, lines_of, shorten};
use crate::update::rewrite::Rewrite;

/// A step's output as it is published.
pub struct Output<'a> {
    pub texts: &'a [String],
    /// What the command with this index lists.
    pub reading: &'a dyn Fn(usize) -> Option<&'a Reading>,
    /// The hosts, job ids and the like that another run would print differently.
    pub names: &'a dyn Fn() -> Names,
}

#[derive(Clone, Default)]
pub struct Drift {
    pub rewrites: Vec<Rewrite>,
    /// `None` if the page shows nothing that is wrong. It may still lack output.
    pub reason: Option<String>,
}

/// A place for output on the page.
struct Slot<'a> {
    /// The index of the command that the output is below. `None` if it is the output of the whole step.
    command: Option<usize>,
    shown: Vec<&'a str>,
    /// The author's remarks, once they have been taken out of `shown`.
    remarks: Vec<Remark>,
    live: &'a str,
    /// True if the command starts something in the background.
    backgrounds: bool,
}

/// `of_targets` is what the step's tables, facts and pictures lack.
pub fn judge_drift(step: &Step, output: &Output, of_targets: &[Rewrite]) -> Drift {
    let is_text = step.shows_text() || step.targets.iter().all(|target| target.picture().is_some());
    let is_compared = is_text && !step.options.quiet && !step.options.dry;
    let (rewrites, differs) = if is_compared { compare(step, output) } else { Default::default() };
    let reason = (differs || !of_targets.is_empty()).then(|| match of_targets.iter().find_map(Rewrite::removal) {
        Some(rows) => format!("the page differs from the cluster, and would lose {rows}"),
        None if step.has_block() => "the page shows other output".to_owned(),
        None => "the page differs from the cluster".to_owned(),
    });
    Drift { rewrites: [&rewrites, of_targets].concat(), reason }
}

/// What `--update` would write, and whether the page shows anything that is wrong.
fn compare(step: &Step, output: &Output) -> (Vec<Rewrite>, bool) {
    let outputs = output.texts;
    let (options, whole) = (&step.options, outputs.concat());
    let mut slots = slots(step, outputs, &whole);
    if slots.iter().all(|slot| slot.live.lines().eq(slot.shown.iter().copied())) {
        return (Vec::new(), false);
    }
    let names = (output.names)();
    let rules = Rules {
        unordered: options.unordered,
        volatile: &options.volatile,
        names: Some(&names),
        now: jiff::Timestamp::now(),
        ..Rules::default()
    };
    let mut shows_any = false;
    for slot in &mut slots {
        let live = Vec::from_iter(slot.live.lines());
        // A comment right below a command that prints comments is kept, but it may be old output.
        shows_any |= remarks::prints_comments(&live) && slot.shown.first().is_some_and(|line| line.contains('#'));
        slot.remarks = compare::remarks_in(step, slot.command, &live, rules);
        slot.shown = remarks::without(&slot.shown, &slot.remarks);
        shows_any |= slot.shown.iter().any(|line| compare::matters(line));
    }
    // A sample is not compared, unless one of its lines looks like a command. A reader would think that it had run.
    let hides_a_command = |slot: &Slot| {
        slot.command.is_some() && lost_command(slot.shown.iter().copied(), &Vec::from_iter(slot.live.lines())).is_some()
    };
    let stays = if shows_any { options.sample && !slots.iter().any(hides_a_command) } else { options.bare };
    if stays {
        return (Vec::new(), false);
    }
    let rules = Rules { exact: options.exact && shows_any, ..rules };
    let (mut rewrites, mut is_drift) = (Vec::new(), false);
    for slot in slots {
        let outputs = slot.command.map_or(0..outputs.len(), |index| index..index + 1);
        let readings = Vec::from_iter(outputs.filter_map(output.reading));
        let was_out_of_sight = slot.shown.is_empty() && readings.iter().any(|reading| reading.is_cut());
        let rewrite = slot.rewrite(step, rules, &readings);
        is_drift |= shows_any && rewrite.is_some() && !was_out_of_sight;
        rewrites.extend(rewrite);
    }
    (rewrites, is_drift)
}

impl Slot<'_> {
    /// Returns `None` if the page agrees with the live output. `readings` say what its commands list.
    fn rewrite(self, step: &Step, rules: Rules, readings: &[&Reading]) -> Option<Rewrite> {
        let Self { command, shown, remarks, live, backgrounds } = self;
        let held = step.as_shown(&Vec::from_iter(lines_of(live)), command.is_none());
        let mut texts = [shown.join("\n"), held.join("\n")];
        // Other people's rows may push the run's own out of sight.
        for reading in readings.iter().filter(|reading| reading.is_cut() && !shown.is_empty()) {
            texts = texts.map(|text| others::hide(&text, reading, &OwnedByRun::default()).into_owned());
        }
        let volatile: Vec<Regex> =
            rules.volatile.iter().cloned().chain(readings.iter().filter_map(|reading| reading.count())).collect();
        let [page, lines] = texts.each_ref().map(|text| Vec::from_iter(text.lines()));
        if compare::agrees(&page, &lines, Rules { backgrounds, volatile: &volatile, ..rules }) {
            return None;
        }
        let live = shorten(&if step.options.exact { live.to_owned() } else { fold(live) }, step.options.lines);
        let is_excused =
            |line: &usize| shown.len() == live.len() && compare::agrees(&[shown[*line]], &[&live[*line]], rules);
        let mut excused: Vec<usize> = (0..live.len()).filter(is_excused).collect();
        // Each line may be right alone, while their hosts or job ids do not fit together.
        if excused.len() == live.len() {
            excused.clear();
        }
        Some(Rewrite {
            command,
            shown: shown.into_iter().map(str::to_owned).collect(),
            remarks,
            live,
            excused,
            target: None,
        })
    }
}

/// `whole` is all of `outputs` joined together.
fn slots<'a>(step: &'a Step, outputs: &'a [String], whole: &'a str) -> Vec<Slot<'a>> {
    let backgrounds = |command: &Command| command.text.contains('&') && Line::scan(&command.text).backgrounds;
    let slot = |command, live, backgrounds| Slot {
        command,
        shown: step.shown_at(command),
        remarks: Vec::new(),
        live,
        backgrounds,
    };
    match (&step.action, &step.output) {
        (Action::File { .. }, _) => Vec::new(),
        (Action::Transcript(commands), None) => {
            let pairs = commands.iter().zip(outputs).enumerate();
            pairs.map(|(index, (command, live))| slot(Some(index), live.as_str(), backgrounds(command))).collect()
        }
        _ => vec![slot(None, whole, step.commands().iter().any(backgrounds))],
    }
}
