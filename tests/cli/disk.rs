//! A disk that is full or read-only, and a kill in mid-write, leave every guide and record whole.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::project::{GUIDE, Project, Ran, names_in, run};

const RECORD: &str = ".runbook/records/runbooks/g.md/local.json";

/// Runs with the mode of `path` changed, and bound by modes even as root.
fn with_mode(project: &Project, path: &str, mode: u32, args: &[&str]) -> Ran {
    let bound: &[&str] = if rustix::process::geteuid().is_root() {
        &["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    } else {
        &[]
    };
    let file = project.root.join(path);
    let before = file.metadata().unwrap().permissions();
    fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
    let mut command = project.command("env", &[bound, &[env!("CARGO_BIN_EXE_runbook")], args].concat());
    let ran = project.finish(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    fs::set_permissions(&file, before).unwrap();
    ran
}

#[test]
fn a_write_that_fails_halfway_leaves_the_guide_and_the_record_whole() {
    let project = Project::new();
    let guide = run("lines=900", "$ seq 800\nold");
    project.verify(&guide, &[]).ends(3, "drift");
    let record = project.read(RECORD);
    // To the writer, a limit on the size of files is a disk that fills up. Unless it is ignored, it also kills.
    for trap in ["trap '' XFSZ;", ""] {
        let line = format!("{trap} ulimit -f 1; exec {} verify --update", env!("CARGO_BIN_EXE_runbook"));
        assert!(!project.command("bash", &["-c", &line]).output().unwrap().status.success());
        assert_eq!((project.read(GUIDE), project.read(RECORD)), (guide.clone(), record.clone()));
    }
}

#[test]
fn a_first_run_on_a_full_disk_leaves_no_empty_git_file() {
    let project = Project::new();
    project.write(GUIDE, run("", "true"));
    let line = format!("trap '' XFSZ; ulimit -f 0; exec {} verify", env!("CARGO_BIN_EXE_runbook"));
    assert!(!project.command("bash", &["-c", &line]).output().unwrap().status.success());
    project.verify_again(&[]).ends(0, "pass");
    assert_eq!(project.read(".runbook/.gitattributes"), "*.jsonl merge=union\n");
}

#[test]
fn an_update_in_a_read_only_directory_is_refused_and_the_drift_is_recorded() {
    let (project, guide) = (Project::new(), run("", "$ echo new\nold"));
    project.write(GUIDE, &guide);
    let ran = with_mode(&project, "runbooks", 0o555, &["verify", "--update"]);
    ran.exits(1).says("error: cannot update runbooks/g.md: Permission denied (os error 13)\n");
    assert_eq!((project.read(GUIDE), names_in(&project.root.join("runbooks"))), (guide, vec!["g.md".to_owned()]));
    assert_eq!(project.report(&["status"]).report["guides"][0]["verdict"], "drift");
}

#[test]
fn nothing_runs_if_its_record_could_not_be_kept() {
    let project = Project::new();
    project.write(GUIDE, run("", "touch $OUTSIDE/ran"));
    with_mode(&project, ".", 0o555, &["verify"]).exits(2).says("cannot write in .runbook");
    assert!(project.traces().is_empty());
    project.verify_again(&[]).ends(0, "pass");
    fs::remove_file(project.outside.join("ran")).unwrap();
    let record = project.read(RECORD);
    for (path, mode, error) in [
        (".runbook/records/runbooks/g.md", 0o555, "cannot write .runbook/records/"),
        (".runbook/history/runbooks/g.md", 0o555, "cannot write .runbook/history/"),
        (RECORD, 0o000, "cannot read .runbook/records/"),
    ] {
        with_mode(&project, path, mode, &["verify"]).exits(2).says(error).says("check the permissions");
        assert_eq!((project.read(RECORD), project.traces()), (record.clone(), vec![]));
    }
}

#[test]
fn a_scratch_home_is_removed_even_if_the_guide_made_it_read_only() {
    let project = Project::new();
    for (last, code, kept) in [("false", 1, 1), ("false", 1, 1), ("true", 0, 0)] {
        project.write(GUIDE, run("", &format!("mkdir a && touch a/b && chmod 555 a .\n{last}")));
        with_mode(&project, ".", 0o755, &["verify"]).exits(code);
        assert_eq!(names_in(&project.home.join(".runbook-scratch")).len(), kept);
    }
}

#[test]
fn a_site_that_cannot_be_written_stays_as_it_was() {
    let project = Project::new();
    project.write("content/index.md", "Old.");
    project.run(&["build"]).exits(0);
    let page = project.read("public/index.html");
    project.write("content/index.md", "New.");
    with_mode(&project, "public", 0o555, &["build"]).exits(2).says("Permission denied");
    assert_eq!(project.read("public/index.html"), page);
}
