//! `init`, and the pipeline that it writes.

use std::path::Path;

use crate::cluster::Cluster;
use crate::project::{Project, block, names_in, run};

/// Runs a script in the project, with runbook on the PATH, and returns its status and output.
fn sh(project: &Project, script: &str) -> (i32, String) {
    let folder = Path::new(env!("CARGO_BIN_EXE_runbook")).parent().unwrap().display();
    let ran = project.command("bash", &["-ec", &format!("PATH={folder}:$PATH; exec 2>&1; {script}")]).output().unwrap();
    (ran.status.code().unwrap(), String::from_utf8(ran.stdout).unwrap())
}

#[test]
fn init_makes_a_project_that_verifies_and_builds() {
    let project = Project::new();
    let (code, said) = sh(
        &project,
        "runbook init docs; cd docs; runbook verify --update; runbook build --strict; runbook status --require-fresh",
    );
    assert_eq!(code, 0, "{said}");
    assert!(project.read("docs/public/runbooks/hello/index.html").contains("Hello from Linux"));
    project.run(&["init", "docs"]).exits(2).says("already has a runbook.toml");
}

#[test]
fn init_neither_hides_nor_overwrites_what_is_there() {
    let project = Project::new();
    project.write("docs/index.md", "# Ours\n");
    project.write(".gitlab-ci.yml", "ours");
    project.run(&["init", "--ci", "gitlab"]).exits(2).says(".gitlab-ci.yml exists already");
    assert_eq!(names_in(&project.root), [".gitlab-ci.yml", "docs"]);
    project.run(&["init"]).exits(0);
    assert_eq!(names_in(&project.root), [".gitignore", ".gitlab-ci.yml", "docs", "runbook.toml"]);
    let flat = Project::new();
    flat.write("jobs.md", "# Jobs\n");
    flat.run(&["init"]).exits(0);
    assert_eq!(names_in(&flat.root), [".gitignore", "jobs.md", "runbook.toml"]);
}

#[test]
fn this_project_runs_the_nightly_script_that_it_hands_out() {
    assert_eq!(include_str!("../../.runbook/nightly"), include_str!("../../src/cli/init/nightly.sh"));
}

#[test]
fn generated_files_know_every_command_and_setting() {
    let project = Project::new();
    let (code, said) = sh(
        &project,
        "source <(runbook generate bash); COMP_WORDS=(runbook verify --in) COMP_CWORD=2; _runbook runbook --in verify; echo $COMPREPLY",
    );
    assert_eq!((code, said.as_str()), (0, "--in-job\n"));
    project.run(&["generate", "man"]).exits(0).says("RUNBOOK VERIFY").says(r"\-\-no\-skip");
    let schema: serde_json::Value = serde_json::from_str(&project.run(&["generate", "schema"]).stdout).unwrap();
    assert_eq!(schema["$defs"]["Cluster"]["properties"]["max_nodes"]["default"], 4);
}

#[test]
fn three_nights() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    project.set("MODULEPATH", project.outside.clone());
    let install = |module: &str| {
        sh(
            &project,
            &format!(
                "mkdir -p $OUTSIDE/$(dirname {module}); printf '#%%Module\nsetenv TOOL {module}\n' > $OUTSIDE/{module}"
            ),
        )
    };
    install("cuda/12.4");
    install("hdf5/1.14");
    project.write("runbook.toml", "");
    project.write("runbooks/gpu.md", run("", "$ module load cuda/12.4 && echo using $TOOL"));
    project.write("runbooks/job.md", block("submit", "bash", "#!/bin/bash\nmodule load cuda/12.4\ndate"));
    project.write("runbooks/io.md", run("", "$ module load hdf5 && date"));
    let set_up = "git init -q -b main; git init -q --bare -b main ../origin; git remote add origin $PWD/../origin
        git config user.name t; git config user.email t@localhost
        runbook init --ci scrontab; git add -A; git commit -qm start; git push -q origin main";
    assert_eq!(sh(&project, set_up).0, 0);
    let entry = project.read(".runbook/scrontab").lines().last().unwrap().splitn(6, ' ').last().unwrap().to_owned();
    let remote = |arguments: &str| sh(&project, &format!("git -C ../origin {arguments}")).1;
    let changed_guides = || remote("diff --name-only main runbook/local -- runbooks");
    let page = |name: &str| remote(&format!("show pages:runbooks/{name}/index.html"));

    let (code, said) = sh(&project, &entry);
    assert_eq!(code, 0, "{said}");
    assert_eq!(changed_guides(), "runbooks/gpu.md\nrunbooks/io.md\nrunbooks/job.md\n");
    assert!(page("gpu").contains("data-verdict=\"pass\"") && page("gpu").contains("using cuda/12.4"));
    remote("branch -f main runbook/local");

    assert_eq!(sh(&project, &entry).0, 0);
    assert_eq!(changed_guides(), "");

    std::fs::remove_dir_all(project.outside.join("cuda")).unwrap();
    assert_eq!(sh(&project, &entry).0, 1);
    let fails = |name: &str| page(name).contains("data-verdict=\"fail\"");
    assert_eq!(["gpu", "job", "io"].map(fails), [true, true, false]);
    assert!(page("gpu").contains("is no longer loaded") && page("gpu").contains("using cuda/12.4"));
    assert_eq!(remote("show runbook/local:.runbook/history/runbooks/gpu.md/local.jsonl").lines().count(), 3);
    let summary = remote("log -1 --format=%B runbook/local");
    assert!(
        summary.contains("### Newly failed\n\n- **runbooks/gpu.md**")
            && summary.contains("- module cuda/12.4 is no longer loaded"),
        "{summary}"
    );
    assert_eq!(sh(&project, "git status --porcelain").1, "");
}

#[test]
fn a_night_that_runs_nothing_loses_neither_an_offered_change_nor_a_newer_verdict() {
    let project = Project::new();
    project.write("runbook.toml", "");
    project.write("runbooks/a.md", run("", "$ cat $OUTSIDE/value"));
    let set_up = "git init -q -b main; git init -q --bare -b main ../origin; git remote add origin $PWD/../origin
        git config user.name t; git config user.email t@localhost; echo good >$OUTSIDE/value
        runbook init --ci scrontab; git add -A; git commit -qm start; git push -q origin main";
    assert_eq!(sh(&project, set_up).0, 0);
    let night = ".runbook/nightly --clone local --stale";
    for ran in ["1 guide,", "0 guides,", "0 guides,"] {
        let (code, said) = sh(&project, night);
        assert!(code == 0 && said.contains(ran), "{said}");
        assert!(sh(&project, "git -C ../origin show runbook/local:runbooks/a.md").1.contains("\ngood\n"));
    }
    let by_day = "second=$(date +%s); while (($(date +%s) == second)); do sleep 0.1; done
        rm $OUTSIDE/value; ! runbook verify; git add -A; git commit -qm day; git push -q origin main";
    assert_eq!(sh(&project, by_day).0, 0);
    assert_eq!(sh(&project, night).0, 1);
}
