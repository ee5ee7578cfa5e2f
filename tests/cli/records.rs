//! What is stored, and what it is taken to prove.

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, block, file, run};

pub const RECORD: &str = ".runbook/records/runbooks/g.md/local.json";
pub const HISTORY: &str = ".runbook/history/runbooks/g.md/local.jsonl";

fn record(project: &Project) -> Value {
    serde_json::from_str(&project.read(RECORD)).unwrap()
}

/// The verdicts of the latest runs, as a page of history lists them.
pub fn runs_in(page: &str) -> &str {
    page.split("Latest runs: ").nth(1).and_then(|rest| rest.split('"').next()).unwrap()
}

/// The verdicts of the guide's latest runs, oldest first.
pub fn runs(project: &Project) -> String {
    project.run(&["build"]).exits(0);
    runs_in(&project.read("public/status/history/runbooks/g.html")).to_owned()
}

/// Copies a project from `tests/data`.
fn fixture(name: &str) -> Project {
    let (project, directory) = (Project::new(), format!("{}/tests/data/{name}/.", env!("CARGO_MANIFEST_DIR")));
    assert!(project.command("cp", &["-r", &directory, "."]).status().unwrap().success());
    project
}

fn verdicts_on(page: &str) -> Vec<&str> {
    page.split("data-verdict=\"").skip(1).filter_map(|rest| rest.split('"').next()).collect()
}

fn standing(project: &Project) -> (String, bool) {
    let guide = &project.report(&["status"]).report["guides"][0];
    (guide["verdict"].as_str().unwrap().to_owned(), guide["stale"] == true)
}

#[test]
fn evidence_outlives_prose_but_not_a_command_an_option_or_a_copied_file() {
    let project = Project::new();
    project.write("runbooks/data", "1");
    let guide = format!("Prose.\n\n{}{}", run("copy=data", "$ echo a\na"), run("", "$ true"));
    project.verify(&guide, &[]).ends(0, "pass pass");
    project.write(GUIDE, guide.replace("Prose.", "New\nprose.").replace("$ true", "[u@n ~]$ true"));
    assert_eq!(standing(&project), ("pass".to_owned(), false));
    for edited in [
        guide.replace("echo a", "echo  a"),
        guide.replace("copy=data", "copy=data exit=1"),
        guide.clone() + &run("", "new"),
    ] {
        project.write(GUIDE, edited);
        assert!(standing(&project).1);
    }
    project.write(GUIDE, &guide);
    project.write("runbooks/data", "2");
    assert!(standing(&project).1);
}

#[test]
fn a_verdict_goes_stale_with_age() {
    let project = Project::new();
    project.verify(run("", "true"), &[]).ends(0, "pass");
    project.write("runbook.toml", "max_age = '1d'");
    project.run(&["status", "--require-fresh"]).exits(0);
    project.write("runbook.toml", "max_age = '1ns'");
    project.run(&["status", "--require-fresh"]).exits(1).says("stale");
}

#[test]
fn a_verdict_from_a_wrong_clock_does_not_stay_fresh() {
    let project = Project::new();
    project.write("runbook.toml", "max_age = '1d'");
    project.verify(run("", "true"), &[]).ends(0, "pass");
    project.write(RECORD, project.read(RECORD).replace("\"time\": \"2", "\"time\": \"3"));
    project.run(&["status", "--require-fresh"]).exits(1).says("stale");
    project.verify_again(&["--stale"]).ends(0, "pass");
    project.run(&["status", "--require-fresh"]).exits(0);
}

#[test]
fn a_damaged_history_is_named_and_costs_no_evidence() {
    let project = Project::new();
    project.verify(run("", "touch $OUTSIDE/ran"), &[]).ends(0, "pass");
    project.write(HISTORY, project.read(HISTORY) + "{\"format\": 999}\n=======\n");
    for command in ["status", "build", "verify"] {
        project.run(&[command]).exits(0).says("local.jsonl is damaged: line 3");
    }
    assert_eq!((runs(&project).as_str(), standing(&project)), ("pass, pass", ("pass".to_owned(), false)));
    std::fs::remove_file(project.outside.join("ran")).unwrap();
    std::fs::remove_file(project.root.join(HISTORY)).unwrap();
    project.write(&format!("{HISTORY}/in-a-directory"), "");
    project.run(&["verify"]).exits(2).says("cannot read .runbook/history/");
    assert!(project.traces().is_empty());
}

#[test]
fn a_failure_keeps_the_last_pass_however_often_it_repeats() {
    let project = Project::new();
    std::fs::write(project.outside.join("answer"), "good\n").unwrap();
    project.verify(run("", "$ cat $OUTSIDE/answer"), &[]).ends(0, "pass");
    std::fs::remove_file(project.outside.join("answer")).unwrap();
    for _ in 0..2 {
        project.verify_again(&[]).ends(1, "fail");
        assert_eq!(record(&project)["steps"][0]["last_pass"]["outputs"], json!(["good"]));
    }
    assert_eq!(runs(&project), "pass, fail, fail");
}

#[test]
fn a_damaged_record_is_named_and_a_newer_one_is_never_overwritten() {
    let project = Project::new();
    project.verify(run("", "touch $OUTSIDE/ran"), &[]).ends(0, "pass");
    project.write(RECORD, format!("<<<<<<< HEAD\n{}", project.read(RECORD)));
    project.run(&["status"]).exits(0).says("local.json is damaged").says("unverified");
    project.verify_again(&[]).ends(0, "pass").says("local.json is damaged");
    std::fs::remove_file(project.outside.join("ran")).unwrap();
    project.write(RECORD, r#"{"format": 999}"#);
    project.verify_again(&[]).exits(2).says("has format 999");
    assert_eq!((project.read(RECORD).as_str(), project.traces()), (r#"{"format": 999}"#, vec![]));
}

#[test]
fn runs_at_once_lose_no_history() {
    let project = Project::new();
    project.write(GUIDE, run("", "true"));
    for child in (0..6).map(|_| project.start(&["verify"])).collect::<Vec<_>>() {
        project.finish(child).exits(0);
    }
    assert_eq!((runs(&project), standing(&project)), (["pass"; 6].join(", "), ("pass".to_owned(), false)));
}

#[test]
fn histories_merge_in_git() {
    let project = Project::new();
    project.write(GUIDE, run("", "true"));
    let script = format!(
        "night() {{ {} verify; git add .runbook; git commit -qm night; }}
        git init -q -b main; git config user.name t; git config user.email t@localhost
        night; night; git checkout -qb other; night; git checkout -q main; night; git merge -q -m merge other",
        env!("CARGO_BIN_EXE_runbook")
    );
    assert!(project.command("bash", &["-ec", &script]).output().unwrap().status.success());
    assert_eq!(runs(&project), "pass, pass, pass, pass");
}

/// `tests/data/format-1` was written by runbook itself, and must never be written again.
#[test]
fn records_of_format_1_still_prove_what_they_did() {
    let project = fixture("format-1");
    assert_eq!(standing(&project), ("fail".to_owned(), false));
    project.run(&["build"]).exits(0);
    let page = project.read("public/runbooks/g/index.html");
    let verdicts = verdicts_on(&page);
    assert_eq!(verdicts, ["pass", "pass", "pass", "pass", "pass", "drift", "skip", "pass", "fail", "blocked"]);
    assert!(page.contains("the last good output"));
    let history = project.read(HISTORY);
    project.verify_again(&["--fill", "<name>=>someone"]);
    assert!(project.read(HISTORY).starts_with(&history));
    assert_eq!(record(&project)["format"], 2);
}

/// `tests/data/format-2` was written by runbook itself, and must never be written again. The guide passed three times,
/// and then failed three times.
#[test]
fn records_of_format_2_still_prove_what_they_did() {
    let project = fixture("format-2");
    assert_eq!(runs(&project), "pass, pass, pass, fail, fail, fail");
    let page = project.read("public/runbooks/g/index.html");
    assert_eq!(verdicts_on(&page), ["pass", "pass", "fail"]);
    assert!(page.contains("the last good output") && page.contains("Submitted batch job 100004"));
    let time_after = |words: &str| page.split(words).nth(1).unwrap().split('"').nth(3).unwrap();
    assert!(time_after("Last good output, ").starts_with("2027-01-02T12:03:37"));
    assert!(time_after("It last passed ").starts_with("2027-01-02T12:03:40"));
    assert!(page.contains("<dt>Ran again</dt><dd>2027-01-02 12:03 UTC, with the same results</dd>"));
    let guide = &project.report(&["status"]).report["guides"][0];
    assert_eq!((&guide["stale"], &guide["tried"]), (&json!(false), &json!("2027-01-02T12:03:46.373Z")));
}

#[test]
fn files_alone_verify_nothing_when_every_command_was_skipped() {
    let project = Project::new();
    let guide = file("a.txt", "text") + &run("needs=cmd:no-such-tool", "$ cat a.txt");
    let ran = project.verify(&guide, &[]);
    assert_eq!(
        (&ran.ends(4, "pass skip").report["verdict"], &record(&project)["run"]["verdict"]),
        (&json!("skip"), &json!("skip"))
    );
    assert_eq!(standing(&project), ("skip".to_owned(), false));
    project.verify(guide + &run("", "$ true"), &[]).ends(0, "pass skip pass");
    assert_eq!(standing(&project), ("partial".to_owned(), false));
}

#[test]
fn metrics_of_one_name_are_kept_apart_even_when_the_first_is_skipped() {
    let project = Project::new();
    let first = run(r"needs=cmd:no-such-tool metric='speed /(\d+)/'", "$ echo 1");
    let second =
        run(r"metric='speed /(\d+) in/' metric='speed /(\d+) out/' metric='size /(\d+)/'", "$ echo 2 in 3 out");
    project.verify(first + &second, &[]).ends(0, "skip pass");
    let line: Value = serde_json::from_str(&project.read(HISTORY)).unwrap();
    assert_eq!(line["metrics"], json!({"size": 2.0, "speed#2": 2.0, "speed#3": 3.0}));
}

#[test]
fn an_alias_replaces_a_path_in_the_page_and_the_record() {
    let project = Project::new();
    project
        .write("runbook.toml", "cluster.ruby = { env = ['OUTSIDE'], aliases = { '/opt/site' = { env = 'OUTSIDE' } } }");
    project.verify(run("", "$ echo $OUTSIDE/modules"), &["--cluster", "ruby", "--update"]).ends(0, "pass");
    assert!(project.read(GUIDE).contains("\n/opt/site/modules\n"));
    assert!(!project.read(&RECORD.replace("local", "ruby")).contains(project.outside.to_str().unwrap()));
}

#[test]
fn only_an_interactive_job_is_called_so_on_the_page() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let guide = block("submit", "bash", "#!/bin/bash\ntrue") + &run("", "$ srun --pty bash") + &run("", "$ true");
    project.verify(guide, &[]).ends(0, "pass pass pass");
    project.run(&["build"]).exits(0);
    let page = project.read("public/runbooks/g/index.html");
    let jobs: Vec<&str> = page.split("<dt>Job</dt><dd>").skip(1).map(|rest| rest.split('<').next().unwrap()).collect();
    assert_eq!(jobs[0], "100001, COMPLETED on node1");
    assert_eq!([jobs[1].split(',').next().unwrap(), jobs[2]], ["100002 (interactive)"; 2]);
}

/// `tests/data/audit-1` was written by `runbook audit` itself, and must never be written again.
#[test]
fn audits_of_format_1_still_stand_for_their_pages_and_remember_what_held() {
    let mut project = fixture("audit-1");
    let standings = |project: &Project| {
        let pages = project.report(&["status"]).report["pages"].as_array().unwrap().clone();
        Vec::from_iter(pages.iter().map(|page| page["standing"].as_str().unwrap().to_owned()))
    };
    assert_eq!(standings(&project), ["checked", "out-of-date", "checked", "out-of-date"]);
    let cluster = crate::cluster::Cluster::up();
    for name in ["SLURM_CONF", "MODULEPATH"] {
        project.set(name, &cluster.vars[name]);
    }
    // A wrong count of nodes is an error only if it is known to have held.
    cluster.shell("scontrol update PartitionName=debug Nodes=node1");
    project.run(&["audit"]).exits(1);
    assert_eq!(standings(&project), ["out-of-date", "out-of-date", "checked", "out-of-date"]);
}
