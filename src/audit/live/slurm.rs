//! Judges requests by `sbatch --test-only`, which queues nothing, and by `sinfo` where that says too little.

use std::collections::BTreeSet;

use super::job::{Job, Need};
use super::login::Login;
use super::refusal::Trial;
use super::tabs::own_names;
use super::tally::{Reason, Sheet};
use super::trials::Trials;
use crate::audit::check::options;
use crate::audit::finding::Code;
use crate::audit::placeholder::looks_made_up;
use crate::audit::request::{Extent, Name, Program, Request};
use crate::diagnostic::Diagnostic;
use crate::scheduler::batch;

const NODES: &str = "unset ${!SINFO_*}; command sinfo -h -a -o '%R %G %f'";

pub struct Slurm<'a> {
    pub(super) login: &'a Login,
    /// The reply to [`batch::TIME_LIMITS`].
    pub(super) limits: String,
    /// Rows of partition, generic resources and features.
    nodes: Vec<[String; 3]>,
}

impl<'a> Slurm<'a> {
    pub fn survey(login: &'a Login) -> Result<Self, Reason> {
        let ask = |script| {
            login
                .ask_politely(script)
                .and_then(|reply| if reply.status == 0 { Ok(reply.text) } else { Err(login.fail(&reply.text)) })
        };
        let limits = ask(batch::TIME_LIMITS)?;
        let row = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>().try_into().ok();
        Ok(Self { login, limits, nodes: ask(NODES)?.lines().filter_map(row).collect() })
    }

    pub fn judge(&self, request: &Request, sheet: &mut Sheet) -> Result<(), Reason> {
        if let Some(named) = request.given("clusters").or(request.given("cluster")).and_then(|given| given.value) {
            let own = own_names(self.login);
            if !named.split(',').any(|name| own.contains(&name.to_lowercase())) {
                return Err(Reason::OtherCluster);
            }
        }
        if request.given("q").and_then(|queue| queue.value).is_some_and(|queue| queue.contains('@')) {
            return Err(Reason::OtherCluster);
        }
        if request.program == Program::Qsub && self.login.ask("type qsub")?.status != 0 {
            return Err(Reason::OtherScheduler);
        }
        self.judge_names(request, sheet)?;
        if request.extent == Extent::JobStep {
            return Err(Reason::JobStep);
        }
        let job = Job::of(request, |name| self.column(0, None).contains(name));
        // A filled-in account is the only kind to be trusted: those that pages spell out are examples.
        let line = request.given(if request.program == Program::Qsub { "A" } else { "account" }).map(|given| {
            sheet.page.source.text.get(given.word.span.start..).and_then(|rest| rest.lines().next()).unwrap_or_default()
        });
        let account = line.and_then(|line| {
            let fills = self.login.fills.iter().filter_map(|fill| Some((line.find(&fill.0)?, fill)));
            fills.min_by_key(|(at, _)| *at).filter(|(at, _)| *at <= "--account=\"".len()).map(|(_, fill)| fill)
        });
        let trials = Trials { slurm: self, job: &job, account };
        let trial = trials.anywhere(&Vec::from_iter(&job.needs))?;
        if request.given("reservation").is_none() {
            self.judge_time(&job, &trial, sheet);
        }
        trials.judge(&trial, request, sheet)?;
        job.doubt()
    }

    /// A site's plugins add their options to the help.
    fn judge_names(&self, request: &Request, sheet: &mut Sheet) -> Result<(), Reason> {
        if request.program == Program::Qsub {
            sheet.found.extend(options::unknown(sheet.page, request));
            return Ok(());
        }
        let program = request.program.name();
        for given in request.options.iter().filter(|given| !matches!(given.name, Name::Known(_))) {
            let written = given.written();
            let help = self.login.ask(&format!("{program} --help"))?.text;
            let mut listed = help.split(|c: char| c.is_whitespace() || "=[,".contains(c));
            let is_foreign = given.name == Name::Foreign;
            if !written.is_ascii()
                || !help.contains("--partition")
                || written.starts_with("--")
                    && listed.any(|known| known == written || is_foreign && known.starts_with(written))
                || is_foreign && looks_made_up(written)
            {
                continue;
            }
            let help = if let Name::Wrong(help) = &given.name {
                help.clone()
            } else {
                format!("`{program} --help` lists the options")
            };
            let error =
                Diagnostic::error(format!("{program} on {} has no option `{written}`", self.login.cluster.name));
            sheet.report(Code::UnknownOption, given.word, error.help(help));
        }
        Ok(())
    }

    fn judge_time(&self, job: &Job, trial: &Trial, sheet: &mut Sheet) {
        let Some(time) = job.need("time") else { return };
        let partitions = match trial {
            _ if !job.knows_partition => Some(Vec::from_iter(self.column(0, None)).join(",")),
            // A site's submit filter may choose another than the default.
            Trial::Accepted { partition } => partition.clone(),
            _ => None,
        };
        let any = partitions.map(|list| format!("--partition={list}"));
        let options: Vec<String> = any.into_iter().chain(job.needs.iter().map(Need::option)).collect();
        if let Some(cause) = batch::over_time_limit(&options, &self.limits) {
            let help = "Slurm takes such a job, and never starts it: ask for less, or for another partition";
            sheet.report(Code::OverTimeLimit, time.word, Diagnostic::error(cause).help(help));
        }
    }

    /// The distinct values in one column of `nodes`, for some partitions or all.
    pub(super) fn column(&self, index: usize, partitions: Option<&str>) -> BTreeSet<&str> {
        let rows =
            self.nodes.iter().filter(|row| partitions.is_none_or(|list| list.split(',').any(|name| name == row[0])));
        let values = rows.flat_map(|row| row[index].split(',')).filter_map(|value| value.split('(').next());
        values.filter(|value| value.starts_with(char::is_alphanumeric) && !value.ends_with(')')).collect()
    }
}
