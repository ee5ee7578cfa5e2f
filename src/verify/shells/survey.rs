//! Asks a shell that has just opened where it is, and which scheduler it has.

use std::time::Instant;

use super::facts::Facts;
use super::needs;
use super::terminal::Terminal;
use crate::bash::without_comments;
use crate::record::Machine;
use crate::scheduler::{Kind, WORDS, detect, recognise};
use crate::verify::origin::Origin;
use crate::verify::{Access, Stop};

impl Terminal {
    pub(super) fn survey(&mut self, access: &Access, by_ssh: bool) -> Result<(), Stop> {
        let named = access.cluster.scheduler;
        let variables = WORDS.iter().flat_map(|words| words.controller_variables);
        let controller: String = variables.map(|name| format!("${{{name}-}}")).collect();
        let script = without_comments(include_str!("facts.bash")).replace("@CONTROLLER@", &controller);
        let text = self.ask(&format!("{}\necho\n{script}", detect(named)))?.text;
        let unreadable = || Stop::Unavailable(format!("the shell does not say where it is: {}", text.trim()));
        let fact = |name: &str| {
            text.lines().rev().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).ok_or_else(unreadable)
        };
        let found = recognise(named, &text);
        let level = self.level().cloned().unwrap_or_default();
        let outer = self.session.levels().iter().rev().nth(1).and_then(|outer| self.facts.get(&outer.id));
        let origin = Origin {
            session: fact("session")?.parse().map_err(|_| unreadable())?,
            host: fact("host")?.to_owned(),
            since: fact("now")?.parse().map_err(|_| unreadable())?,
            until: None,
            measured: Instant::now(),
            is_outermost: outer.is_none(),
        };
        let login_host = outer.filter(|_| !by_ssh).map_or(&origin.host, |outer| &outer.login_host).clone();
        let facts = Facts {
            controller: format!("{login_host} {}", fact("controller")?),
            login_host,
            origin,
            node: level.node,
            user: fact("user")?.to_owned(),
            machine: Machine {
                os: Some(fact("os")?.to_owned()),
                scheduler: found.as_ref().and_then(|found| found.version.clone()),
                ..Machine::default()
            },
            scheduler: found.map(|found| found.scheduler),
            gpus: None,
            kit: String::new(),
            files: Vec::new(),
            modules: level.modules,
            by_ssh,
        };
        self.facts.insert(level.id, facts);
        if fact("gpu").is_ok() {
            needs::find_gpus(self, access)?;
        }
        Ok(())
    }

    /// Returns true if the shell had no scheduler before and has one now.
    pub fn look_for_scheduler(&mut self, named: Option<Kind>, even_if_unchanged: bool) -> Result<bool, Stop> {
        let modules = self.level().map(|level| level.modules.clone()).unwrap_or_default();
        let is_due = |facts: &Facts| facts.scheduler.is_none() && (even_if_unchanged || facts.modules != modules);
        if !self.is_idle() || !self.facts().is_some_and(is_due) {
            return Ok(false);
        }
        let found = recognise(named, &self.ask(&detect(named))?.text);
        if let Some(facts) = self.facts_mut() {
            facts.scheduler = found.as_ref().map(|found| found.scheduler);
            (facts.machine.scheduler, facts.modules) =
                (found.as_ref().and_then(|found| found.version.clone()), modules);
        }
        Ok(found.is_some())
    }
}
