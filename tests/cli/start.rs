//! `[[start]]` and `directory=`.

use crate::nightly::sh;
use crate::project::{GUIDE, Project, run};

fn with_examples(copy: impl Fn(&Project) -> String) -> Project {
    let project = Project::new();
    project.write("examples/hello/input.txt", "one\n");
    project.write("examples/mesh/mesh.dat", "two\n");
    let settings = format!("[[start]]\npages = ['runbooks']\ncopy = '{}'\ndirectory = 'hello'\n", copy(&project));
    project.write("runbook.toml", settings);
    project
}

#[test]
fn each_part_starts_in_its_own_copy_from_the_project_the_cluster_or_git() {
    let sources: [fn(&Project) -> String; 3] = [
        |_| "examples".to_owned(),
        |project| format!("{}/examples", project.root.display()),
        |project| {
            let commit = "git -c user.name=t -c user.email=t@localhost commit -qm start";
            sh(
                project,
                &format!("cd examples; git init -q; git add -A; {commit}; git clone -q --bare . ../../examples.git"),
            );
            format!("file://{}/../examples.git", project.root.display())
        },
    ];
    for source in sources {
        let project = with_examples(source);
        let first = run("", "$ cat input.txt\none\n$ echo changed > input.txt")
            + &run("directory=../mesh", "$ cat mesh.dat\ntwo");
        project
            .verify(first + "<!-- runbook: reset -->\n\n" + &run("", "$ cat input.txt\none"), &[])
            .ends(0, "pass pass pass");
        assert_eq!(project.read("examples/hello/input.txt"), "one\n");
    }
}

#[test]
fn the_reader_is_told_and_a_change_makes_the_evidence_stale() {
    let project = with_examples(|_| "examples".to_owned());
    project.verify(run("directory=../mesh", "$ cat mesh.dat\ntwo"), &[]).ends(0, "pass");
    project.run(&["build"]).exits(0);
    let html = project.read("public/runbooks/g/index.html");
    assert!(html.contains("your own copy of <code>examples</code>, in <code>~/examples/hello</code>"), "{html}");
    assert!(html.contains("In <code>~/examples/hello/../mesh</code>"));
    let is_stale = || project.report(&["status"]).report["guides"][0]["stale"] == true;
    assert!(!is_stale());
    project.write("examples/hello/input.txt", "other\n");
    assert!(is_stale());
    project.verify_again(&[]).ends(0, "pass");
    project.write("runbook.toml", project.read("runbook.toml").replace("hello", "mesh"));
    assert!(is_stale());
}

#[test]
fn a_start_or_a_directory_that_is_missing_fails_the_step() {
    let project = with_examples(|_| "/no/such/examples".to_owned());
    project.verify(run("", "true"), &[]).ends(1, "fail").says("the `[[start]]` of runbook.toml did not pass");
    let project = with_examples(|project| format!("{}/examples", project.root.display()));
    sh(&project, "mkdir outside; ln -s gone outside/dangling; ln -s ../outside examples/far");
    project.verify(run("", "true"), &[]).ends(1, "fail").says("did not pass").says("cp: cannot stat");
    Project::new().verify(run("directory=gone", "true"), &[]).ends(1, "fail").says("`~/gone` cannot be entered");
    with_examples(|_| "https://me:secret@host/a.git".to_owned()).run(&["check"]).exits(2).says("holds a password");
}

#[test]
fn adopt_finds_the_directory_that_has_a_blocks_files() {
    let project = with_examples(|_| "examples".to_owned());
    project.write(GUIDE, "```bash\ncat input.txt\n```\n\n```bash\nsort mesh.dat\n```\n");
    project.run(&["adopt", "--write"]).exits(0).says("+<!-- runbook: run bare directory='~/examples/mesh' -->");
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn no_link_among_the_examples_stops_the_copy_or_leads_back_to_the_original() {
    let project = with_examples(|project| format!("{}/examples", project.root.display()));
    project.write("outside.txt", "three\n");
    let links = "ln -s gone dangling; ln -s .. loop; ln -s input.txt near; ln -s $PWD/input.txt whole; \
                 ln -s ../../outside.txt far; ln -s ../../new.txt unborn";
    sh(&project, &format!("cd examples/hello; {links}"));
    let read = "$ cat near whole far loop/mesh/mesh.dat\none\none\nthree\ntwo";
    let write = "$ echo changed | tee near whole far unborn > /dev/null\n$ cat input.txt\nchanged";
    project.verify(run("", read) + &run("", write), &[]).ends(0, "pass pass");
    assert_eq!([project.read("examples/hello/input.txt"), project.read("outside.txt")], ["one\n", "three\n"]);
    assert!(!project.root.join("new.txt").exists());
}
