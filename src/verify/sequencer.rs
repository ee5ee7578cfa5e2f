//! Decides what happens next in one part of a guide: what runs, what is skipped or blocked, and what still cleans up.
//! It touches no shell itself: it gives orders, and is told how they went.

use std::collections::{HashMap, VecDeque};

use super::Stop;
use super::plan::LeftOut;

/// What the sequencer needs to know about one step.
#[derive(Clone, Debug, Default)]
pub struct PlannedStep {
    pub page: String,
    pub line: usize,
    /// False for a step of a prerequisite.
    pub is_own: bool,
    pub id: Option<String>,
    pub cleanup: Option<String>,
    /// True if the step first waits for all jobs that are still running.
    pub waits: bool,
    /// True if its failure blocks no other step.
    pub stands_alone: bool,
    /// How the step opens and leaves shells, in order.
    pub moves: Vec<isize>,
    pub left_out: Option<LeftOut>,
}

/// What to do next. A step is given by its index in the part.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    LogOut,
    /// Leave shells until this many are open.
    LeaveTo(usize),
    Run(usize),
    /// Give the step this verdict without running it.
    Decline(usize, Stop),
    /// Wait for the jobs of a step that did not wait for them itself.
    Finish(usize),
    /// Give up on the jobs of such a step.
    Abandon(usize),
}

/// For the page and id of each step that passed, the shell that was open after it. This is kept from part to part.
pub type Passed = HashMap<(String, String), Option<String>>;

pub struct Sequencer<'a> {
    /// `None` stands for a new login.
    planned_steps: Vec<Option<PlannedStep>>,
    passed: &'a mut Passed,
    position: usize,
    due: VecDeque<Order>,
    /// Steps whose jobs have not been waited for.
    open: Vec<usize>,
    /// Why the steps from here on are blocked.
    halt: Option<String>,
    /// What stopped the run, if that was not one of the guide's own steps. The guide's next own step gets it as its
    /// verdict.
    inherited: Option<Stop>,
    /// This is set inside shells whose opening was skipped. It holds their number, and the line of the step that opens
    /// the first.
    skipped: Option<(usize, usize)>,
    /// The last `cleanup` step for which the run went back to an earlier shell.
    returned_for: Option<usize>,
}

impl<'a> Sequencer<'a> {
    pub fn new(planned_steps: Vec<Option<PlannedStep>>, passed: &'a mut Passed) -> Self {
        let (due, open) = (VecDeque::new(), Vec::new());
        Self {
            planned_steps,
            passed,
            position: 0,
            due,
            open,
            halt: None,
            inherited: None,
            skipped: None,
            returned_for: None,
        }
    }

    /// From now on only `cleanup` steps run, each in the shell of the step that it cleans up after.
    pub fn only_clean_up(&mut self) {
        self.halt = Some("its shell has closed".to_owned());
    }

    /// False while the page is in a shell whose opening was skipped.
    pub fn is_in_step_with_the_page(&self) -> bool {
        self.skipped.is_none()
    }

    /// `shells` names the open shells, the outermost first.
    pub fn next(&mut self, shells: &[String], is_interrupted: bool) -> Option<Order> {
        if is_interrupted && self.halt.is_none() {
            (self.halt, self.inherited) = (Some(Stop::interrupted().into_reason()), Some(Stop::interrupted()));
        }
        if let Some(order) = self.due.pop_front() {
            return Some(order);
        }
        let planned = self.planned_steps.get(self.position).cloned();
        let is_open = |id: &String| self.open.iter().any(|open| self.planned(*open).id.as_ref() == Some(id));
        let must_close = planned.as_ref().is_none_or(|planned| {
            planned.as_ref().is_some_and(|planned| {
                planned.waits || self.halt.is_some() && planned.cleanup.as_ref().is_some_and(is_open)
            })
        });
        if must_close && !self.open.is_empty() {
            let step = self.open.remove(0);
            return Some(if self.halt.is_some() { Order::Abandon(step) } else { Order::Finish(step) });
        }
        let Some(planned) = planned? else {
            self.position += 1;
            if self.halt.is_some() {
                return self.next(shells, is_interrupted);
            }
            self.skipped = None;
            return Some(Order::LogOut);
        };
        let order = self.order_for(&planned, shells);
        self.position += usize::from(!matches!(order, Order::LeaveTo(_)));
        Some(order)
    }

    fn order_for(&mut self, planned: &PlannedStep, shells: &[String]) -> Order {
        let step = self.position;
        let decline = |stop| Order::Decline(step, stop);
        let made_in = planned.cleanup.as_ref().map(|id| (id, self.passed.get(&(planned.page.clone(), id.clone()))));
        let unopened = self.skipped.map(|(_, line)| line).or(planned.left_out.map(|left_out| left_out.line));
        match (&self.halt, made_in, unopened) {
            (Some(_), Some((_, Some(Some(shell)))), _)
                if let Some(depth) = shells.iter().position(|open| open == shell)
                    && planned.left_out.is_none() =>
            {
                let has_returned = self.returned_for.replace(step) == Some(step);
                if has_returned && depth + 1 == shells.len() { Order::Run(step) } else { Order::LeaveTo(depth + 1) }
            }
            (Some(reason), ..) => {
                decline(self.inherited.take_if(|_| planned.is_own).unwrap_or_else(|| Stop::Blocked(reason.clone())))
            }
            (None, Some((id, None)), _) => decline(Stop::Skip(format!("cleans up after `{id}`, which did not run"))),
            (None, _, Some(line)) => {
                decline(Stop::Skip(format!("belongs in the shell that line {line} would have opened")))
            }
            (None, ..) => Order::Run(step),
        }
    }

    /// Records that the step has run, and that its jobs have not been waited for.
    pub fn left_open(&mut self, step: usize, shells: &[String]) {
        self.note_pass(step, shells);
        self.open.push(step);
    }

    /// Records the step's verdict. `stop` is `None` for a pass.
    pub fn ended(&mut self, step: usize, stop: Option<&Stop>, shells: &[String]) {
        match stop {
            None => self.note_pass(step, shells),
            Some(Stop::Skip(_)) => self.pass_over(step, shells.len()),
            Some(stop @ (Stop::Fail(_) | Stop::Unavailable(_)))
                if self.halt.is_none() && !self.planned(step).stands_alone =>
            {
                let is_failure = matches!(stop, Stop::Fail(_));
                self.halt =
                    Some(if is_failure { "an earlier step failed" } else { "an earlier step could not run" }.into());
                let planned = self.planned(step);
                self.inherited = (!planned.is_own).then(|| stop.of_prerequisite(&planned.page, planned.line));
            }
            Some(_) => {}
        }
    }

    fn planned(&self, step: usize) -> &PlannedStep {
        self.planned_steps[step].as_ref().expect("orders are about steps only")
    }

    fn note_pass(&mut self, step: usize, shells: &[String]) {
        let planned = self.planned(step);
        // A step whose jobs were waited for later has been recorded already, with the shell that was open then.
        if let Some(key) = planned.id.clone().map(|id| (planned.page.clone(), id)).filter(|_| step + 1 == self.position)
        {
            self.passed.insert(key, shells.last().cloned());
        }
    }

    /// Keeps the steps after a skipped one in the shell that the page means them for.
    fn pass_over(&mut self, step: usize, mut open: usize) {
        let planned = self.planned(step).clone();
        let (skipped, line) = self.skipped.unwrap_or((0, planned.line));
        let mut depth = skipped + planned.left_out.map_or(0, |left_out| left_out.shells);
        for change in &planned.moves {
            match depth.checked_add_signed(*change) {
                Some(deeper) => depth = deeper,
                None => {
                    open = open.saturating_sub(1);
                    self.due.push_back(if open == 0 { Order::LogOut } else { Order::LeaveTo(open) });
                }
            }
        }
        // The plan counts the shells of a step that is left out.
        let depth = if planned.left_out.is_some() { depth.min(skipped) } else { depth };
        self.skipped = (depth > 0).then_some((depth, line));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{Strategy, any, prop_assert, prop_assert_eq, proptest};

    use super::{Order, Passed, PlannedStep, Sequencer, Stop};

    /// A step's move, whether it cleans up after the first, and how it goes if it runs.
    fn step() -> impl Strategy<Value = (isize, bool, u8)> {
        (-1..=1isize, proptest::bool::weighted(0.2), 0..10u8)
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn every_step_gets_one_verdict_and_runs_only_in_its_own_shell(
            steps in proptest::collection::vec(step(), 1..12),
            signal in proptest::option::of(0..12usize),
            waits in any::<bool>(),
        ) {
            // The depth that the page means each step for. No step leaves the login shell.
            let (mut planned_steps, mut depths, mut depth) = (Vec::new(), Vec::new(), 1);
            for (line, (change, cleans_up, _)) in steps.iter().enumerate() {
                let cleanup = (*cleans_up && line > 0).then(|| "0".to_owned());
                let moves = Vec::from_iter(Some(*change).filter(|change| *change != 0 && depth + change > 0 && cleanup.is_none()));
                depths.push(depth.cast_unsigned());
                depth += moves.iter().sum::<isize>();
                planned_steps.push(Some(PlannedStep { line, is_own: true, id: Some(line.to_string()), cleanup, waits, moves, ..PlannedStep::default() }));
            }
            let mut passed = Passed::new();
            let mut sequencer = Sequencer::new(planned_steps.clone(), &mut passed);
            let (mut shells, mut verdicts, mut has_stopped, mut first_shell) = (vec!["login".to_owned()], Vec::new(), false, None);
            while let Some(order) = sequencer.next(&shells, signal.is_some_and(|at| verdicts.len() >= at)) {
                has_stopped |= signal.is_some_and(|at| verdicts.len() >= at);
                let (step, stop) = match order {
                    Order::LogOut => unreachable!(),
                    Order::LeaveTo(depth) => {
                        shells.truncate(depth);
                        continue;
                    }
                    Order::Decline(step, stop) => (step, Some(stop)),
                    Order::Finish(step) => (step, None),
                    Order::Abandon(step) => (step, Some(Stop::Blocked(String::new()))),
                    Order::Run(step) => {
                        let planned = planned_steps[step].as_ref().unwrap();
                        if has_stopped {
                            prop_assert!(planned.cleanup.is_some() && shells.last() == first_shell.as_ref());
                        } else {
                            prop_assert_eq!(shells.len(), depths[step]);
                        }
                        let stop = [Stop::Fail, Stop::Unavailable, Stop::Skip].get(usize::from(steps[step].2)).map(|stop| stop(String::new()));
                        match planned.moves.first().filter(|_| stop.is_none()) {
                            Some(1) => shells.push(step.to_string()),
                            Some(_) => drop(shells.pop()),
                            None => {}
                        }
                        if step == 0 && stop.is_none() {
                            first_shell = shells.last().cloned();
                        }
                        if steps[step].2 == 3 {
                            sequencer.left_open(step, &shells);
                            continue;
                        }
                        (step, stop)
                    }
                };
                has_stopped |= matches!(stop, Some(Stop::Fail(_) | Stop::Unavailable(_)));
                sequencer.ended(step, stop.as_ref(), &shells);
                verdicts.push(step);
            }
            verdicts.sort_unstable();
            prop_assert_eq!(verdicts, Vec::from_iter(0..steps.len()));
        }
    }

    #[test]
    fn a_signal_between_two_steps_is_the_verdict_of_the_second() {
        let mut passed = Passed::new();
        let mut sequencer =
            Sequencer::new(vec![Some(PlannedStep { is_own: true, ..PlannedStep::default() }); 3], &mut passed);
        assert_eq!(sequencer.next(&[], false), Some(Order::Run(0)));
        sequencer.ended(0, None, &[]);
        assert_eq!(sequencer.next(&[], true), Some(Order::Decline(1, Stop::interrupted())));
        assert_eq!(sequencer.next(&[], true), Some(Order::Decline(2, Stop::Blocked("interrupted".to_owned()))));
    }
}
