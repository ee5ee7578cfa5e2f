//! Finds out which scheduler a shell has.

use super::interface::{Kind, Scheduler};
use super::known::schedulers;

/// A cluster's scheduler, with the name and version that go into a record.
#[derive(Clone)]
pub struct Found {
    pub scheduler: &'static dyn Scheduler,
    pub version: Option<String>,
}

fn candidates(named: Option<Kind>) -> impl Iterator<Item = &'static dyn Scheduler> {
    schedulers().filter(move |scheduler| named.is_none_or(|named| named == scheduler.kind()))
}

/// Returns a script whose output [`recognise`] reads. `named` is the cluster's `scheduler` setting.
pub fn detect(named: Option<Kind>) -> String {
    let mut scripts: Vec<&str> = candidates(named).map(Scheduler::detect).collect();
    scripts.dedup();
    scripts.iter().map(|script| format!("{{ {script}; }} || ")).chain([":".to_owned()]).collect()
}

/// If the settings name a scheduler, it is returned even when it does not answer. Its failure to answer is then
/// reported as an error.
pub fn recognise(named: Option<Kind>, reply: &str) -> Option<Found> {
    let answered = reply.lines().find_map(|line| {
        candidates(named).find_map(|scheduler| Some(Found { scheduler, version: Some(scheduler.version(line)?) }))
    });
    answered.or_else(|| Some(Found { scheduler: named?.scheduler()?, version: None }))
}

#[cfg(test)]
mod tests {
    use super::{Kind, recognise};

    fn found(named: Option<Kind>, reply: &str) -> Option<(Kind, String)> {
        recognise(named, reply).map(|found| (found.scheduler.kind(), found.version.unwrap_or_default()))
    }

    #[test]
    fn each_scheduler_is_known_by_its_version() {
        assert_eq!(found(None, "slurm-wlm 22.05.8\n"), Some((Kind::Slurm, "Slurm 22.05.8".to_owned())));
        assert_eq!(found(None, "Version: master\nCommit: \n"), Some((Kind::Torque, "Torque master".to_owned())));
        assert_eq!(found(None, "pbs_version = 23.06.06\n"), Some((Kind::OpenPbs, "PBS 23.06.06".to_owned())));
        assert_eq!(found(None, "bash: qstat: command not found\n"), None);
    }

    #[test]
    fn the_setting_decides_whatever_answers() {
        assert_eq!(found(Some(Kind::OpenPbs), "slurm 24.11.5\n"), Some((Kind::OpenPbs, String::new())));
        assert_eq!(found(Some(Kind::None), "slurm 24.11.5\n"), None);
    }
}
