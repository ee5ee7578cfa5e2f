//! Parts and guides run at once, as a good guest of the cluster.

use crate::cluster::Cluster;
use crate::project::{Project, block, run};

const RESET: &str = "<!-- runbook: reset -->\n\n";

/// A step that passes only while the step for `other` runs too.
fn meeting(own: &str, other: &str) -> String {
    block(
        "run timeout=30s",
        "bash",
        &format!("touch $OUTSIDE/{own}; until [ -e $OUTSIDE/{other} ]; do sleep 0.02; done"),
    )
}

/// A step that fails if another such step runs at the same time.
fn exclusive(options: &str) -> String {
    block(&format!("run {options}"), "bash", "mkdir $OUTSIDE/lock\nsleep 0.2\nrmdir $OUTSIDE/lock")
}

fn job(body: &str) -> String {
    block("submit", "bash", &format!("#!/bin/bash\n{body}"))
}

fn write_guides(project: &Project, guides: &[String]) {
    guides.iter().enumerate().for_each(|(number, guide)| project.write(&format!("runbooks/{number}.md"), guide));
}

#[test]
fn parts_and_guides_run_at_once_and_the_log_keeps_their_order() {
    let project = Project::new();
    write_guides(&project, &[meeting("a", "c") + RESET + &meeting("b", "a"), meeting("c", "b")]);
    let ran = project.run(&["verify"]);
    ran.exits(0);
    let word = |line: &str| line.split_whitespace().take(4).last().map(str::to_owned);
    let order = Vec::from_iter(ran.stdout.lines().filter(|line| line.contains("touch")).filter_map(word));
    assert_eq!(order, ["$OUTSIDE/a;", "$OUTSIDE/b;", "$OUTSIDE/c;"], "{}", ran.stdout);
}

#[test]
fn guides_take_turns_if_they_share_something_or_a_home() {
    let project = Project::new();
    write_guides(&project, &vec![exclusive("shares=licence") + RESET + &exclusive("shares=licence"); 3]);
    project.run(&["verify"]).exits(0);
    write_guides(&project, &vec![exclusive("") + RESET + &exclusive(""); 3]);
    project.run(&["verify", "--jobs", "1"]).exits(0);
    for setting in ["home = \"real\"", "at_once = 1"] {
        project.write("runbook.toml", format!("[cluster.local]\n{setting}\n"));
        project.run(&["verify"]).exits(0);
    }
}

#[test]
fn few_shells_are_busy_at_once() {
    let project = Project::new();
    let counts = "touch $OUTSIDE/$$; sleep 0.3; ls $OUTSIDE | wc -l >>$OUTSIDE/.counts; rm $OUTSIDE/$$";
    write_guides(&project, &vec![block("run", "bash", counts); 12]);
    project.run(&["verify"]).exits(0);
    let counts = std::fs::read_to_string(project.outside.join(".counts")).unwrap();
    assert!(counts.lines().all(|count| count.parse::<u8>().unwrap() <= 4), "{counts}");
}

#[test]
fn what_took_longest_starts_first() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.local]\nat_once = 2\n");
    let step = |name: &str, seconds: &str| {
        block("run shares=all", "bash", &format!("echo {name} >>$OUTSIDE/order; sleep {seconds}"))
    };
    write_guides(&project, &[step("short", "0"), step("long", "2")]);
    project.run(&["verify"]).exits(0);
    project.run(&["verify"]).exits(0);
    assert_eq!(std::fs::read_to_string(project.outside.join("order")).unwrap(), "short\nlong\nlong\nshort\n");
}

#[test]
fn a_part_that_waits_for_its_job_holds_no_slot() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let all_have_begun = "touch $OUTSIDE/$SLURM_JOB_ID; until [ $(ls $OUTSIDE | wc -l) = 7 ]; do sleep 0.1; done";
    let steps = [job(all_have_begun), block("run", "bash", &format!("srun bash -c '{all_have_begun}'"))];
    project.write("runbooks/jobs.md", steps.iter().cycle().take(7).cloned().collect::<Vec<_>>().join(RESET));
    project.run(&["verify"]).exits(0);
}

#[test]
fn a_job_that_cannot_say_that_it_has_ended_gets_the_same_verdict() {
    let cluster = Cluster::up();
    let guide = [job("trap - EXIT; echo done"), job("trap - EXIT; exit 3"), job("exit 3")].join(RESET);
    cluster.project().verify(guide, &[]).ends(1, "pass fail fail");
}

#[test]
fn a_refusal_for_too_many_jobs_means_later() {
    let cluster =
        Cluster::with(&[("CLUSTER_ACCOUNTING", "yes"), ("CLUSTER_SLURM_EXTRA", "AccountingStorageEnforce=limits")]);
    cluster.shell(
        "sacctmgr -i add account docs; sacctmgr -i add user $(id -un) account=docs defaultaccount=docs MaxSubmitJobs=2",
    );
    let project = cluster.project();
    let in_a_script = block("run", "bash", "#!/bin/bash\nsbatch --wrap 'sleep 1'\nsbatch --wrap 'sleep 1'");
    let parts = [job("sleep 1"), run("quiet", "$ srun sleep 1"), block("submit dry", "bash", "#!/bin/bash\ntrue")];
    write_guides(&project, &[parts.join(RESET), parts.join(RESET), parts.join(RESET), in_a_script]);
    project.run(&["verify"]).exits(0).says("10 pass");
    project.verify(job("#SBATCH --array=1-3\ntrue"), &[]).ends(4, "unavailable").says("MaxSubmitJob");
    cluster.assert_queue(&[]);
}
