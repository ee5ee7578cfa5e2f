//! `verify --watch`: runs a guide again after each edit, in the shell that the last run left open.
//!
//! Such a run is called a draft. It is never recorded, because a step may pass only thanks to what an earlier version
//! of the guide did.

mod held;
mod key;

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use jiff::Timestamp;

use super::steps::Steps;
use super::{Access, GuideRun, Plan, Progress, outcome, signals};
use crate::record::Verdict;
use held::Held;
use key::Key;

pub struct Draft<'a> {
    access: &'a Access<'a>,
    progress: &'a dyn Progress,
    /// The part that ran last, with its shell.
    held: Option<Held<'a>>,
    /// The parts that have passed and been closed. They do not run again unless they change.
    passed: HashSet<Vec<Key>>,
    /// The parts of the guide as it was last run.
    parts: Vec<Vec<Key>>,
    /// The last verdict of each step, by its hash.
    verdicts: HashMap<String, Verdict>,
}

impl<'a> Draft<'a> {
    pub fn new(access: &'a Access<'a>, progress: &'a dyn Progress) -> Self {
        Self { access, progress, held: None, passed: HashSet::new(), parts: Vec::new(), verdicts: HashMap::new() }
    }

    /// Whether `plan` has other steps than the guide that was last run.
    pub fn differs_from(&self, plan: &Plan) -> bool {
        !plan.parts().iter().map(|items| Key::of_all(items)).eq(self.parts.iter().cloned())
    }

    /// Runs the steps that have changed or not passed, as far as the first failure. The run holds only those.
    pub fn run(&mut self, plan: Plan<'a>) -> GuideRun {
        // The open shell refers to its plan for as long as the program runs.
        let plan: &'a Plan<'a> = Box::leak(Box::new(plan));
        let (began, mut steps) = (Instant::now(), Steps::new(self.progress));
        let mut guide_run = GuideRun { time: Timestamp::now(), ..GuideRun::default() };
        let parts = plan.parts();
        self.parts = parts.iter().map(|items| Key::of_all(items)).collect();
        for (number, items) in parts.into_iter().enumerate() {
            let is_held = self.held.as_ref().is_some_and(|held| held.number == number);
            if !is_held && self.passed.contains(&self.parts[number]) {
                continue;
            }
            if !self.held.as_mut().is_some_and(|held| is_held && held.rewind_for(&items, &mut steps)) {
                guide_run.warnings.extend(self.close_held(&mut steps));
                self.held = Held::open(self.access, plan, (number, &items), &mut steps);
            }
            let Some(held) = &mut self.held else { break };
            guide_run.warnings.extend(held.run(plan, items, &mut steps));
            if !held.has_passed() || signals::received().is_some() {
                break;
            }
        }
        (guide_run.steps, guide_run.seconds) = (steps.finish(), outcome::seconds(began.elapsed()));
        for step in plan.guide.steps_on(plan.cluster) {
            let ran = guide_run.steps.iter().find(|ran| ran.record.hash == step.hash);
            match (ran, self.verdicts.get(&step.hash)) {
                (Some(ran), _) => drop(self.verdicts.insert(step.hash.clone(), ran.record.verdict)),
                (None, Some(old @ (Verdict::Drift | Verdict::Fail))) => {
                    guide_run.warnings.push(format!(
                        "the step at line {} did not run again, and was `{}`",
                        step.line,
                        old.name()
                    ));
                }
                (None, _) => {}
            }
        }
        guide_run
    }

    /// Whether a shell that the guide opened, such as an allocation, is being kept open.
    pub fn holds_a_nested_shell(&self) -> bool {
        self.held.as_ref().is_some_and(Held::is_nested)
    }

    /// Goes back to the login shell. The steps from there on run again after the next save.
    pub fn release(&mut self) -> GuideRun {
        let mut steps = Steps::new(self.progress);
        let is_kept = self.held.as_mut().is_some_and(|held| held.release(&mut steps));
        let warnings = if is_kept { Vec::new() } else { self.close_held(&mut steps) };
        GuideRun { steps: steps.finish(), warnings, ..GuideRun::default() }
    }

    /// Runs the `cleanup` steps that are due, and leaves nothing behind.
    pub fn close(mut self) -> GuideRun {
        let mut steps = Steps::new(self.progress);
        let warnings = self.close_held(&mut steps);
        GuideRun { steps: steps.finish(), warnings, ..GuideRun::default() }
    }

    fn close_held(&mut self, steps: &mut Steps) -> Vec<String> {
        let Some(held) = self.held.take() else { return Vec::new() };
        self.passed.extend(held.has_passed().then(|| held.keys()));
        held.close(steps)
    }
}
