//! One live shell, and the verdict of each step in it.

use serde_json::json;

use crate::cluster::is_alive;
use crate::project::{GUIDE, Project, block, file, names_in, run};

#[test]
fn state_carries_across_blocks() {
    let guide = run("", "mkdir build\ncd $_\nexport CC=icx\ngreet() { echo hi $1; }\nalias ll='echo long'")
        + &run("exit=3", "$ basename \"$PWD\"\nbuild\n$ echo $CC\nicx\n$ greet you\nhi you\n$ ll\nlong\n$ (exit 3)")
        + &run("needs=cmd:true", "$ echo $?\n3");
    Project::new().verify(guide, &[]).ends(0, "pass pass pass");
}

#[test]
fn the_guides_programs_may_use_huge_pages() {
    let guide = run("", "$ grep -c 'THP_enabled:.1' /proc/self/status\n1");
    Project::new().verify(guide, &[]).ends(0, "pass");
}

#[test]
fn a_failure_stops_its_step_and_blocks_all_but_due_cleanups() {
    let project = Project::new();
    let guide = run("id=first", "$ true")
        + &run("", "true\nfalse\ntouch $OUTSIDE/same-block")
        + &run("id=third", "$ touch $OUTSIDE/next")
        + &run("cleanup=third", "$ touch $OUTSIDE/too-early")
        + &run("cleanup=first", "$ touch $OUTSIDE/cleaned");
    project
        .verify(guide, &[])
        .ends(1, "pass fail blocked blocked pass")
        .says("the command exited 1")
        .says("runbooks/g.md:9:1");
    assert_eq!(project.traces(), ["cleaned"]);
}

#[test]
fn errors_that_leave_no_status_behind_still_fail() {
    for command in [
        "no-such-nvcc; echo done",
        "no-such-nvcc | cat",
        "export A=$(no-such-nvcc)",
        "echo ${UNSET?}; true",
        "echo a )",
        "echo a;;",
        "ls absent",
        "set -e; false",
        "exec true",
        "bash\nno-such-nvcc; exit",
        "sh -c 'echo Cannot connect to server db1; exit 1'",
    ] {
        Project::new().verify(run("", command) + &run("", "true"), &[]).ends(1, "fail blocked");
    }
}

#[test]
fn what_only_looks_like_an_error_passes() {
    let guide = run("", "$ no-such-nvcc 2>/dev/null || echo absent\nabsent\n$ yes | head -1\ny")
        + &file("log", "bash: nvcc: command not found")
        + &run("", "$ cat log")
        + &run("exit=127", "$ no-such-nvcc")
        + &run("", "set -eu\nfalse && true || true\n! false");
    Project::new().verify(guide, &[]).ends(0, "pass pass pass pass pass");
}

#[test]
fn text_reaches_the_shell_unchanged() {
    let guide = file("Makefile", "all:\n\t@echo made")
        + &run("", "$ make\nmade")
        + &run("expect=wow!réally", "cat > note <<'END'\n$ sbatch job.sh\n\ta\tb\nEND\necho \"wow!réally\" # it's so")
        + &run("", "$ wc -c < note\n21\n$ for n in 1 2; do\n>   echo $n\n> done\n1\n2")
        + &run("", &format!("$ x={}\n$ echo ${{#x}}\n10000", "y".repeat(10_000)));
    Project::new().verify(guide, &[]).ends(0, "pass pass pass pass pass");
}

#[test]
fn nothing_that_a_guide_does_to_its_shell_shifts_the_results() {
    let meddling = "PS1='(v) '; PROMPT_COMMAND=true; PS0=x\nset; env\nset -xv\nset +xv -aC\nIFS=:\nalias cat=false printf=false\nset -o vi\nstty -echo\nPATH=/nowhere";
    let guide = run("quiet", meddling) + &file("a/b", "x") + &run("", "$ echo $(< a/b)\nx") + &run("", "$ false");
    Project::new().verify(guide, &[]).ends(1, "pass pass pass fail");
}

#[test]
fn a_guide_or_its_rc_file_may_turn_line_editing_on() {
    for turn_on in ["set -o emacs", "echo set -o vi > rc; source rc"] {
        Project::new()
            .verify(run("", turn_on) + &run("", "$ echo a\na") + &run("", "false"), &[])
            .ends(1, "pass pass fail");
    }
}

#[test]
fn commands_hand_on_the_shells_state() {
    let guide = run("exit=1", "mkdir made\nfalse last")
        + &run("", "$ echo $? $_\n1 last\n$ exec 3>&1 >log\n$ echo hidden\n$ exec >&3\n$ cat log\nhidden");
    Project::new().verify(guide + &run("timeout=1s", "sleep 300"), &[]).ends(1, "pass pass fail");
}

#[test]
fn output_is_what_a_terminal_shows() {
    let ran = Project::new().verify(run("", r"$ printf '10%%\r\033[32m100%% done\033[0m\ncaf\351'"), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["output"], "100% done\ncaf\u{fffd}");
}

#[test]
fn assertions_see_the_whole_output_though_little_is_kept() {
    let project = Project::new();
    let flood = "$ seq -f %099.0f 60000 | cat";
    let ran = project.verify(run("expect=031415 match='^0+60000$' lines=5", flood), &["--update"]);
    assert_eq!(ran.ends(0, "pass").step(0)["output"].as_str().unwrap().lines().count(), 5);
    project.verify_again(&[]).ends(0, "pass");
    project.verify(run("reject=031415", flood), &[]).ends(1, "fail").says("the output holds `031415`");
    project.verify(run("expect=absent", "$ true"), &[]).ends(1, "fail").says("the output lacks `absent`");
}

#[test]
fn metrics_are_recorded_and_bounded() {
    let (project, metric) = (Project::new(), r"metric='rate /rate = ([\d.]+)/ MB/s >=1000'");
    assert_eq!(
        project.verify(run(metric, "$ echo rate = 1217.9"), &[]).ends(0, "pass").step(0)["metrics"],
        json!({"rate": 1217.9})
    );
    project
        .verify(run(metric, "$ echo rate = 112.5"), &[])
        .ends(1, "fail")
        .says("rate is 112.5 MB/s, below its bound of 1000");
    project.verify(run(metric, "$ echo no table"), &[]).ends(1, "fail");
}

#[test]
fn a_timeout_leaves_nothing_running_and_cleanups_still_run() {
    let project = Project::new();
    let guide = run(
        "id=start",
        "sleep 300 & echo $! > $OUTSIDE/job\nsetsid nohup sh -c 'echo $$ > $OUTSIDE/daemon; exec sleep 300' >/dev/null 2>&1\nnohup env -i sleep 300 >/dev/null & echo $! > $OUTSIDE/bare",
    ) + &run("timeout=1s", "$ sh -c 'trap \"\" INT QUIT; echo $$ > $OUTSIDE/stubborn; exec sleep 300'")
        + &run("cleanup=start", "$ true");
    project.verify(guide, &[]).ends(1, "pass fail pass").says("timed out after 1s");
    for process in ["job", "daemon", "bare", "stubborn"] {
        assert!(!is_alive(&project, process), "{process}");
    }
}

#[test]
fn the_scratch_home_is_removed_after_a_pass_and_only_the_last_failed_one_is_kept() {
    let project = Project::new();
    let homes = || names_in(&project.home.join(".runbook-scratch"));
    project
        .verify(file("~/.profile append", "A=1") + &run("", "$ . ~/.profile; echo $A $HOME\n1 /home/user"), &[])
        .ends(0, "pass pass");
    assert_eq!((names_in(&project.home), homes()), (vec![".runbook-scratch".to_owned()], vec![]));
    project.verify(run("", "$ touch first; false"), &[]).ends(1, "fail");
    let ran = project.verify(run("", "$ touch second; false"), &[]);
    let [kept] = &homes()[..] else { panic!("{:?}", homes()) };
    let home = project.home.join(".runbook-scratch").join(kept).join("home");
    ran.says(home.to_str().unwrap());
    assert!(home.join("second").exists() && !home.join("first").exists());
}

#[test]
fn login_reads_the_profile_and_reset_starts_afresh() {
    let guide = file("~/.profile append", "export A=1")
        + &run("", "$ B=2")
        + "<!-- runbook: login -->\n\n"
        + &run("", "$ echo $A ${B:-gone}\n1 gone")
        + &run("", "$ false")
        + "<!-- runbook: reset -->\n\n"
        + &run("", "$ echo ${A:-gone}\ngone");
    Project::new().verify(guide, &[]).ends(1, "pass pass pass fail pass");
}

#[test]
fn an_error_in_a_profile_or_in_the_set_up_counts_though_later_lines_succeed() {
    let project = Project::new();
    let guide = file("~/.profile", "absent\ntrue") + "<!-- runbook: login -->\n\n" + &run("", "true");
    project.verify(guide, &[]).ends(1, "pass fail").says("the profile has an error: bash: absent: command not found");
    project.write("runbook.toml", "[cluster.local]\nsetup = 'absent; true'\n");
    project.verify_again(&[]).ends(4, "unavailable blocked").says("`setup` has an error");
}

#[test]
fn a_prerequisite_runs_first_and_cleans_up_last() {
    let project = Project::new();
    let guide = format!("<!-- runbook: reset after=base.md -->\n\n{}", run("", "$ cat made; echo $A\nhere\n1"));
    project
        .write("runbooks/base.md", run("id=make", "echo here > made; A=1") + &run("cleanup=make", "mv made $OUTSIDE"));
    project.verify(&guide, &[]).ends(0, "pass");
    assert_eq!(project.traces(), ["made"]);
    project.write("runbooks/base.md", run("", "echo here > made; A=1") + &run("needs=cmd:absent", "true"));
    project.verify_again(&[]).ends(0, "pass").says("the prerequisite runbooks/base.md:6 was skipped");
    project.write("runbooks/base.md", run("", "false"));
    project.verify_again(&[]).ends(1, "fail").says("the prerequisite runbooks/base.md:1 did not pass");
    project.write("runbooks/base.md", guide.replace("base.md", "g.md"));
    project.verify_again(&[]).exits(2).says("guides wait for each other");
}

#[test]
fn only_marked_blocks_run_wherever_they_stand() {
    let project = Project::new();
    let inside = |prefix: &str, trace: &str| -> String {
        run("", &format!("$ touch $OUTSIDE/{trace}")).lines().map(|line| format!("{prefix}{line}\n")).collect()
    };
    let guide = format!(
        "```bash\ntouch $OUTSIDE/unmarked\n```\n\n````markdown\n{}````\n\n!!! note\n\n{}=== \"Tab\"\n\n{}{}\n- Item\n\n{}",
        inside("", "quoted"),
        inside("    ", "a"),
        inside("    ", "b"),
        inside("> ", "c"),
        inside("  ", "d")
    );
    project.write(GUIDE, &guide);
    project.run(&["build"]).exits(0);
    project.verify_again(&["--dry-run"]).exits(0).says("touch $OUTSIDE/d");
    assert!(project.traces().is_empty() && !project.root.join(".runbook").exists());
    project.verify_again(&[]).ends(0, "pass pass pass pass");
    assert_eq!(project.traces(), ["a", "b", "c", "d"]);
}

#[test]
fn defaults_end_with_their_section_or_tab_and_a_skip_is_no_pass() {
    let project = Project::new();
    let (absent, step) = ("<!-- runbook: defaults needs=cmd:absent -->\n\n", run("", "$ true"));
    let tab: String = format!("{absent}{step}").lines().map(|line| format!("    {line}\n")).collect();
    let guide = format!("## A\n\n{step}{absent}{step}### Below\n\n{step}## B\n\n=== \"Tab\"\n\n{tab}\n{step}");
    assert_eq!(project.verify(guide, &[]).ends(0, "pass skip skip skip pass").report["verdict"], "partial");
    project.verify_again(&["--no-skip"]).ends(1, "pass fail blocked blocked blocked");
    project.verify(run("needs=network", "$ true"), &[]).ends(4, "skip");
}

#[test]
fn until_stops_after_its_step_cleans_up_and_writes_no_record() {
    let project = Project::new();
    let guide = run("id=one", "touch $OUTSIDE/one")
        + &run("", "touch $OUTSIDE/two")
        + &run("cleanup=one", "touch $OUTSIDE/undo");
    project.verify(guide, &["--until", "one"]).ends(0, "pass pass");
    assert_eq!(project.traces(), ["one", "undo"]);
    assert!(!project.root.join(".runbook").exists());
}

#[test]
fn copied_files_arrive_whole_and_listings_may_come_last() {
    let project = Project::new();
    let bytes: Vec<u8> = (0..=255).cycle().take(40_000).collect();
    project.write("runbooks/data/deep/all bytes", &bytes);
    let guide = run("copy=data", "cp 'data/deep/all bytes' $OUTSIDE/copy && ./late.sh")
        + &block("output", "text", "fresh")
        + &file("late.sh early", "#!/bin/sh\necho fresh");
    project.verify(guide, &[]).ends(0, "pass pass");
    assert_eq!(std::fs::read(project.outside.join("copy")).unwrap(), bytes);
}

#[test]
fn a_step_finds_the_running_binary_if_only_a_copied_file_names_it() {
    let project = Project::new();
    project.write("runbooks/data/first", "command -v runbook\n");
    project.write("runbooks/data/second", "nothing\n");
    let guide = run("copy=data", "bash data/first >$OUTSIDE/found") + &run("", "true");
    project.verify(guide, &[]).ends(0, "pass pass");
    let found = std::fs::read_to_string(project.outside.join("found")).unwrap();
    assert_eq!(found.trim_end(), env!("CARGO_BIN_EXE_runbook"));
}

#[test]
fn a_log_gets_plain_lines_and_a_report_on_stdout_gets_nothing_else() {
    let project = Project::new();
    project.write(GUIDE, run("", "$ echo new\nold"));
    let ran = project.run(&["verify", "--json", "-"]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.stdout).unwrap()["verdict"], "drift");
    ran.exits(3).says("  - old\n  + new\n").says("0 pass, 1 drift, 0 fail, 0 skip, 0 unavailable, 0 blocked");
    assert!(!ran.said().contains('\x1b'));
}

#[test]
fn a_terminal_gets_colours_unless_no_color_is_set() {
    let mut project = Project::new();
    project.set("TERM", "xterm");
    project.write(GUIDE, run("", "$ true"));
    let on_a_terminal = |project: &Project| {
        let line = format!("{} verify", env!("CARGO_BIN_EXE_runbook"));
        String::from_utf8(project.command("script", &["-qec", &line, "/dev/null"]).output().unwrap().stdout).unwrap()
    };
    assert!(on_a_terminal(&project).contains("\x1b[32mpass"));
    project.set("NO_COLOR", "1");
    assert!(on_a_terminal(&project).contains("  pass  "));
}
