//! SIGINT, SIGTERM and SIGHUP, at each stage of a run.

use std::process::Stdio;

use crate::cluster::{Cluster, await_trace, is_alive, signal};
use crate::project::{GUIDE, Project, eventually, names_in, run};

const SIGNALS: [(&str, i32); 3] = [("INT", 130), ("TERM", 143), ("HUP", 129)];

/// Sends each signal once `has_arrived` at `stage`.
fn interrupt(stage: &str, has_arrived: fn(&Cluster, &Project) -> bool) {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    for (name, code) in SIGNALS {
        let project = cluster.project();
        let guide = run("id=first", "sleep 300 & echo $! > $OUTSIDE/pid")
            + &run("", stage)
            + &run("", "touch $OUTSIDE/next")
            + &run("cleanup=first", "touch $OUTSIDE/cleaned");
        project.write(GUIDE, guide);
        let child = project.start_report(&["verify"]);
        eventually("the stage is reached", || has_arrived(&cluster, &project));
        signal(&child, name);
        project.finish(child).ends(code, "pass unavailable blocked pass");
        assert!(
            project.outside.join("cleaned").exists()
                && !project.outside.join("next").exists()
                && !is_alive(&project, "pid")
        );
        assert_eq!(names_in(&project.home.join(".runbook-scratch")), [""; 0]);
        cluster.assert_queue(&[&other]);
    }
}

fn is_there(_: &Cluster, project: &Project) -> bool {
    project.outside.join("there").exists()
}

fn is_pending(cluster: &Cluster, _: &Project) -> bool {
    !cluster.jobs("PD").is_empty()
}

#[test]
fn during_a_command() {
    interrupt("touch $OUTSIDE/there; sleep 300", is_there);
}

#[test]
fn while_a_job_is_pending() {
    interrupt("sbatch -p gpu --wrap true", is_pending);
}

#[test]
fn while_a_job_runs() {
    interrupt("sbatch --wrap 'touch $OUTSIDE/there; sleep 300'", is_there);
}

#[test]
fn while_an_interactive_job_is_pending() {
    interrupt("srun -p gpu --pty bash", is_pending);
}

#[test]
fn inside_an_interactive_job() {
    interrupt("salloc\nsrun sh -c 'touch $OUTSIDE/there; sleep 300'", is_there);
}

#[test]
fn under_nohup_a_hangup_stops_nothing() {
    let project = Project::new();
    let waiting = "touch $OUTSIDE/there; until [[ -e $OUTSIDE/sent ]]; do sleep 0.05; done; sleep 0.5";
    project.write(GUIDE, run("", waiting) + &run("", "true"));
    let mut nohup = project.command("nohup", &[env!("CARGO_BIN_EXE_runbook"), "verify"]);
    let child = nohup.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    await_trace(&project, "there");
    signal(&child, "HUP");
    std::fs::write(project.outside.join("sent"), "").unwrap();
    project.finish(child).exits(0).says("2 pass");
}

#[test]
fn during_set_up() {
    for (name, code) in SIGNALS {
        let project = Project::new();
        project.write(
            "runbook.toml",
            "[cluster.local]\nsetup = '[[ $- != *i* ]] || { touch $OUTSIDE/there; sleep 300; }'\n",
        );
        project.write(GUIDE, run("", "touch $OUTSIDE/ran"));
        let child = project.start_report(&["verify"]);
        await_trace(&project, "there");
        signal(&child, name);
        project.finish(child).ends(code, "unavailable");
        assert_eq!(project.traces(), ["there"]);
    }
}

#[test]
fn during_a_cleanup_only_a_second_signal_cuts_it_short() {
    for (name, code) in SIGNALS {
        let project = Project::new();
        project.write(
            GUIDE,
            run("id=first", "true")
                + &run("cleanup=first", "touch $OUTSIDE/there; sleep 0.2; touch $OUTSIDE/on; sleep 300"),
        );
        let mut child = project.start_report(&["verify"]);
        await_trace(&project, "there");
        signal(&child, name);
        await_trace(&project, "on");
        eventually("a later signal ends it", || {
            signal(&child, name);
            child.try_wait().unwrap().is_some()
        });
        project.finish(child).ends(code, "pass unavailable");
    }
}
