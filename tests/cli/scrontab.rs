//! A night that Slurm's own cron starts, from the entry that `init` writes.

use std::fs;

use indoc::formatdoc;

use crate::cluster::Cluster;
use crate::forge::{Forge, TOKEN};
use crate::nightly::{push_to_origin, sh};
use crate::project::{Project, block, eventually, run};

/// Slurm logs such a job in, with the home that `/etc/passwd` names. So the daemons get a copy of that file, in a mount
/// namespace of their own, which names the project's home. Slurm needs root for that login.
fn cluster_with_home(project: &Project) -> Cluster {
    let (home, accounts) = (project.home.display(), project.outside.join("passwd"));
    let others = fs::read_to_string("/etc/passwd").unwrap();
    fs::write(&accounts, format!("root:x:0:0::{home}:/bin/bash\n{others}")).unwrap();
    let bind = r#"mount --bind "$0" /etc/passwd && exec "$@""#;
    let launcher = ["unshare", "--mount", "sh", "-c", bind, accounts.to_str().unwrap()];
    Cluster::started_by(&launcher, &[("CLUSTER_SLURM", "24.11"), ("CLUSTER_SLURM_EXTRA", "ScronParameters=enable")])
}

#[test]
fn the_entry_verifies_jobs_publishes_the_site_and_opens_an_issue() {
    let mut project = Project::new();
    let (cluster, forge) = (cluster_with_home(&project), Forge::github(&mut project));
    let (api, profile) = (&project.env["GITHUB_API_URL"], format!("{}/profile", cluster.vars["RUNBOOK_TEST_CLUSTER"]));
    let settings = formatdoc! {r#"
        nightly.github = "{api}/repos/centre/docs"
        cluster.ruby.setup = "source {profile}"
    "#};
    project.write("runbook.toml", settings);
    let batch =
        block("submit expect=gpu1", "bash", "#!/bin/bash\n#SBATCH --partition=gpu\nsrun printenv SLURMD_NODENAME");
    // As a step of the night's own job, this would stay in that job's partition.
    project.write(
        "runbooks/jobs.md",
        batch + &run("", "$ srun --quiet --partition=gpu printenv SLURM_JOB_PARTITION\ngpu"),
    );
    project.write("runbooks/broken.md", block("submit cluster=ruby", "bash", "#!/bin/bash\nexit 3"));
    project.run(&["init", "--ci", "scrontab", "--cluster", "ruby", "--cluster", "local"]).exits(0);
    push_to_origin(&project);

    let set_up = formatdoc! {"
        mkdir -p ~/.local/bin; ln -s $(command -v runbook) ~/.local/bin; echo '. {profile}' >~/.bash_profile
        (umask 077; echo {TOKEN} >.git/runbook-token)
        . {profile}; sed 's/^17 2 /* * /' .runbook/scrontab >$OUTSIDE/table
        cd; unshare --mount sh -c 'mount --bind $OUTSIDE/passwd /etc/passwd && scrontab $OUTSIDE/table'
    "};
    assert_eq!(sh(&project, &set_up), (0, String::new()));
    let log = project.home.join("runbook-nightly.log");
    eventually("the minute is nearly over", || jiff::Timestamp::now().as_second() % 60 >= 50 || log.exists());
    eventually("the night begins", || log.exists());
    // Slurm queues the entry again for its next time, although the night exits 1.
    eventually("the night ends", || cluster.shell("squeue -h -o '%j %T'") == "runbook-nightly PENDING");

    let log = fs::read_to_string(log).unwrap();
    let offered = |name| format!("opened the pull request of runbook/{name}");
    assert_eq!(forge.events(), [&offered("ruby"), &offered("local"), "opened 3: runbooks/broken.md fails"], "{log}");
    for name in ["ruby", "local"] {
        let record = sh(
            &project,
            &format!("git -C ../origin show runbook/{name}:.runbook/records/runbooks/jobs.md/{name}.json"),
        );
        assert_eq!(serde_json::from_str::<serde_json::Value>(&record.1).unwrap()["run"]["verdict"], "pass", "{log}");
    }
    assert!(sh(&project, "git -C ../origin show pages:badges/runbooks/jobs.svg").1.contains(": verified"));
    assert!(!log.contains(TOKEN) && !sh(&project, "git -C ../origin log --all -p").1.contains(TOKEN));
}
