//! Checks requests with `sbatch --test-only`, which puts nothing in the queue. `sinfo` supplies what that does not
//! report.

mod needs;
mod partitions;
mod qos;
mod refusal;
mod trials;

use crate::diagnostic::Diagnostic;
use crate::placeholder::looks_made_up;
use crate::scheduler::interface::request::{Extent, Name, Request};
use crate::scheduler::interface::{Doubt, LoginNode, Mistake, Objection, Resources, Survey, Unreadable, misspellings};
use crate::scheduler::slurm::limits;
use needs::{Job, is_for_pbs};
pub use partitions::Partitions;
use refusal::Trial;
use trials::Trials;

pub fn cluster_name(login: &dyn LoginNode) -> Result<String, Doubt> {
    let reply = login.query("command scontrol show config")?;
    let name = reply.text.lines().find_map(|line| line.strip_prefix("ClusterName")?.trim_start().strip_prefix('='));
    name.map(|name| name.trim().to_owned()).ok_or_else(|| {
        login.note_outage(match reply.status {
            0 => Unreadable::reply_of("scontrol show config", &reply.text),
            _ => Unreadable::complaint(&reply.text),
        })
    })
}

fn words_of(help: &str) -> impl Iterator<Item = &str> {
    help.split(|c: char| c.is_whitespace() || "=[,".contains(c))
}

impl Survey for Partitions<'_> {
    fn resources(&self) -> &Resources {
        &self.resources
    }

    fn judge<'r>(
        &self,
        request: &Request<'r>,
        account: Option<(&str, &str)>,
        found: &mut Vec<Objection<'r>>,
    ) -> Result<(), Doubt> {
        if let Some(named) = request.given("clusters").or(request.given("cluster")).and_then(|given| given.value) {
            let own = self.login.names();
            if !named.split(',').any(|name| own.contains(&name.to_lowercase())) {
                return Err(Doubt::OtherCluster);
            }
        }
        if request.value("q").is_some_and(|queue| queue.contains('@')) {
            return Err(Doubt::OtherCluster);
        }
        if is_for_pbs(request) && self.login.run("type qsub")?.status != 0 {
            return Err(Doubt::OtherScheduler);
        }
        self.judge_names(request, found)?;
        if request.extent == Extent::JobStep {
            return Err(Doubt::JobStep);
        }
        let job = Job::of(request, |name| self.resources.partition(name).is_some());
        let trials = Trials { slurm: self, job: &job, account };
        let trial = trials.anywhere(&Vec::from_iter(&job.needs))?;
        let before = found.len();
        if request.given("reservation").is_none() {
            self.judge_time(&job, &trial, found);
        }
        // With `EnforcePartLimits`, Slurm refuses the job for that same time.
        let is_for_its_time = |cause: &str| super::WORDS.time_refusals.iter().any(|words| cause.contains(words));
        if found.len() == before
            || !matches!(&trial, Trial::Fault(cause) | Trial::Refused(cause) if is_for_its_time(cause))
        {
            trials.judge(&trial, request, found)?;
        }
        job.doubt()
    }

    fn added_options<'r>(&self, request: &'r Request) -> Vec<&'r str> {
        let unknown =
            request.options.iter().filter(|given| !is_for_pbs(request) && !matches!(given.name, Name::Known(_)));
        let is_listed = |option: &&str| {
            let help = self.login.run(&format!("{} --help", request.program));
            option.starts_with("--") && help.is_ok_and(|help| words_of(&help.text).any(|known| known == *option))
        };
        unknown.map(|given| given.written()).filter(is_listed).collect()
    }
}

impl Partitions<'_> {
    /// Reports unknown options. It first looks for them in `--help`, because a site's plugins add their options there.
    fn judge_names<'r>(&self, request: &Request<'r>, found: &mut Vec<Objection<'r>>) -> Result<(), Doubt> {
        if is_for_pbs(request) {
            found.extend(misspellings(request, &[]));
            return Ok(());
        }
        let program = request.program;
        for given in request.options.iter().filter(|given| !matches!(given.name, Name::Known(_))) {
            let written = given.written();
            let help = self.login.run(&format!("{program} --help"))?.text;
            let mut listed = words_of(&help);
            let is_foreign = given.name == Name::Foreign;
            if !written.is_ascii()
                || !help.contains("--partition")
                || written.starts_with("--")
                    && listed.any(|known| known == written || is_foreign && known.starts_with(written))
                || is_foreign && looks_made_up(written)
            {
                continue;
            }
            let help = if let Name::Wrong(help) | Name::Misspelt { help, .. } = &given.name {
                help.clone()
            } else {
                format!("`{program} --help` lists the options")
            };
            let error = Diagnostic::error(format!("{program} on {} has no option `{written}`", self.login.cluster()));
            found.push(Mistake::UnknownOption.at(given.word, error.help(help)));
        }
        Ok(())
    }

    fn judge_time<'r>(&self, job: &Job<'r>, trial: &Trial, found: &mut Vec<Objection<'r>>) {
        let Some(time) = job.need("time") else { return };
        let partitions = match trial {
            _ if !job.knows_partition => Some(Vec::from_iter(self.names()).join(",")),
            // A site's submit filter may choose a partition other than the default one.
            Trial::Accepted { partition } => partition.clone(),
            _ => None,
        };
        let option = |name: &str| {
            job.need(name).map(|need| need.value.as_str()).or(partitions.as_deref().filter(|_| name == "partition"))
        };
        let may_be_lifted = |qos: &str| {
            let reply = self.login.query(limits::QOS_QUERY).ok();
            reply.and_then(|reply| limits::is_lifted(qos, &reply.text).ok()).unwrap_or(true)
        };
        if let Some(cause) = self.limits.objection(option).filter(|_| !option("qos").is_some_and(may_be_lifted)) {
            let help = "Slurm takes such a job, and never starts it: ask for less, or for another partition";
            found.push(Mistake::OverTimeLimit.at(time.word, Diagnostic::error(cause).help(help)));
        }
    }
}
