//! What a night without `--clone` does to the user's checkout, and what it publishes from there.

use crate::cluster::{await_trace, signal};
use crate::nightly::{push_to_origin, sh};
use crate::project::{GUIDE, Project, names_in, run};

#[track_caller]
fn said(project: &Project, script: &str) -> String {
    let (code, said) = sh(project, script);
    assert_eq!(code, 0, "{said}");
    said
}

/// All that git knows of the user's work, and the content of every file but those of the site.
fn work(project: &Project) -> String {
    let script = "git symbolic-ref HEAD; git for-each-ref refs/heads refs/tags; git stash list; git ls-files --stage
        find . -type f ! -path './.git/*' ! -path './public/*' | sort | xargs cksum";
    said(project, script)
}

#[test]
fn work_that_is_not_pushed_is_neither_changed_nor_published() {
    let project = Project::new();
    let waits = "$ touch $OUTSIDE/begun; until [ -e $OUTSIDE/edited ]; do sleep 0.1; done; echo new\nold";
    project.write(GUIDE, run("", waits));
    for name in ["committed", "stashed", "staged", "edited", "during", "deleted"] {
        project.write(&format!("runbooks/{name}.md"), "# Ours\n");
    }
    push_to_origin(&project);
    project.write("runbooks/untracked.md", run("", "$ echo PRIVATE"));
    project.write("runbook.toml", "title = 'PRIVATE'");
    project.write("public/notes.txt", "PRIVATE");
    said(
        &project,
        "git config push.followTags true; git tag -am PRIVATE ours; runbook verify untracked.md; cd runbooks
        echo PRIVATE >>committed.md; git commit -qam ours; git switch -qc draft
        echo PRIVATE >>stashed.md; git stash -q; echo PRIVATE >>staged.md; git add staged.md
        echo PRIVATE >>edited.md; rm deleted.md; echo 'not settings' >>../runbook.toml",
    );

    let night = project.start(&["nightly", "--pages-branch", "pages", "--", "--junit", "public/junit.xml"]);
    await_trace(&project, "begun");
    said(&project, "echo PRIVATE | tee -a runbooks/during.md runbooks/g.md");
    let before = work(&project);
    std::fs::write(project.outside.join("edited"), "").unwrap();
    let ran = project.finish(night);
    assert_eq!(work(&project), before, "{}", ran.said());

    let origin = |command: &str| said(&project, &format!("git -C ../origin {command}"));
    assert!(!origin("log --all -p").contains("PRIVATE"));
    assert_eq!([origin("rev-parse runbook/local^"), origin("tag")], [origin("rev-parse main"), String::new()]);
    assert_eq!(origin("diff --name-only main runbook/local -- runbooks"), "runbooks/g.md\n");
    assert_eq!(origin("show pages:runbooks/deleted/index.html"), project.read("public/runbooks/deleted/index.html"));
    assert_eq!(project.read("public/notes.txt"), "PRIVATE");
    assert!(project.read("public/junit.xml").contains("runbooks/g.md on local"));
}

#[test]
fn a_build_sees_submodules_and_all_pages_of_a_sparse_checkout() {
    let project = Project::new();
    project.write("runbook.toml", "nightly.build = 'mkdir public; cp theme/style.css runbooks/g.md public'");
    project.write(GUIDE, run("", "$ true"));
    push_to_origin(&project);
    said(
        &project,
        "git init -q ../theme; echo red >../theme/style.css; git -C ../theme add .
        git -C ../theme -c user.name=t -c user.email=t@localhost commit -qm theme
        git -c protocol.file.allow=always submodule -q add ../theme; git commit -qm theme; git push -q origin main
        git remote set-url origin ../origin; git -C ../origin symbolic-ref HEAD refs/heads/never-pushed
        git sparse-checkout set --skip-checks theme; echo draft >theme/style.css",
    );
    project.run(&["nightly"]).exits(0);
    assert_eq!([project.read("public/style.css"), project.read("theme/style.css")], ["red\n", "draft\n"]);
    assert_eq!(said(&project, "git -C ../origin diff --name-only main runbook/local -- . :!.runbook"), "");
    assert!(!project.root.join(".git/runbook-nightly").exists());
}

#[test]
fn a_build_that_fails_or_is_interrupted_publishes_nothing_and_removes_nothing() {
    let project = Project::new();
    project.write("runbook.toml", "nightly.build = '. $OUTSIDE/build'");
    project.write(GUIDE, run("", "$ true"));
    project.write("public/CNAME", "docs.example.org");
    push_to_origin(&project);
    project.write("public/CNAME", "edited");
    let start = |build: &str| {
        std::fs::write(project.outside.join("build"), build).unwrap();
        project.start(&["nightly", "--stage", "publish", "--pages-branch", "pages"])
    };
    let night = |build: &str| project.finish(start(build));
    let published =
        || (names_in(&project.root.join("public")), sh(&project, "git -C ../origin ls-tree --name-only pages"));

    let stub = "echo stub >public/index.html";
    night(&format!("{stub}; exit 1")).exits(2).says("the `build` command of [nightly] exited 1");
    night("true").exits(2).says("did not write public/");
    assert_eq!((published().0, published().1.0), (vec!["CNAME".to_owned()], 128));

    project.write("public/index.html", "from a build by day");
    night("echo whole | tee public/index.html >public/old.html").exits(0);
    let whole = published();
    assert_eq!(whole.0, [".runbook-files", "CNAME", "index.html", "old.html"]);
    assert_eq!(whole.1.1, "CNAME\nindex.html\nold.html\n");

    night(&format!("{stub}; rm public/CNAME; exit 1")).exits(2);
    let interrupted = start(&format!("{stub}; trap 'exit 0' TERM; touch $OUTSIDE/begun; while :; do sleep 0.1; done"));
    await_trace(&project, "begun");
    signal(&interrupted, "TERM");
    project.finish(interrupted).exits(143);
    assert_eq!((published(), project.read("public/index.html")), (whole, "whole\n".to_owned()));

    night("echo newer >public/index.html").exits(0);
    assert_eq!(published().0, [".runbook-files", "CNAME", "index.html"]);
    assert_eq!([project.read("public/index.html"), project.read("public/CNAME")], ["newer\n", "edited"]);
}

#[test]
fn a_branch_without_pages_is_not_published_as_an_empty_site() {
    let project = Project::new();
    project.write("runbook.toml", "");
    push_to_origin(&project);
    project.write(GUIDE, run("", "$ true"));
    project.run(&["nightly", "--pages-branch", "pages"]).exits(2).says("origin's branch `main` has no pages");
    assert_eq!(
        (said(&project, "git -C ../origin branch"), project.root.join("public").exists()),
        ("* main\n".into(), false)
    );
}
