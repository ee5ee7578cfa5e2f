//! What a record proves about a guide as it reads today. Every claim on a page or in `status` is decided here.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::{Evidence, GuideVerdict, Record, StepRecord, Verdict};

/// Where one step stands on one cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing<'a> {
    pub state: State,
    /// Only ever of these very commands: a step that is stale by age has one, and an edited step has none.
    pub record: Option<&'a StepRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Current(Verdict),
    Stale,
    Unverified,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Current(verdict) => verdict.name(),
            Self::Stale => "stale",
            Self::Unverified => "unverified",
        }
    }
}

/// Where a guide stands on one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct GuideStanding<'a> {
    /// One for each hash given.
    pub steps: Vec<Standing<'a>>,
    /// Of the recorded steps. It is a claim about the page only while `stale` is false.
    pub verdict: GuideVerdict,
    /// Some step is stale or unverified.
    pub stale: bool,
    /// When the oldest of the verdicts was given.
    pub time: Timestamp,
}

impl GuideStanding<'_> {
    /// Nothing is left to learn from running the guide here again.
    pub fn is_fresh_pass(&self) -> bool {
        !self.stale && matches!(self.verdict, GuideVerdict::Pass | GuideVerdict::Partial)
    }
}

impl Record {
    /// `hashes` are those of the guide's steps on this record's cluster. A verdict from before `oldest` is stale.
    pub fn standing<'h>(
        &self,
        hashes: impl IntoIterator<Item = &'h str>,
        oldest: Option<Timestamp>,
    ) -> GuideStanding<'_> {
        let hashes: Vec<&str> = hashes.into_iter().collect();
        let recorded: HashMap<&str, &StepRecord> = self.steps.iter().map(|step| (&*step.hash, step)).collect();
        let on_page: HashSet<&str> = hashes.iter().copied().collect();
        // As many unknown steps as the record has left over are edits of those. Any more are new.
        let mut edited = self.steps.iter().filter(|step| !on_page.contains(&*step.hash));
        let stand = |hash: &&str| {
            let record = recorded.get(hash).copied();
            let state = match record {
                Some(step) if oldest.is_some_and(|oldest| step.time < oldest) => State::Stale,
                Some(step) => State::Current(step.verdict),
                None if edited.next().is_some() => State::Stale,
                None => State::Unverified,
            };
            Standing { state, record }
        };
        let steps: Vec<Standing> = hashes.iter().map(stand).collect();
        let stale = steps.iter().any(|step| !matches!(step.state, State::Current(_)));
        let judged: Vec<&StepRecord> =
            if stale { self.steps.iter().collect() } else { steps.iter().filter_map(|step| step.record).collect() };
        GuideStanding {
            verdict: GuideVerdict::of(judged.iter().map(|step| step.verdict)),
            time: judged.iter().map(|step| step.time).min().unwrap_or(self.run.time),
            stale,
            steps,
        }
    }
}

/// What is different on the cluster between two runs of a step, a plain sentence each.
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
