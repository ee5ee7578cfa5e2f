//! Which of a project's files become part of its site.

use std::fs;
use std::os::unix::fs::symlink;

use crate::project::{names_in, run};
use crate::{found, with_files};

#[test]
fn other_files_are_copied_unless_hidden_or_excluded() {
    let settings = "exclude = ['drafts/', '*.log', '!.htaccess']";
    let names =
        ["a.pdf", "a.md~", ".secret", ".htaccess", "run.log", "drafts/b.md"].map(|name| format!("content/x/{name}"));
    let project = with_files(&[("runbook.toml", settings)]);
    names.iter().for_each(|name| project.write(name, "content"));
    assert_eq!(project.built("x/a.pdf"), "content");
    assert_eq!(names_in(&project.root.join("public/x")), [".htaccess", "a.pdf"]);
}

#[test]
fn a_pattern_may_start_at_the_projects_root() {
    let settings = "exclude = ['content/drafts', 'content/']";
    let project = with_files(&[("runbook.toml", settings), ("content/a.md", "# A"), ("content/drafts/b.md", "# B")]);
    project.write("runbooks/drafts/c.md", "# C");
    project.run(&["build"]).exits(0).says("Built 2 pages");
    assert!(!project.root.join("public/drafts").exists());
}

#[test]
fn from_the_root_only_linked_files_are_published() {
    let project = with_files(&[("README.md", "![](data/plot.png)"), ("data/plot.png", ""), ("data/keys.txt", "")]);
    for directory in ["public", "out", "out"] {
        project.run(&["build", "--strict", "--out", directory]).exits(0).says("Built 1 page ");
        assert_eq!(names_in(&project.root.join(directory).join("data")), ["plot.png"]);
    }
}

#[test]
fn links_are_followed_within_the_project_only() {
    let project = with_files(&[("content/index.md", ""), ("shared/page.md", "Shared text.")]);
    fs::write(project.outside.join("key.txt"), "").unwrap();
    let links =
        [("../shared/page.md", "page.md"), ("../shared", "directory"), (".", "loop"), ("gone.md", "dangling.md")];
    links.iter().for_each(|(target, name)| symlink(target, project.root.join("content").join(name)).unwrap());
    symlink(project.outside.join("key.txt"), project.root.join("content/key.txt")).unwrap();

    let mut warnings = found("warning: (.*)", &project.run(&["build"]).exits(0).stderr);
    warnings.sort();
    let expected = [
        "content/dangling.md is left out: it is a link that leads nowhere",
        "content/key.txt is left out: it is a link that leads out of the project",
        "content/loop is left out: it is a link to a directory that holds it",
    ];
    assert_eq!(warnings, expected);
    assert!(!project.has("public/key.txt"));
    for page in ["page", "directory/page"] {
        assert!(project.read(&format!("public/{page}/index.html")).contains("Shared text."));
    }
}

#[test]
fn of_two_pages_for_one_url_one_is_named_as_left_out() {
    let pages = [("content/a.md", ""), ("content/a/index.md", "The index."), ("content/a/README.md", "The README.")];
    let project = with_files(&pages);
    project.run(&["build"]).exits(0).says("content/a.md is left out: content/a/index.md is served at /a/ too");
    assert!(project.read("public/a/index.html").contains("The index."));
    assert!(project.read("public/a/README/index.html").contains("The README."));
}

#[test]
fn a_projects_own_files_replace_generated_ones() {
    let guide = crate::project::run("", "$ true");
    let project =
        with_files(&[("content/404.html", "Ours."), ("content/status.md", "Outages."), ("content/g.md", &guide)]);
    assert_eq!(project.built("404.html"), "Ours.");
    assert!(project.read("public/status/index.html").contains("Outages."));
    assert!(project.read("public/guide-status/index.html").contains("status-table"));
}

#[test]
fn no_file_of_the_site_holds_the_value_of_a_directive() {
    let values = "fill='NAME=>private' answer='Which?=>private'";
    let rst = format!(
        ".. runbook: run quiet {values}\r\n   fill='B=>private'\r\n\r\n::\r\n\r\n   ls\r\n\r\n.. include:: a.inc\r\n"
    );
    let own = with_files(&[
        ("content/a.md", &format!("<!-- runbook: defaults {values} -->\n\n{}", run(values, "$ echo NAME"))),
        ("content/b.md", &format!("Text <!-- runbok: run {values} --> and more.")),
    ]);
    own.run(&["verify", "a.md"]).exits(0);
    own.write("content/c.rst", rst);
    own.write("content/a.inc", format!(".. runbook: defaults {values}\n"));
    own.write("content/d.mdx", format!("{{/* runbook: run {values} */}}\n```bash\nls\n```\n"));
    assert_eq!(
        own.built("c.rst"),
        ".. runbook: run quiet fill=...\r\n   ...\r\n\r\n::\r\n\r\n   ls\r\n\r\n.. include:: a.inc\r\n"
    );
    assert_eq!(own.read("public/d.mdx"), "{/* runbook: run fill=... */}\n```bash\nls\n```\n");

    let myst = format!("% runbook: defaults {values}\n\n{0}````{{note}}\n{0}````\n", run(values, "$ echo NAME"));
    let of_sphinx = with_files(&[("docs/conf.py", ""), ("docs/a.md", &myst)]);
    assert!(of_sphinx.built("a/index.html").contains("% runbook: defaults fill=..."));
    for project in [own, of_sphinx] {
        let holders = project.command("grep", &["-rlw", "private", "public", "--exclude-dir=assets"]).output().unwrap();
        assert_eq!((holders.status.code(), String::from_utf8(holders.stdout).unwrap()), (Some(1), String::new()));
    }
}
