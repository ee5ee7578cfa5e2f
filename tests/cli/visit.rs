//! `verify --shell`: after a failure the user types in the guide's own shell.

use std::io::{Read, Write};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, eventually, run};

/// Runs `verify --shell` on a terminal, and at each prompt types the next of `keys`. Returns the status and the screen.
fn visit(project: &Project, guide: &str, keys: &[&str]) -> (i32, String) {
    project.write(GUIDE, guide);
    let command = format!("{} verify --shell", env!("CARGO_BIN_EXE_runbook"));
    let mut script = project.command("script", &["-qec", &command, "/dev/null"]);
    let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("`script` is in util-linux");
    let (screen, mut output) = (Arc::new(Mutex::new(String::new())), child.stdout.take().unwrap());
    let shown = Arc::clone(&screen);
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = output.read(&mut bytes) {
            shown.lock().unwrap().push_str(&String::from_utf8_lossy(&bytes[..count]));
        }
    });
    let mut keyboard = child.stdin.take().unwrap();
    for (number, keys) in keys.iter().enumerate() {
        eventually("the shell prompts", || screen.lock().unwrap().matches("[runbook ").count() > number);
        keyboard.write_all(keys.as_bytes()).unwrap();
    }
    eventually("the run ends", || screen.lock().unwrap().contains("1 guide, "));
    (child.wait().unwrap().code().unwrap(), screen.lock().unwrap().clone())
}

#[test]
fn the_shell_has_the_guides_variables_and_the_clean_up_follows_exit() {
    let project = Project::new();
    let guide = run("id=a", "mkdir sub && cd sub; unexported=kept; set -u")
        + &run("", "ls missing")
        + &run("cleanup=a", "touch $OUTSIDE/cleaned-$typed-${PWD##*/}");
    let keys = [
        "\x03",
        "touch $OUTSIDE/$unexported-${PWD##*/}-$(ls $OUTSIDE | wc -l)\r",
        "(exit 3); typed=$?; cd /\r",
        "exit\r",
    ];
    let (code, screen) = visit(&project, &guide, &keys);
    assert_eq!((code, project.traces()), (1, vec!["cleaned-3-sub".to_owned(), "kept-sub-0".to_owned()]), "{screen}");
    assert!(screen.find("cannot access 'missing'") < screen.find("[runbook ") && !screen.contains("__rb_"), "{screen}");
}

#[test]
fn it_is_the_shell_of_the_allocation_and_ctrl_d_leaves_it() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let guide = run("", "srun --pty bash") + &run("", "false");
    let (code, screen) = visit(&project, &guide, &["touch $OUTSIDE/job-$SLURM_JOB_ID\r", "\x04"]);
    assert_eq!((code, project.traces()), (1, vec!["job-100001".to_owned()]), "{screen}");
    cluster.assert_queue(&[]);
}

#[test]
fn it_needs_a_terminal() {
    Project::new().verify(run("", "false"), &["--shell"]).exits(2).says("--shell needs a terminal");
}
