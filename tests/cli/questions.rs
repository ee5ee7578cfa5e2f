//! Questions, and programs with a prompt of their own.

use crate::project::{GUIDE, Project, file, run};

#[test]
fn questions_are_answered_each_time_they_come() {
    let guide =
        run("answer='passphrase=>' answer='which to save=>key' quiet", "$ ssh-keygen -t ed25519\n$ test -f key.pub")
            + &run(
                "answer='Name?=>Ada'",
                "$ for n in 1 2; do read -p 'Name? ' name; echo hi $name; done\nName? Ada\nhi Ada\nName? Ada\nhi Ada",
            )
            + &run("answer='Go on=>y'", "$ echo Go on?; read reply; test $reply = y");
    Project::new().verify(guide, &[]).ends(0, "pass pass pass");
}

#[test]
fn an_answer_that_nobody_reads_is_not_run() {
    let project = Project::new();
    project
        .verify(run("answer='Ready=>touch $OUTSIDE/ran'", "$ printf Ready; sleep 0.5") + &run("", "$ true"), &[])
        .ends(0, "pass pass");
    assert!(project.traces().is_empty());
}

#[test]
fn a_question_with_no_answer_is_quoted() {
    for (command, reason) in [
        ("read -p \"Install $((1 + 1)) where? \" path", "no `answer` for the question `Install 2 where?`"),
        ("python3 -c 'import readline; input(\"Which? \")'", "no `answer` for the question `Which?`"),
        ("cat", "the command waits for input that nobody gives"),
    ] {
        assert_eq!(Project::new().verify(run("", command), &[]).ends(1, "fail").step(0)["reason"], reason);
    }
}

#[test]
fn a_quiet_command_is_left_alone() {
    Project::new().verify(run("", "$ printf 'Working? '; sleep 3 | cat"), &[]).ends(0, "pass");
}

#[test]
fn lines_are_typed_into_a_running_program_across_steps() {
    let project = Project::new();
    let guide = run("", "$ python3 -q\n>>> x = 6\n>>> for n in (1, 2):\n...     print(n * x)")
        + &run("", ">>> x * 7\n41\n$ echo back\nback");
    project.verify(&guide, &["--update"]).ends(0, "pass pass");
    assert_eq!(project.read(GUIDE), guide.replace("n * x)", "n * x)\n6\n12").replace("41", "42"));
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn an_exception_fails_unless_the_page_shows_it() {
    let project = Project::new();
    project.verify(run("", "$ python3 -q\n>>> import absent"), &[]).ends(1, "fail");
    project
        .verify(run("", "$ python3 -q\n>>> 1 / 0\nTraceback (most recent call last):\n...\n>>> exit()"), &[])
        .ends(0, "pass");
}

#[test]
fn a_line_for_a_program_never_reaches_the_shell() {
    let project = Project::new();
    project
        .verify(run("", "$ true\n>>> touch $OUTSIDE/ran"), &[])
        .ends(1, "fail")
        .says("no program is waiting at `>>>`");
    project
        .verify(run("prompt=calc>", "$ true\ncalc> touch $OUTSIDE/ran"), &[])
        .ends(1, "fail")
        .says("no program is waiting at `calc>`");
    assert!(project.traces().is_empty());
}

#[test]
fn a_guide_may_name_a_prompt_of_a_program_or_of_the_shell() {
    let guide = file("calc", "#!/bin/bash\nwhile read -p 'calc> ' sum; do echo $((sum)); done")
        + &run("prompt='calc> '", "$ ./calc\ncalc> 6 * 7\n42")
        + &run("prompt='ruby01$ '", "ruby01$ echo a\na\nruby01$ echo b\nb");
    Project::new().verify(guide, &[]).ends(0, "pass pass pass");
}

#[test]
fn a_tab_reaches_a_program_with_or_without_a_line_editor() {
    let guide = run("", "$ python3 -q\n>>> [ord(c) for c in '1\t2']\n[49, 9, 50]")
        + &file("count", "#!/bin/bash\nwhile IFS= read -rp 'count> ' line; do echo ${#line}; done")
        + &run("prompt='count> '", "$ ./count\ncount> a\tb\n3");
    Project::new().verify(guide, &[]).ends(0, "pass pass pass");
}
