//! The guide's terminal: its shells, each prepared for a guide, and what is known of where each one is.

use std::collections::HashMap;
use std::time::Instant;

use super::needs;
use crate::record::Machine;
use crate::scheduler::Scheduler;
use crate::shell::{Ending, Environment, FIND_MODULES, Level, Reply, Session, quote, without_comments};
use crate::verify::jobs::Origin;
use crate::verify::scratch::{self, Scratch};
use crate::verify::{Access, Plan, Stop, signals};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    First,
    /// The home's profile is read.
    Again,
    /// The guide opened this shell.
    Nested {
        by_ssh: bool,
    },
}

pub struct Terminal {
    pub session: Session,
    facts: HashMap<u32, Facts>,
    /// The shell that the guide is in. If another is the innermost, nothing may be typed.
    expected: u32,
    over_ssh: bool,
}

pub struct Facts {
    pub origin: Origin,
    pub node: String,
    pub user: String,
    pub machine: Machine,
    pub scheduler: Option<Scheduler>,
    /// Tells this shell's scheduler from another cluster's.
    pub controller: String,
    /// The folder of the guard on `scancel` and `qdel`.
    pub guard: Option<String>,
    /// The modules that were loaded when the scheduler was looked for.
    modules: Vec<String>,
    by_ssh: bool,
}

impl Terminal {
    pub fn open(access: &Access, scratch: &Scratch) -> Result<Self, Stop> {
        if let Some(reason) = access.refused.get() {
            return Err(Stop::Unavailable(reason.clone()));
        }
        let environment = Environment {
            kept: access.cluster.is_clean().then_some(&access.cluster.env),
            home: &scratch.home,
            run: &scratch.run,
        };
        let session = Session::open(access.host.route(), &environment, signals::count).map_err(|reason| {
            let _ = (!access.is_here()).then(|| access.refused.set(reason.clone()));
            Stop::Unavailable(reason)
        })?;
        Ok(Self { expected: session.levels()[0].id, session, facts: HashMap::new(), over_ssh: !access.is_here() })
    }

    pub fn level(&self) -> Option<&Level> {
        self.session.levels().last()
    }

    pub fn facts(&self) -> Option<&Facts> {
        self.facts.get(&self.level()?.id)
    }

    pub fn facts_mut(&mut self) -> Option<&mut Facts> {
        self.facts.get_mut(&self.session.levels().last()?.id)
    }

    /// A name for each open shell, the outermost first.
    pub fn shells(&self) -> Vec<String> {
        self.session.levels().iter().map(|level| format!("{}/{}", self.session.nonce(), level.id)).collect()
    }

    /// The session ids of the open shells.
    pub fn sessions(&self) -> Vec<u32> {
        self.session.levels().iter().filter_map(|level| Some(self.facts.get(&level.id)?.origin.session)).collect()
    }

    /// The guide's shell is at its prompt.
    pub fn is_idle(&self) -> bool {
        self.check().is_ok() && self.session.program_prompt().is_none()
    }

    pub fn check(&self) -> Result<(), Stop> {
        if self.level().is_some_and(|level| level.id == self.expected) { Ok(()) } else { Err(self.loss(&Ending::Lost)) }
    }

    /// The guide meant to be in the shell that is now the innermost.
    pub fn follow(&mut self) {
        self.expected = self.level().map_or(self.expected, |level| level.id);
    }

    /// What it means that the guide's shell has gone, or does not answer.
    pub fn loss(&self, ending: &Ending) -> Stop {
        let lost = self.facts.get(&self.expected);
        let by_ssh = lost.is_some_and(|facts| facts.by_ssh) || self.over_ssh && self.level().is_none();
        let shell = lost.map_or("the shell".to_owned(), |facts| format!("the shell on {}", facts.node));
        match ending {
            Ending::Stopped if signals::received().is_some() => Stop::Unavailable("interrupted".to_owned()),
            Ending::Lost | Ending::Left(255) | Ending::Closed(None | Some(255)) if by_ssh => {
                Stop::Unavailable(format!("the connection to {shell} dropped"))
            }
            Ending::Left(status) | Ending::Closed(Some(status)) => {
                Stop::Fail(format!("{shell} ended, with status {status}"))
            }
            Ending::Lost | Ending::Closed(None) => Stop::Fail(format!("{shell} has ended")),
            Ending::Question(question) => Stop::Fail(format!("{shell} waits for input after `{question}`")),
            _ => Stop::Fail(format!("{shell} does not answer")),
        }
    }

    /// Runs a script of runbook's own, unseen by the guide. A program left at its prompt is ended for it.
    pub fn ask(&mut self, script: &str) -> Result<Reply, Stop> {
        if self.session.program_prompt().is_some() {
            self.session.interrupt();
        }
        self.check()?;
        self.session.ask(script).map_err(|ending| self.loss(&ending))
    }

    pub fn source(&mut self, script: &str) -> Result<Reply, Stop> {
        self.session.source(script).map_err(|ending| self.loss(&ending))
    }

    /// Sets up the innermost shell, which has just opened.
    pub fn prepare(&mut self, access: &Access, scratch: &Scratch, plan: &Plan, login: Login) -> Result<(), Stop> {
        self.follow();
        let is_outermost = !matches!(login, Login::Nested { .. });
        let mut script = vec![
            if is_outermost && (access.cluster.is_clean() || self.over_ssh) { "source /etc/profile" } else { "" }
                .to_owned(),
        ];
        script.extend([FIND_MODULES, include_str!("prepare.bash")].map(without_comments));
        script.push(format!("export RUNBOOK_RUN={}", scratch.run));
        script.extend((!plan.is_plain).then(|| "__rb_modules".to_owned()));
        if let Some(folder) = own_folder().filter(|_| access.is_here() && plan.may_run_runbook) {
            script.push(format!("[[ ! -x {0}/runbook ]] || PATH={0}:$PATH", quote(&folder)));
        }
        if is_outermost && self.over_ssh {
            script.extend(access.cluster.env.iter().filter_map(|name| forward(name)));
        }
        script.push(if is_outermost { "true".to_owned() } else { format!("__rb_rehome {}", quote(&scratch.home)) });
        self.source(&script.join("\n"))?;
        if let Some(setup) = access.cluster.setup.as_ref().filter(|_| is_outermost) {
            let reply = self.source(setup)?;
            if reply.status != 0 {
                return Err(Stop::Unavailable(format!(
                    "the cluster's `setup` exited {}: {}",
                    reply.status,
                    reply.text.trim()
                )));
            }
        }
        if login == Login::Again {
            self.source("__rb_profile")?;
        }
        self.survey(login == Login::Nested { by_ssh: true })
    }

    fn survey(&mut self, by_ssh: bool) -> Result<(), Stop> {
        let text =
            self.ask(&format!("{}\necho\n{}", Scheduler::DETECT, without_comments(include_str!("facts.bash"))))?.text;
        let fact = |name: &str| {
            text.lines().rev().find_map(|line| line.strip_prefix(name)?.strip_prefix('=')).unwrap_or_default()
        };
        let (scheduler, version) = Scheduler::recognise(&text).unzip();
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
            let found = Scheduler::recognise(&self.ask(Scheduler::DETECT)?.text);
            if let Some(facts) = self.facts_mut() {
                (facts.scheduler, facts.machine.scheduler) = found.unzip();
                facts.modules = modules;
            }
        }
        Ok(())
    }

    /// Leaves shells until `depth` are open. On a machine that nothing else will clean, a shell ends the run's
    /// processes as it goes.
    pub fn leave_to(&mut self, depth: usize, scratch: &Scratch) {
        if self.session.program_prompt().is_some() {
            self.session.interrupt();
        }
        while self.session.levels().len() > depth {
            let open = self.session.levels().len();
            let elsewhere =
                self.facts().is_some_and(|facts| (facts.by_ssh || open == 1) && facts.origin.host != scratch.host);
            let sweep = quote(&scratch::end_processes(&scratch.run, None));
            self.session.leave(&if elsewhere {
                format!("exec env -u RUNBOOK_RUN bash -c {sweep}")
            } else {
                "exit 0; exit 0".to_owned()
            });
        }
        self.follow();
    }

    pub fn close(mut self, scratch: &Scratch) {
        // On this machine a hang-up will do, and bash passes it on to its jobs.
        self.leave_to(usize::from(!self.over_ssh), scratch);
    }
}

/// The folder of the running binary.
pub fn own_folder() -> Option<String> {
    Some(std::env::current_exe().ok()?.parent()?.to_str()?.to_owned())
}

/// Typed, and not passed to ssh, so that the value shows in no list of processes.
fn forward(name: &str) -> Option<String> {
    let value = std::env::var(name).ok().filter(|_| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?;
    Some(format!("[[ -n ${{{name}+set}} ]] || export {name}={}", quote(&value)))
}
