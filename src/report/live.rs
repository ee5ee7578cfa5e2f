//! Shows progress while guides run, with a line for each step. A terminal also shows what runs at the moment.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

use super::activity::{Activity, Doing};
use super::log::Log;
use super::style::{BOLD, DIM, count, interruption, paint, took};
use super::{Run, details};
use crate::config;
use crate::diagnostic::Diagnostic;
use crate::guide::Step;
use crate::page::Source;
use crate::record::Verdict;
use crate::scheduler::printed;
use crate::verify::{Audience, Outcome, Progress, StepOutcome};

const LONGEST_TITLE: usize = 70;

pub struct Display {
    /// This is `None` unless the output is a terminal.
    spinner: Option<ProgressBar>,
    activity: Arc<Mutex<Activity>>,
    /// This is standard output, or standard error if a report is written to standard output.
    stream: Mutex<Box<dyn Write + Send>>,
    log: Mutex<Log<Line>>,
}

enum Line {
    Text(String),
    Diagnostic(Diagnostic),
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn spinner(target: ProgressDrawTarget, activity: Arc<Mutex<Activity>>) -> ProgressBar {
    let draw = move |_: &ProgressState, out: &mut dyn std::fmt::Write| {
        let lines = locked(&activity).lines(Instant::now());
        let _ = out.write_str(&Vec::from_iter(lines.iter().map(|line| cut(line, 2 * LONGEST_TITLE))).join("\n"));
    };
    let style = ProgressStyle::with_template("{activity}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::with_draw_target(None, target).with_style(style.with_key("activity", draw))
}

fn cut(text: &str, longest: usize) -> String {
    text.char_indices().nth(longest).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

impl Display {
    pub fn new(to_stderr: bool) -> Self {
        let is_tty = if to_stderr { std::io::stderr().is_terminal() } else { std::io::stdout().is_terminal() };
        let target = if to_stderr { ProgressDrawTarget::stderr } else { ProgressDrawTarget::stdout };
        let activity = Arc::<Mutex<Activity>>::default();
        let spinner = is_tty.then(|| spinner(target(), activity.clone())).filter(|spinner| !spinner.is_hidden());
        spinner.iter().for_each(|spinner| spinner.enable_steady_tick(Duration::from_millis(100)));
        let stream: Box<dyn Write + Send> =
            if to_stderr { Box::new(anstream::stderr()) } else { Box::new(anstream::stdout()) };
        Self { spinner, activity, stream: Mutex::new(stream), log: Mutex::new(Log::new()) }
    }

    pub fn say(&self, text: &str) {
        self.above_spinner(|| drop(locked(&self.stream).write_all(format!("{text}\n").as_bytes())));
    }

    pub fn tell(&self, diagnostic: &Diagnostic) {
        self.above_spinner(|| diagnostic.print());
    }

    fn above_spinner(&self, print: impl FnOnce()) {
        match &self.spinner {
            Some(spinner) => spinner.suspend(print),
            None => print(),
        }
    }

    fn log(&self, place: usize, lines: Vec<Line>, closes: bool) {
        let mut log = locked(&self.log);
        for line in log.add(place, lines, closes) {
            match line {
                Line::Text(text) => self.say(&text),
                Line::Diagnostic(diagnostic) => self.tell(&diagnostic),
            }
        }
    }

    /// Sums up one run under `--watch`. If an allocation is being kept, `idle` says for how long.
    pub fn await_save(&self, outcome: &Outcome, progress: &dyn Progress, idle: Option<config::Duration>) {
        let result = match outcome.runs.iter().find(|guide_run| !guide_run.steps.is_empty()) {
            Some(guide_run) => {
                let verdict = guide_run.verdict().name();
                format!(
                    "{}, {} in {}",
                    paint(verdict, verdict),
                    count(guide_run.steps.len(), "step"),
                    took(guide_run.seconds)
                )
            }
            None => "no step has changed".to_owned(),
        };
        let kept = idle.map(|idle| format!(" The allocation is kept for {idle}.")).unwrap_or_default();
        self.say(&format!("Draft: {result}. Nothing is recorded.{kept} Save to run again, or press Ctrl-C.\n"));
        if self.spinner.is_some() {
            progress.note("waiting for a save");
        }
    }

    /// Prints the last line of a run, with the count of each verdict.
    pub fn sum_up(&self, Run { outcomes, signal }: Run, seconds: f64) {
        let steps: Vec<&StepOutcome> =
            outcomes.iter().flat_map(|outcome| &outcome.runs).flat_map(|guide_run| &guide_run.steps).collect();
        let tally = Verdict::ALL.map(|verdict| {
            let number = steps.iter().filter(|step| step.record.verdict == verdict).count();
            paint(if number > 0 { verdict.name() } else { "" }, &format!("{number} {}", verdict.name()))
        });
        let unstarted = outcomes.iter().filter(|outcome| outcome.runs.is_empty()).count();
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
    fn expect(&self, pieces: usize) {
        locked(&self.activity).left = pieces;
    }

    fn piece(&self, place: usize, path: &str, heading: Option<&str>) -> impl Progress {
        let lines = GuideLines { display: self, place, path: path.to_owned() };
        heading.into_iter().for_each(|heading| lines.say(format!("{BOLD}{path}{BOLD:#} on {heading}")));
        let mut activity = locked(&self.activity);
        activity.left = activity.left.saturating_sub(1);
        let (title, note) = Default::default();
        activity.open.insert(place, Doing { place: path.to_owned(), title, note, since: Instant::now() });
        lines
    }

    fn conclude(&self, place: usize, outcome: &Outcome, source: &Source) {
        let mut lines = Vec::from_iter(outcome.runs.iter().flat_map(|guide_run| details::of_run(guide_run, source)));
        lines.extend(outcome.changes.iter().map(|change| format!("  since its last pass: {change}")));
        lines.extend(outcome.updated.then(|| format!("  updated {}", outcome.path)));
        let warnings = outcome.runs.iter().flat_map(|guide_run| &guide_run.warnings).map(Diagnostic::warning);
        let diagnostics = warnings.chain(outcome.refusal.clone()).chain(outcome.error.clone());
        let lines = lines.into_iter().chain([String::new()]).map(Line::Text);
        self.log(place, lines.chain(diagnostics.map(Line::Diagnostic)).collect(), true);
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.spinner.iter().for_each(ProgressBar::finish_and_clear);
    }
}

struct GuideLines<'a> {
    display: &'a Display,
    /// In the log.
    place: usize,
    path: String,
}

impl GuideLines<'_> {
    fn say(&self, text: String) {
        self.display.log(self.place, vec![Line::Text(text)], false);
    }

    fn change<T>(&self, change: impl FnOnce(&mut Doing) -> T) -> Option<T> {
        locked(&self.display.activity).open.get_mut(&self.place).map(change)
    }
}

impl Progress for GuideLines<'_> {
    fn begin(&self, step: &Step) {
        let place = format!("{}:{}", self.path, step.line);
        self.change(|doing| *doing = Doing { place, title: step.title(), note: String::new(), since: Instant::now() });
    }

    /// A log gets it only while it is news.
    fn note(&self, note: &str) {
        let is_new = self.change(|doing| std::mem::replace(&mut doing.note, note.to_owned()) != note) == Some(true);
        let is_told = is_new && self.display.spinner.is_none() && !note.is_empty() && !printed::has_no_reason(note);
        if is_told && locked(&self.display.log).is_due(self.place) {
            self.say(format!("  {DIM}waiting     {}: {note}{DIM:#}", self.path));
        }
    }

    fn end(&self, step: &StepOutcome) {
        let is_flaky = step.record.verdict == Verdict::Pass && step.record.is_flaky();
        let verdict = if is_flaky { "flaky" } else { step.record.verdict.name() };
        let title = cut(&step.title, LONGEST_TITLE);
        let evidence = step.record.evidence.as_ref();
        let skipped = step.record.reason.as_deref().filter(|_| step.record.verdict == Verdict::Skip);
        let slow = evidence.filter(|evidence| evidence.seconds >= 0.1).map(|evidence| took(evidence.seconds));
        let tries = step.record.failed_tries().len() + 1;
        let tries = (tries > 1).then(|| format!("on try {tries}"));
        let asides =
            [skipped, tries.as_deref(), evidence.and_then(|evidence| evidence.extent.caveat()), slow.as_deref()];
        let asides: String = asides.into_iter().flatten().map(|aside| format!("  {DIM}{aside}{DIM:#}")).collect();
        self.say(format!(
            "  {} {DIM}{:>4}{DIM:#}  {title}{asides}",
            paint(verdict, &format!("{verdict:<11}")),
            step.record.line
        ));
        details::warnings(&self.path, step).for_each(|line| self.say(line));
    }

    fn retry(&self, failed: &StepOutcome) {
        let (number, reason) = (failed.record.failed_tries().len() + 1, failed.record.reason.as_deref());
        let place = format!("{}:{}", self.path, failed.record.line);
        self.say(format!("  {DIM}retrying    {place}: try {number} failed: {}{DIM:#}", reason.unwrap_or_default()));
    }

    fn make_way(&self, failed: &StepOutcome, visit: &mut dyn FnMut()) {
        let reason = paint("error", failed.record.reason.as_deref().unwrap_or_default());
        let lines: Vec<String> = [format!("\n{reason}")].into_iter().chain(details::end_of_output(failed)).collect();
        self.display.say(&lines.join("\n"));
        self.display.say("\nThis is the guide's own shell. Type `exit` or Ctrl-D to leave it and clean up.");
        self.display.above_spinner(visit);
    }
}

impl Drop for GuideLines<'_> {
    fn drop(&mut self) {
        locked(&self.display.activity).open.remove(&self.place);
        self.display.log(self.place, Vec::new(), true);
    }
}
