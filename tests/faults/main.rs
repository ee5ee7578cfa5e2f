//! The fault run. Each seed draws a guide and a fault, and the verdicts are held against a trace of what really ran.
//!
//! | Variable | Default | |
//! |---|---|---|
//! | `FAULT_RUNS` | 8, one for each kind of fault | How many seeds to run |
//! | `FAULT_SEED` | 0 | The first seed |
//! | `FAULT_JOBS` | 4 | How many run at once, each on a cluster of its own |
//!
//! A seed always draws the same guide and fault, but the machine's timing decides exactly where the fault lands.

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
fn impatient_cluster() -> Cluster {
    Cluster::with(&[("CLUSTER_SLURM_EXTRA", "MessageTimeout=3")])
}

#[test]
fn no_fault_gives_a_false_pass_a_stray_job_a_damaged_file_or_a_hang() {
    let (first, runs) = (setting("FAULT_SEED", 0), setting("FAULT_RUNS", 8));
    let (next, tally, failed) = (AtomicU64::new(first), Mutex::new(BTreeMap::new()), Mutex::new(Vec::new()));
    let work = || {
        let mut reusable = None;
        while let seed = next.fetch_add(1, Ordering::SeqCst)
            && seed < first + runs
        {
            let cluster = reusable.take().unwrap_or_else(impatient_cluster);
            let (case, began) = (Case::draw(seed), Instant::now());
            let seen = run::observe(&case, &cluster);
            let (objections, fault) = (oracle::objections(&case, &seen), seen.fault_name(&case));
            println!("seed {seed}: {fault}, {:.1} s: {}", began.elapsed().as_secs_f64(), seen.verdicts().join(" "));
            *tally.lock().unwrap().entry(fault).or_insert(0) += 1;
            if objections.is_empty() {
                reusable = Some(cluster).filter(leftovers::is_idle);
            } else {
                println!("seed {seed} FAILED:\n  {}\n{:?}\n{seen}", objections.join("\n  "), case.fault);
                failed.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| (0..setting("FAULT_JOBS", 4)).for_each(|_| drop(scope.spawn(work))));
    println!("{runs} runs: {:#?}", tally.lock().unwrap());
    assert_eq!(*failed.lock().unwrap(), [0; 0], "to run one again, set FAULT_SEED to it and FAULT_RUNS to 1");
}

/// An oracle that accepts everything would make the test above worthless.
#[test]
fn the_oracle_objects_to_each_lie_about_a_good_run() {
    let is_good = |case: &Case| case.fault.kind == fault::Kind::None && case.guide.bad_step().is_none();
    let case = (0..).map(Case::draw).find(|case| is_good(case) && case.guide.has_batch_job()).unwrap();
    let truth = run::observe(&case, &impatient_cluster());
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
    objects("the page is damaged", &|seen| seen.page.truncate(20));
    objects("the record is damaged", &|seen| seen.record.iter_mut().for_each(|record| record.truncate(20)));
    objects("the history is damaged", &|seen| seen.history.truncate(20));
    objects("left behind", &|seen| seen.leftovers.push("job 1".to_owned()));
    objects("hung", &|seen| seen.has_hung = true);
}
