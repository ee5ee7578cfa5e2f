//! `adopt --try`: runs the proposed steps on a cluster, and weakens those that fail, until all that are left have passed
//! twice.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::marker::{Choice, Kind};
use super::memory::{Learnt, Memory, Output};
use super::placeholders::{Placeholders, is_filled};
use super::site::{Adoption, Pages};
use super::subject::Adopted;
use crate::audit::page::Page;
use crate::config::{self, Config};
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Action, Entry, Intent, Step, lost_command};
use crate::page::Source;
use crate::record::Verdict;
use crate::verify::{self, Access, Audience, Outcome, Plan, Progress, Request, Spread, StepOutcome, signals};

/// A step that takes longer outside a job is no guest for a login node.
const ON_THE_LOGIN_NODE: Duration = Duration::from_mins(1);
/// Each round can uncover the next failure of a part that a failed shell has blocked.
const MOST_ROUNDS: usize = 12;
/// What is learnt is stored after so many pages.
const BATCH: usize = 50;

/// The account's own project, partition, user and group, by the placeholders that stand for them on the pages.
pub fn own_values(access: &Access, pages: &Pages) -> Result<BTreeMap<String, String>> {
    let values = access.own_values()?;
    let blocks = pages.chosen.iter().flat_map(|page| page.code().map(move |listing| Placeholders::of(page, listing)));
    let wanted = blocks.flat_map(Placeholders::of_the_reader).filter(|(text, _)| !is_filled(access.config, text));
    Ok(wanted.filter_map(|(text, what)| Some((text, values.get(what)?.clone()))).collect())
}

/// The parts of one page that have not passed yet.
struct Trial {
    page: usize,
    parts: Vec<Part>,
}

struct Part {
    digest: String,
    /// The hash of each step, and for a new one the index of its choice.
    steps: Vec<(String, Option<usize>)>,
}

impl Adoption<'_> {
    /// Returns how many blocks the cluster kept from being judged. It stops early after a signal.
    pub fn try_on(&mut self, access: &Access) -> Result<usize> {
        let (config, request) = (self.rules.config, Request { is_adopting: true, ..Request::default() });
        self.rules.memory = std::mem::take(&mut self.rules.memory).resumed(config, &access.cluster.name);
        self.rules.is_trying = true;
        for round in 1.. {
            self.choose();
            let (mut trials, mut plans, mut is_done) = (Vec::new(), Vec::new(), true);
            for (number, adopted) in self.pages.iter().enumerate() {
                let Some((trial, page)) = untried(config, number, adopted, &self.rules.memory)? else { continue };
                let refused = |error: Diagnostic| error.message;
                let plan = page
                    .guide
                    .clone()
                    .and_then(|guide| Plan::new(access, &request, page.source.clone(), guide))
                    .map_err(refused);
                is_done = false;
                match plan.and_then(|plan| {
                    if round > MOST_ROUNDS { Err("it did not come to pass".to_owned()) } else { Ok(plan) }
                }) {
                    Ok(plan) => {
                        trials.push(trial);
                        plans.push(plan);
                    }
                    Err(reason) => trial
                        .parts
                        .iter()
                        .for_each(|part| postpone(adopted, &part.steps, &reason, &mut self.rules.memory)),
                }
            }
            if is_done {
                break;
            }
            for (number, (plans, trials)) in plans.chunks_mut(BATCH).zip(trials.chunks(BATCH)).enumerate() {
                let title = format!("Round {round} on {}, from page {}", access.cluster.name, number * BATCH + 1);
                self.run_twice(access, plans, trials, &title);
                self.rules.memory.save(config)?;
                if signals::received().is_some() {
                    return Ok(0);
                }
            }
        }
        Ok(self.rules.memory.blocks.values().filter(|learnt| learnt.postponed.is_some()).count())
    }

    fn run_twice(&mut self, access: &Access, plans: &mut [Plan], trials: &[Trial], title: &str) {
        let first = run(access, plans, title);
        // Only what has passed needs its second run.
        for ((plan, trial), outcomes) in plans.iter_mut().zip(trials).zip(&first) {
            let mut have_passed =
                trial.parts.iter().map(|part| part.steps.iter().all(|(hash, _)| went_well(outcomes.get(hash))));
            plan.guide.parts.retain(|_| have_passed.next() == Some(true));
        }
        let second = run(access, plans, &format!("{title}, again"));
        for ((trial, first), second) in trials.iter().zip(&first).zip(&second) {
            for part in &trial.parts {
                learn(&self.pages[trial.page], part, [first, second], &access.cluster.name, &mut self.rules.memory);
            }
        }
    }
}

/// The page with its directives, and with only those parts in its guide that have a new step and have not passed.
fn untried(config: &Config, number: usize, adopted: &Adopted, memory: &Memory) -> Result<Option<(Trial, Page)>> {
    if !adopted.choices.iter().any(|(_, choice)| choice.is_step()) {
        return Ok(None);
    }
    let mut page = Page::of(config, adopted.page.source.edited(adopted.edits(usize::MAX)))?;
    let hash_of = |(place, (index, _)): (usize, &(usize, Choice))| {
        Some((page.step_of(&page.listings[*index])?.hash.clone(), place))
    };
    let new: HashMap<String, usize> = adopted.choices.iter().enumerate().filter_map(hash_of).collect();
    let (guide, mut parts) = (page.guide.as_mut().map_err(|error| error.clone())?, Vec::new());
    guide.parts.retain(|part| {
        let (mut digest, mut steps, mut has_job) = (blake3::Hasher::new(), Vec::new(), false);
        for index in
            part.entries.iter().filter_map(|entry| if let Entry::Step(index) = entry { Some(*index) } else { None })
        {
            let (step, place) = (&guide.steps[index], new.get(&guide.steps[index].hash).copied());
            // What has been learnt of the output changes a directive, but not what runs.
            let name = place.map(|place| &adopted.choices[place]).map_or(step.code(), |(index, choice)| {
                format!(
                    "{} {:?} {:?} {} {}",
                    adopted.keys[*index],
                    choice.kind,
                    choice.directory,
                    choice.logs_in,
                    step.options.needs.len()
                )
            });
            digest.update(name.as_bytes()).update(b"\0");
            steps.push((step.hash.clone(), place));
            let intent = Intent::of(&step.code(), &config.settings.shells);
            has_job |= intent.names_job() || intent.depth_change() > 0;
            if place.is_some() && !has_job && step.action != Action::Submit {
                guide.steps[index].options.timeout = config::Duration(ON_THE_LOGIN_NODE);
            }
        }
        let digest = digest.finalize().to_hex()[..24].to_owned();
        let is_due = !memory.passed.contains(&digest) && steps.iter().any(|(_, place)| place.is_some());
        parts.extend(is_due.then_some(Part { digest, steps }));
        is_due
    });
    Ok((!parts.is_empty()).then_some((Trial { page: number, parts }, page)))
}

type Outcomes = HashMap<String, StepOutcome>;

/// For each plan, the outcomes of its steps by their hashes.
fn run(access: &Access, plans: &[Plan], title: &str) -> Vec<Outcomes> {
    let style =
        ProgressStyle::with_template("{msg}: {pos} of {len} parts").unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = Counter(ProgressBar::no_length().with_style(style).with_message(title.to_owned()));
    let outcomes = verify::run_all(access, plans, &Spread::new(access, None, false, Vec::new()), &bar);
    bar.0.finish_and_clear();
    let mut runs: HashMap<String, _> = outcomes.into_iter().map(|outcome| (outcome.path, outcome.runs)).collect();
    let steps = |plan: &Plan| {
        let steps = runs.remove(&plan.guide.path).into_iter().flatten().flat_map(|run| run.steps);
        steps.map(|step| (step.record.hash.clone(), step)).collect()
    };
    plans.iter().map(steps).collect()
}

/// A step that is for another cluster has no outcome.
fn went_well(outcome: Option<&StepOutcome>) -> bool {
    outcome.is_none_or(|outcome| matches!(outcome.record.verdict, Verdict::Pass | Verdict::Drift | Verdict::Skip))
}

fn postpone(adopted: &Adopted, steps: &[(String, Option<usize>)], reason: &str, memory: &mut Memory) {
    for place in steps.iter().filter_map(|(_, place)| *place) {
        learnt(adopted, place, memory).postponed = Some(format!("it could not be tried: {reason}"));
    }
}

fn learnt<'m>(adopted: &Adopted, place: usize, memory: &'m mut Memory) -> &'m mut Learnt {
    memory.blocks.entry(adopted.keys[adopted.choices[place].0].clone()).or_default()
}

fn learn(adopted: &Adopted, part: &Part, runs: [&Outcomes; 2], cluster: &str, memory: &mut Memory) {
    let (mut has_passed, mut outage) = (true, None);
    for (hash, place) in &part.steps {
        let [first, second] = runs.map(|outcomes| outcomes.get(hash));
        let Some(outcome) = first.filter(|_| !went_well(first)).or(second).or(first) else { continue };
        let (verdict, reason) = (outcome.record.verdict, explanation(outcome));
        has_passed &= went_well(Some(outcome));
        let Some(place) = *place else {
            // New steps must not break the author's own, and nothing runs after one that fails.
            if matches!(verdict, Verdict::Fail | Verdict::Unavailable) {
                return postpone(
                    adopted,
                    &part.steps,
                    &format!("the page's own step `{}` does not pass: {reason}", outcome.title),
                    memory,
                );
            }
            continue;
        };
        let (choice, mut own) = (&adopted.choices[place].1, Learnt::default());
        let is_of_the_start = reason.starts_with("the `[[start]]`") || reason.starts_with("the prerequisite");
        let hides_a_command = outcome.rewrites.iter().any(|rewrite| {
            let live = Vec::from_iter(rewrite.live.iter().map(String::as_str));
            rewrite.command.is_some() && lost_command(rewrite.shown.iter().map(String::as_str), &live).is_some()
        });
        match verdict {
            Verdict::Unavailable | Verdict::Blocked if signals::received().is_some() => return,
            Verdict::Fail | Verdict::Unavailable if is_of_the_start => {
                return postpone(adopted, &part.steps, &reason, memory);
            }
            Verdict::Unavailable => {
                own.postponed = Some(outage.insert(format!("it could not be tried: {reason}")).clone())
            }
            Verdict::Blocked => own.postponed.clone_from(&outage),
            Verdict::Fail if choice.may_need_more => own.needs_earlier_steps = true,
            Verdict::Fail if choice.is(&Kind::Dry) => own.not_tried = Some(format!("{cluster} refuses it: {reason}")),
            Verdict::Fail => own.not_run = Some(format!("it fails on {cluster}: {reason}")),
            Verdict::Skip if choice.has_guesses => own.not_run = Some(format!("it {reason}")),
            Verdict::Drift if hides_a_command => {
                own.not_run = Some("a line of its output looks like a command".to_owned())
            }
            _ if [first, second].iter().flatten().any(|outcome| outcome.record.verdict == Verdict::Drift) => {
                let is_steady = first.map(StepOutcome::output) == second.map(StepOutcome::output);
                own.output = second.map(|_| if is_steady { Output::Differs } else { Output::Varies });
            }
            _ => continue,
        }
        has_passed &= own.not_run.is_none();
        learnt(adopted, place, memory).add(own);
    }
    if has_passed && part.steps.iter().all(|(hash, _)| runs[0].contains_key(hash) == runs[1].contains_key(hash)) {
        memory.passed.insert(part.digest.clone());
    }
}

fn explanation(outcome: &StepOutcome) -> String {
    let cause = outcome.record.cause().filter(|_| outcome.record.verdict == Verdict::Fail);
    cause.or(outcome.record.reason.clone()).unwrap_or_default()
}

/// Shows only how far the run has come. The verdicts of a page that is not yet written would say little.
struct Counter(ProgressBar);

impl Audience for Counter {
    fn expect(&self, pieces: usize) {
        self.0.set_length(pieces as u64);
    }

    fn piece(&self, _: usize, _: &str, _: Option<&str>) -> impl Progress {
        Piece(&self.0)
    }

    fn conclude(&self, _: usize, outcome: &Outcome, _: &Source) {
        let left = outcome
            .runs
            .iter()
            .flat_map(|run| &run.warnings)
            .filter(|warning| warning.starts_with("could not clean up"));
        left.for_each(|warning| self.0.suspend(|| Diagnostic::warning(warning).print()));
    }
}

struct Piece<'a>(&'a ProgressBar);

impl Progress for Piece<'_> {
    fn begin(&self, _: &Step) {}
    fn note(&self, _: &str) {}
    fn end(&self, _: &StepOutcome) {}
    fn retry(&self, _: &StepOutcome) {}
    fn make_way(&self, _: &StepOutcome, _: &mut dyn FnMut()) {}
}

impl Drop for Piece<'_> {
    fn drop(&mut self) {
        self.0.inc(1);
    }
}
