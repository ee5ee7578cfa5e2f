//! The same jobs on each version of Slurm, whose replies differ.

use serde_json::json;

use crate::cluster::Cluster;
use crate::project::{Project, block, eventually, run};

#[test]
fn jobs_are_judged_on_slurm_22_05() {
    judge_jobs("22.05");
}

#[test]
fn jobs_are_judged_on_slurm_24_11() {
    judge_jobs("24.11");
}

#[test]
fn jobs_are_judged_on_slurm_26_05() {
    judge_jobs("26.05");
}

fn judge_jobs(version: &str) {
    let cluster = Cluster::with(&[("CLUSTER_SLURM", version)]);
    assert!(cluster.shell("sinfo --version").contains(version));
    let project = cluster.project();
    a_job_fails_by_its_exit_code_or_signal(&project);
    an_array_fails_by_its_worst_task(&project);
    output_is_found_under_every_name(&project);
    a_heterogeneous_job_is_one_job(&project);
    a_missing_output_directory_is_named(&project, version);
    a_dry_job_is_tried(&project);
    a_held_job_has_not_ended(&cluster, &project);
    a_requeued_job_is_judged_by_its_last_run(&cluster, &project);
    a_listing_that_a_site_cuts_is_no_pass(&cluster);
}

/// A `submit` step with these options, for a script with these `#SBATCH` lines.
fn job(options: &str, sbatch: &[&str], commands: &str) -> String {
    let header: String = sbatch.iter().map(|line| format!("#SBATCH {line}\n")).collect();
    block(&format!("submit {options}"), "bash", &format!("#!/bin/bash\n{header}{commands}"))
}

fn a_job_fails_by_its_exit_code_or_signal(project: &Project) {
    let ran = project.verify(job("exit=3", &[], "exit 3") + &run("", "$ sbatch --wrap 'exit 3'"), &[]);
    let jobs = json!([{"id": "100002", "state": "FAILED", "exit": 3, "nodes": "node1"}]);
    assert_eq!(ran.ends(1, "pass fail").step(1)["jobs"], jobs);
    let ran = project.verify(job("", &[], "kill -SEGV $$"), &[]);
    assert_eq!(ran.ends(1, "fail").step(0)["jobs"][0]["exit"], 139);
}

fn an_array_fails_by_its_worst_task(project: &Project) {
    let guide = job("expect=task-1 expect=task-3", &["--array=1-3"], "echo task-$SLURM_ARRAY_TASK_ID")
        + &job("", &["--array=1-3"], "exit $((SLURM_ARRAY_TASK_ID == 2))");
    project.verify(guide, &[]).ends(1, "pass fail").says("_2 ended FAILED");
}

fn output_is_found_under_every_name(project: &Project) {
    let names = ["-J demo -o %x-%j.out -e %x-%j.err", "-e only.err", "-a 1-2 -o %A_%3a.log", "-o %N-%8j-%u-100%%.out"];
    let commands = "echo out-$((6 * 7)); echo err-$((6 * 7)) >&2";
    let guide = names.map(|names| job("nowait expect=out-42 expect=err-42", &[names], commands)).concat();
    project.verify(guide, &[]).ends(0, "pass pass pass pass");
}

fn a_heterogeneous_job_is_one_job(project: &Project) {
    let components = ["-p debug -n1", "hetjob", "-p gpu -n1"];
    let guide = job("expect=size=2", &components, "echo size=$SLURM_HET_SIZE") + &job("", &components, "exit 5");
    let ran = project.verify(guide, &[]);
    let jobs = ran.ends(1, "pass fail").step(1)["jobs"].as_array().unwrap();
    assert_eq!((jobs.len(), &jobs[0]["exit"], &jobs[0]["nodes"]), (1, &json!(5), &json!("node1,gpu1")));
}

fn a_missing_output_directory_is_named(project: &Project, version: &str) {
    let ran = project.verify(job("expect=hello", &["-o logs/job.out"], "echo hello"), &[]);
    // Newer versions make the directory where they can.
    if version == "22.05" {
        ran.ends(1, "fail").says("logs/job.out`: its directory is missing");
    } else {
        ran.ends(0, "pass");
    }
    // The script never ran, so this is not the failure that the step expects.
    let ran = project.verify(job("exit=181", &["-o /proc/gone/job.out"], "exit 181"), &[]);
    ran.ends(1, "fail").says("`/proc/gone/job.out`: its directory is missing");
}

fn a_dry_job_is_tried(project: &Project) {
    project.verify(job("dry", &["-t 5"], "touch $OUTSIDE/ran"), &[]).ends(0, "pass");
    for request in ["-p retired", "-t 99", "-N 3"] {
        project.verify(job("dry", &[request], "touch $OUTSIDE/ran"), &[]).ends(1, "fail");
    }
    assert_eq!(project.traces(), [""; 0]);
}

fn a_held_job_has_not_ended(cluster: &Cluster, project: &Project) {
    project.verify(job("queue=1s", &["--hold"], "true"), &[]).ends(4, "unavailable").says("JobHeldUser");
    let commands = "scontrol requeuehold State=SpecialExit $SLURM_JOB_ID; sleep 60";
    project.verify(job("queue=4s", &["--requeue"], commands), &[]).ends(4, "unavailable").says("SPECIAL_EXIT");
    assert_eq!(cluster.jobs("PD,R,SE,RH"), [""; 0]);
}

fn a_requeued_job_is_judged_by_its_last_run(cluster: &Cluster, project: &Project) {
    let commands = "[ \"$SLURM_RESTART_COUNT\" ] && exit 6\nscontrol requeue $SLURM_JOB_ID; sleep 60";
    project.write("runbooks/g.md", job("", &["--requeue", "-J again"], commands));
    let child = project.start_report(&["verify", "g.md"]);
    // Slurm would make it wait for two minutes. A node refuses a job that starts again within the same second.
    let requeued = || cluster.shell("squeue -h -n again -t PD -o '%i %r' | sed -n 's/ BeginTime//p'");
    eventually("the job is requeued", || !requeued().is_empty());
    cluster.shell(&format!("scontrol update JobId={} StartTime=now+3", requeued()));
    assert_eq!(project.finish(child).ends(1, "fail").step(0)["jobs"][0]["exit"], 6);
}

fn a_listing_that_a_site_cuts_is_no_pass(cluster: &Cluster) {
    let mut project = cluster.project();
    let wrapper = format!("#!/bin/sh\n{} \"$@\" | cut -c-20\n", cluster.shell("command -v squeue"));
    project.write("site/squeue", wrapper);
    cluster.shell(&format!("chmod +x {}/site/squeue", project.root.display()));
    project.set("PATH", format!("{}/site:{}", project.root.display(), cluster.path()));
    let ran = project.verify(job("queue=1s", &[], "true"), &[]);
    ran.ends(4, "unavailable").says("cannot read the reply of squeue").says("JOBID~|~ARRAY_JOB_ID");
}
