//! Where a shell is: its machine, its user and its scheduler.

use std::time::Instant;

use super::needs;
use super::terminal::Terminal;
use crate::record::Machine;
use crate::scheduler::{Scheduler, detect, recognise};
use crate::shell::without_comments;
use crate::verify::Stop;
use crate::verify::jobs::Origin;

pub struct Facts {
    pub origin: Origin,
    pub node: String,
    pub user: String,
    pub machine: Machine,
    pub scheduler: Option<&'static dyn Scheduler>,
    /// Tells this shell's scheduler from another cluster's.
    pub controller: String,
    /// The folder of the guard on `scancel` and `qdel`.
    pub guard: Option<String>,
    /// The modules that were loaded when the scheduler was looked for.
    modules: Vec<String>,
    pub by_ssh: bool,
}

impl Terminal {
    pub(super) fn survey(&mut self, by_ssh: bool) -> Result<(), Stop> {
        let text = self.ask(&format!("{}\necho\n{}", detect(None), without_comments(include_str!("facts.bash"))))?.text;
        let fact = |name: &str| {
            text.lines().rev().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).unwrap_or_default()
        };
        let (scheduler, version) =
            recognise(None, &text).map(|found| (found.scheduler, found.version.unwrap_or_default())).unzip();
        let level = self.level().cloned().unwrap_or_default();
        let origin = Origin {
            session: fact("session").parse().unwrap_or_default(),
            host: fact("host").to_owned(),
            since: fact("now").parse().unwrap_or_default(),
            until: None,
            measured: Instant::now(),
            is_outermost: self.session.levels().len() == 1,
        };
        let facts = Facts {
            controller: format!("{} {}", origin.host, fact("controller")),
            origin,
            node: level.node,
            user: fact("user").to_owned(),
            machine: Machine { os: Some(fact("os").to_owned()), scheduler: version, ..Machine::default() },
            scheduler,
            guard: None,
            modules: level.modules,
            by_ssh,
        };
        self.facts.insert(level.id, facts);
        if fact("gpu") == "yes" {
            needs::count_gpus(self)?;
        }
        Ok(())
    }

    /// A guide may load the scheduler as a module, or point at it with a variable.
    pub fn look_for_scheduler(&mut self, even_if_unchanged: bool) -> Result<(), Stop> {
        let modules = self.level().map(|level| level.modules.clone()).unwrap_or_default();
        if self.is_idle()
            && self
                .facts()
                .is_some_and(|facts| facts.scheduler.is_none() && (even_if_unchanged || facts.modules != modules))
        {
            let found = recognise(None, &self.ask(&detect(None))?.text)
                .map(|found| (found.scheduler, found.version.unwrap_or_default()));
            if let Some(facts) = self.facts_mut() {
                (facts.scheduler, facts.machine.scheduler) = found.unzip();
                facts.modules = modules;
            }
        }
        Ok(())
    }
}
