//! What is different on a cluster between two runs of a step, as one plain sentence for each difference.

use std::collections::HashMap;

use super::{Evidence, Record, StepRecord, Verdict};

/// Marks a module that the step itself does not load.
const INHERITED: &str = " (not loaded by this step)";

impl Record {
    /// What changed since each step of this run last worked, as far as `previous` tells.
    pub fn changes_since(&self, previous: &Self) -> Vec<String> {
        let before: HashMap<&str, &StepRecord> = previous.steps.iter().map(|step| (&*step.hash, step)).collect();
        let mut distinct = Vec::new();
        for step in self.steps.iter().filter(|step| step.verdict.worked() || step.verdict == Verdict::Fail) {
            let then = before.get(&*step.hash).and_then(|old| previous.last_worked(old));
            let Some((then, now)) = then.zip(step.evidence.as_ref()) else { continue };
            for change in self.changes(&then, now, step.verdict) {
                // This list is about the whole guide, so it does not matter which step loads a module.
                let change = change.trim_end_matches(INHERITED).to_owned();
                if !distinct.contains(&change) {
                    distinct.push(change);
                }
            }
        }
        distinct
    }

    /// What changed since a step of this record last passed. It is empty if the step has no earlier pass.
    pub fn changes_since_pass(&self, step: &StepRecord) -> Vec<String> {
        let runs = step.last_pass.as_ref().zip(step.evidence.as_ref());
        runs.map(|(then, now)| self.changes(then, now, step.verdict)).unwrap_or_default()
    }

    fn changes(&self, then: &Evidence, now: &Evidence, verdict: Verdict) -> Vec<String> {
        let setup = then.setup.as_deref().and_then(|old| setup_change(old, self.setup_of(now)));
        setup.into_iter().chain(module_changes(then, now, verdict)).chain(machine_changes(then, now)).collect()
    }
}

fn setup_change(old: &str, new: &str) -> Option<String> {
    let shown = |setup: &str| match setup.trim() {
        "" => "empty".to_owned(),
        setup => format!("`{}`", setup.lines().map(str::trim).collect::<Vec<_>>().join("; ")),
    };
    let (old, new) = (shown(old), shown(new));
    (old != new).then(|| format!("the cluster's setup was {old} and is now {new}"))
}

/// A step that fails stops early. So its modules are compared with those that the pass had after the same command.
fn module_changes(then: &Evidence, now: &Evidence, verdict: Verdict) -> Vec<String> {
    let ran = if verdict == Verdict::Fail { now.outputs.len() } else { usize::MAX };
    let (old, new) = (then.modules_after(ran), now.modules_after(usize::MAX));
    let (at_start, is_known) = ([then, now].map(|run| run.modules_after(0)), then.module_changes.is_some());
    let origin = |module: &str, run: usize| if is_known && at_start[run].contains(&module) { INHERITED } else { "" };
    // The command that failed may have stopped before it came to a module, so its output must name the module.
    let before_last = if is_known { then.modules_after(ran.saturating_sub(1)) } else { Vec::new() };
    let was_reached = |module: &str| {
        verdict != Verdict::Fail
            || before_last.contains(&module)
            || now.outputs.last().is_some_and(|output| output.contains(name(module)))
    };

    let mut added: Vec<&str> = new.iter().copied().filter(|module| !old.contains(module)).collect();
    let mut changes = Vec::new();
    for gone in old.iter().filter(|module| !new.contains(module)) {
        match added.iter().position(|module| name(module) == name(gone)) {
            Some(index) => changes.push(format!("module {gone} is now {}{}", added.remove(index), origin(gone, 0))),
            None if was_reached(gone) => changes.push(format!("module {gone} is no longer loaded{}", origin(gone, 0))),
            None => {}
        }
    }
    // Likewise, it may have stopped before it unloaded one.
    added.retain(|module| verdict != Verdict::Fail || !before_last.contains(module));
    changes.extend(added.iter().map(|module| format!("module {module} is now loaded{}", origin(module, 1))));
    changes
}

/// `compiler/gcc` of `compiler/gcc/12`.
fn name(module: &str) -> &str {
    module.rsplit_once('/').map_or(module, |(name, _)| name)
}

fn machine_changes(then: &Evidence, now: &Evidence) -> impl Iterator<Item = String> {
    let (old, new) = (&then.machine, &now.machine);
    let gpus = |gpus: &[String]| (!gpus.is_empty()).then(|| gpus.join(", "));
    let facts = [
        ("the OS", old.os.clone(), new.os.clone()),
        ("the scheduler", old.scheduler.clone(), new.scheduler.clone()),
        ("the GPU", gpus(&old.gpus), gpus(&new.gpus)),
        ("the driver", old.driver.clone(), new.driver.clone()),
    ];
    facts.into_iter().filter(|(_, old, new)| old != new).map(|(what, old, new)| {
        let [old, new] = [old, new].map(|value| value.unwrap_or_else(|| "none".to_owned()));
        format!("{what} was {old} and is now {new}")
    })
}

#[cfg(test)]
mod tests {
    use super::{machine_changes, module_changes};
    use crate::record::{Evidence, Machine, Verdict};

    /// A step that starts with the first list of modules, and has each further list after one more command.
    fn step(lists: &[&str], last_output: &str) -> Evidence {
        let mut evidence = Evidence::default();
        for (commands, list) in lists.iter().enumerate() {
            evidence.note_modules(commands, &list.split_whitespace().map(str::to_owned).collect::<Vec<_>>());
        }
        evidence.outputs = vec![last_output.to_owned(); lists.len() - 1];
        evidence
    }

    #[test]
    fn a_change_says_whether_the_step_loads_the_module() {
        let then = step(&["gcc/12", "gcc/12 cuda/12.4 hdf5/1.14"], "");
        let now = step(&["gcc/13", "gcc/13 cuda/13.0 mkl"], "");
        let expected = [
            "module gcc/12 is now gcc/13 (not loaded by this step)",
            "module cuda/12.4 is now cuda/13.0",
            "module hdf5/1.14 is no longer loaded",
            "module mkl is now loaded",
        ];
        assert_eq!(module_changes(&then, &now, Verdict::Pass), expected);
    }

    #[test]
    fn a_module_that_the_failed_step_did_not_reach_is_not_named() {
        let then = step(&["gcc/12", "gcc/12 cuda/12.4 fftw/3", "hdf5/1.14"], "");
        let now = step(&["gcc/12", "gcc/12"], "unknown: \"cuda/12.4\"");
        assert_eq!(module_changes(&then, &now, Verdict::Fail), ["module cuda/12.4 is no longer loaded"]);
    }

    #[test]
    fn a_new_driver_is_named() {
        let with = |driver: &str| Evidence {
            machine: Machine { driver: Some(driver.to_owned()), ..Machine::default() },
            ..Evidence::default()
        };
        assert_eq!(Vec::from_iter(machine_changes(&with("550"), &with("580"))), ["the driver was 550 and is now 580"]);
    }
}
