//! What is different on a cluster between two runs, a plain sentence each.

use std::collections::HashMap;

use super::{Evidence, Record, Verdict};

impl Record {
    /// Since each step of this run last worked, as far as `previous` tells.
    pub fn changes_since(&self, previous: &Self) -> Vec<String> {
        let last_worked: HashMap<&str, &Evidence> =
            previous.steps.iter().filter_map(|step| Some((&*step.hash, step.last_worked()?))).collect();
        let judged = self.steps.iter().filter(|step| step.verdict.worked() || step.verdict == Verdict::Fail);
        let pairs = judged.filter_map(|step| Some((*last_worked.get(&*step.hash)?, step.evidence.as_ref()?)));
        let mut distinct = Vec::new();
        for change in pairs.flat_map(|(then, now)| changes(then, now)) {
            if !distinct.contains(&change) {
                distinct.push(change);
            }
        }
        distinct
    }
}

/// Between two runs of one step.
pub fn changes(then: &Evidence, now: &Evidence) -> Vec<String> {
    let name = |module: &str| module.split('/').next().unwrap_or_default().to_owned();
    let mut added: Vec<&String> = now.modules.iter().filter(|module| !then.modules.contains(module)).collect();
    let mut changes = Vec::new();
    for gone in then.modules.iter().filter(|module| !now.modules.contains(module)) {
        changes.push(match added.iter().position(|module| name(module) == name(gone)) {
            Some(index) => format!("module {gone} is now {}", added.remove(index)),
            None => format!("module {gone} is no longer loaded"),
        });
    }
    changes.extend(added.iter().map(|module| format!("module {module} is now loaded")));

    let (old, new) = (&then.machine, &now.machine);
    let gpus = |gpus: &[String]| (!gpus.is_empty()).then(|| gpus.join(", "));
    let facts = [
        ("the OS", old.os.clone(), new.os.clone()),
        ("the scheduler", old.scheduler.clone(), new.scheduler.clone()),
        ("the GPU", gpus(&old.gpus), gpus(&new.gpus)),
        ("the driver", old.driver.clone(), new.driver.clone()),
    ];
    for (what, old, new) in facts.into_iter().filter(|(_, old, new)| old != new) {
        let [old, new] = [old, new].map(|value| value.unwrap_or_else(|| "none".to_owned()));
        changes.push(format!("{what} was {old} and is now {new}"));
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::changes;
    use crate::record::{Evidence, Machine};

    fn evidence(modules: &[&str], driver: &str) -> Evidence {
        Evidence {
            modules: modules.iter().map(ToString::to_string).collect(),
            machine: Machine { driver: Some(driver.to_owned()), ..Machine::default() },
            ..Evidence::default()
        }
    }

    #[test]
    fn changes_name_modules_and_the_driver() {
        let then = evidence(&["cuda/12.4", "gcc/12", "hdf5/1.14"], "550");
        let now = evidence(&["cuda/13.0", "gcc/12", "mkl"], "580");
        let expected = [
            "module cuda/12.4 is now cuda/13.0",
            "module hdf5/1.14 is no longer loaded",
            "module mkl is now loaded",
            "the driver was 550 and is now 580",
        ];
        assert_eq!(changes(&then, &now), expected);
    }
}
