//! Decides how one part's output is published: without secrets and other people's rows, and with the page's job ids.

use std::borrow::Cow;

use super::Plan;
use super::inside::names_submit;
use super::jobs::{JobTracker, PageIds};
use super::scratch::Scratch;
use super::shells::{Facts, Terminal};
use crate::compare::{Kind, Names};
use crate::guide::{Action, Step};
use crate::output::Redactor;
use crate::output::others::{self, Item, Listings, Noted, OwnedByRun};
use crate::scheduler::{JobId, expand_hosts};
use crate::shell::script;

pub struct Publisher<'a> {
    plan: &'a Plan<'a>,
    /// The run's id.
    run: &'a str,
    pub redactor: Redactor,
    pub ids: PageIds,
    /// The names of the hosts and users seen so far. Another run would have others.
    names: Vec<String>,
    pub listings: Listings,
}

/// What one attempt at a step has printed.
pub struct Printed<'a> {
    pub step: &'a Step,
    pub attempt: usize,
    /// One for each command.
    pub outputs: &'a [String],
    /// The job that the step ran in.
    pub outer_job: Option<&'a str>,
    pub jobs: &'a JobTracker,
}

impl<'a> Publisher<'a> {
    pub fn new(plan: &'a Plan<'a>, scratch: &'a Scratch) -> Self {
        let (mut redactor, (ids, names, listings)) = (plan.redactor.clone(), Default::default());
        for home in [&scratch.home, &scratch.real_home] {
            redactor.show_as(home, "/home/user");
        }
        redactor.show_as(&scratch.directory, "/home");
        Self { plan, run: &scratch.run, redactor, ids, names, listings }
    }

    /// Goes on with an edited guide.
    pub fn follow_plan(&mut self, plan: &'a Plan<'a>) {
        self.redactor.add_aliases(&plan.redactor);
        self.plan = plan;
    }

    /// Returns text from the page with this run's job ids, and with its placeholders filled.
    pub fn live_text(&self, step: &Step, text: &str) -> String {
        self.plan.fill(step, &self.ids.to_live(text, &self.plan.source.text))
    }

    pub fn note_shell(&mut self, Facts { origin, node, user, .. }: &Facts) {
        for name in [&origin.host, origin.host.split('.').next().unwrap_or_default(), node, user] {
            if !self.names.iter().any(|known| known == name) {
                self.names.push(name.to_owned());
            }
        }
        if !self.listings.users.contains(user) {
            self.listings.users.extend([user.clone(), self.redactor.clean(user)]);
        }
    }

    /// Looks for new secrets in the shell's variables. A module, a profile or the guide itself may have set one.
    pub fn learn_secrets(&mut self, idle: Option<&mut Terminal>) {
        for (name, value) in idle.map(|terminal| terminal.session.variables()).unwrap_or_default() {
            self.redactor.learn_from_guide(&name, &value);
        }
    }

    /// Notes what the `typed` command lists and what the run owns now. Its output is the last that was printed.
    pub fn note_listing(&mut self, printed: &Printed, typed: &str, idle: Option<&mut Terminal>) {
        let (step, is_a_job) = (printed.step, printed.step.action == Action::Submit);
        let script = (is_a_job || step.action == Action::Script).then(|| self.live_text(step, &step.fence.text()));
        let own = OwnedByRun { users: &self.listings.users, jobs: &own_jobs(printed.jobs, 0), ..OwnedByRun::default() };
        let file = |path: &str| self.plan.written.text(path).map(str::to_owned);
        let reading = self.listings.reader.read(script.as_deref().unwrap_or(typed), is_a_job, &own, &file);
        let jobs = if names_submit(typed) { usize::MAX } else { printed.jobs.own.len() };
        let processes = idle.filter(|_| reading.shows_processes).map(|terminal| self.own_processes(terminal));
        let noted = Noted { reading, processes: processes.unwrap_or_default(), jobs };
        self.listings.noted.insert((printed.attempt, printed.outputs.len() - 1), noted);
    }

    /// Each output as it is published.
    pub fn published(&self, printed: &Printed) -> Vec<String> {
        let step = printed.step;
        let outputs = (0..printed.outputs.len()).map(|index| {
            let (output, command) =
                (&self.without_banner(self.without_others(printed, index)), step.commands().get(index));
            let shown = step.shown_at(command.filter(|_| step.output.is_none()).map(|_| index));
            self.ids.to_page(output, command.map_or("", |command| &command.text), &shown, &self.plan.source.text)
        });
        outputs.collect()
    }

    fn without_banner<'o>(&self, output: Cow<'o, str>) -> Cow<'o, str> {
        let has_banner = |text: &str| self.plan.banner.iter().any(|sign| !sign.is_empty() && text.contains(sign));
        if has_banner(&output) {
            output.split_inclusive('\n').filter(|line| !has_banner(line)).collect()
        } else {
            output
        }
    }

    fn without_others<'o>(&self, printed: &Printed<'o>, index: usize) -> Cow<'o, str> {
        let unread = Noted::default();
        let Noted { reading, processes, jobs } = self.listings.of(printed.attempt, index).unwrap_or(&unread);
        let nodes = printed.jobs.own.iter().map(|own| &own.job.nodes);
        let nodes = nodes.flat_map(|nodes| expand_hosts(nodes).into_iter().flatten().chain([nodes.clone()]));
        let hosts: Vec<String> = self.names.iter().cloned().chain(nodes.filter(|_| reading.lists())).collect();
        let mut jobs = own_jobs(printed.jobs, *jobs);
        // Under `--in-job`, the run is inside a job that none of its steps has submitted.
        let outer = printed.outer_job.and_then(JobId::new);
        jobs.extend(outer.map(|id| Item { number: id.number().to_owned(), names: Vec::new() }));
        let own = OwnedByRun { users: &self.listings.users, hosts: &hosts, jobs: &jobs, processes };
        others::hide(&printed.outputs[index], reading, &own)
    }

    /// The list is empty if the shell cannot be asked, so that no process is taken for the run's.
    fn own_processes(&self, terminal: &mut Terminal) -> Vec<Item> {
        let reply = terminal.ask(&script(include_str!("processes.bash"), &[("run", self.run)]));
        let item = |line: &str| {
            let [number, program, command] = line.splitn(3, '/').collect::<Vec<_>>().try_into().ok()?;
            let names = [command, program].map(|name: &str| self.redactor.clean(name.trim()));
            Some(Item { number: number.to_owned(), names: names.into() })
        };
        reply.unwrap_or_default().text.lines().filter_map(item).collect()
    }

    /// This run's hosts, user, job ids and process ids.
    pub fn changing_names(&self, printed: &Printed) -> Names {
        let mut names = Names::default();
        self.names.iter().for_each(|name| names.add(Kind::Host, name));
        for job in printed.jobs.own.iter().map(|own| &own.job) {
            names.add_job(&job.id.to_string(), &job.nodes, Kind::Host);
            names.add(Kind::Job, &job.own_number);
        }
        // Which tasks of an array share a node is the scheduler's choice, each time anew.
        for job in printed.jobs.of(printed.attempt).map(|own| &own.job).filter(|job| job.id.task().is_some()) {
            names.add_job(&job.id.to_string(), &job.nodes, Kind::Free);
            self.names.iter().for_each(|name| names.add(Kind::Free, name));
        }
        self.listings.users.iter().for_each(|user| names.add(Kind::Free, user));
        let noted = (0..printed.outputs.len()).filter_map(|index| self.listings.of(printed.attempt, index));
        noted.flat_map(|noted| &noted.processes).for_each(|process| names.add(Kind::Free, &process.number));
        self.ids.on_page_for(printed.outputs).for_each(|id| names.add(Kind::Job, id));
        names
    }
}

/// Only the first `named` jobs have their names. A task of an array also has a number of its own.
fn own_jobs(jobs: &JobTracker, named: usize) -> Vec<Item> {
    let mut items = Vec::new();
    for (index, job) in jobs.own.iter().map(|own| &own.job).enumerate() {
        let names = Vec::from_iter((index < named).then(|| job.name.clone()));
        items.push(Item { number: job.id.number().to_owned(), names });
        if job.own_number != job.id.number() {
            items.push(Item { number: job.own_number.clone(), names: Vec::new() });
        }
    }
    items
}
