//! One run of a page under `--try`: which of its parts are due, and what their verdicts teach.

use std::collections::HashMap;
use std::time::Duration;

use super::marker::{Choice, Kind};
use super::memory::{Learnt, Memory, Output};
use super::subject::Adopted;
use crate::audit::page::Page;
use crate::config::{self, Cluster, Config};
use crate::diagnostic::Result;
use crate::guide::{Action, Entry, Intent, lost_command};
use crate::record::Verdict;
use crate::verify::{StepOutcome, signals};

/// A step that takes longer is no guest for a login node. In an interactive job it most likely waits for a person, or
/// for the cores that the job's own shell holds.
const IN_A_SHELL: Duration = Duration::from_mins(1);

/// The parts of one page that have not passed yet.
pub struct Trial {
    parts: Vec<Part>,
    /// By the hashes of their steps.
    pub outcomes: HashMap<String, StepOutcome>,
}

struct Part {
    digest: String,
    steps: Vec<Tried>,
}

struct Tried {
    hash: String,
    /// What it runs. That stays the same when its directive changes for what has been learnt of its output.
    name: String,
    code: String,
    /// For a new step, the index of its choice.
    place: Option<usize>,
}

impl Trial {
    /// Also returns the page with its directives, and with only those parts in its guide that are due.
    pub fn of(config: &Config, adopted: &Adopted, memory: &Memory) -> Result<Option<(Self, Page)>> {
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
            let (mut digest, mut steps, mut depth) = (blake3::Hasher::new(), Vec::new(), 0);
            for entry in &part.entries {
                let Entry::Step(index) = entry else {
                    depth = if matches!(entry, Entry::Login) { 0 } else { depth };
                    continue;
                };
                let step = &mut guide.steps[*index];
                let place = new.get(&step.hash).copied();
                let name = place.map(|place| &adopted.choices[place]).map_or(step.code(), |(index, choice)| {
                    let Choice { kind, directory, logs_in, .. } = choice;
                    format!("{} {kind:?} {directory:?} {logs_in} {}", adopted.keys[*index], step.options.needs.len())
                });
                digest.update(name.as_bytes()).update(b"\0");
                steps.push(Tried { hash: step.hash.clone(), name, code: step.code(), place });
                let intent = Intent::of(&step.code(), &config.settings.shells);
                if place.is_some() && !starts_a_job(&intent, depth) && step.action != Action::Submit {
                    step.options.timeout = config::Duration(IN_A_SHELL);
                }
                depth += intent.depth_change();
            }
            let digest = digest.finalize().to_hex()[..24].to_owned();
            let is_due = !memory.passed.contains(&digest) && steps.iter().any(|step| step.place.is_some());
            parts.extend(is_due.then_some(Part { digest, steps }));
            is_due
        });
        Ok((!parts.is_empty()).then_some((Self { parts, outcomes: HashMap::new() }, page)))
    }

    pub fn postpone(&self, adopted: &Adopted, reason: &str, memory: &mut Memory) {
        self.parts.iter().for_each(|part| part.postpone(adopted, reason, memory));
    }

    /// `adopted` must have the choices that the trial was made from.
    pub fn learn(&self, adopted: &Adopted, cluster: &Cluster, memory: &mut Memory) {
        self.parts.iter().for_each(|part| part.learn(adopted, &self.outcomes, cluster, memory));
    }
}

impl Part {
    fn postpone(&self, adopted: &Adopted, reason: &str, memory: &mut Memory) {
        for place in self.steps.iter().filter_map(|step| step.place) {
            learnt(adopted, place, memory).postponed = Some(format!("it could not be tried: {reason}"));
        }
    }

    /// The choices that save a script which `code` names. Each would otherwise be tried next as a step of its own.
    fn scripts_of(&self, adopted: &Adopted, code: &str) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(|step| step.place).filter(move |place| {
            let (index, choice) = &adopted.choices[*place];
            matches!(&choice.kind, Some(Kind::File(name)) if code.contains(name))
                && adopted.page.listings[*index].example.is_shell()
        })
    }

    /// A part is done once it has passed as a whole, with each new step passing for at least the second time.
    fn learn(
        &self,
        adopted: &Adopted,
        outcomes: &HashMap<String, StepOutcome>,
        cluster: &Cluster,
        memory: &mut Memory,
    ) {
        let (spent, cluster) = (cluster.budget.map(|budget| budget.exhausted()), &cluster.name);
        let (mut is_done, mut has_failed, mut outage) = (true, false, None);
        for Tried { hash, name, code, place } in &self.steps {
            // A step that is for another cluster has no outcome.
            let Some(outcome) = outcomes.get(hash) else { continue };
            let (verdict, reason) = (outcome.record.verdict, explanation(outcome));
            let went_well = matches!(verdict, Verdict::Pass | Verdict::Drift | Verdict::Skip);
            if !went_well && signals::received().is_some() {
                return;
            }
            is_done &= went_well;
            let Some(place) = *place else {
                // New steps must not break the author's own, and nothing runs after one that fails.
                if matches!(verdict, Verdict::Fail | Verdict::Unavailable) {
                    let reason = format!("the page's own step `{}` does not pass: {reason}", outcome.title);
                    return self.postpone(adopted, &reason, memory);
                }
                continue;
            };
            let (choice, mut own) = (&adopted.choices[place].1, Learnt::default());
            let printed = blake3::hash(outcome.output().as_bytes());
            let before = went_well.then(|| memory.printed.insert(name.clone(), printed)).flatten();
            let is_of_the_start = reason.starts_with("the `[[start]]`") || reason.starts_with("the prerequisite");
            // What an earlier step leaves would hardly make it faster, and nobody should wait for it twice.
            let is_too_slow = verdict == Verdict::Fail && reason.contains("timed out after");
            for script in self.scripts_of(adopted, code).filter(|_| is_too_slow) {
                learnt(adopted, script, memory).not_run = Some(format!("it fails on {cluster}: {reason}"));
            }
            match verdict {
                Verdict::Fail | Verdict::Unavailable if is_of_the_start => {
                    return self.postpone(adopted, &reason, memory);
                }
                // Once the hours are spent, the scheduler can still check a job.
                Verdict::Unavailable if spent.as_ref().is_some_and(|spent| reason.contains(spent)) => {
                    own.not_run = Some(reason)
                }
                // The step that failed may have left the shell stuck. The next run is without it.
                Verdict::Unavailable if has_failed => {}
                Verdict::Unavailable => {
                    own.postponed = Some(outage.insert(format!("it could not be tried: {reason}")).clone())
                }
                Verdict::Blocked => own.postponed.clone_from(&outage),
                Verdict::Fail if choice.may_need_more && !is_too_slow => own.needs_earlier_steps = true,
                Verdict::Fail if choice.is(&Kind::Dry) => {
                    own.not_tried = Some(format!("{cluster} refuses it: {reason}"))
                }
                Verdict::Fail => own.not_run = Some(format!("it fails on {cluster}: {reason}")),
                Verdict::Skip if choice.has_guesses => own.not_run = Some(format!("it {reason}")),
                Verdict::Drift if hides_a_command(outcome) => {
                    own.not_run = Some("a line of its output looks like a command".to_owned())
                }
                _ if verdict == Verdict::Drift || choice.learnt.output == Some(Output::Differs) => {
                    let varies = before.is_some_and(|before| before != printed);
                    own.output = Some(if varies { Output::Varies } else { Output::Differs });
                }
                _ => {}
            }
            has_failed |= verdict == Verdict::Fail;
            is_done &= before.is_some() && own.not_run.is_none();
            if own != Learnt::default() {
                learnt(adopted, place, memory).add(own);
            }
        }
        if is_done {
            memory.passed.insert(self.digest.clone());
        }
    }
}

/// `depth` is how many shells are open. Within an allocation, only a batch job is a new one.
fn starts_a_job(intent: &Intent, depth: isize) -> bool {
    intent.names_submit() || depth == 0 && (intent.names_job() || intent.depth_change() > 0)
}

fn learnt<'m>(adopted: &Adopted, place: usize, memory: &'m mut Memory) -> &'m mut Learnt {
    memory.blocks.entry(adopted.keys[adopted.choices[place].0].clone()).or_default()
}

fn hides_a_command(outcome: &StepOutcome) -> bool {
    outcome.rewrites.iter().any(|rewrite| {
        let live = Vec::from_iter(rewrite.live.iter().map(String::as_str));
        rewrite.command.is_some() && lost_command(rewrite.shown.iter().map(String::as_str), &live).is_some()
    })
}

fn explanation(outcome: &StepOutcome) -> String {
    let record = &outcome.record;
    match record.verdict {
        Verdict::Fail => record.cause().unwrap_or_else(|| record.explanation(None)),
        _ => record.reason.clone().unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Intent, starts_a_job};

    #[test]
    fn only_a_step_that_starts_a_job_gets_more_than_a_minute() {
        let at_each_depth = |code| [0, 1].map(|depth| starts_a_job(&Intent::of(code, &[]), depth));
        assert_eq!(at_each_depth("sbatch job.sh"), [true, true]);
        assert_eq!(at_each_depth("srun ./hello"), [true, false]);
        assert_eq!(at_each_depth("./hello"), [false, false]);
    }
}
