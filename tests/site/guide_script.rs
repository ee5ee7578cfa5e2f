//! The files that a reader downloads. Each test runs the guide's script, in a home of its own.

use std::fs;

use crate::project::{GUIDE, Project, block, file, names_in, run};
use crate::with_files;

/// Builds the site and runs the script. Returns its exit code and its output.
fn run_script(project: &Project) -> (i32, String) {
    project.run(&["build"]).exits(0);
    let script = project.root.join("public/downloads/runbooks/g.sh");
    let ran = project.command("bash", &[script.to_str().unwrap()]).current_dir(&project.home).output().unwrap();
    (ran.status.code().unwrap(), String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned())
}

#[test]
fn files_download_singly_and_the_script_does_what_the_guide_does() {
    let guide = [
        file("'my dir/a.txt'", "END\n\t$HOME"),
        file("b/a.txt", "second"),
        run("exit=1", "[me@ln1 ~]$ cat 'my dir/a.txt'\nnot a command\n[me@ln1 ~]$ false"),
        block("run", "python", "print(6 * 7)"),
        run("", "$ python3 -q # quietly\n>>> print('typed')"),
    ];
    let project = with_files(&[(GUIDE, &guide.concat())]);
    assert_eq!(project.built("downloads/runbooks/g/a.txt"), "END\n\t$HOME\n");
    assert_eq!(project.read("public/downloads/runbooks/g/step-2/a.txt"), "second\n");
    assert_eq!(run_script(&project), (0, "END\n\t$HOME\n42\ntyped\n".into()));
}

#[test]
fn a_variable_in_a_path_is_expanded_and_must_be_set() {
    let mut project =
        with_files(&[(GUIDE, &(file("$SCRATCH/run/in.txt", "a") + &run("", "$ cat $SCRATCH/run/in.txt")))]);
    let (code, said) = run_script(&project);
    assert!(code == 1 && said.contains("SCRATCH: unbound variable"), "{said}");
    project.set("SCRATCH", project.outside.clone());
    assert_eq!(run_script(&project), (0, "a\n".into()));
    assert_eq!((project.traces(), names_in(&project.home)), (vec!["run".to_owned()], vec![]));
}

#[test]
fn commands_run_in_the_shell_that_the_guide_has_opened_and_exit_leaves_only_that() {
    let guide = [
        run("", "$ WHERE=outer\n$ WHERE=inner bash --norc # a new shell"),
        file("a.txt", "END_OF_SHELL_1"),
        run("", "$ cat\n$ echo $WHERE\n$ WHERE=innermost bash\n$ echo $WHERE; exit\n$ cat a.txt\n$ exit"),
        run("", "$ echo $WHERE\n$ exit"),
        run("", "$ exec bash\n$ bash\n$ echo last"),
    ];
    let project = with_files(&[(GUIDE, &guide.concat())]);
    assert_eq!(run_script(&project), (0, "inner\ninnermost\nEND_OF_SHELL_1\nouter\nlast\n".into()));
    project.write(GUIDE, run("", "$ bash\n$ false\n$ echo inner\n$ exit\n$ echo outer"));
    assert_eq!(run_script(&project), (1, String::new()));
}

#[test]
fn a_readers_own_dot_files_are_kept() {
    let guide = file("~/.bashrc append", "export NEW=1") + &file(".condarc", "ours") + "<!-- runbook: login -->\n\n";
    let project = with_files(&[(GUIDE, &(guide + &run("", "$ echo $OLD $NEW")))]);
    fs::write(project.home.join(".bashrc"), "false\nOLD=1\n").unwrap();
    fs::write(project.home.join(".condarc"), "theirs\n").unwrap();
    for _twice in 0..2 {
        assert_eq!(run_script(&project), (0, "1 1\n".into()));
    }
    let read = |name| fs::read_to_string(project.home.join(name)).unwrap();
    assert_eq!([".condarc", ".condarc.before-guide"].map(read), ["ours\n", "theirs\n"]);
    assert!(project.read("public/runbooks/g/index.html").contains("Download as condarc"));
}

#[test]
fn copied_files_come_with_the_script_unless_the_site_hides_them() {
    let guide = run("copy=data", "$ cat data/a.txt 'data/in here/b.bin'");
    let project =
        with_files(&[(GUIDE, &guide), ("runbooks/data/a.txt", "$A\n"), ("runbooks/data/in here/b.bin", "\0b")]);
    assert_eq!(run_script(&project), (0, "$A\n\0b".into()));
    fs::remove_dir_all(project.home.join("data")).unwrap();
    project.write("runbook.toml", "exclude = ['*.bin']");
    let (code, said) = run_script(&project);
    assert!(code == 1 && said.starts_with("This script needs data in the current directory."), "{said}");
}
