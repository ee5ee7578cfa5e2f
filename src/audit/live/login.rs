//! The shell on the login node that every question goes through.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::reason::Reason;
use crate::bash::without_comments;
use crate::config::{Cluster, Config, Fill, LOCAL};
use crate::diagnostic::Result;
use crate::scheduler::{self, Answer, Doubt, LoginNode, Scheduler, Unreadable};
use crate::shell::{Host, LoginSpec, Reply, Route};

/// From one question to the scheduler to the next. A cluster's own `query_interval` counts from the answer.
const PAUSE: Duration = Duration::from_millis(100);

pub struct Login {
    pub cluster: Cluster,
    /// Placeholders and their values.
    pub fills: Vec<(String, String)>,
    host: Host,
    answers: RefCell<HashMap<String, Reply>>,
    next_question: Cell<Option<Instant>>,
    outage: OnceCell<String>,
    is_down: Cell<bool>,
}

impl Login {
    /// Connects to nothing yet.
    pub fn new(config: &Config, name: &str) -> Result<Self> {
        let cluster = config.cluster(name)?;
        let fill = |(text, fill): (&String, &Fill)| Some((text.clone(), fill.value()?));
        let fills = cluster.fill.iter().chain(&config.settings.fill).filter_map(fill);
        Ok(Self {
            fills: fills.filter(|(text, value)| !text.is_empty() && !value.is_empty()).collect(),
            host: Host::new(Route::to(&cluster)?, prelude(&cluster)),
            cluster,
            answers: RefCell::default(),
            next_question: Cell::default(),
            outage: OnceCell::new(),
            is_down: Cell::new(false),
        })
    }

    /// The same script is never run twice.
    pub fn ask(&self, script: &str) -> Result<Reply, Reason> {
        if let Some(reply) = self.answers.borrow().get(script) {
            return Ok(reply.clone());
        }
        let reply = self.run_now(script)?;
        self.answers.borrow_mut().insert(script.to_owned(), reply.clone());
        Ok(reply)
    }

    /// A second shell on the same node. It does not try a login that has failed, because sites lock accounts for that.
    pub fn another(&self, config: &Config) -> Result<Self> {
        let another = Self::new(config, &self.cluster.name)?;
        if self.is_down() {
            another.go_down(&self.outage().unwrap_or_default());
        }
        Ok(another)
    }

    /// Without its `setup` the shell is not a reader's, and what it lacks proves nothing.
    pub fn check_setup(&self) {
        if let Ok(reply) = self.ask(&format!("exit ${}", LoginSpec::SETUP_STATUS))
            && reply.status != 0
        {
            self.go_down(&format!("the cluster's `setup` exited {}", reply.status));
        }
    }

    pub fn has_modules(&self) -> Result<bool, Reason> {
        Ok(self.ask("type module >/dev/null")?.status == 0)
    }

    pub fn run_now(&self, script: &str) -> Result<Reply, Reason> {
        if self.is_down() {
            return Err(Reason::Unavailable);
        }
        let reply = self.host.run(script).map_err(|cause| self.go_down(&cause));
        reply.inspect(|reply| tracing::debug!("exit code {}: {}", reply.status, reply.text))
    }

    /// The login node itself cannot answer.
    pub fn go_down(&self, said: &str) -> Reason {
        self.is_down.set(true);
        self.fail(said)
    }

    pub fn is_down(&self) -> bool {
        self.is_down.get()
    }

    pub fn scheduler(&self) -> Result<&'static dyn Scheduler, Reason> {
        scheduler::recognise(self.cluster.scheduler, &self.ask(&scheduler::detect(self.cluster.scheduler))?.text)
            .map(|found| found.scheduler)
            .ok_or(Reason::NoScheduler)
    }

    /// Notes an outage, with the last line of what was `said`.
    pub fn fail(&self, said: &str) -> Reason {
        self.outage.get_or_init(|| said.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned());
        Reason::Unavailable
    }

    pub fn outage(&self) -> Option<String> {
        self.outage.get().cloned()
    }
}

impl Drop for Login {
    /// The shell is killed, and so cannot clean up by itself.
    fn drop(&mut self) {
        if !self.answers.borrow().is_empty() {
            let _ = self.host.run(r#"rm -rf "${__rb_directory:?}""#);
        }
    }
}

impl LoginNode for Login {
    fn cluster(&self) -> &str {
        &self.cluster.name
    }

    /// Its name in `runbook.toml`, to its module system and to its scheduler.
    fn names(&self) -> Vec<String> {
        let mut names = vec![self.cluster.name.clone()];
        names.retain(|name| name != LOCAL);
        names.extend(self.ask(r#"echo "${LMOD_SYSTEM_NAME-}""#).map(|reply| reply.text));
        // A question that fails has been noted as an outage.
        names.extend(self.scheduler().ok().and_then(|scheduler| scheduler.cluster_name(self).ok()?));
        names.iter().map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect()
    }

    fn run(&self, script: &str) -> Result<Answer, Doubt> {
        let Reply { status, text } = self.ask(script).map_err(|_| Doubt::Unavailable)?;
        Ok(Answer { status, text })
    }

    /// After an outage the server is left alone.
    fn query(&self, script: &str) -> Result<Answer, Doubt> {
        if self.answers.borrow().contains_key(script) {
            return self.run(script);
        }
        if self.outage.get().is_some() {
            return Err(Doubt::Unavailable);
        }
        std::thread::sleep(
            self.next_question.get().map_or(Duration::ZERO, |next| next.saturating_duration_since(Instant::now())),
        );
        let (asked, answer) = (Instant::now(), self.run(script));
        self.next_question
            .set(Some(self.cluster.query_interval.map_or(asked + PAUSE, |interval| Instant::now() + interval.0)));
        answer
    }

    fn note_outage(&self, cause: Unreadable) -> Doubt {
        self.fail(&cause.0);
        Doubt::Unavailable
    }
}

/// The maintainer's own modules must not make a page look right, so the shell is a new user's where the guides' is.
fn prelude(cluster: &Cluster) -> String {
    let functions = without_comments(concat!(include_str!("batch.bash"), include_str!("questions.bash")));
    let login = LoginSpec::of(cluster).as_a_new_user();
    format!("{login}\nexport LMOD_LANG=en LMOD_COLORIZE=no LMOD_TERM_WIDTH=100 MODULES_COLOR=never\n{functions}")
}
