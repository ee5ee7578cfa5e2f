//! One part of a guide under `--watch`, with the shell that is kept open between runs.

use std::collections::BTreeMap;

use super::key::Key;
use crate::bash::without_comments;
use crate::verify::part::{self, RunMode, Walked};
use crate::verify::plan::Item;
use crate::verify::runner::PartRun;
use crate::verify::sequencer::Passed;
use crate::verify::shells::Bookmark;
use crate::verify::slots::Slots;
use crate::verify::steps::Steps;
use crate::verify::{Access, Plan, signals};

pub struct Held<'a> {
    /// The part's index in the guide.
    pub number: usize,
    runner: PartRun<'a>,
    plan: &'a Plan<'a>,
    items: Vec<Item<'a>>,
    /// How many of the items have run and need not run again.
    done: usize,
    /// Where the shell was before each item, by the item's index.
    bookmarks: BTreeMap<usize, Bookmark>,
    passed: Passed,
    /// True if an allocation waits for the guide to enter it again.
    is_parked: bool,
}

impl<'a> Held<'a> {
    /// Returns `None` if no scratch home can be made. The steps have then been given their verdicts.
    pub fn open(
        access: &'a Access<'a>,
        plan: &'a Plan<'a>,
        (number, items): (usize, &[Item<'a>]),
        steps: &mut Steps<'a>,
    ) -> Option<Self> {
        let scratch = Box::leak(Box::new(part::make_scratch(access, plan, (number, items), steps)?));
        let slot = Box::leak(Box::new(Box::leak(Box::new(Slots::new(1))).slot()));
        let runner = PartRun::new(access, plan, scratch, slot, steps.progress);
        let (items, bookmarks, passed) = (Vec::new(), BTreeMap::new(), Passed::new());
        Some(Self { number, runner, plan, items, done: 0, bookmarks, passed, is_parked: false })
    }

    pub fn keys(&self) -> Vec<Key> {
        Key::of_all(&self.items)
    }

    pub fn is_nested(&self) -> bool {
        self.is_parked || self.runner.shells.names().len() > 1
    }

    /// Changes the state of the held allocation, if that is `from`. Returns whether it was.
    fn change_hold(&mut self, from: &str, to: &str) -> bool {
        self.runner
            .shells
            .prints(&without_comments(include_str!("hold.bash")).replace("@FROM@", from).replace("@TO@", to))
    }

    pub fn has_passed(&self) -> bool {
        self.done >= self.plan.closing_start(&self.items)
    }

    /// Goes back to the first item that has changed or not passed. Returns false if the part must start anew.
    pub fn rewind_for(&mut self, items: &[Item], steps: &mut Steps) -> bool {
        let (old, new) = (self.keys(), Key::of_all(items));
        let unchanged = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        if old == new && self.has_passed() {
            return true;
        }
        self.runner.shells.notice_closed();
        let latest = unchanged.min(self.done);
        // Each exchange with a shell in a job takes a twentieth of a second.
        if self.stays_in_its_shell(latest) {
            return self.rewind(latest, None, |_| true, steps);
        }
        // A new shell and a new home would cost the allocation.
        let start =
            (self.change_hold("entered", "leaving") || self.is_parked).then(|| self.runner.shells.first_bookmark());
        let is_kept = self.rewind(latest, start, |_| true, steps);
        self.change_hold("leaving", "entered");
        is_kept
    }

    /// Goes back to the last step that began in the login shell. Returns false if the part must start anew.
    pub fn release(&mut self, steps: &mut Steps) -> bool {
        self.runner.shells.notice_closed();
        self.is_parked = false;
        self.change_hold("parked", "released");
        self.rewind(self.done, None, |bookmark| !bookmark.is_nested(), steps)
    }

    /// Goes back to the item at `latest`. If that item's shell has closed, it goes back further, to the step that opens
    /// the shell. Without a `start`, it cannot go back to the first item.
    fn rewind(
        &mut self,
        latest: usize,
        start: Option<Bookmark>,
        suits: fn(&Bookmark) -> bool,
        steps: &mut Steps,
    ) -> bool {
        let Some((place, bookmark)) = self.way_back(latest, suits).or(Some(0).zip(start)) else { return false };
        self.clean_up_from(place, steps);
        self.bookmarks.split_off(&(place + 1));
        self.done = place;
        self.runner.return_to(&bookmark)
    }

    fn way_back(&self, latest: usize, suits: fn(&Bookmark) -> bool) -> Option<(usize, Bookmark)> {
        let open = self.runner.shells.names();
        let mut earlier = self.bookmarks.range(..=latest).rev();
        let found = earlier.find(|(_, bookmark)| suits(bookmark) && bookmark.is_reachable(&open));
        found.filter(|(place, _)| **place > 0).map(|(place, bookmark)| (*place, bookmark.clone()))
    }

    /// Whether going back to the item at `latest` surely ends no shell. A `cleanup` step might end one.
    fn stays_in_its_shell(&self, latest: usize) -> bool {
        let cleans_up = |item: &Item| item.task().is_some_and(|task| task.step.options.cleanup.is_some());
        self.way_back(latest, |_| true).is_some_and(|(_, bookmark)| bookmark.shells == self.runner.shells.names())
            && !self.items[self.done..].iter().any(cleans_up)
    }

    /// Undoes what the steps from `place` on have made, by their `cleanup` steps that have not run yet.
    fn clean_up_from(&mut self, place: usize, steps: &mut Steps) {
        let name =
            |item: &Item| item.task().and_then(|task| Some((task.page.to_owned(), task.step.options.id.clone()?)));
        let undone: Vec<_> = self.items[place..].iter().filter_map(name).collect();
        let is_due = |item: &&Item| {
            let target = item.task().and_then(|task| Some((task.page.to_owned(), task.step.options.cleanup.clone()?)));
            target.is_some_and(|target| undone.contains(&target) && self.passed.contains_key(&target))
        };
        let due: Vec<Item> = self.items[self.done..].iter().filter(is_due).copied().collect();
        if !due.is_empty() {
            self.walk(&due, RunMode::CleanUp, steps);
        }
        self.passed.retain(|name, _| !undone.contains(name));
    }

    /// Runs the items that are not done yet, except the closing `exit` and `cleanup` steps. Returns warnings.
    pub fn run(&mut self, plan: &'a Plan<'a>, items: Vec<Item<'a>>, steps: &mut Steps) -> Vec<String> {
        self.runner.follow_plan(plan);
        let (start, end) = (self.done, plan.closing_start(&items).max(self.done));
        let due = items[start..end].to_vec();
        (self.plan, self.items) = (plan, items);
        let walked = if due.is_empty() { Walked::default() } else { self.walk(&due, RunMode::Draft, steps) };
        self.bookmarks.extend(walked.bookmarks.into_iter().map(|(place, bookmark)| (start + place, bookmark)));
        self.done = walked.first_stopped.map_or(end, |place| start + place);
        self.runner.cancel_jobs(None);
        // A guide that passes without its allocation no longer asks for it.
        let has_passed = self.has_passed();
        self.is_parked = self.change_hold("parked", if has_passed { "released" } else { "parked" }) && !has_passed;
        walked.warnings
    }

    /// Runs the closing steps that are due, and closes the shell. Returns warnings.
    pub fn close(mut self, steps: &mut Steps) -> Vec<String> {
        self.runner.shells.notice_closed();
        // After a signal only `cleanup` steps run, as in any run.
        let goes_on = self.has_passed() && signals::received().is_none();
        if goes_on && self.bookmarks.get(&self.done).is_some_and(|end| self.runner.return_to(end)) {
            self.runner.leave_to(self.runner.shells.names().len().saturating_sub(self.plan.held_exits(&self.items)));
            let closing = self.items.split_off(self.done);
            self.walk(&closing, RunMode::Whole, steps);
        } else {
            self.clean_up_from(0, steps);
        }
        self.runner.close(false).into_iter().collect()
    }

    fn walk(&mut self, items: &[Item<'a>], mode: RunMode, steps: &mut Steps) -> Walked {
        std::mem::swap(&mut steps.passed, &mut self.passed);
        let walked = part::walk(&mut self.runner, self.plan, items, mode, steps);
        std::mem::swap(&mut steps.passed, &mut self.passed);
        walked
    }
}
