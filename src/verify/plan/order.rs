//! The order in which a guide's steps, and those of its prerequisites, run.

use super::Plan;
use super::left_out::{self, LeftOut};
use crate::config::FILE_NAME;
use crate::guide::{Command, Entry, Guide, Intent, Part, Prompt, Step};

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Step(Task<'a>),
    Login,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub step: &'a Step,
    /// The page that the step is on.
    pub page: &'a str,
    /// The step's index in the guide. A prerequisite's step has none.
    pub index: Option<usize>,
    /// This is set if the step belongs in a shell that `cluster=` leaves unopened here.
    pub left_out: Option<LeftOut>,
}

impl<'a> Item<'a> {
    pub fn task(&self) -> Option<Task<'a>> {
        if let Self::Step(task) = self { Some(*task) } else { None }
    }
}

impl Plan<'_> {
    /// What runs in each scratch home.
    pub(in crate::verify) fn parts(&self) -> Vec<Vec<Item<'_>>> {
        let is_own = |task: &Task| task.index.is_some();
        let is_last =
            |task: Task| is_own(&task) && self.request.until.is_some() && task.step.options.id == self.request.until;
        let mut parts = Vec::new();
        for part in &self.guide.parts {
            let (mut items, mut cleanups) = (Vec::new(), Vec::new());
            self.add_part(&self.guide, part, &mut items, &mut cleanups);
            let last = items.iter().position(|item| item.task().is_some_and(is_last));
            if let Some(last) = last {
                let skipped = items.split_off(last + 1);
                items.extend(cleanups_due(&items, skipped));
            }
            if items.iter().filter_map(Item::task).any(|task| is_own(&task)) {
                parts.push([items, cleanups].concat());
            }
            if last.is_some() {
                break;
            }
        }
        parts
    }

    /// Adds a part, after its prerequisite. The whole prerequisite runs in the same home as the part. Its `cleanup`
    /// steps wait for the part's end.
    fn add_part<'g>(&self, guide: &'g Guide, part: &'g Part, items: &mut Vec<Item<'g>>, cleanups: &mut Vec<Item<'g>>) {
        if let Some(after) = &part.after {
            let only_reads =
                |entry: &Entry| matches!(entry, Entry::Step(index) if after.guide.steps[*index].only_reads());
            for (number, part) in
                after.guide.parts.iter().filter(|part| !part.entries.iter().all(only_reads)).enumerate()
            {
                items.extend((number > 0).then_some(Item::Login));
                self.add_part(&after.guide, part, items, cleanups);
            }
        }
        let start = guide.start_of(part).map(|step| Task { step, page: FILE_NAME, index: None, left_out: None });
        items.extend(start.map(Item::Step));
        let is_own = guide.path == self.guide.path;
        let left_out = left_out::in_part(guide, part, self.cluster, |step| self.moves(step));
        for entry in &part.entries {
            match *entry {
                Entry::Login => items.push(Item::Login),
                Entry::Step(index) if guide.steps[index].exists_on(self.cluster) => {
                    let (step, left_out) = (&guide.steps[index], left_out.get(&index).copied());
                    let task = Task { step, page: &guide.path, index: is_own.then_some(index), left_out };
                    if !is_own && task.step.options.cleanup.is_some() { &mut *cleanups } else { &mut *items }
                        .push(Item::Step(task));
                }
                Entry::Step(_) => {}
            }
        }
    }

    /// Returns the change in the number of open shells, for each command of the step that opens or leaves one.
    pub(in crate::verify) fn moves(&self, step: &Step) -> Vec<isize> {
        let for_the_shell = step.commands().iter().filter(|command| !matches!(command.prompt, Prompt::Program(_)));
        let change = |command: &Command| Intent::of(&self.fill(step, &command.text), self.shells).depth_change();
        // The shell of an alternative is left again, unless it is the last command.
        let is_left = |command: &Command| {
            step.options.alternatives && change(command) > 0 && step.commands().last() != Some(command)
        };
        for_the_shell.filter(|command| !is_left(command)).map(change).filter(|change| *change != 0).collect()
    }

    pub(super) fn tasks(&self) -> Vec<Task<'_>> {
        self.parts().iter().flatten().filter_map(Item::task).collect()
    }
}

/// Returns the `cleanup` steps for the steps that ran. They must run although `--until` leaves out the rest.
fn cleanups_due<'a>(ran: &[Item], mut rest: Vec<Item<'a>>) -> Vec<Item<'a>> {
    let has_run = |id: &String| ran.iter().filter_map(Item::task).any(|task| task.step.options.id.as_ref() == Some(id));
    rest.retain(|item| item.task().is_some_and(|task| task.step.options.cleanup.as_ref().is_some_and(has_run)));
    rest
}
