//! The terminal while guides run: a line for each step, under a spinner on a tty and plain in a log.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::style::{BOLD, DIM, count, interruption, paint, took};
use super::{Run, details};
use crate::diagnostic::Diagnostic;
use crate::guide::Step;
use crate::page::Source;
use crate::record::Verdict;
use crate::scheduler::printed;
use crate::verify::{Audience, Outcome, Progress, StepOutcome};

const LONGEST_TITLE: usize = 70;

pub struct Display {
    /// Set on a tty.
    spinners: Option<MultiProgress>,
    /// Standard output, unless a report takes that.
    stream: Mutex<Box<dyn Write + Send>>,
    /// Several guides run at once, so that a line for each step would be a jumble.
    is_crowded: bool,
}

impl Display {
    pub fn new(to_stderr: bool, is_crowded: bool) -> Self {
        let is_tty = if to_stderr { std::io::stderr().is_terminal() } else { std::io::stdout().is_terminal() };
        let target = if to_stderr { ProgressDrawTarget::stderr } else { ProgressDrawTarget::stdout };
        let spinners =
            is_tty.then(|| MultiProgress::with_draw_target(target())).filter(|spinners| !spinners.is_hidden());
        let stream: Box<dyn Write + Send> =
            if to_stderr { Box::new(anstream::stderr()) } else { Box::new(anstream::stdout()) };
        Self { spinners, stream: Mutex::new(stream), is_crowded }
    }

    pub fn say(&self, text: &str) {
        let text = format!("{text}\n");
        self.above_spinners(|| drop(self.stream.lock().map(|mut stream| stream.write_all(text.as_bytes()))));
    }

    pub fn tell(&self, diagnostic: &Diagnostic) {
        self.above_spinners(|| diagnostic.print());
    }

    fn above_spinners(&self, print: impl FnOnce()) {
        match &self.spinners {
            Some(spinners) => spinners.suspend(print),
            None => print(),
        }
    }

    /// Counts every verdict.
    pub fn sum_up(&self, Run { outcomes, signal }: Run, seconds: f64) {
        let steps: Vec<&StepOutcome> =
            outcomes.iter().flat_map(|outcome| &outcome.trials).flat_map(|trial| &trial.steps).collect();
        let tally = Verdict::ALL.map(|verdict| {
            let number = steps.iter().filter(|step| step.record.verdict == verdict).count();
            paint(if number > 0 { verdict.name() } else { "" }, &format!("{number} {}", verdict.name()))
        });
        let unstarted = outcomes.iter().filter(|outcome| outcome.trials.is_empty()).count();
        let unstarted = if unstarted > 0 {
            paint("error", &format!("; {} could not start", count(unstarted, "guide")))
        } else {
            String::new()
        };
        let warnings = match steps.iter().map(|step| step.record.warnings().len()).sum() {
            0 => String::new(),
            number => paint("warning", &format!("; {}", count(number, "warning"))),
        };
        let interrupted = signal.map(|signal| paint("unavailable", &format!("; {}", interruption(signal))));
        let interrupted = interrupted.unwrap_or_default();
        self.say(&format!(
            "{}, {} in {}: {}{warnings}{unstarted}{interrupted}",
            count(outcomes.len(), "guide"),
            count(steps.len(), "step"),
            took(seconds),
            tally.join(", ")
        ));
    }
}

impl Audience for Display {
    fn guide(&self, path: &str, place: &str) -> impl Progress {
        if !self.is_crowded {
            self.say(&format!("{BOLD}{path}{BOLD:#} on {place}"));
        }
        let spinner = self.spinners.as_ref().map(|spinners| {
            let style = ProgressStyle::with_template("  {spinner} {elapsed:>4} {prefix} {wide_msg}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            let spinner = spinners.add(ProgressBar::new_spinner().with_style(style).with_prefix(path.to_owned()));
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        });
        GuideLines { display: self, path: path.to_owned(), spinner, note: RefCell::default() }
    }

    fn conclude(&self, outcome: &Outcome, source: &Source) {
        let mut lines = Vec::new();
        for trial in &outcome.trials {
            let place = trial.node.as_ref().unwrap_or(&outcome.cluster);
            if self.is_crowded {
                let verdict = trial.verdict().name();
                let extent = format!("{} in {}", count(trial.steps.len(), "step"), took(trial.seconds));
                lines.push(format!(
                    "{} {} on {place}  {DIM}{extent}{DIM:#}",
                    paint(verdict, &format!("{verdict:<11}")),
                    outcome.path
                ));
                lines.extend(trial.steps.iter().flat_map(|step| details::warnings(&outcome.path, step)));
            }
            lines.extend(details::of_trial(trial, source));
        }
        lines.extend(outcome.changes.iter().map(|change| format!("  since its last pass: {change}")));
        lines.extend(outcome.updated.then(|| format!("  updated {}", outcome.path)));
        lines.extend((!self.is_crowded).then(String::new));
        if !lines.is_empty() {
            self.say(&lines.join("\n"));
        }
        let warnings = outcome.trials.iter().flat_map(|trial| &trial.warnings).map(Diagnostic::warning);
        warnings
            .chain(outcome.refusal.clone())
            .chain(outcome.error.clone())
            .for_each(|diagnostic| self.tell(&diagnostic));
    }

    fn pass_over(&self, outcome: &Outcome) {
        let verdict = paint("unavailable", "unavailable");
        self.say(&format!("{verdict} {}  {DIM}interrupted before it began{DIM:#}", outcome.path));
    }
}

struct GuideLines<'a> {
    display: &'a Display,
    path: String,
    spinner: Option<ProgressBar>,
    /// The step in hand, and the last note on it.
    note: RefCell<(String, String)>,
}

impl Progress for GuideLines<'_> {
    fn begin(&self, step: &Step) {
        if let Some(spinner) = &self.spinner {
            spinner.reset_elapsed();
            spinner.set_prefix(format!("{}:{}", self.path, step.line));
            spinner.set_message(step.title());
            self.note.borrow_mut().0 = step.title();
        }
    }

    fn note(&self, note: &str) {
        let (title, last) = &mut *self.note.borrow_mut();
        if last == note {
            return;
        }
        note.clone_into(last);
        match &self.spinner {
            Some(spinner) => spinner.set_message(if note.is_empty() { title.clone() } else { note.to_owned() }),
            None if note.is_empty() || printed::has_no_reason(note) => {}
            None => self.display.say(&format!("  {DIM}waiting     {}: {note}{DIM:#}", self.path)),
        }
    }

    fn end(&self, step: &StepOutcome) {
        if self.display.is_crowded {
            return;
        }
        let verdict = step.record.verdict.name();
        let title = match step.title.char_indices().nth(LONGEST_TITLE) {
            Some((end, _)) => format!("{}…", &step.title[..end]),
            None => step.title.clone(),
        };
        let evidence = step.record.evidence.as_ref();
        let skipped = step.record.reason.as_deref().filter(|_| step.record.verdict == Verdict::Skip);
        let slow = evidence.filter(|evidence| evidence.seconds >= 0.1).map(|evidence| took(evidence.seconds));
        let asides = [skipped, evidence.and_then(|evidence| evidence.extent.caveat()), slow.as_deref()];
        let asides: String = asides.into_iter().flatten().map(|aside| format!("  {DIM}{aside}{DIM:#}")).collect();
        self.display.say(&format!(
            "  {} {DIM}{:>4}{DIM:#}  {title}{asides}",
            paint(verdict, &format!("{verdict:<11}")),
            step.record.line
        ));
        details::warnings(&self.path, step).for_each(|line| self.display.say(&line));
    }
}

impl Drop for GuideLines<'_> {
    fn drop(&mut self) {
        if let Some((spinner, spinners)) = self.spinner.as_ref().zip(self.display.spinners.as_ref()) {
            spinner.finish_and_clear();
            spinners.remove(spinner);
        }
    }
}
