//! A run that finds what the record already says leaves that file alone.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::cluster::{Cluster, await_trace, signal};
use crate::nightly::{push_to_origin, sh};
use crate::nightly_audit::with_meshkit;
use crate::project::{GUIDE, Project, block, run};
use crate::records::{HISTORY, RECORD, runs, runs_in};

const CONFIRMED: &str = ".runbook/history/local.jsonl";
const VARYING: &str = "$ echo pid $$ took 0.$RANDOM s; date\n$ echo score $RANDOM";
const METRIC: &str = r"metric='score /score (\d+)/'";

/// When the guide's verdict was given, as `status` says.
fn dated(project: &Project) -> Timestamp {
    project.report(&["status"]).report["guides"][0]["time"].as_str().unwrap().parse().unwrap()
}

fn lines(project: &Project) -> Vec<Value> {
    project.read(CONFIRMED).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A guide that has passed twice, and the time between the two runs.
fn confirmed_once(guide: &str) -> (Project, Timestamp) {
    let project = Project::new();
    project.write("../outside/answer", "good\n");
    project.verify(guide, &[]).exits(0);
    let between = Timestamp::now();
    project.verify_again(&[]).exits(0);
    (project, between)
}

#[test]
fn a_night_on_which_nothing_changed_makes_a_diff_of_a_few_lines() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    let job = "#!/bin/bash\n#SBATCH --time=1\necho job $SLURM_JOB_ID on $(hostname) at $(date)";
    for number in 0..3 {
        project.write(&format!("runbooks/job-{number}.md"), block("submit", "bash", job));
        project.write(&format!("runbooks/metric-{number}.md"), run(METRIC, VARYING));
    }
    project.write("runbooks/srun.md", run("", "$ module load meshkit/2\n$ srun -N2 printenv SLURM_JOB_ID"));
    project.write("runbooks/wrap.md", run("", "$ sbatch --wrap=true\nSubmitted batch job 1234"));
    project.write("runbooks/broken.md", run("", "$ cat no-such-file"));
    project.write("runbooks/skipped.md", run("needs=cmd:no-such-tool", "$ no-such-tool"));
    push_to_origin(&project);
    let night = || project.run(&["nightly", "--pages-branch", "pages", "--", "--jobs", "4"]);
    night().exits(1);
    sh(&project, "git -C ../origin tag first runbook/local");
    night().exits(0);
    let diff = sh(&project, "git -C ../origin diff --numstat first runbook/local").1;
    assert_eq!(
        diff,
        format!("1\t1\t.runbook/audits/local/claims.json\n1\t0\t{CONFIRMED}\n"),
        "{}",
        sh(&project, "git -C ../origin diff first runbook/local").1
    );
    let page = |path: &str| sh(&project, &format!("git -C ../origin show {path}")).1;
    assert_eq!(runs_in(&page("pages:status/history/runbooks/job-0.html")), "pass, pass");
    assert_eq!(runs_in(&page("pages:status/history/runbooks/broken.html")), "fail, fail");
    assert!(page("runbook/local:runbooks/metric-0.md").contains("\nscore "), "the output is no longer offered");
}

#[test]
fn the_verdict_gets_the_later_date_and_the_evidence_keeps_its_own() {
    let project = Project::new();
    let first = project.verify(run(METRIC, VARYING), &[]);
    let (stored, between) = ([RECORD, HISTORY].map(|file| project.read(file)), Timestamp::now());
    project.write(GUIDE, format!("New prose.\n\n{}", project.read(GUIDE)));
    let second = project.verify_again(&[]);
    assert_eq!([RECORD, HISTORY].map(|file| project.read(file)), stored);
    assert!(dated(&project) > between);
    assert_eq!(lines(&project)[0]["confirmed"][0][3], second.step(0)["metrics"]);
    assert_eq!(runs(&project), "pass, pass");
    let score = first.step(0)["metrics"]["score"].as_f64().unwrap();
    assert!(project.read("public/runbooks/g/index.html").contains(&format!("<dd>score {score}</dd>")));
}

#[test]
fn other_output_or_another_set_up_is_written_into_the_record() {
    let (project, _) = confirmed_once(&run("sample", "$ cat $OUTSIDE/answer\nanything"));
    for output in ["a\n...\nz", "a\nnew\n...\nz", "version 2", "version 3"] {
        project.write("../outside/answer", format!("{output}\n"));
        project.verify_again(&[]).exits(0);
        assert!(project.read(RECORD).contains(&json!(output).to_string()), "{output}");
    }
    project.write("runbook.toml", "cluster.local.setup = 'umask 077'");
    project.verify_again(&[]).exits(0);
    assert!(project.read(RECORD).contains("umask 077"));
    assert_eq!(lines(&project)[0]["confirmed"].as_array().unwrap().len(), 1);
}

#[test]
fn a_confirmation_holds_for_that_record_only() {
    let (project, between) = confirmed_once(&run("", "$ cat $OUTSIDE/answer"));
    let record = project.read(RECORD);
    for file in [RECORD, HISTORY, CONFIRMED] {
        project.write(file, format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    assert!(dated(&project) > between);
    project.write(RECORD, record.replace("good", "other"));
    assert!(dated(&project) < between);
}

#[test]
fn a_renamed_guide_keeps_its_date_and_its_history() {
    let (project, between) = confirmed_once(&run("", "$ true"));
    sh(&project, "for place in . .runbook/records .runbook/history; do mv $place/runbooks/{g,h}.md; done");
    assert!(dated(&project) > between);
    project.run(&["verify"]).exits(0);
    project.run(&["build"]).exits(0);
    assert_eq!(runs_in(&project.read("public/status/history/runbooks/h.html")), "pass, pass, pass");
}

#[test]
fn an_outage_keeps_the_date_of_the_latest_confirmation_and_confirms_nothing() {
    let project = Project::new();
    project.write("runbook.toml", "cluster.local.setup = 'test ! -e $OUTSIDE/down || exit 1'");
    project.verify(run("", "$ true"), &[]).exits(0);
    project.verify_again(&[]).exits(0);
    let confirmed = dated(&project);
    project.write("../outside/down", "");
    for _ in 0..2 {
        project.verify_again(&[]).ends(4, "unavailable");
        assert_eq!(dated(&project), confirmed);
    }
    assert_eq!(runs(&project), "pass, pass, unavailable, unavailable");
}

#[test]
fn a_confirmation_from_a_wrong_clock_does_not_keep_a_guide_stale() {
    let (project, _) = confirmed_once(&run("", "$ true"));
    project.write("runbook.toml", "max_age = '1d'");
    project.write(CONFIRMED, project.read(CONFIRMED).replace("\"time\":\"2", "\"time\":\"3"));
    project.run(&["status", "--require-fresh"]).exits(1).says("stale");
    project.verify_again(&["--stale"]).ends(0, "pass");
    project.run(&["status", "--require-fresh"]).exits(0);
}

#[test]
fn a_killed_run_loses_no_finished_guide_and_a_line_cut_short_is_no_damage() {
    let project = Project::new();
    project.write(GUIDE, run("", "$ true"));
    let waits = "$ while [ -e $OUTSIDE/hold ]; do touch $OUTSIDE/begun; sleep 0.05; done";
    project.write("runbooks/h.md", run("", waits));
    project.run(&["verify"]).exits(0);
    project.write("../outside/hold", "");
    let child = project.start(&["verify", "--jobs", "1"]);
    await_trace(&project, "begun");
    signal(&child, "KILL");
    std::fs::remove_file(project.outside.join("hold")).unwrap();
    project.finish(child);
    let line = project.read(CONFIRMED);
    project.write(CONFIRMED, line.clone() + &line[..40]);
    project.run(&["build", "--strict"]).exits(0);
    assert_eq!(runs(&project), "pass, pass");
    project.run(&["verify"]).exits(0);
    assert_eq!(lines(&project).iter().map(|line| line["confirmed"].as_array().unwrap().len()).sum::<usize>(), 3);
}

#[test]
fn a_damaged_line_is_named_and_costs_only_itself() {
    let (project, between) = confirmed_once(&run("", "$ true"));
    project.write(CONFIRMED, project.read(CONFIRMED) + "=======\n");
    for command in ["status", "build"] {
        project.run(&[command]).exits(0).says(&format!("{CONFIRMED} is damaged: line 2"));
    }
    assert!(dated(&project) > between);
    project.verify_again(&[]).exits(0).says("is damaged: line 2");
    assert_eq!(runs(&project), "pass, pass, pass");
}

#[test]
fn each_guide_keeps_its_last_400_runs_and_a_removed_guide_none() {
    let project = Project::new();
    for guide in ["g", "rare", "removed"] {
        project.write(&format!("runbooks/{guide}.md"), run("", "$ true"));
    }
    project.run(&["verify"]).exits(0);
    project.run(&["verify", "--jobs", "1"]).exits(0);
    let real: Vec<Value> =
        lines(&project).iter().flat_map(|line| line["confirmed"].as_array().unwrap().clone()).collect();
    let night = |ago: i64| {
        let time = Timestamp::now() - SignedDuration::from_hours(24 * (ago + 1));
        let entries = real.iter().take(if ago == 500 { 3 } else { 1 }).map(|run| json!([run[0], 0, 1.0]));
        format!("{}\n", json!({"format": 2, "time": time, "confirmed": entries.collect::<Vec<_>>()}))
    };
    project.write(CONFIRMED, (1..=500).map(night).collect::<String>());
    sh(&project, "rm -r {.,.runbook/*}/runbooks/removed.md");
    project.verify_again(&[]).exits(0);
    let count = |run: &Value| project.read(CONFIRMED).matches(run[0].as_str().unwrap()).count();
    // The first guide's 400 are these, and the run that wrote its record.
    assert_eq!(real.iter().map(count).collect::<Vec<_>>(), [399, 1, 0]);
}

#[test]
fn of_two_records_a_night_takes_the_one_that_was_confirmed_later() {
    let project = Project::new();
    project.write(GUIDE, run("", "$ cat $OUTSIDE/answer\ngood"));
    project.write("../outside/answer", "good\n");
    push_to_origin(&project);
    let nights = "runbook nightly; mv $OUTSIDE/{answer,away}; ! runbook verify; mv $OUTSIDE/{away,answer}
        runbook nightly; git add .runbook; git commit -qm day; git push -q origin main; runbook nightly --stage publish";
    let (code, said) = sh(&project, nights);
    assert_eq!(code, 0, "{said}");
    assert!(project.read("public/runbooks/g/index.html").contains("data-verdict=\"pass\""));
    assert_eq!(runs_in(&project.read("public/status/history/runbooks/g.html")), "pass, fail, pass");
}
