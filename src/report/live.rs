//! Shows progress while guides run, with a line for each step. A terminal also gets a spinner, and a log plain lines.

use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::style::{BOLD, DIM, count, interruption, paint, took};
use super::{Run, details};
use crate::config;
use crate::diagnostic::Diagnostic;
use crate::guide::Step;
use crate::page::Source;
use crate::record::{GuideVerdict, Verdict};
use crate::scheduler::printed;
use crate::verify::{Audience, Outcome, Progress, StepOutcome};

const LONGEST_TITLE: usize = 70;

pub struct Display {
    /// This is `None` unless the output is a terminal.
    spinners: Option<MultiProgress>,
    /// This is standard output, or standard error if a report is written to standard output.
    stream: Mutex<Box<dyn Write + Send>>,
    /// True if several guides run at once. Steps then get no lines of their own, which would be mixed up.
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

    /// Sums up one run under `--watch`. If an allocation is being kept, `idle` says for how long.
    pub fn await_save(&self, outcome: &Outcome, progress: &dyn Progress, idle: Option<config::Duration>) {
        let result = match outcome.trials.iter().find(|trial| !trial.steps.is_empty()) {
            Some(trial) => {
                let verdict = trial.verdict().name();
                format!("{}, {} in {}", paint(verdict, verdict), count(trial.steps.len(), "step"), took(trial.seconds))
            }
            None => "no step has changed".to_owned(),
        };
        let kept = idle.map(|idle| format!(" The allocation is kept for {idle}.")).unwrap_or_default();
        self.say(&format!("Draft: {result}. Nothing is recorded.{kept} Save to run again, or press Ctrl-C.\n"));
        if self.spinners.is_some() {
            progress.note("waiting for a save");
        }
    }

    /// Prints the last line of a run, with the count of each verdict.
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
        let flaky = match steps.iter().filter(|step| step.record.is_flaky()).count() {
            0 => String::new(),
            number => paint("flaky", &format!("; {number} flaky")),
        };
        let interrupted = signal.map(|signal| paint("unavailable", &format!("; {}", interruption(signal))));
        let interrupted = interrupted.unwrap_or_default();
        self.say(&format!(
            "{}, {} in {}: {}{flaky}{warnings}{unstarted}{interrupted}",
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
                let is_flaky = trial.verdict() <= GuideVerdict::Partial && trial.is_flaky();
                let verdict = if is_flaky { "flaky" } else { trial.verdict().name() };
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
    /// The title of the current step, and the last progress message about it.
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
        let is_flaky = step.record.verdict == Verdict::Pass && step.record.is_flaky();
        let verdict = if is_flaky { "flaky" } else { step.record.verdict.name() };
        let title = match step.title.char_indices().nth(LONGEST_TITLE) {
            Some((end, _)) => format!("{}…", &step.title[..end]),
            None => step.title.clone(),
        };
        let evidence = step.record.evidence.as_ref();
        let skipped = step.record.reason.as_deref().filter(|_| step.record.verdict == Verdict::Skip);
        let slow = evidence.filter(|evidence| evidence.seconds >= 0.1).map(|evidence| took(evidence.seconds));
        let tries = step.record.failed_tries().len() + 1;
        let tries = (tries > 1).then(|| format!("on try {tries}"));
        let asides =
            [skipped, tries.as_deref(), evidence.and_then(|evidence| evidence.extent.caveat()), slow.as_deref()];
        let asides: String = asides.into_iter().flatten().map(|aside| format!("  {DIM}{aside}{DIM:#}")).collect();
        self.display.say(&format!(
            "  {} {DIM}{:>4}{DIM:#}  {title}{asides}",
            paint(verdict, &format!("{verdict:<11}")),
            step.record.line
        ));
        details::warnings(&self.path, step).for_each(|line| self.display.say(&line));
    }

    fn retry(&self, failed: &StepOutcome) {
        let (number, reason) = (failed.record.failed_tries().len() + 1, failed.record.reason.as_deref());
        let place = format!("{}:{}", self.path, failed.record.line);
        self.display
            .say(&format!("  {DIM}retrying    {place}: try {number} failed: {}{DIM:#}", reason.unwrap_or_default()));
    }

    fn make_way(&self, failed: &StepOutcome, visit: &mut dyn FnMut()) {
        let reason = paint("error", failed.record.reason.as_deref().unwrap_or_default());
        let lines: Vec<String> = [format!("\n{reason}")].into_iter().chain(details::end_of_output(failed)).collect();
        self.display.say(&lines.join("\n"));
        self.display.say("\nThis is the guide's own shell. Type `exit` or Ctrl-D to leave it and clean up.");
        self.display.above_spinners(visit);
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
