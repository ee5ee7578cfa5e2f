//! `--in-job`: a batch job runs `runbook verify` for one guide, and hands the result back in a file.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::jobs::{Claim, JobTracker};
use super::listings::{Pace, Relay, Unlisted};
use super::scratch::Scratch;
use super::{Access, GuideRun, Plan, Progress, StepOutcome, Stop, signals};
use crate::config::Duration as Limit;
use crate::diagnostic::Diagnostic;
use crate::output::ErrorsInOutput;
use crate::record::Verdict;
use crate::scheduler::{End, IN_JOB, Job, Obstacle, Scheduler, State, announced_ids, detect, recognise};
use crate::shell::quote;

/// The files that the job leaves in the scratch directory.
const RESULT: &str = "result.json";
const LOG: &str = "log";
/// Every guide's job goes to the login node's scheduler.
const CONTROLLER: &str = "login";
/// How long a cancelled job is given to clean up after its guide.
const TO_CLEAN_UP: Duration = Duration::from_mins(1);
const LATE_RESULT: Duration = Duration::from_secs(30);

/// Runs the guide as a batch job, on `node` if one is given.
pub fn run_in_job(access: &Access, plan: &Plan, node: Option<&str>, progress: &dyn Progress) -> GuideRun {
    let time = Timestamp::now();
    let mut bad_settings = None;
    let ran = Scratch::make(access, &plan.guide.path, "in-job").and_then(|scratch| {
        let mut carrier = Carrier {
            access,
            plan,
            scratch: &scratch,
            progress,
            jobs: JobTracker::new(&scratch.directory),
            bad_settings: &mut bad_settings,
        };
        let ran = carrier.run(node);
        if carrier.jobs.own.iter().all(|own| own.job.state.has_ended()) && scratch.close(access, false).is_ok() {
            scratch.ledger.close();
        }
        ran
    });
    let mut guide_run = ran.unwrap_or_else(|stop| {
        let mut stop = Some(stop);
        let mut outcome = |step| {
            StepOutcome::stopped(
                step,
                stop.take().unwrap_or_else(|| Stop::Blocked("the guide's job did not run".to_owned())),
            )
        };
        GuideRun { time, steps: plan.guide.steps_on(plan.cluster).map(&mut outcome).collect(), ..GuideRun::default() }
    });
    guide_run.steps.iter().for_each(|step| progress.end(step));
    (guide_run.node, guide_run.bad_settings) = (node.map(str::to_owned), bad_settings);
    guide_run
}

struct Carrier<'a> {
    access: &'a Access<'a>,
    plan: &'a Plan<'a>,
    scratch: &'a Scratch,
    progress: &'a dyn Progress,
    jobs: JobTracker,
    bad_settings: &'a mut Option<Diagnostic>,
}

impl Carrier<'_> {
    fn run(&mut self, node: Option<&str>) -> Result<GuideRun, Stop> {
        if signals::received().is_some() {
            return Err(Stop::interrupted());
        }
        let named = self.access.cluster.scheduler;
        let scheduler = recognise(named, &self.access.on_host(&detect(named))?.text).map(|found| found.scheduler);
        let scheduler = scheduler
            .ok_or_else(|| Stop::Unavailable("--in-job needs a scheduler, and none answers here".to_owned()))?;
        self.scratch.ledger.expect_jobs(scheduler);
        let relay = Relay::open(&self.scratch.directory);
        let claim = self.submit(scheduler, node)?;
        let waited = self.wait(scheduler, &claim, &relay);
        let job = self.jobs.own.first().map(|own| &own.job);
        let has_completed = job.is_some_and(|job| job.state.has_completed());
        match self.result(if waited.is_ok() && has_completed { LATE_RESULT } else { Duration::ZERO }) {
            Some(mut guide_run) if guide_run.page == self.plan.digest() => {
                let ended = job.filter(
                    |job| matches!(job.state, State::Ended { end, .. } if end != End::Completed && end != End::Unknown),
                );
                ended.into_iter().for_each(|job| excuse_failures(&mut guide_run, job));
                Ok(guide_run)
            }
            Some(_) => Err(Stop::Unavailable("the guide was edited while its job waited".to_owned())),
            None => waited.and_then(|()| Err(self.no_result(job))),
        }
    }

    /// Reads the job's result. A shared file system may take a while to show the file.
    fn result(&self, patience: Duration) -> Option<GuideRun> {
        let (file, deadline) = (Path::new(&self.scratch.directory).join(RESULT), Instant::now() + patience);
        loop {
            let guide_run = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
            if guide_run.is_some() || Instant::now() >= deadline {
                return guide_run;
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    fn no_result(&self, job: Option<&Job>) -> Stop {
        let ended = job.map_or("ended".to_owned(), |job| format!("{} ended {}", job.id, job.state.name()));
        let log = fs::read_to_string(Path::new(&self.scratch.directory).join(LOG)).unwrap_or_default();
        let last_line = log.lines().rfind(|line| !line.trim().is_empty());
        let last_words = last_line.map(|line| format!(": {line}")).unwrap_or_default();
        Stop::Unavailable(self.plan.redactor.clean(&format!("the guide's job {ended} with no result{last_words}")))
    }

    fn submit(&mut self, scheduler: &dyn Scheduler, node: Option<&str>) -> Result<Claim, Stop> {
        let (directory, request) = (&self.scratch.directory, self.plan.request);
        let program = std::env::current_exe()
            .map_err(|cause| Stop::Unavailable(format!("cannot find runbook's own binary: {cause}")))?;
        let root = self.access.config.root.display().to_string();
        let mut words = [&program.display().to_string(), "-C", &root, "verify", "--cluster", self.plan.cluster]
            .map(str::to_owned)
            .to_vec();
        words.extend(["--result".to_owned(), format!("{directory}/{RESULT}")]);
        words.extend(request.fills.iter().map(|(text, value)| format!("--fill={text}=>{value}")));
        words.extend(request.until.iter().map(|id| format!("--until={id}")));
        words.extend(request.no_skip.then(|| "--no-skip".to_owned()));
        words.push(format!("{root}/{}", self.plan.guide.path));
        let words = Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
        let script = format!("#!/bin/bash\n{IN_JOB}={} exec {words}\n", quote(directory));
        let options = self.access.cluster.job_options.as_deref().unwrap_or_default();
        let submit = scheduler.carry("job.sh", LOG, options, node);
        let reply = self.access.on_host(&format!(
            "cd {} && printf %s {} >job.sh && {submit}",
            quote(directory),
            quote(&script)
        ))?;
        if reply.status != 0 {
            let mut trouble = ErrorsInOutput::default();
            trouble.scan(&reply.text);
            // A node that no longer exists is not a fault of the settings. That error would hide the other nodes'
            // verdicts.
            let is_about_the_node = node.is_some() && reply.text.to_lowercase().contains("node");
            if let Some(refusal) = trouble
                .refused_job
                .filter(|_| trouble.outage.is_none() && trouble.delay.is_none() && !is_about_the_node)
            {
                let help = format!("check `job_options` of the cluster `{}`", self.plan.cluster);
                *self.bad_settings =
                    Some(Diagnostic::error(format!("--in-job cannot submit its job: {refusal}")).help(help));
            }
            return Err(Stop::Unavailable(format!("the guide's job was refused: {}", reply.text.trim())));
        }
        Ok(Claim {
            announced: announced_ids(&reply.text, true).into_iter().map(str::to_owned).collect(),
            ..Claim::default()
        })
    }

    fn wait(&mut self, scheduler: &dyn Scheduler, claim: &Claim, relay: &Relay) -> Result<(), Stop> {
        let limit =
            self.plan.guide.steps_on(self.plan.cluster).map(|step| step.options.queue.0).max().unwrap_or_default();
        let (began, mut pace) = (Instant::now(), Pace::new(Duration::from_secs(2)));
        let mut result = Some(Path::new(&self.scratch.directory).join(RESULT));
        let (mut progressed, mut given_up): (Instant, Option<(Stop, Instant)>) = (began, None);
        loop {
            let is_new_signal = signals::received().is_some() && given_up.is_none();
            let is_asked = relay.is_asked();
            let Some(after) = (if is_new_signal || is_asked { Some(Instant::now()) } else { pace.due() }) else {
                std::thread::sleep((began.elapsed() / 50).clamp(Duration::from_millis(20), Duration::from_millis(500)));
                // The job writes its result just before it ends.
                if result.take_if(|file| file.exists()).is_some() {
                    pace = Pace::new(Duration::from_millis(100));
                }
                continue;
            };
            let query = || self.access.jobs(scheduler, began.elapsed(), &[]);
            let after = self.jobs.last_listing().unwrap_or(began).max(after);
            let listing = self.access.listings.listing(CONTROLLER, after, || true, query);
            if is_asked {
                relay
                    .answer(listing.as_ref().map(|listing| &listing.jobs[..]).map_err(|why| why.clone().into_reason()));
            }
            if let Ok(listing) = &listing {
                self.scratch.ledger.add_jobs(&self.jobs.absorb(listing, CONTROLLER, claim, &[]));
                // There is no need to ask accounting, because the result file says how the job went.
                let missing = self.jobs.missing().into_iter().map(|id| (id, State::unknown())).collect();
                self.jobs.recall(&Ok(missing), listing.asked);
            }
            let job = self.jobs.own.first().map(|own| &own.job);
            let trouble = match (&listing, job.map(|job| &job.state)) {
                (Ok(_), None | Some(State::Ended { .. })) => return given_up.map_or(Ok(()), |(stop, _)| Err(stop)),
                _ if signals::received().is_some() => Some("interrupted".to_owned()),
                (Ok(_), Some(State::Running)) => {
                    progressed = Instant::now();
                    None
                }
                (Ok(_), Some(State::Waiting { reason, obstacle: Some(Obstacle::Request | Obstacle::ClusterDown) })) => {
                    Some(format!("the guide's job cannot start: {reason}"))
                }
                (_, _) => (progressed.elapsed() > limit).then(|| {
                    format!(
                        "gave up after {} of waiting: {}",
                        Limit(limit),
                        listing.clone().err().map_or(self.jobs.describe(0), Unlisted::into_reason)
                    )
                }),
            };
            self.progress.note(&self.jobs.describe(0));
            match (&given_up, trouble) {
                (Some((stop, since)), _) if since.elapsed() > TO_CLEAN_UP => return Err(stop.clone()),
                (None, Some(reason)) => {
                    job.map(|job| self.access.on_host(&scheduler.cancel(std::slice::from_ref(&job.id)))).transpose()?;
                    (given_up, pace) =
                        (Some((Stop::Unavailable(reason), Instant::now())), Pace::new(Duration::from_millis(250)));
                }
                _ => {}
            }
        }
    }
}

/// Turns failures into `unavailable` after the scheduler has ended the job. It signals every process in the job, so a
/// command may die before runbook learns why.
fn excuse_failures(guide_run: &mut GuideRun, job: &Job) {
    for step in guide_run.steps.iter_mut().filter(|step| step.record.verdict == Verdict::Fail) {
        let reason = format!("the guide's job {} ended {}", job.id, job.state.name());
        (step.record.verdict, step.record.reason) = (Verdict::Unavailable, Some(reason));
    }
}
