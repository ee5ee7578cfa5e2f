//! Many guides: side by side, as batch jobs, on many nodes, and only those that need it.

use crate::cluster::{Cluster, await_trace, signal};
use crate::project::{GUIDE, Project, names_in, run};

#[test]
fn guides_run_side_by_side_and_are_reported_in_path_order() {
    let project = Project::new();
    for (own, other) in [("a", "b"), ("b", "a")] {
        project.write(
            &format!("runbooks/{own}.md"),
            run("", &format!("touch $OUTSIDE/{own}; until test -e $OUTSIDE/{other}; do sleep 0.1; done")),
        );
    }
    project.write("runbooks/c.md", run("", r"printf '<&\001'; false") + &run("", "true"));
    let ran = project.report(&["verify", "--jobs", "3", "--junit", "junit.xml"]);
    let verdicts: Vec<_> =
        ran.exits(1).report["guides"].as_array().unwrap().iter().map(|guide| guide["verdict"].clone()).collect();
    assert_eq!(verdicts, ["pass", "pass", "fail"]);
    let count = "import xml.etree.ElementTree as x; t = x.parse('junit.xml'); print(*(len(t.findall('.//' + n)) for n in ('testcase', 'failure', 'skipped')))";
    assert_eq!(project.command("python3", &["-c", count]).output().unwrap().stdout, b"4 1 1\n");
}

#[test]
fn stale_runs_only_what_lacks_a_fresh_pass() {
    let project = Project::new();
    let counting = |name: &str, then: &str| {
        project.write(&format!("runbooks/{name}.md"), run("", &format!("mktemp $OUTSIDE/{name}.XXX; {then}")))
    };
    [("a", "true"), ("b", "true"), ("c", "false")].iter().for_each(|(name, then)| counting(name, then));
    project.run(&["verify"]).exits(1);
    counting("b", ":");
    project.run(&["verify", "--stale"]).exits(1);
    assert_eq!(project.traces().iter().map(|name| &name[..1]).collect::<String>(), "abbcc");
    project.run(&["verify", "--stale", "a.md"]).exits(0).says("0 guides");
}

#[test]
fn a_guide_runs_as_a_batch_job_and_is_updated_and_recorded_here() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.test]\njob_options = '--partition=gpu --gres=gpu:1'\n");
    let guide = run("", "$ echo $SLURM_JOB_PARTITION <who>\nold") + &run("quiet", "$ sbatch -p debug --wrap true");
    project
        .verify(&guide, &["--cluster", "test", "--in-job", "--update", "--fill", "<who>=>one two"])
        .ends(0, "pass pass");
    assert_eq!(project.read(GUIDE), guide.replace("old", "gpu <who>"));
    assert!(project.read(".runbook/records/runbooks/g.md/test.json").contains("\"node\": \"gpu1\""));
    assert_eq!(names_in(&project.home.join(".runbook-scratch")), [""; 0]);
}

#[test]
fn guides_that_run_as_jobs_ask_the_scheduler_through_the_run() {
    let cluster = Cluster::up();
    let project = cluster.project();
    // The controller counts requests by user and kind only, so a wrapper notes where each comes from.
    let (squeue, asked) = (cluster.shell("command -v squeue"), project.home.join("asked"));
    let wrapper = format!("echo in ${{SLURM_JOB_ID:-no job}} >>{}\nexec {squeue} \"$@\"", asked.display());
    project.write("bin/squeue", format!("#!/bin/bash\n{wrapper}\n"));
    let bin = project.root.join("bin");
    cluster.shell(&format!("chmod +x {}/squeue", bin.display()));
    project.write("runbook.toml", format!("[cluster.local]\nsetup = 'PATH={}:$PATH'\n", bin.display()));
    project.verify(run("", "sbatch --wrap 'sleep 1'"), &["--in-job"]).ends(0, "pass");
    let asked = std::fs::read_to_string(asked).unwrap();
    assert!(asked.lines().count() > 2 && asked.lines().all(|line| line == "in no job"), "{asked}");
}

#[test]
fn job_options_that_are_refused_are_an_error_and_no_outage() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.local]\njob_options = '-p absent'\n");
    project.verify(run("", "true"), &["--in-job"]).ends(2, "unavailable").says("check `job_options`");
}

#[test]
fn a_bad_node_is_named_and_hides_no_other() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let ran = project.verify(run("", "test $SLURMD_NODENAME = node2"), &["--in-job", "--nodes", "node[1-3]"]);
    let guides = ran.exits(1).says("on node1: the command exited 1").report["guides"].as_array().unwrap();
    let found: Vec<_> =
        guides.iter().map(|guide| (guide["node"].as_str().unwrap(), guide["verdict"].as_str().unwrap())).collect();
    assert_eq!(found, [("node1", "fail"), ("node2", "pass"), ("node3", "unavailable")]);
    assert_eq!(project.report(&["status"]).report["guides"][0]["verdict"], "fail");
}

#[test]
fn a_pass_on_one_node_says_nothing_of_another() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.local]\njob_options = '-N2'\n");
    project.verify(run("", "test $SLURMD_NODENAME = node1"), &["--nodes", "node1"]).ends(0, "pass");
    project.verify_again(&["--stale", "--nodes", "node1"]).exits(0).says("0 guides");
    project.verify_again(&["--stale", "--nodes", "node2"]).ends(1, "fail");
}

#[test]
fn a_command_that_dies_with_its_guides_job_has_not_failed() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write(GUIDE, run("", "touch $OUTSIDE/there; sleep 300"));
    let child = project.start_report(&["verify", "--in-job"]);
    await_trace(&project, "there");
    cluster.shell("scancel -n runbook");
    project.finish(child).ends(4, "unavailable");
}

#[test]
fn an_interrupt_reaches_a_guide_inside_its_job() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write(
        GUIDE,
        run("id=first", "true")
            + &run("", "sbatch -p gpu --wrap 'touch $OUTSIDE/there; sleep 300'")
            + &run("cleanup=first", "touch $OUTSIDE/cleaned"),
    );
    let child = project.start_report(&["verify", "--in-job"]);
    await_trace(&project, "there");
    signal(&child, "TERM");
    project.finish(child).ends(143, "pass unavailable pass");
    assert_eq!(project.traces(), ["cleaned", "there"]);
    cluster.assert_queue(&[]);
}
