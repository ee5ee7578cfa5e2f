//! `init`, and the pipeline that it writes.

use std::path::Path;

use crate::cluster::{await_trace, is_alive, signal};
use crate::forge::{Forge, TOKEN};
use crate::project::{Project, names_in, run};
use crate::records::runs_in;

/// Runs a script in the project, with runbook on the PATH, and returns its status and output.
pub fn sh(project: &Project, script: &str) -> (i32, String) {
    let directory = Path::new(env!("CARGO_BIN_EXE_runbook")).parent().unwrap().display();
    let ran =
        project.command("bash", &["-ec", &format!("PATH={directory}:$PATH; exec 2>&1; {script}")]).output().unwrap();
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

/// Commits all that is in the project, and pushes it to a new `origin` beside it.
pub fn push_to_origin(project: &Project) {
    let set_up = "git init -q -b main; git init -q --bare -b main ../origin; git remote add origin $PWD/../origin
        git config user.name t; git config user.email t@localhost; git add -A; git commit -qm start; git push -q origin main";
    assert_eq!(sh(project, set_up), (0, String::new()));
}

#[test]
fn a_second_init_adds_its_cluster_and_changes_nothing_else() {
    for (system, path, one, three) in [
        ("github", ".github/workflows/nightly.yml", r#"["ruby"]"#, r#"["ruby", "owens", "local"]"#),
        ("gitlab", ".gitlab-ci.yml", r#"["ruby"]"#, r#"["ruby", "owens", "local"]"#),
        ("scrontab", ".runbook/scrontab", "--clone ruby", "--clone ruby owens local"),
    ] {
        let project = Project::new();
        project.write("runbook.toml", "[cluster.ruby]\n[cluster.owens]");
        project.run(&["init", "--ci", system, "--cluster", "ruby"]).exits(0);
        let edited = format!("# Ours.\n{}", project.read(path)).replace('\n', "\r\n");
        project.write(path, &edited);
        project
            .run(&["init", "--ci", system, "--cluster", "owens", "--cluster", "ruby", "--cluster", "local"])
            .exits(0);
        assert!(edited.contains(one));
        assert_eq!(project.read(path), edited.replace(one, three));
        project.write(path, "run: .runbook/nightly ruby");
        project.run(&["init", "--ci", system, "--cluster", "owens"]).exits(2).says("exists already");
    }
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
fn the_command_goes_on_from_the_branch_that_the_first_release_left() {
    let project = Project::new();
    project.write("runbook.toml", "");
    project.write("runbooks/a.md", run("", "$ cat $OUTSIDE/value"));
    project.write(".runbook/nightly", include_str!("../data/nightly-0.1.0"));
    sh(&project, "chmod +x .runbook/nightly; echo good >$OUTSIDE/value");
    push_to_origin(&project);
    let script = "PAGES_BRANCH=pages .runbook/nightly --clone local";
    assert_eq!(sh(&project, script).0, 0);
    let (code, said) = sh(&project, "rm $OUTSIDE/value; runbook nightly --clone --pages-branch pages");
    assert!(
        code == 1 && sh(&project, "git -C ../origin show pages:runbooks/a/index.html").1.contains("Last good output"),
        "{said}"
    );
    let history = sh(&project, "git -C ../origin show pages:status/history/runbooks/a.html").1;
    assert_eq!((runs_in(&history), sh(&project, "git status --porcelain").1.as_str()), ("pass, fail", ""));
}

#[test]
fn a_night_that_runs_nothing_loses_neither_an_offered_change_nor_a_newer_verdict() {
    let project = Project::new();
    project.write("runbook.toml", "");
    project.write("runbooks/a.md", run("", "$ cat $OUTSIDE/value"));
    sh(&project, "echo good >$OUTSIDE/value; runbook init --ci scrontab");
    push_to_origin(&project);
    let night = &format!(
        "{} -- --stale",
        project.read(".runbook/scrontab").lines().last().unwrap().splitn(6, ' ').last().unwrap()
    );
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

#[test]
fn each_cluster_offers_only_its_own_output_and_a_centres_own_build_sees_none_of_it() {
    let mut project = Project::new();
    let forge = Forge::github(&mut project);
    project.write(
        "docs/runbook.toml",
        "cluster = { a = {}, b = {} }\nnightly.build = 'mkdir -p public; cp runbooks/g.md public/'",
    );
    let guide = run("cluster=a", "$ echo from-$((1))") + &run("cluster=b", "$ echo from-$((2))");
    project.write("docs/runbooks/g.md", &guide);
    push_to_origin(&project);
    for _night in 0..2 {
        let (code, said) = sh(&project, "runbook -C docs nightly a b --pages-branch pages");
        assert_eq!(code, 0, "{said}");
    }
    let page = |branch: &str| sh(&project, &format!("git -C ../origin show {branch}")).1;
    assert_eq!(page("runbook/a:docs/runbooks/g.md"), guide.replace("1))\n", "1))\nfrom-1\n"));
    assert_eq!(page("runbook/b:docs/runbooks/g.md"), guide.replace("2))\n", "2))\nfrom-2\n"));
    assert_eq!([page("pages:g.md"), project.read("docs/runbooks/g.md")], [guide.as_str(); 2]);
    let opened = "opened the pull request of runbook/";
    assert_eq!(
        forge.events(),
        [format!("{opened}a"), format!("{opened}b"), "edited pull request 1".into(), "edited pull request 2".into()]
    );
    project.run(&["-C", "docs", "nightly", "--pages-branch", "main"]).exits(2).says("would replace the sources");
}

#[test]
fn on_gitlab_the_push_uses_the_projects_token_and_an_issue_follows_a_failure() {
    let mut project = Project::new();
    project.write("runbook.toml", "");
    project.write("runbooks/a.md", run("", "$ echo token=$RUNBOOK_TOKEN.") + &run("", "$ test -e $OUTSIDE/a"));
    push_to_origin(&project);
    let forge = Forge::gitlab(&mut project);
    // GitLab Runner 18.6 and later set a checkout up like this.
    let as_the_runner = "git -C ../origin config receive.advertisePushOptions true; git remote set-url origin $CI_PROJECT_URL.git
        git config url.${CI_PROJECT_URL/:\\/\\//://gitlab-ci-token:job-token@}.insteadOf $CI_PROJECT_URL
        printf '#!/bin/sh\necho $GIT_PUSH_OPTION_0 >>../outside/options' >../origin/hooks/pre-receive; chmod +x ../origin/hooks/pre-receive";
    assert_eq!(sh(&project, as_the_runner), (0, String::new()));
    assert!(sh(&project, "git push origin main:other").1.contains("403"));

    let night = || ["verify", "publish"].map(|stage| project.run(&["nightly", "--stage", stage]));
    let [verified, published] = night();
    assert_eq!([verified.code, published.code], [0, 1], "{}{}", verified.said(), published.said());
    assert_eq!(forge.events(), ["opened 1: runbooks/a.md fails"]);
    let record = sh(&project, "git -C ../origin show runbook/local:.runbook/records/runbooks/a.md/local.json").1;
    assert!(record.contains("token=.") && !record.contains(TOKEN));
    std::fs::write(project.outside.join("a"), "").unwrap();
    assert_eq!(night().map(|ran| ran.code), [0, 0]);
    // Only the second night's run has output to offer.
    assert_eq!(std::fs::read_to_string(project.outside.join("options")).unwrap().trim(), "merge_request.create");
    assert_eq!(forge.events(), ["closed 1", "commented on 1: - runbooks/a.md on local passes again\n"]);
}

#[test]
fn a_message_that_could_not_be_sent_is_sent_later_and_no_other_is_repeated() {
    let mut project = Project::new();
    let forge = Forge::github(&mut project);
    project.write("runbook.toml", "nightly.notify = 'test -e $OUTSIDE/up && echo \"$RUNBOOK_SUBJECT\" >>$OUTSIDE/up'");
    project.write("runbooks/a.md", run("", "$ echo <project>"));
    push_to_origin(&project);
    let subject = "1 guide cannot start: `<project>` is not filled in, and the shell would take it for a redirection";
    let night = || project.run(&["nightly"]);
    night().exits(2).says(subject).says("the `notify` command of [nightly] exited 1");
    assert_eq!(forge.events(), [format!("opened 1: {subject}")]);
    std::fs::write(project.outside.join("up"), "").unwrap();
    assert!(!night().exits(0).stdout.contains(subject));
    assert_eq!(
        (std::fs::read_to_string(project.outside.join("up")).unwrap(), forge.events()),
        (format!("{subject}\n"), vec![])
    );

    // With its memory lost, the nightly finds the issue again.
    sh(&project, "git -C ../origin branch -D runbook-notified");
    project.run(&["nightly", "--stage", "publish"]).exits(1);
    assert_eq!(forge.events(), [format!("edited 1: {subject}")]);

    let mend = "runbook nightly -- --fill '<project>=>abc'";
    let (code, said) = sh(&project, &format!("RUNBOOK_TOKEN=expired {mend}"));
    assert!(code == 2 && said.contains("was answered with 401"), "{said}");
    project.run(&["nightly", "--stage", "publish"]).exits(0);
    assert_eq!(forge.events(), ["closed 1", "commented on 1: - runbooks/a.md on local runs again\n"]);
}

#[test]
fn a_cluster_whose_job_no_longer_runs_is_reported_once() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.ruby]");
    project.write("runbooks/a.md", run("", "$ true"));
    push_to_origin(&project);
    assert_eq!(sh(&project, "GIT_COMMITTER_DATE=2020-01-01T12:00Z runbook nightly --stage verify ruby").0, 0);
    let publish = || project.run(&["nightly", "--stage", "publish"]);
    publish().exits(1).says("the nightly job for ruby has not run since 2020-01-01");
    publish().exits(0);
}

#[test]
fn a_signal_reaches_the_guide_and_nothing_is_pushed() {
    let project = Project::new();
    project.write("runbooks/a.md", run("", "$ sh -c 'echo $$ >$OUTSIDE/pid; touch $OUTSIDE/begun; exec sleep 600'"));
    push_to_origin(&project);
    let night = project.start(&["nightly"]);
    await_trace(&project, "begun");
    signal(&night, "TERM");
    project.finish(night).exits(143);
    assert_eq!((is_alive(&project, "pid"), sh(&project, "git -C ../origin branch").1.as_str()), (false, "* main\n"));
    assert_eq!(sh(&project, "git status --porcelain --ignored; git worktree list | wc -l").1, "1\n");
}

#[test]
fn a_token_comes_from_a_file_that_only_its_owner_can_read() {
    let mut project = Project::new();
    let forge = Forge::github(&mut project);
    project.env.remove("RUNBOOK_TOKEN");
    project.write("runbook.toml", format!("nightly.github = '{}/repos/centre/docs'", project.env["GITHUB_API_URL"]));
    project.write("runbooks/a.md", run("", "$ env; false"));
    push_to_origin(&project);
    let night = || project.run(&["nightly", "--clone"]);
    night().exits(2).says("there is no token").says("project/.git/runbook-token");
    project.write(".git/runbook-token", format!("{TOKEN}\n"));
    sh(&project, "chmod 640 .git/runbook-token");
    night().exits(2).says("other users have access to");
    assert_eq!(forge.events(), [""; 0]);
    sh(&project, "chmod 600 .git/runbook-token");
    assert!(!night().exits(0).said().contains(TOKEN));
    assert_eq!(forge.events(), ["opened 1: runbooks/a.md fails"]);
}
