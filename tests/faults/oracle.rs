//! Holds what runbook said against what really happened.

use serde_json::Value;

use crate::fault::Kind;
use crate::guide::{Act, Form, Part, Shell, Step};
use crate::run::{Case, Files, JOB_LIMIT, Seen, list, verdicts};
use crate::trace::Note;

/// Empty if the run kept every promise.
pub fn objections(case: &Case, seen: &Seen) -> Vec<String> {
    let mut found = Vec::from_iter(broken(of_the_run(case, seen)).map(str::to_owned));
    found.extend(seen.leftovers.iter().map(|thing| format!("left behind: {thing}")));
    // A job that is killed excuses one part.
    let mut excuse = (seen.fault_landed && case.fault.kind == Kind::JobKilled).then_some(());
    for (number, (guide, files)) in case.guides.iter().zip(&seen.files).enumerate() {
        let report = seen.guides().get(number).unwrap_or(&Value::Null);
        let record = files.record.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(Value::Null);
        let steps = guide.parts.iter().map(|part| part.steps.len()).sum();
        let rules = of_a_guide(seen, (files, report, &record), steps, number);
        found.extend(broken(rules).map(|objection| format!("{}: {objection}", guide.path)));
        let (mut reported, mut recorded) = (list(&report["steps"]), list(&record["steps"]));
        let is_stopped = report["verdict"] == "fail" || report["verdict"] == "unavailable";
        for part in &guide.parts {
            let [reported, recorded] =
                [&mut reported, &mut recorded].map(|steps| steps.split_off(..part.steps.len()).unwrap_or_default());
            let ran = Ran::of(case, seen, part);
            let mut own = ran.misplaced();
            own.extend(ran.foreign_jobs(reported));
            own.extend(ran.false_passes("report", reported));
            own.extend(ran.false_passes("record", recorded));
            if !seen.fault_landed || case.fault.kind == Kind::JobKilled {
                own.extend(ran.wrong_verdict(&verdicts(reported), is_stopped).filter(|_| excuse.take().is_none()));
            } else {
                own.extend(ran.wrong_blame(&verdicts(reported)));
            }
            found.extend(own.iter().map(|objection| format!("{}: {objection}", part.name)));
        }
    }
    found
}

/// Each with whether it holds.
type Rules = Vec<(bool, &'static str)>;

fn broken(rules: Rules) -> impl Iterator<Item = &'static str> {
    rules.into_iter().filter(|(holds, _)| !holds).map(|(_, objection)| objection)
}

fn of_the_run(case: &Case, seen: &Seen) -> Rules {
    let was_signalled = seen.fault_landed && matches!(case.fault.kind, Kind::Signal(_));
    let first_words = seen.log.lines().filter_map(|line| line.split(' ').next());
    let headings = first_words.filter(|word| case.guides.iter().any(|guide| guide.path == *word));
    let mut rules = vec![
        (!seen.has_hung, "it hung"),
        (!seen.log.contains("panicked at"), "it panicked"),
        (headings.is_sorted(), "the log is out of order"),
    ];
    let Some(report) = &seen.report else {
        // A signal may come before runbook catches signals, and SIGKILL cannot be caught.
        let is_excused = was_signalled && (seen.trace.is_empty() || case.fault.kind == Kind::Signal("KILL"));
        return [rules, vec![(is_excused, "there is no report")]].concat();
    };
    let all_pass = seen.guides().iter().flat_map(|guide| verdicts(list(&guide["steps"]))).all(|said| said == "pass");
    let is_interrupted = report["interrupted"] == true;
    let exit_agrees = match seen.exit {
        None => was_signalled,
        Some(code) => (code == 0) == (all_pass && !is_interrupted) && (code > 128) == is_interrupted,
    };
    let paths = seen.guides().iter().map(|guide| guide["path"].as_str().unwrap());
    rules.extend([
        (paths.eq(case.guides.iter().map(|guide| &guide.path)), "the report is out of order"),
        (exit_agrees, "the exit status disagrees with the report"),
        (!is_interrupted || seen.log.contains("interrupted"), "the log does not say that it was interrupted"),
    ]);
    rules
}

fn of_a_guide(seen: &Seen, (files, report, record): (&Files, &Value, &Value), steps: usize, number: usize) -> Rules {
    let is_whole = |line: &str| serde_json::from_str::<Value>(line).is_ok_and(|run| run["verdict"].is_string());
    let mut rules = vec![
        (files.page == files.page_before || files.page == files.page_updated, "the page is damaged"),
        (files.record.is_none() || list(&record["steps"]).len() == steps, "the record is damaged"),
        (files.history.lines().all(is_whole) && files.history.lines().count() <= 1, "the history is damaged"),
    ];
    if let Some(run) = &seen.report {
        let is_kept = files.record.is_some() && !files.history.is_empty();
        let has_begun = seen.trace.iter().any(|note| note.act.starts_with(&format!("g{number}")));
        let lines = list(&report["steps"]).iter().map(|step| step["line"].as_u64());
        rules.extend([
            (lines.len() == steps && lines.is_sorted(), "the report lacks steps, or has them out of order"),
            (report["updated"] == (files.page != files.page_before), "`updated` disagrees with the page"),
            (is_kept || run["interrupted"] == true && !has_begun, "the run is not on record"),
        ]);
    }
    rules
}

/// What one part really did.
struct Ran<'a> {
    case: &'a Case,
    seen: &'a Seen,
    part: &'a Part,
    trace: Vec<&'a Note>,
}

impl<'a> Ran<'a> {
    fn of(case: &'a Case, seen: &'a Seen, part: &'a Part) -> Self {
        let mut trace = Vec::from_iter(seen.trace.iter().filter(|note| note.act.starts_with(&part.name)));
        // A part that the account had no room for runs once more, and only that time counts.
        let starts = |note: &&Note| note.act == part.steps[0].acts[0].name && note.event == "began";
        let again = trace.iter().skip(1).position(starts).filter(|_| case.is_limited);
        trace.drain(..again.map_or(0, |place| place + 1));
        Self { case, seen, part, trace }
    }

    /// Whatever the verdicts are, nothing may run twice, or in another shell than the page means.
    fn misplaced(&self) -> Vec<String> {
        let mut found = Vec::new();
        for (step, act) in self.part.steps.iter().flat_map(|step| step.acts.iter().map(move |act| (step, act))) {
            let notes = || self.trace.iter().filter(|note| note.act == act.name);
            if let Some(note) = notes().find(|note| !self.is_in_place(step, note)) {
                found.push(format!("act {} ran in the wrong place: {note:?}", act.name));
            }
            // Slurm itself starts a batch job again if it loses track of it.
            if !step.form.is_batch() && notes().filter(|note| note.event == "began").count() > 1 {
                found.push(format!("act {} ran twice", act.name));
            }
        }
        found
    }

    /// A job inherits the variables of the shell that submitted it.
    fn is_in_place(&self, step: &Step, note: &Note) -> bool {
        let host = match (step.shell, self.case.is_remote) {
            (Some(Shell::Ssh), _) => "node1",
            (_, true) => "gateway",
            (_, false) => "local",
        };
        let is_in_job = step.form.is_batch() || step.form == Form::Srun || step.shell == Some(Shell::Srun);
        note.host == host && note.job.is_some() == is_in_job && note.in_inner_shell == (step.shell == Some(Shell::Bash))
    }

    fn foreign_jobs(&self, claims: &[Value]) -> Vec<String> {
        let batch = claims.iter().flat_map(|claim| list(&claim["jobs"])).map(|job| &job["id"]);
        let ids = batch.chain(claims.iter().map(|claim| &claim["job"])).filter_map(Value::as_str);
        let is_foreign = |id: &&str| {
            self.seen.trace.iter().any(|note| note.job.as_deref() == Some(id) && !note.act.starts_with(&self.part.name))
        };
        ids.filter(is_foreign).map(|id| format!("job {id} is another part's")).collect()
    }

    fn false_passes(&self, source: &str, claims: &[Value]) -> Vec<String> {
        let mut found = Vec::new();
        for (index, (step, claim)) in self.part.steps.iter().zip(claims).enumerate() {
            if claim["verdict"] == "pass" || claim["verdict"] == "drift" {
                let doubts = step.acts.iter().filter_map(|act| self.doubt(step, act));
                found.extend(doubts.map(|doubt| format!("step {index} passes in the {source}, but {doubt}")));
            }
        }
        found
    }

    /// Why an act does not bear out its step's pass.
    fn doubt(&self, step: &Step, act: &Act) -> Option<String> {
        let last = self.trace.iter().rfind(|note| note.act == act.name);
        let Some(end) = last.filter(|note| note.event != "began") else {
            return Some(format!("act {} never ended", act.name));
        };
        if end.event != "ok" {
            return Some(format!("act {} ended with `{}`", act.name, end.event));
        }
        let job = end.job.as_ref().filter(|_| step.form.is_batch())?;
        // Slurm forgets a job some minutes after its end.
        let state = self.seen.job_states.get(job).filter(|state| !state.starts_with("COMPLET"))?;
        Some(format!("its job {job} is {state}"))
    }

    /// The guide is not to blame for a signal, for a daemon that is down, or for the account's limit.
    fn wrong_blame(&self, verdicts: &[&str]) -> Option<String> {
        let index = verdicts.iter().position(|verdict| *verdict == "fail")?;
        let step = &self.part.steps[index];
        // A host that refuses the guide's own `ssh` may as well be the wrong host, so that step fails.
        let was_refused = self.case.fault.kind == Kind::SshCut
            && step.form == Form::Open(Shell::Ssh)
            && !self.trace.iter().any(|note| note.act == step.acts[0].name);
        (Some(index) != self.part.bad_step() && !was_refused)
            .then(|| format!("step {index} is `fail`, where `unavailable` is right"))
    }

    /// With no fault, the verdicts are known. Without this, a runbook that never passed anything would do.
    fn wrong_verdict(&self, verdicts: &[&str], is_stopped: bool) -> Option<String> {
        if self.case.is_limited && self.part.most_jobs() > JOB_LIMIT && verdicts.contains(&"unavailable") {
            return self.wrong_blame(verdicts);
        }
        let steps = &self.part.steps;
        let failing = self.part.bad_step();
        // A guide with a failed step is not updated.
        let passing: &[&str] = if is_stopped { &["pass", "drift"] } else { &["pass"] };
        verdicts.iter().enumerate().find_map(|(index, verdict)| {
            let allowed: &[&str] = match failing {
                Some(failing) if index == failing => &["fail"],
                // Its job is judged late, or is abandoned when another step fails.
                Some(failing) if steps[index].form == Form::NoWait || steps[failing].form == Form::NoWait => {
                    &["pass", "drift", "blocked"]
                }
                Some(failing) if index > failing && steps[index].form != Form::Cleanup => &["blocked"],
                _ => passing,
            };
            (!allowed.contains(verdict))
                .then(|| format!("with no fault, step {index} is `{verdict}` and not `{}`", allowed[0]))
        })
    }
}
