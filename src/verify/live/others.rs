//! Notes what each command lists and what the run owns then, so that the rest can be kept out of its output.

use std::borrow::Cow;

use super::{Attempt, Live};
use crate::guide::Action;
use crate::scheduler::{JobId, expand_hosts};
use crate::shell::{quote, without_comments};
use crate::verify::inside::names_submit;
use crate::verify::others::{self, Item, Noted, Own};

impl Live<'_> {
    /// Call this when the output of the `typed` command has been added to the attempt.
    pub(super) fn note_listings(&mut self, attempt: &Attempt, typed: &str) {
        let step = attempt.task.step;
        if let Some(facts) = self.terminal.as_ref().and_then(|terminal| terminal.facts())
            && !self.listings.users.contains(&facts.user)
        {
            self.listings.users.extend([facts.user.clone(), self.redactor.clean(&facts.user)]);
        }
        let is_a_job = step.action == Action::Submit;
        let script = (is_a_job || step.action == Action::Script).then(|| self.live_text(step, &step.fence.text()));
        let own = Own { users: &self.listings.users, jobs: &self.own_jobs(0), ..Own::default() };
        let file = |path: &str| self.plan.written.text(path).map(str::to_owned);
        let reading = self.listings.reader.read(script.as_deref().unwrap_or(typed), is_a_job, &own, &file);
        let jobs = if names_submit(typed) { usize::MAX } else { self.queue.jobs.own.len() };
        let processes = if reading.shows_processes { self.own_processes() } else { Vec::new() };
        self.listings.noted.insert((attempt.number, attempt.outputs.len() - 1), Noted { reading, processes, jobs });
    }

    /// One of an attempt's outputs, as it may be published.
    pub(super) fn without_others<'o>(&self, attempt: &'o Attempt, index: usize) -> Cow<'o, str> {
        let unread = Noted::default();
        let Noted { reading, processes, jobs } = self.listings.of(attempt.number, index).unwrap_or(&unread);
        let nodes = self
            .queue
            .jobs
            .own
            .iter()
            .flat_map(|own| expand_hosts(&own.job.nodes).into_iter().flatten().chain([own.job.nodes.clone()]));
        let hosts: Vec<String> = self.names.iter().cloned().chain(nodes.filter(|_| reading.lists())).collect();
        let mut jobs = self.own_jobs(*jobs);
        // Under `--in-job`, the run is inside a job that none of its steps has submitted.
        let outer = attempt.evidence.as_ref().and_then(|evidence| JobId::new(evidence.job.as_ref()?));
        jobs.extend(outer.map(|id| Item { number: id.number().to_owned(), names: Vec::new() }));
        let own = Own { users: &self.listings.users, hosts: &hosts, jobs: &jobs, processes };
        others::hide(&attempt.outputs[index], reading, &own)
    }

    /// Only the first `named` jobs have their names. A task of an array also has a number of its own.
    fn own_jobs(&self, named: usize) -> Vec<Item> {
        let mut items = Vec::new();
        for (index, job) in self.queue.jobs.own.iter().map(|own| &own.job).enumerate() {
            let names = Vec::from_iter((index < named).then(|| job.name.clone()));
            items.push(Item { number: job.id.number().to_owned(), names });
            if job.own_number != job.id.number() {
                items.push(Item { number: job.own_number.clone(), names: Vec::new() });
            }
        }
        items
    }

    /// The list is empty if the shell cannot be asked, so that no process is taken for the run's.
    fn own_processes(&mut self) -> Vec<Item> {
        let script = format!("run={}\n{}", quote(&self.scratch.run), without_comments(include_str!("processes.bash")));
        let terminal = self.terminal.as_mut().filter(|terminal| terminal.is_idle());
        let reply =
            terminal.and_then(|terminal| terminal.ask(&script).ok()).map(|reply| reply.text).unwrap_or_default();
        let item = |line: &str| {
            let [number, program, command] = line.splitn(3, '/').collect::<Vec<_>>().try_into().ok()?;
            let names = [command, program].map(|name: &str| self.redactor.clean(name.trim()));
            Some(Item { number: number.to_owned(), names: names.into() })
        };
        reply.lines().filter_map(item).collect()
    }
}
