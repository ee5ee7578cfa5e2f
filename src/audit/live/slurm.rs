//! Judges requests by `sbatch --test-only`, which queues nothing, and by `sinfo` where that says too little.

use std::collections::BTreeSet;

use super::job::{Job, Need};
use super::login::Login;
use super::refusal::Trial;
use super::tabs::own_names;
use super::tally::{Reason, Sheet};
use crate::audit::check::options;
use crate::audit::finding::Code;
use crate::audit::placeholder::{is_literal, looks_made_up};
use crate::audit::request::{Extent, Name, Program, Request};
use crate::diagnostic::{Diagnostic, Severity};
use crate::scheduler::batch;
use crate::shell::quote;

const NODES: &str = "unset ${!SINFO_*}; command sinfo -h -a -o '%R %G %f'";
const QOS_NAMES: &str = "command sacctmgr -n -P show qos format=name 2>/dev/null";

/// Alone, these are refused for want of another option.
const NEVER_ALONE: [&str; 7] = [
    "cpus-per-gpu",
    "gpus-per-socket",
    "gpus-per-task",
    "gres-flags",
    "mem-per-gpu",
    "ntasks-per-gpu",
    "tres-per-task",
];

pub struct Slurm<'a> {
    login: &'a Login,
    limits: String,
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
        if request.given("reservation").is_none() {
            self.judge_time(&job, sheet);
        }
        Trials { slurm: self, job: &job, account }.judge(request, sheet)?;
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

    fn judge_time(&self, job: &Job, sheet: &mut Sheet) {
        let Some(time) = job.need("time") else { return };
        let any =
            (!job.knows_partition).then(|| format!("--partition={}", Vec::from_iter(self.column(0, None)).join(",")));
        let options: Vec<String> = any.into_iter().chain(job.needs.iter().map(Need::option)).collect();
        if let Some(cause) = batch::over_time_limit(&options, &self.limits) {
            let help = "Slurm takes such a job, and never starts it: ask for less, or for another partition";
            sheet.report(Code::OverTimeLimit, time.word, Diagnostic::error(cause).help(help));
        }
    }

    /// The distinct values in one column of `nodes`, for some partitions or all.
    fn column(&self, index: usize, partitions: Option<&str>) -> BTreeSet<&str> {
        let rows =
            self.nodes.iter().filter(|row| partitions.is_none_or(|list| list.split(',').any(|name| name == row[0])));
        let values = rows.flat_map(|row| row[index].split(',')).filter_map(|value| value.split('(').next());
        values.filter(|value| value.starts_with(char::is_alphanumeric) && !value.ends_with(')')).collect()
    }
}

/// The trials of one job.
struct Trials<'a> {
    slurm: &'a Slurm<'a>,
    job: &'a Job<'a>,
    /// The placeholder and its value.
    account: Option<&'a (String, String)>,
}

impl Trials<'_> {
    fn judge(&self, request: &Request, sheet: &mut Sheet) -> Result<(), Reason> {
        let all: Vec<&Need> = self.job.needs.iter().collect();
        let trial = self.anywhere(&all)?;
        // A site's submit filter may take names that `sinfo` does not list, so only a refusal counts.
        if trial == Trial::Accepted || self.report_unknown_names(&trial, sheet)? {
            return Ok(());
        }
        let cluster = &self.slurm.login.cluster.name;
        let rejected = |cause: &str, severity| Diagnostic {
            severity,
            ..Diagnostic::error(format!("{cluster} refuses this job: {cause}"))
        };
        let (cause, severity) = match &trial {
            Trial::Fault(_) if self.report_culprits(sheet)? => return Ok(()),
            Trial::Fault(cause) => (cause, Severity::Error),
            Trial::Refused(cause) => (cause, Severity::Warning),
            _ => return Err(Reason::Account),
        };
        if !self.job.is_whole {
            return self.job.doubt().and(Err(Reason::UnseenSetup));
        }
        sheet.report(
            Code::RejectedJob,
            request.first,
            rejected(cause, severity).help("`sbatch --test-only` tries a script, and queues nothing"),
        );
        Ok(())
    }

    fn report_unknown_names(&self, trial: &Trial, sheet: &mut Sheet) -> Result<bool, Reason> {
        let (cluster, partitions) = (&self.slurm.login.cluster.name, self.slurm.column(0, None));
        let is_about_partition =
            !matches!(trial, Trial::Fault(cause) if !cause.to_lowercase().contains("invalid partition"));
        if let Some(need) = self.job.need("partition").filter(|_| is_about_partition)
            && let Some(name) = need.value.split(',').find(|name| !partitions.contains(name))
        {
            let error = Diagnostic::error(format!("partition `{name}` does not exist on {cluster}"));
            sheet.report(Code::UnknownPartition, need.word, error.suggest(name, partitions));
            return Ok(true);
        }
        let Some(need) = self.job.need("qos") else { return Ok(false) };
        let known = self.slurm.login.ask_politely(QOS_NAMES)?;
        let is_known = |name: &str| known.text.lines().any(|line| line.eq_ignore_ascii_case(name));
        let is_unknown = known.status == 0 && !known.text.trim().is_empty() && !need.value.split(',').all(is_known);
        if is_unknown {
            let error = Diagnostic::error(format!("QOS `{}` does not exist on {cluster}", need.value));
            sheet.report(Code::UnknownQos, need.word, error.suggest(&need.value, known.text.lines()));
        }
        Ok(is_unknown)
    }

    /// Tries each option by itself, to put the finding on the line that has to change.
    fn report_culprits(&self, sheet: &mut Sheet) -> Result<bool, Reason> {
        let (base, others): (Vec<&Need>, Vec<&Need>) =
            self.job.needs.iter().partition(|need| ["partition", "qos"].contains(&need.name));
        let before = sheet.found.len();
        if matches!(self.anywhere(&base)?, Trial::Fault(_)) {
            return Ok(false);
        }
        for need in others.into_iter().filter(|need| !NEVER_ALONE.contains(&need.name)) {
            if let Trial::Fault(cause) = self.anywhere(&[&base[..], &[need]].concat())? {
                let (code, diagnostic) = self.explain(need, &cause);
                sheet.report(code, need.word, diagnostic);
            }
        }
        Ok(sheet.found.len() > before)
    }

    fn explain(&self, need: &Need, cause: &str) -> (Code, Diagnostic) {
        let default = self
            .slurm
            .limits
            .split_whitespace()
            .find_map(|name| name.strip_suffix('*'))
            .filter(|_| self.job.knows_partition);
        let partition = self.job.need("partition").map(|need| need.value.as_str()).or(default);
        let cluster = &self.slurm.login.cluster.name;
        let place = partition.map_or_else(|| cluster.clone(), |name| format!("partition `{name}`"));
        let error = Diagnostic::error(format!("{cluster} refuses `{}`: {cause}", need.option()));
        let has = |column, what: &str| match Vec::from_iter(self.slurm.column(column, partition)).join(", ") {
            none if none.is_empty() => format!("{place} has no {what}"),
            values => format!("the nodes of {place} have {values}"),
        };
        match need.name {
            _ if cause.contains("unrecognized option") => {
                (Code::UnknownOption, error.help("this version of Slurm lacks it"))
            }
            "constraint" => (Code::UnknownConstraint, error.help(has(2, "features"))),
            _ if need.option().contains("gpu") => (Code::UnavailableGpus, error.help(has(1, "GPUs"))),
            _ => (Code::RejectedJob, error.help(format!("check the value, and what {place} allows"))),
        }
    }

    /// Where the page leaves the partition open, a fault counts only if every partition finds it.
    fn anywhere(&self, needs: &[&Need]) -> Result<Trial, Reason> {
        let first = self.run(needs, None)?;
        if matches!(first, Trial::Fault(_)) && !self.job.knows_partition && self.job.need("partition").is_none() {
            for partition in self.slurm.column(0, None) {
                let trial = self.run(needs, Some(partition))?;
                if !matches!(trial, Trial::Fault(_)) {
                    return Ok(trial);
                }
            }
        }
        Ok(first)
    }

    fn run(&self, needs: &[&Need], partition: Option<&str>) -> Result<Trial, Reason> {
        let account = self.account.filter(|(_, value)| is_literal(value));
        let mut options: Vec<String> = needs.iter().map(|need| need.option()).collect();
        options.extend(partition.map(|name| format!("--partition={name}")));
        options.extend(account.map(|(_, value)| format!("--account={value}")));
        options.sort();
        let words: String = options.iter().map(|option| format!(" {}", quote(option))).collect();
        let mut reply = self.slurm.login.ask_politely(&format!("sbatch --test-only --wrap=true{words}"))?;
        if let Some((placeholder, value)) = account {
            reply.text = reply.text.replace(value, placeholder);
        }
        match Trial::of(&reply) {
            Trial::Outage => Err(self.slurm.login.fail(&reply.text)),
            trial => Ok(trial),
        }
    }
}
