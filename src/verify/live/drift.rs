//! Compares a step's output with what its page shows.

use regex::Regex;

use super::Live;
use super::attempt::{Attempt, Compared};
use crate::bash::Line;
use crate::guide::remarks::{self, Remark};
use crate::guide::{Action, Command, Step, lost_command};
use crate::verify::compare::{self, Kind, Names, Rules};
use crate::verify::others::{self, Own, Reading};
use crate::verify::outcome::Rewrite;
use crate::verify::output::{lines_of, shorten};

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

impl Live<'_> {
    /// The attempt's output as it is published.
    pub(super) fn published(&self, attempt: &Attempt) -> Vec<String> {
        let step = attempt.task.step;
        let outputs = (0..attempt.outputs.len()).map(|index| {
            let output = &self.without_others(attempt, index);
            let command = step.commands().get(index);
            let shown = step.shown_at(command.filter(|_| step.output.is_none()).map(|_| index));
            self.ids.to_page(output, command.map_or("", |command| &command.text), &shown, &self.plan.source.text)
        });
        outputs.collect()
    }

    /// How that output compares with the page.
    pub(super) fn compared(&self, attempt: &Attempt, passed: bool) -> Compared {
        let (step, outputs) = (attempt.task.step, self.published(attempt));
        let (mut rewrites, mut is_drift) =
            if passed && self.is_compared(step) { self.compare(attempt, &outputs) } else { (Vec::new(), false) };
        if passed {
            is_drift |= !attempt.stated.is_empty();
            rewrites.extend(attempt.stated.iter().cloned());
        }
        // A failure is shown with enough of its output to tell why, whatever a pass would show.
        let lines = if passed { step.options.lines } else { step.options.lines.max(60) };
        let shown = outputs.iter().filter(|_| !passed || !step.options.quiet);
        Compared { outputs: shown.map(|output| shorten(output, lines).join("\n")).collect(), rewrites, is_drift }
    }

    /// Whether the page shows this cluster's results for the step.
    pub(super) fn is_shown_cluster(&self, step: &Step) -> bool {
        let primary = self.access.config.settings.primary.as_ref();
        primary.is_none_or(|primary| *primary == self.access.cluster.name) || !step.options.clusters.is_empty()
    }

    /// A picture takes the place of no text.
    fn is_compared(&self, step: &Step) -> bool {
        let is_text = step.targets.iter().all(|target| target.picture().is_some());
        !step.options.quiet && !step.options.dry && self.is_shown_cluster(step) && (is_text || step.shows_text())
    }

    /// What `--update` would write, and whether the page shows anything that is wrong.
    fn compare(&self, attempt: &Attempt, outputs: &[String]) -> (Vec<Rewrite>, bool) {
        let step = attempt.task.step;
        let (options, whole) = (&step.options, outputs.concat());
        let mut slots = slots(step, outputs, &whole);
        if slots.iter().all(|slot| slot.live.lines().eq(slot.shown.iter().copied())) {
            return (Vec::new(), false);
        }
        let names = self.changing_names(attempt);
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
            slot.command.is_some()
                && lost_command(slot.shown.iter().copied(), &Vec::from_iter(slot.live.lines())).is_some()
        };
        if shows_any && options.sample && !slots.iter().any(hides_a_command) {
            return (Vec::new(), false);
        }
        let rules = Rules { exact: options.exact && shows_any, ..rules };
        let (mut rewrites, mut is_drift) = (Vec::new(), false);
        for slot in slots {
            let outputs = slot.command.map_or(0..outputs.len(), |index| index..index + 1);
            let readings =
                Vec::from_iter(outputs.filter_map(|index| Some(&self.listings.of(attempt.number, index)?.reading)));
            let was_out_of_sight = slot.shown.is_empty() && readings.iter().any(|reading| reading.is_cut());
            let rewrite = slot.rewrite(step, rules, &readings);
            is_drift |= shows_any && rewrite.is_some() && !was_out_of_sight;
            rewrites.extend(rewrite);
        }
        (rewrites, is_drift)
    }

    /// This run's hosts, user, job ids and process ids.
    pub(super) fn changing_names(&self, attempt: &Attempt) -> Names {
        let mut names = Names::default();
        self.names.iter().for_each(|name| names.add(Kind::Host, name));
        for job in self.queue.jobs.own.iter().map(|own| &own.job) {
            names.add_job(&job.id.to_string(), &job.nodes, Kind::Host);
            names.add(Kind::Job, &job.own_number);
        }
        // Which tasks of an array share a node is the scheduler's choice, each time anew.
        for job in self.queue.jobs.of(attempt.number).map(|own| &own.job).filter(|job| job.id.task().is_some()) {
            names.add_job(&job.id.to_string(), &job.nodes, Kind::Free);
            self.names.iter().for_each(|name| names.add(Kind::Free, name));
        }
        self.listings.users.iter().for_each(|user| names.add(Kind::Free, user));
        let noted = (0..attempt.outputs.len()).filter_map(|index| self.listings.of(attempt.number, index));
        noted.flat_map(|noted| &noted.processes).for_each(|process| names.add(Kind::Free, &process.number));
        self.ids.on_page_for(&attempt.outputs).for_each(|id| names.add(Kind::Job, id));
        names
    }
}

impl Slot<'_> {
    /// Returns `None` if the page agrees with the live output. `readings` say what its commands list.
    fn rewrite(self, step: &Step, rules: Rules, readings: &[&Reading]) -> Option<Rewrite> {
        let Self { command, shown, remarks, live, backgrounds } = self;
        let held = step.as_shown(&Vec::from_iter(lines_of(live)), command.is_none());
        let mut texts = [shown.join("\n"), held.join("\n")];
        // Other people's rows may push the run's own out of sight.
        for reading in readings.iter().filter(|reading| reading.is_cut() && !shown.is_empty()) {
            texts = texts.map(|text| others::hide(&text, reading, &Own::default()).into_owned());
        }
        let volatile: Vec<Regex> =
            rules.volatile.iter().cloned().chain(readings.iter().filter_map(|reading| reading.count())).collect();
        let [page, lines] = texts.each_ref().map(|text| Vec::from_iter(text.lines()));
        if compare::agrees(&page, &lines, Rules { backgrounds, volatile: &volatile, ..rules }) {
            return None;
        }
        let live = shorten(live, step.options.lines);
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
