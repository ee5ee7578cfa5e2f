//! What a centre's cluster has and a fresh one lacks.

use serde_json::{Value, json};

use crate::cluster::{Cluster, await_trace};
use crate::project::{GUIDE, Project, block, eventually, file, names_in, run};

fn job(options: &str, lines: &str) -> String {
    block(&format!("submit {options}"), "bash", &format!("#!/bin/bash\n{lines}"))
}

fn evidence(project: &Project, cluster: &str) -> Value {
    let record: Value =
        serde_json::from_str(&project.read(&format!(".runbook/records/{GUIDE}/{cluster}.json"))).unwrap();
    record["steps"][0]["evidence"].clone()
}

#[test]
fn the_callers_variables_supply_what_the_page_leaves_out_and_override_nothing() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    project.write("runbook.toml", "[cluster.named]\n");
    project.set("SBATCH_PARTITION", "gpu");
    project.set("SBATCH_TIMELIMIT", "5");
    for name in ["local", "named"] {
        let flags = ["--cluster", name];
        for guide in [job("", "#SBATCH --partition=retired"), job("dry", "#SBATCH -N1 -pretired\ntrue")] {
            project.verify(guide, &flags).ends(1, "fail").says("nvalid partition");
        }
        project.verify(job("expect=gpu", "#SBATCH --time=4\necho $SLURM_JOB_PARTITION"), &flags).ends(0, "pass");
        assert_eq!(evidence(&project, name)["variables"], json!(["SBATCH_PARTITION"]));
    }
    project.run(&["build"]).exits(0);
    assert!(
        project.read("public/runbooks/g/index.html").contains("<dt>Job options from</dt><dd>SBATCH_PARTITION</dd>")
    );
    // A variable that the guide sets is one that its reader has too.
    let own = run("", "export SBATCH_PARTITION=debug") + &job("", "#SBATCH --partition=retired\ntrue");
    project.verify(own, &[]).ends(0, "pass pass");
}

#[test]
fn a_request_is_judged_although_runbook_runs_in_a_job() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let in_allocation = || {
        let verify = ["-Qn1", env!("CARGO_BIN_EXE_runbook"), "verify"];
        project.command("salloc", &verify).output().unwrap().status.code().unwrap()
    };
    for (request, code) in [("--partition=retired", 1), ("--time=10-0", 1), ("--partition=debug --time=5", 0)] {
        project.verify(run("", &format!("srun {request} echo hello")), &["--in-job"]).exits(code);
        assert_eq!(in_allocation(), code, "{request}");
    }
    project.write(GUIDE, run("", "srun -N2 true"));
    assert_eq!(in_allocation(), 0);
}

#[test]
fn a_trial_holds_the_time_against_the_partition_unless_the_qos_lifts_its_limit() {
    let cluster = Cluster::with(&[("CLUSTER_ACCOUNTING", "yes")]);
    cluster.shell("sacctmgr -i add qos week flags=PartitionTimeLimit");
    let mut project = cluster.project();
    project
        .verify(job("dry", "#SBATCH --time=5-0 --qos=normal\ntrue"), &[])
        .ends(1, "fail")
        .says("over the limit of 30:00");
    project.verify(job("dry", "#SBATCH --time=5-0 --qos=week\ntrue"), &[]).ends(0, "pass");
    project.set("SBATCH_PARTITION", "gpu");
    project.verify(job("dry", "#SBATCH --time=45\ntrue"), &[]).ends(0, "pass");
}

#[test]
fn a_job_for_several_partitions_waits_unless_it_fits_none() {
    for version in ["22.05", "26.05"] {
        let cluster = Cluster::with(&[("CLUSTER_SLURM", version)]);
        let (project, other) = (cluster.project(), cluster.occupy_gpu());
        project.verify(job("queue=3s", "#SBATCH -p gpu,debug -t 45\ntrue"), &[]).ends(4, "unavailable").says("gave up");
        project.verify(job("", "#SBATCH -p gpu,debug -t 90\ntrue"), &[]).ends(1, "fail").says("can never start");
        cluster.assert_queue(&[&other]);
    }
}

#[test]
fn a_job_finds_its_own_script_and_keeps_its_name() {
    let cluster = Cluster::up();
    let finds = r#"source "$(dirname "$(scontrol show job $SLURM_JOB_ID | sed -n 's/^ *Command=//p')")/env.sh"
        cmp "$(squeue -h -j $SLURM_JOB_ID -o %o)" run/job.sh && echo "as $SLURM_JOB_NAME""#;
    let guide = file("run/env.sh", "echo ready")
        + &file("run/job.sh", &format!("#!/bin/bash\n{finds}"))
        + &run("expect=ready expect='as run/job.sh'", "sbatch --job-name run/job.sh $PWD/run/job.sh");
    cluster.project().verify(guide, &[]).ends(0, "pass pass pass");
}

#[test]
fn a_job_on_another_cluster_is_followed_and_cancelled_there() {
    for version in ["22.05", "26.05"] {
        let cluster = Cluster::with(&[("CLUSTER_ACCOUNTING", "two"), ("CLUSTER_SLURM", version)]);
        let mut project = cluster.project();
        // Both clusters count their jobs from the same number.
        let here = cluster.shell("sbatch --parsable --hold --wrap true");
        let sleeps = "$ id=$(sbatch --parsable -M other --wrap 'sleep 600')\n$ scancel";
        project
            .verify(run("nowait timeout=30s", &format!("{sleeps} ${{id%;*}}")), &[])
            .ends(1, "fail")
            .says("was not sent");
        project.verify(run("nowait timeout=30s", &format!("{sleeps} -M other ${{id%;*}}")), &[]).ends(0, "pass");
        project.verify(job("expect=far1", "#SBATCH --clusters=other\necho $SLURMD_NODENAME"), &[]).ends(0, "pass");
        project.verify(job("", "#SBATCH --clusters=other\nexit 3"), &[]).ends(1, "fail").says("@other ended FAILED");
        project.verify(job("", "#SBATCH --clusters=test\ntrue"), &[]).ends(0, "pass");
        project.set("SLURM_CLUSTERS", "test,other");
        project.verify(job("", "exit 3"), &[]).ends(1, "fail").says("ended FAILED");
        assert_eq!(cluster.shell("squeue -h -M other -t PD,R -o %i | grep -v CLUSTER || true"), "");
        cluster.assert_queue(&[&here]);
    }
}

#[test]
fn read_only_variables_in_a_profile_are_no_fault_of_the_guide() {
    let project = Project::new();
    let hardening = "readonly PROMPT_COMMAND='history -a'; declare -xr TMOUT=1";
    project.write("runbook.toml", format!("[cluster.c]\nsetup = \"f() {{ echo kept; }}; {hardening}\"\n"));
    let guide = run("", "$ f\nkept\n$ bash --rcfile rc\n$ echo inner\ninner") + &run("", "$ false | cat");
    project
        .verify(file("rc", hardening) + &guide, &["--cluster", "c"])
        .ends(1, "pass pass fail")
        .says("the pipe hid that");

    // The shell is idle between two listings.
    let cluster = Cluster::up();
    let waiting = cluster.project();
    waiting.write("runbook.toml", format!("[cluster.c]\nquery_interval = '3s'\nsetup = \"{hardening}\"\n"));
    waiting
        .verify(job("expect=solved", "sleep 1; echo solved") + &run("", "true"), &["--cluster", "c"])
        .ends(0, "pass pass");
}

#[test]
fn a_task_that_had_to_wait_for_a_node_is_judged() {
    let cluster = Cluster::up();
    let project = cluster.project();
    for (command, code, verdict) in [("true", 0, "pass"), ("false", 1, "fail")] {
        cluster.shell("scontrol update node=node1 state=drain reason=test");
        project.write(GUIDE, run("", &format!("srun -w node1 {command}")));
        let running = project.start_report(&["verify"]);
        cluster.await_job("PD");
        cluster.shell("scontrol update node=node1 state=resume");
        let ran = project.finish(running);
        assert!(ran.ends(code, verdict).step(0)["output"].as_str().unwrap().contains("Required node not available"));
    }
}

#[test]
fn an_expectation_is_not_met_by_an_earlier_jobs_output() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let appends = |word: &str| {
        job(
            "expect=converged",
            &format!("#SBATCH -o {}/log --open-mode=append\necho {word}", project.outside.display()),
        )
    };
    project.verify(appends("converged"), &[]).ends(0, "pass");
    let ran = project.verify(appends("diverged"), &[]);
    assert_eq!(ran.ends(1, "fail").step(0)["output"], "diverged");
}

#[test]
fn an_allocation_that_is_cancelled_just_as_its_command_ends_is_no_pass() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let survives = "trap '' TERM HUP; touch $OUTSIDE/running; until [ -e $OUTSIDE/cancelled ]; do sleep 0.05; done";
    for start in ["salloc -Q", "srun -Q"] {
        let guide = file("solve", &format!("#!/bin/sh\n{survives}"))
            + &run("lenient", &format!("$ {start} ./solve 2>/dev/null"));
        project.write(GUIDE, &guide);
        let running = project.start_report(&["verify", "--update"]);
        await_trace(&project, "running");
        cluster.shell(&format!("scancel {}", cluster.await_job("R")));
        std::fs::write(project.outside.join("cancelled"), "").unwrap();
        project.finish(running).ends(1, "pass fail");
        assert_eq!(project.read(GUIDE), guide);
        project.traces().iter().for_each(|name| std::fs::remove_file(project.outside.join(name)).unwrap());
    }
}

#[test]
fn a_connection_that_drops_while_a_job_starts_is_an_outage() {
    let cluster = Cluster::up();
    let (project, other) = (cluster.project(), cluster.occupy_gpu());
    for inner in ["srun -p gpu --pty bash", "srun --pty bash\n$ sbatch --wait -p gpu --wrap true"] {
        project.write(GUIDE, run("", "$ ssh -F $SSH_CONFIG gateway") + &run("", &format!("$ {inner}")));
        let running = project.start_report(&["verify"]);
        cluster.await_job("PD");
        cluster.ctl("stop", "sshd");
        project.finish(running).ends(4, "pass unavailable");
        project.verify_again(&[]).ends(4, "unavailable blocked");
        cluster.ctl("start", "sshd");
        eventually("its jobs have gone", || cluster.jobs("PD,R") == [other.clone()]);
    }
}

#[test]
fn a_host_with_another_home_gives_the_guide_one_there_too() {
    let mut project = Project::new();
    let hide = r#"mount -t tmpfs none "$0" && exec "$@""#;
    let cluster = Cluster::started_by(&["unshare", "--mount", "sh", "-c", hide, project.home.to_str().unwrap()], &[]);
    project.set("SSH_CONFIG", &cluster.vars["CLUSTER_SSH_CONFIG"]);
    std::fs::write(cluster.home().join("data"), "mine").unwrap();
    let guide = run("", "$ echo new >data\n$ scp -q -F $SSH_CONFIG data gateway:")
        + &run("", "$ ssh -F $SSH_CONFIG gateway\n$ cat ~/data; pwd\nnew\n/home/user\n$ echo more >>data\n$ exit\n...")
        + &run("", "$ ssh -F $SSH_CONFIG gateway 'tail -n 1 ~/data; rm ~/data'\nmore");
    project.verify(guide, &[]).ends(0, "pass pass pass");
    assert_eq!(std::fs::read_to_string(cluster.home().join("data")).unwrap(), "mine");
    assert_eq!(names_in(&cluster.home().join(".runbook-scratch")), [""; 0]);
}

#[test]
fn a_stored_pass_that_would_fail_today_is_stale() {
    let project = Project::new();
    let lines = "#!/bin/bash\ntrue\ntrue";
    for (options, is_stale) in [("", true), ("lenient", false)] {
        project.verify(run(options, lines), &[]).ends(0, "pass");
        // The first release let any step pass with this warning.
        let path = format!(".runbook/records/{GUIDE}/local.json");
        let mut record: Value = serde_json::from_str(&project.read(&path)).unwrap();
        record["steps"][0]["evidence"]["warnings"] = json!(["line 2, `true`, exited 1, and the script went on"]);
        project.write(&path, record.to_string());
        assert_eq!(project.report(&["status"]).report["guides"][0]["stale"], is_stale);
    }
}
