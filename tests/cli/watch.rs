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
