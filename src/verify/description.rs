//! Asks the scheduler what the cluster has, with the questions that `audit` asks.

use std::cell::OnceCell;

use super::{Access, Stop};
use crate::scheduler::{self, Answer, Doubt, LoginNode, Resources, Unreadable};

impl Access<'_> {
    /// All the guides of a run share one answer.
    pub(super) fn resources(&self) -> Result<&Resources, Stop> {
        self.resources.get_or_init(|| self.survey()).as_ref().map_err(Stop::clone)
    }

    /// `None` if the scheduler does not answer.
    pub fn description(&self) -> Option<Resources> {
        self.resources().ok().cloned()
    }

    fn survey(&self) -> Result<Resources, Stop> {
        let named = self.cluster.scheduler;
        let found = scheduler::recognise(named, &self.on_host(&scheduler::detect(named))?.text);
        let found = found.ok_or_else(|| Stop::Unavailable("no scheduler answers here".to_owned()))?;
        let login = Asking { access: self, outage: OnceCell::new() };
        let resources = found.scheduler.survey(&login).map(|survey| survey.resources().clone());
        resources.map_err(|_| Stop::Unavailable(login.outage.get().cloned().unwrap_or_default()))
    }
}

struct Asking<'a> {
    access: &'a Access<'a>,
    outage: OnceCell<String>,
}

impl LoginNode for Asking<'_> {
    fn cluster(&self) -> &str {
        &self.access.cluster.name
    }

    fn names(&self) -> Vec<String> {
        vec![self.cluster().to_lowercase()]
    }

    fn run(&self, script: &str) -> Result<Answer, Doubt> {
        let reply = self.access.host.run(script).map_err(|cause| self.note_outage(Unreadable(cause)))?;
        tracing::debug!("exit code {}: {}", reply.status, reply.text);
        Ok(Answer { status: reply.status, text: reply.text })
    }

    fn query(&self, script: &str) -> Result<Answer, Doubt> {
        self.access.cluster.query_interval.iter().for_each(|interval| std::thread::sleep(interval.0));
        self.run(script)
    }

    fn note_outage(&self, cause: Unreadable) -> Doubt {
        self.outage.get_or_init(|| cause.0);
        Doubt::Unavailable
    }
}
