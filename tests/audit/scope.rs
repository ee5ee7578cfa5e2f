use crate::project::Project;
use crate::{NONE, fenced, findings};

#[test]
fn named_pages_are_checked_alone_and_a_deleted_one_is_no_error() {
    let project = Project::new();
    project.write("runbooks/a.md", fenced("ls –l"));
    project.write("runbooks/b.md", "[a](a.md#gone)\n");
    project.write("Makefile", "");
    let ran = project.report(&["check", "runbooks/b.md", "runbooks/old.md", "gone.md", "Makefile"]);
    assert_eq!(findings(ran.exits(0)), ["1 broken-anchor?"]);
    ran.says("Passed over runbooks/old.md: there is no such file")
        .says("Makefile: it is no page")
        .says("Checked 1 page");
    project.run(&["check", "runbooks/old.md"]).exits(0);
    project.run(&["check", "runboks"]).exits(2);
}

#[test]
fn since_takes_what_a_branch_has_changed_and_the_links_to_what_it_has_deleted() {
    let project = Project::new();
    let git = |args: &[&str]| {
        let args = [&["-c", "user.name=test", "-c", "user.email=test@example.org"], args].concat();
        assert!(project.command("git", &args).output().unwrap().status.success(), "{args:?}");
    };
    project.run(&["check", "--since", "main"]).exits(2).says("git cannot tell what has changed since `main`");
    for (name, text) in [("old", fenced("ls –l")), ("edited", String::new()), ("gone", String::new())] {
        project.write(&format!("runbooks/{name}.md"), text + "# Title\n");
    }
    project.write("runbooks/index.md", "[a](gone.md)\n");
    for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Start"], &["tag", "start"]] {
        git(args);
    }
    assert_eq!(findings(project.report(&["check", "--since", "start"]).exits(0)), NONE);
    project.write("runbooks/edited.md", fenced("ls\nls –a"));
    git(&["rm", "-q", "runbooks/gone.md"]);
    git(&["commit", "-qam", "Edit"]);
    project.write("runbooks/new é.md", fenced("ls\nls\nls –a"));
    let ran = project.report(&["check", "--since", "start"]);
    assert_eq!(findings(&ran), ["3 typographic-dash", "1 broken-link", "4 typographic-dash"]);
}

#[test]
fn a_site_that_is_mostly_unread_is_not_green() {
    let project = Project::new();
    project.run(&["check"]).exits(4).says("this project has no pages");
    project.write("docs/index.md", "```yaml\na: 1\n```\n");
    project.write("docs/a.adoc", "");
    let ran = project.run(&["check"]);
    ran.exits(0)
        .says("Passed over 1 .adoc file: runbook does not read")
        .says("1 block: not in a shell's language (1 yaml)");
    project.run(&["audit"]).exits(4).says("Judged 0 of 0").says("nothing on these pages could be held against local");
    project.run(&["audit", "index.md"]).exits(0);
    (0..5).for_each(|number| project.write(&format!("manual/{number}.md"), ""));
    let ran = project.report(&["check"]);
    ran.exits(4).says("Passed over 5 .md files: not in docs/").says("most of this site was not read");
    assert_eq!(ran.report["passed_over"][1]["count"], 5);
    project.write("runbook.toml", "sources = ['docs']");
    project.run(&["check"]).exits(0);
}

#[test]
fn an_anchor_that_a_hook_may_write_is_passed_over() {
    let project = Project::new();
    project.write("docs/index.md", "# Home\n\n## Start\n\n[a](apps.md#gromacs) [b](#gone)\n");
    project.write("docs/apps.md", "# Applications\n");
    project.write("mkdocs.yml", "site_name: A\n");
    assert_eq!(findings(&project.report(&["check"])), ["5 broken-anchor?"; 2]);
    project.write("mkdocs.yml", "site_name: A\nhooks: [catalog.py]\n");
    let ran = project.report(&["check"]);
    assert_eq!(findings(ran.says("Passed over 1 anchor: a MkDocs hook")), ["5 broken-anchor?"]);
}
