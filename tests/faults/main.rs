//! The fault run. Each seed draws three to six guides, which run at once, and one fault. The verdicts are held against
//! a trace of what really ran. Every fifth seed has an account that may have only two jobs.
//!
//! | Variable | Default | |
//! |---|---|---|
//! | `FAULT_RUNS` | 8, one for each kind of fault | How many seeds to run |
//! | `FAULT_SEED` | 0 | The first seed |
//! | `FAULT_JOBS` | 8 | How many run at once, each on a cluster of its own |
//! | `FAULT_PROGRAM` | The one just built | A copy of runbook, so that a long run outlasts the next build |
//!
//! A seed always draws the same guides and fault, but the machine's timing decides exactly where the fault lands.

#[allow(dead_code, reason = "this binary uses a part of it")]
#[path = "../cli/cluster.rs"]
mod cluster;
mod fault;
mod guide;
mod leftovers;
mod oracle;
#[path = "../project/mod.rs"]
mod project;
mod run;
mod trace;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use cluster::Cluster;
use project::setting;
use run::Case;

/// Slurm's commands otherwise keep trying a stopped controller for ten seconds.
fn impatient_cluster(is_limited: bool) -> Cluster {
    if !is_limited {
        return Cluster::with(&[("CLUSTER_SLURM_EXTRA", "MessageTimeout=3")]);
    }
    let extra = "MessageTimeout=3\nAccountingStorageEnforce=limits";
    let cluster = Cluster::with(&[("CLUSTER_ACCOUNTING", "yes"), ("CLUSTER_SLURM_EXTRA", extra)]);
    let user = format!("user $(id -un) account=docs defaultaccount=docs MaxSubmitJobs={}", run::JOB_LIMIT);
    cluster.shell(&format!("sacctmgr -i add account docs; sacctmgr -i add {user}"));
    cluster
}

#[test]
fn no_fault_gives_a_false_pass_a_stray_job_a_damaged_file_or_a_hang() {
    let (first, runs) = (setting("FAULT_SEED", 0), setting("FAULT_RUNS", 8));
    let (next, tally, failed) = (AtomicU64::new(first), Mutex::new(BTreeMap::new()), Mutex::new(Vec::new()));
    let work = || {
        let mut reusable = [None, None];
        while let seed = next.fetch_add(1, Ordering::SeqCst)
            && seed < first + runs
        {
            let (case, began) = (Case::draw(seed), Instant::now());
            let reusable = &mut reusable[usize::from(case.is_limited)];
            let cluster = reusable.take().unwrap_or_else(|| impatient_cluster(case.is_limited));
            let seen = run::observe(&case, &cluster);
            let (objections, fault) = (oracle::objections(&case, &seen), seen.fault_name(&case));
            let (guides, verdicts) = (case.guides.len(), run::verdicts(seen.guides()).join(" "));
            println!("seed {seed}: {guides} guides, {fault}, {:.1} s: {verdicts}", began.elapsed().as_secs_f64());
            *tally.lock().unwrap().entry(fault).or_insert(0) += 1;
            if objections.is_empty() {
                *reusable = Some(cluster).filter(leftovers::is_idle);
            } else {
                println!("seed {seed} FAILED:\n  {}\n{:?}\n{seen}", objections.join("\n  "), case.fault);
                failed.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| (0..setting("FAULT_JOBS", 8)).for_each(|_| drop(scope.spawn(work))));
    println!("{runs} runs: {:#?}", tally.lock().unwrap());
    assert_eq!(*failed.lock().unwrap(), [0; 0], "to run one again, set FAULT_SEED to it and FAULT_RUNS to 1");
}

/// An oracle that accepts everything would make the test above worthless.
#[test]
fn the_oracle_objects_to_each_lie_about_a_good_run() {
    let is_good = |case: &Case| {
        let has_a_job = case.guides[0].parts[0].steps.iter().any(|step| step.form == guide::Form::Wrap);
        let all_is_well = case.fault.kind == fault::Kind::None && case.parts().all(|part| part.bad_step().is_none());
        has_a_job && all_is_well && !case.is_limited && case.parts().count() == 3
    };
    let case = (0..).map(Case::draw).find(is_good).unwrap();
    let truth = run::observe(&case, &impatient_cluster(false));
    assert_eq!(oracle::objections(&case, &truth), [""; 0], "{truth}");

    let objects = |expected: &str, lie: &dyn Fn(&mut run::Seen)| {
        let mut seen = truth.clone();
        lie(&mut seen);
        let objections = oracle::objections(&case, &seen);
        assert!(objections.iter().any(|text| text.contains(expected)), "no `{expected}` in {objections:?}");
    };
    for index in (0..truth.trace.len()).filter(|index| truth.trace[*index].event == "ok") {
        objects("never ended", &|seen| drop(seen.trace.remove(index)));
        objects("ended with `crash`", &|seen| seen.trace[index].event = "crash".to_owned());
        objects("wrong place", &|seen| seen.trace[index].host = "elsewhere".to_owned());
    }
    objects("is CANCELLED", &|seen| seen.job_states.values_mut().for_each(|state| *state = "CANCELLED".to_owned()));
    objects("in the record", &|seen| (seen.report, seen.trace) = (None, Vec::new()));
    objects("the page is damaged", &|seen| seen.files[1].page.truncate(20));
    objects("the record is damaged", &|seen| seen.files[1].record.iter_mut().for_each(|record| record.truncate(20)));
    objects("the history is damaged", &|seen| seen.files[1].history.truncate(20));
    objects("another part's", &|seen| {
        let guides = &mut seen.report.as_mut().unwrap()["guides"];
        let steps = run::list(&guides[0]["steps"]);
        guides[1]["steps"][0]["jobs"] = steps.iter().flat_map(|step| run::list(&step["jobs"])).cloned().collect();
    });
    objects("the report is out of order", &|seen| {
        seen.report.as_mut().unwrap()["guides"].as_array_mut().unwrap().reverse();
    });
    objects("the log is out of order", &|seen| seen.log = Vec::from_iter(seen.log.lines().rev()).join("\n"));
    objects("left behind", &|seen| seen.leftovers.push("job 1".to_owned()));
    objects("hung", &|seen| seen.has_hung = true);
}
