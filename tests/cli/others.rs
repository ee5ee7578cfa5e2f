//! Other people's jobs and processes, and the account's other work, stay out of all that is published.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, Ran, block, run};

const RECORD: &str = ".runbook/records/runbooks/g.md/local.json";
const NOBODY: u32 = 65534;

/// Only root can give a job or a process to `nobody`. Otherwise they are the account's other work.
fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

#[track_caller]
fn assert_private(project: &Project, ran: &Ran, words: &[&str]) {
    let published = [project.read(GUIDE), project.read(RECORD), ran.said(), ran.report.to_string()].concat();
    for word in words.iter().chain(is_root().then_some(&"nobody")) {
        assert_eq!(published.lines().find(|line| line.contains(word)), None);
    }
}

/// The lines that the page shows below a command.
fn shown_below(page: &str, command: &str) -> Vec<String> {
    let lines = page.lines().skip_while(|line| *line != format!("$ {command}")).skip(1);
    let output = lines.take_while(|line| !line.starts_with(['$', '`']));
    output.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn only_the_runs_own_jobs_are_published_and_others_are_no_drift() {
    let cluster = Cluster::up();
    let as_nobody = if is_root() { "--uid nobody" } else { "" };
    let submit = format!("for user in '' '{as_nobody}'; do sbatch -H $user --parsable -J thesis --wrap true; done");
    let foreign = cluster.shell(&submit);
    let lists = [
        "squeue",
        "squeue -h | grep debug",
        "squeue -l | head -n 5",
        "squeue -h -o '%j %P'  --me",
        "squeue -h -o %u | sort | uniq -c",
        "squeue | wc -l",
        "seq 2; squeue -o '%i %j'; seq 2",
        "scontrol show job | grep -E 'JobId|UserId'",
    ];
    let commands = String::from_iter(lists.map(|list| format!("$ {list}\n")));
    let guide = run("nowait", &format!("$ id=$(sbatch -H --parsable -J demo --wrap true)\n{commands}$ scancel $id"))
        + &block("submit expect=thesis", "bash", "#!/bin/bash\n#SBATCH -J inner\necho sum=42\nsqueue -o '%i %j'");
    let (project, mut words) = (cluster.project(), Vec::from_iter(foreign.lines()));
    words.push(" thesis");
    assert_private(&project, project.verify(guide, &["--update"]).ends(0, "pass pass"), &words);
    let page = project.read(GUIDE);
    assert_eq!(shown_below(&page, lists[3]), ["demo debug"]);
    assert_eq!(shown_below(&page, lists[6]), ["1", "2", "JOBID NAME", "100003 demo", "1", "2"]);
    assert!(page.contains("sum=42\nJOBID NAME\n100004 inner\n```"), "{page}");

    cluster.shell(&format!("{submit}; {submit}"));
    assert_private(&project, project.verify_again(&["--update"]).ends(0, "pass pass"), &words);
    assert_eq!(project.read(GUIDE), page);
    let ran = project.verify(run("", "$ squeue -h -o '%i %j %u'; squeue; false"), &[]);
    assert_private(&project, ran.ends(1, "fail").says("NODELIST(REASON)"), &words);
    // The cluster would wait for these before it goes down.
    cluster.shell("scancel -n thesis");
}

struct Sleeper(Child);

impl Sleeper {
    fn start(as_nobody: bool) -> Self {
        let mut command = Command::new("sleep");
        if as_nobody && is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        Self(command.arg0("thesis-sleep").arg("600").spawn().unwrap())
    }
}

impl Drop for Sleeper {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn only_the_runs_own_processes_are_published_and_others_are_no_drift() {
    let (project, mut others) = (Project::new(), vec![Sleeper::start(true), Sleeper::start(false)]);
    let lists = [
        "ps -eo comm,args | grep sleep",
        "ps aux",
        "ps -ef | grep sleep; ps aux | grep sleep",
        "top -bn1 | head -n 9",
        "pgrep -a sleep",
        "w",
    ];
    let start = "$ sleep 300 &\n$ until [ \"$(cat /proc/$!/comm)\" = sleep ]; do :; done\n";
    let guide = run("", &format!("{start}{}", lists.map(|list| format!("$ {list}")).join("\n")));
    assert_private(&project, project.verify(guide, &["--update"]).ends(0, "pass"), &["thesis"]);
    let page = project.read(GUIDE);
    let counts =
        [1, 2, 4].map(|list| shown_below(&page, lists[list]).iter().filter(|row| row.ends_with(" sleep 300")).count());
    assert_eq!((counts, shown_below(&page, lists[1]).len()), ([1, 2, 1], 3), "{page}");

    others.splice(..1, [true, true, false].map(Sleeper::start));
    assert_private(&project, project.verify_again(&["--update"]).ends(0, "pass"), &["thesis"]);
    assert_eq!(project.read(GUIDE), page);
    let ran = project.verify(run("", "$ ps -eo user,args; false"), &[]);
    assert_private(&project, ran.ends(1, "fail").says("COMMAND"), &["thesis"]);
}
