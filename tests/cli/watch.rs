//! `verify --watch`: the shell and its allocation last from save to save, and nothing is recorded.

use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::cluster::{Cluster, signal};
use crate::project::{GUIDE, Project, eventually, file, names_in, run};

struct Watching<'a> {
    project: &'a Project,
    child: Child,
    lines: Receiver<String>,
}

impl<'a> Watching<'a> {
    fn start(project: &'a Project, guide: &str, flags: &[&str]) -> Self {
        project.write(GUIDE, guide);
        let mut child = project.start(&[&["verify", "--watch"], flags].concat());
        let (sender, lines) = channel();
        let streams: [Box<dyn std::io::Read + Send>; 2] =
            [Box::new(child.stdout.take().unwrap()), Box::new(child.stderr.take().unwrap())];
        for stream in streams {
            let sender = sender.clone();
            std::thread::spawn(move || BufReader::new(stream).lines().try_for_each(|line| sender.send(line.unwrap())));
        }
        Self { project, child, lines }
    }

    /// What is printed up to the next line that holds `text`.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let mut said = String::new();
        while !said.contains(text) {
            said +=
                &self.lines.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("no `{text}` in {said}"));
            said.push('\n');
        }
        said
    }

    /// Asserts the result of the next run, such as `pass, 2 steps`, and the traces that its steps left.
    #[track_caller]
    fn shows(&self, result: &str, traces: &str) {
        let said = self.until("Draft: ");
        assert!(said.contains(&format!("Draft: {result}")), "{said}");
        assert_eq!(self.traces(), traces, "{said}");
    }

    fn traces(&self) -> String {
        let log = self.project.outside.join("log");
        let traces = std::fs::read_to_string(&log).unwrap_or_default();
        std::fs::write(log, "").unwrap();
        traces.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn save(&self, guide: &str) -> &Self {
        self.project.write(GUIDE, guide);
        self
    }

    /// Returns the traces of the clean-up.
    fn interrupt(mut self) -> String {
        signal(&self.child, "INT");
        assert_eq!(self.child.wait().unwrap().code(), Some(130));
        assert_eq!(names_in(&self.project.home.join(".runbook-scratch")), [""; 0]);
        assert!(!self.project.root.join(".runbook/records").exists());
        self.traces()
    }
}

impl Drop for Watching<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn trace(word: &str) -> String {
    format!("echo {word} >> $OUTSIDE/log")
}

#[test]
fn a_save_runs_from_the_first_edited_step_in_the_directory_that_it_began_in() {
    let project = Project::new();
    let guide = |second: &str, third: &str| {
        run("", &format!("kept=a; mkdir sub; {}", trace("1")))
            + &run("id=made", &format!("cd sub\n{}\n{second}", trace("2$kept")))
            + &run("", &format!("{}\n{third}", trace("3")))
            + &run("cleanup=made", &trace("cleaned"))
    };
    let watching = Watching::start(&project, &guide("true", "false"), &[]);
    watching.shows("fail, 3 steps", "1 2a 3");
    watching.save(&guide("true", "true")).shows("pass, 1 step", "3");
    watching.save(&format!("More prose.\n\n{}", guide("true", "true"))).shows("no step has changed", "");
    watching.save(&guide("true # edited", "true")).shows("pass, 3 steps", "cleaned 2a 3");
    watching.save("<!-- runbook: rnu -->\n").until("unknown directive `rnu`");
    watching.save(&guide("false", "true")).shows("fail, 2 steps", "cleaned 2a");
    watching.save(&guide("true", "true")).shows("pass, 2 steps", "2a 3");
    assert_eq!(watching.interrupt(), "cleaned");
    assert_eq!(project.read(GUIDE), guide("true", "true"));
}

#[test]
fn a_script_that_an_edit_adds_is_watched_and_a_copied_file_counts_as_part_of_the_guide() {
    let project = Project::new();
    project.write("runbooks/input", "old");
    let start = run("", &trace("1")) + &run("copy=input", &trace("$(cat input)"));
    let watching = Watching::start(&project, &start, &[]);
    watching.shows("pass, 2 steps", "1 old");
    project.write("runbooks/input", "new");
    watching.shows("pass, 1 step", "new");
    let more = start + &file("late.sh", "#!/bin/bash\nls nothing\ntrue") + &run("", "./late.sh");
    watching.save(&more).until("line 2 of late.sh, `ls nothing`, exited 2");
    watching.interrupt();
}

#[test]
fn a_step_that_drifted_is_not_forgotten() {
    let project = Project::new();
    let guide = |word: &str| run("", "$ echo new\nold") + &run("", &trace(word));
    let watching = Watching::start(&project, &guide("a"), &[]);
    watching.shows("drift, 2 steps", "a");
    watching.save(&guide("b")).until("the step at line 1 did not run again, and was `drift`");
    watching.interrupt();
}

#[test]
fn a_part_that_has_passed_does_not_run_again() {
    let project = Project::new();
    let guide = |first: &str, second: &str| {
        run("id=a", &trace(first))
            + &run("cleanup=a", &trace("cleaned"))
            + "<!-- runbook: reset -->\n\n"
            + &run("", &trace(second))
    };
    let watching = Watching::start(&project, &guide("a", "b"), &[]);
    watching.shows("pass, 3 steps", "a cleaned b");
    watching.save(&guide("a", "B")).shows("pass, 1 step", "B");
    watching.save(&guide("A", "B")).shows("pass, 1 step", "A");
    assert_eq!(watching.interrupt(), "cleaned");
}

fn in_a_job(word: &str) -> String {
    run("", &trace("login"))
        + &run("", "srun --pty bash")
        + &run("", &format!("{}\nexit", trace(&format!("{word}$SLURM_JOB_ID"))))
}

#[test]
fn the_allocation_lasts_past_the_closing_exit_and_is_asked_for_again_if_it_ends() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let watching = Watching::start(&project, &in_a_job("a"), &[]);
    watching.shows("pass, 3 steps", "login a100001");
    watching.save(&in_a_job("b")).shows("pass, 1 step", "b100001");
    cluster.shell("scancel -s KILL 100001");
    eventually("the job ends", || cluster.jobs("R,CG").is_empty());
    watching.save(&in_a_job("c")).shows("pass, 2 steps", "c100002");
    watching.interrupt();
    cluster.assert_queue(&[]);
}

/// The second step is `check`. The last shows what the first has set.
fn above(value: &str, check: &str, request: &str) -> String {
    run("", &format!("export value={value}; echo {value} >file"))
        + &run("", check)
        + &run("", request)
        + &run("", &format!("{}\nexit", trace("$value$(cat file)$SLURM_JOB_ID$SLURM_JOB_NUM_NODES")))
}

#[test]
fn the_allocation_outlasts_an_edit_above_it_and_its_shell_sees_that_edit() {
    let wrapper = "printf '#!/bin/sh\\nexec srun -N 2 --exclusive --pty bash -l' >ask; chmod +x ask; PATH=$PATH:$PWD";
    for version in ["22.05", "26.05"] {
        let cluster = Cluster::with(&[("CLUSTER_SLURM", version)]);
        let project = cluster.project();
        project.write("runbook.toml", "shells = ['ask']\n");
        let watching = Watching::start(&project, &above("a", wrapper, "srun -N 2 --pty bash"), &[]);
        watching.shows("pass, 4 steps", "aa1000012");
        watching.save(&above("b", "false", "srun -N 2 --pty bash")).shows("fail, 2 steps", "");
        watching.save(&above("b", "true", "srun -N 2 --pty bash")).shows("pass, 3 steps", "bb1000012");
        let requests =
            ["ask", "salloc -N 2 --ntasks-per-node=2\nsrun true", "salloc -N2 bash", "salloc -N2 srun --pty bash"];
        for (request, job) in requests.into_iter().zip(100_002..) {
            for value in ["c", "d"] {
                watching.save(&above(value, "true", request)).shows("pass, 4 steps", &format!("{value}{value}{job}2"));
            }
            cluster.assert_queue(&[&job.to_string()]);
        }
        watching.interrupt();
        cluster.assert_queue(&[]);
    }
}

#[test]
fn an_allocation_that_no_shell_is_in_is_released_when_it_is_not_needed() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let (request, ends) =
        ("srun -p gpu --exclusive --pty bash", || eventually("the job ends", || cluster.jobs("PD,R").is_empty()));
    let mut watching = Watching::start(&project, &above("a", "true", request), &[]);
    watching.shows("pass, 4 steps", "aa1000011");
    watching.save(&above("a", "srun -p gpu true", request)).shows("pass, 3 steps", "aa1000031");
    watching.save(&above("a", "false", request)).shows("fail, 1 step", "");
    cluster.shell("scancel 100003");
    watching.save(&above("a", "true", request)).shows("pass, 3 steps", "aa1000041");
    watching.save(&run("", "true")).shows("pass, 1 step", "");
    ends();
    watching.save(&above("a", "true", "srun -p nowhere --pty bash")).until("invalid partition specified: nowhere");
    watching.shows("fail", "");
    watching.save(&(above("a", "true", request) + &run("", "true"))).until("Draft: pass");
    ends();
    watching.save(&above("b", "true", request)).until("Draft: pass");
    watching.save(&above("b", "false", request)).until("Draft: fail, 1 step");
    cluster.await_job("R");
    watching.child.kill().unwrap();
    ends();

    let watching = Watching::start(&project, &above("a", "true", request), &["--idle", "3s"]);
    watching.until("Draft: pass");
    watching.save(&above("a", "false", request)).until("Released the allocation");
    ends();
    watching.interrupt();
}

#[test]
fn an_idle_allocation_is_released() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let watching = Watching::start(&project, &in_a_job("a"), &["--idle", "1s"]);
    watching.shows("pass, 3 steps", "login a100001");
    watching.until("Released the allocation after 1s");
    eventually("the job ends", || cluster.jobs("R").is_empty());
    watching.save(&in_a_job("b")).shows("pass, 2 steps", "b100002");
    watching.interrupt();
}

#[test]
fn it_takes_one_guide_and_writes_no_page() {
    let project = Project::new();
    project.write("runbooks/other.md", run("", "true"));
    project.write(GUIDE, run("", "true"));
    project.run(&["verify", "--watch"]).exits(2).says("--watch takes one guide, and there are 2");
    project.run(&["verify", "g.md", "--watch", "--update"]).exits(2).says("cannot be used with '--update'");
}
