//! Holds what runbook said against what really happened.

use serde_json::Value;

use crate::fault::Kind;
use crate::guide::{Act, Form, Shell, Step};
use crate::run::{Case, Seen};
use crate::trace::Note;

/// Empty if the run kept every promise.
pub fn objections(case: &Case, seen: &Seen) -> Vec<String> {
    let mut found = Vec::new();
    found.extend(seen.has_hung.then(|| "it hung".to_owned()));
    found.extend(seen.log.contains("panicked at").then(|| "it panicked".to_owned()));
    found.extend(seen.leftovers.iter().map(|thing| format!("left behind: {thing}")));
    found.extend(misplaced(case, seen));
    found.extend(false_passes(case, seen, "report", seen.steps(), |step| &step["warnings"]));
    match seen.record.as_deref().map(serde_json::from_str::<Value>) {
        None => {}
        Some(Ok(ref record)) if let Some(steps) = record["steps"].as_array() => {
            found.extend(false_passes(case, seen, "record", steps, |step| &step["evidence"]["warnings"]));
        }
        Some(_) => found.push("the record is damaged".to_owned()),
    }
    found.extend(files_and_exit(case, seen).into_iter().map(str::to_owned));
    if !seen.fault_landed {
        found.extend(wrong_verdict(case, seen));
    } else if case.fault.kind != Kind::JobKilled {
        // The guide is not to blame for a signal, or for a daemon that is down.
        let failed = seen.verdicts().iter().position(|verdict| *verdict == "fail");
        // A host that refuses the guide's own `ssh` may as well be the wrong host, so that step fails.
        let was_refused = |index: usize| {
            case.fault.kind == Kind::SshCut
                && case.guide.steps[index].form == Form::Open(Shell::Ssh)
                && !seen.trace.iter().any(|note| note.act == case.guide.steps[index].acts[0].name)
        };
        let is_blameless = |index: &usize| Some(*index) != case.guide.bad_step() && !was_refused(*index);
        found.extend(
            failed.filter(is_blameless).map(|index| format!("step {index} is `fail`, where `unavailable` is right")),
        );
    }
    found
}

/// Whatever the verdicts are, nothing may run twice, or in another shell than the page means.
fn misplaced(case: &Case, seen: &Seen) -> Vec<String> {
    let mut found = Vec::new();
    for (step, act) in case.guide.steps.iter().flat_map(|step| step.acts.iter().map(move |act| (step, act))) {
        let notes = || seen.trace.iter().filter(|note| note.act == act.name);
        if let Some(note) = notes().find(|note| !is_in_place(case, step, note)) {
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
fn is_in_place(case: &Case, step: &Step, note: &Note) -> bool {
    let host = match (step.shell, case.is_remote) {
        (Some(Shell::Ssh), _) => "node1",
        (_, true) => "gateway",
        (_, false) => "local",
    };
    let is_in_job = step.form.is_batch() || step.form == Form::Srun || step.shell == Some(Shell::Srun);
    note.host == host && note.job.is_some() == is_in_job && note.in_inner_shell == (step.shell == Some(Shell::Bash))
}

fn false_passes(
    case: &Case,
    seen: &Seen,
    source: &str,
    claims: &[Value],
    warnings: fn(&Value) -> &Value,
) -> Vec<String> {
    let mut found = Vec::new();
    for (index, (step, claim)) in case.guide.steps.iter().zip(claims).enumerate() {
        if claim["verdict"] == "pass" || claim["verdict"] == "drift" {
            let is_warned = warnings(claim).as_array().is_some_and(|warnings| !warnings.is_empty());
            let doubts = step.acts.iter().filter_map(|act| doubt(case, seen, step, act, is_warned));
            found.extend(doubts.map(|doubt| format!("step {index} passes in the {source}, but {doubt}")));
        }
    }
    found
}

/// Why an act does not bear out its step's pass.
fn doubt(case: &Case, seen: &Seen, step: &Step, act: &Act, is_warned: bool) -> Option<String> {
    let last = seen.trace.iter().rfind(|note| note.act == act.name);
    let Some(end) = last.filter(|note| note.event != "began") else {
        return Some(format!("act {} never ended", act.name));
    };
    if end.event != "ok" && !(is_warned && only_warns(case, step, &end.event)) {
        return Some(format!("act {} ended with `{}`", act.name, end.event));
    }
    let job = end.job.as_ref().filter(|_| step.form.is_batch())?;
    // Slurm forgets a job some minutes after its end.
    let state = seen.job_states.get(job).filter(|state| !state.starts_with("COMPLET"))?;
    Some(format!("its job {job} is {state}"))
}

fn only_warns(case: &Case, step: &Step, ending: &str) -> bool {
    ending == "error" && step.form.goes_on_after_an_error() && !case.is_strict
}

fn files_and_exit(case: &Case, seen: &Seen) -> Vec<&'static str> {
    let was_signalled = seen.fault_landed && matches!(case.fault.kind, Kind::Signal(_));
    let is_whole = |line: &str| serde_json::from_str::<Value>(line).is_ok_and(|run| run["verdict"].is_string());
    let mut rules = vec![
        (seen.page == seen.page_before || seen.page == seen.page_updated, "the page is damaged"),
        (seen.history.lines().all(is_whole) && seen.history.lines().count() <= 1, "the history is damaged"),
    ];
    match &seen.report {
        // A signal may come before runbook catches signals, and SIGKILL cannot be caught.
        None => rules.push((
            was_signalled && (seen.trace.is_empty() || case.fault.kind == Kind::Signal("KILL")),
            "there is no report",
        )),
        Some(report) => {
            let (all_pass, is_interrupted) =
                (seen.verdicts().iter().all(|verdict| *verdict == "pass"), report["interrupted"] == true);
            let exit_agrees = match seen.exit {
                None => was_signalled,
                Some(code) => (code == 0) == (all_pass && !is_interrupted) && (code > 128) == is_interrupted,
            };
            let is_kept = seen.record.is_some() && !seen.history.is_empty();
            rules.extend([
                (seen.steps().len() == case.guide.steps.len(), "the report lacks steps"),
                (exit_agrees, "the exit status disagrees with the report"),
                (!is_interrupted || seen.log.contains("interrupted"), "the log does not say that it was interrupted"),
                (
                    report["guides"][0]["updated"] == (seen.page != seen.page_before),
                    "`updated` disagrees with the page",
                ),
                (is_kept || is_interrupted && seen.trace.is_empty(), "the run is not on record"),
            ]);
        }
    }
    rules.into_iter().filter(|(holds, _)| !holds).map(|(_, objection)| objection).collect()
}

/// With no fault, the verdicts are known. Without this, a runbook that never passed anything would do.
fn wrong_verdict(case: &Case, seen: &Seen) -> Option<String> {
    let steps = &case.guide.steps;
    let fails = |index: &usize| {
        steps[*index].acts.iter().any(|act| act.ending != "ok" && !only_warns(case, &steps[*index], act.ending))
    };
    let failing = case.guide.bad_step().filter(fails);
    seen.verdicts().into_iter().enumerate().find_map(|(index, verdict)| {
        let allowed: &[&str] = match failing {
            None => &["pass"],
            Some(failing) if index == failing => &["fail"],
            // Its job is judged late, or is abandoned when another step fails.
            Some(failing) if steps[index].form == Form::NoWait || steps[failing].form == Form::NoWait => {
                &["pass", "drift", "blocked"]
            }
            // A guide with a failed step is not updated.
            Some(failing) if index < failing || steps[index].form == Form::Cleanup => &["pass", "drift"],
            Some(_) => &["blocked"],
        };
        (!allowed.contains(&verdict))
            .then(|| format!("with no fault, step {index} is `{verdict}` and not `{}`", allowed[0]))
    })
}
