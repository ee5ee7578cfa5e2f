//! Failures inside scripts, pipes and jobs, which the last exit code hides.

use serde_json::json;

use crate::cluster::Cluster;
use crate::project::{Project, block, file, run};

const STRICT: &str = "strict = true\n";

/// `./crash` dies of SIGSEGV, and `./two` exits 2.
fn programs() -> String {
    file("crash", "#!/bin/sh\nkill -SEGV $$") + &file("two", "#!/bin/sh\nexit 2")
}

fn script(lines: &str) -> String {
    block("run", "bash", &format!("#!/bin/bash\n{lines}"))
}

fn job(options: &str, lines: &str) -> String {
    block(&format!("submit {options}"), "bash", &format!("#!/bin/bash\n{lines}"))
}

/// With today's bash, and with one as old as many clusters have.
fn under_each_bash(test: impl Fn(&Project)) {
    let cache = std::env::var("RUNBOOK_TEST_CACHE")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-cluster").into());
    assert!(std::path::Path::new(&format!("{cache}/old-bash")).exists(), "run tests/cluster/install");
    let mut project = Project::new();
    test(&project);
    project.set("PATH", format!("{cache}/old-bash/bin:{}", project.env["PATH"]));
    test(&project);
}

/// The same lines typed as one command, and in a script of the guide's.
fn both_ways(lines: &str) -> [String; 2] {
    let written = file("go.sh", &format!("#!/usr/bin/env bash\n{lines}\necho finished")) + &run("", "./go.sh");
    [programs() + &file("unused", "") + &run("", &format!("{{ {lines}\necho finished; }}")), programs() + &written]
}

#[test]
fn a_crash_or_a_missing_command_fails_the_step_wherever_it_stands() {
    under_each_bash(|project| {
        for (lines, reason) in [
            ("./crash", "crashed (SIGSEGV)"),
            ("./crash | cat", "crashed (SIGSEGV)"),
            ("./crash && echo yes", "crashed (SIGSEGV)"),
            ("./crash || true", "crashed (SIGSEGV)"),
            ("./crash | while read -r x; do :; done", "crashed (SIGSEGV)"),
            ("f() { ./crash | cat; }; f", "crashed (SIGSEGV)"),
            ("x=$(./crash | cat)", "crashed (SIGSEGV)"),
            ("(cd .; ./crash; true)", "crashed (SIGSEGV)"),
            ("trap 'echo $?' ERR; ./crash", "crashed (SIGSEGV)"),
            ("for n in 1; do ./crash; done | cat", "crashed (SIGSEGV)"),
            ("(./crash) | cat", "crashed (SIGSEGV)"),
            ("IFS=$'\\n\\t'; ./crash | cat", "crashed (SIGSEGV)"),
            ("IFS=; ./crash | cat", "crashed (SIGSEGV)"),
            ("./crash | cat | sort | cat | sort | cat | sort | cat | sort | cat", "crashed (SIGSEGV)"),
            ("absent 2>/dev/null", "was not found"),
            ("absent 2>/dev/null && echo yes", "was not found"),
            ("export x=$(absent 2>/dev/null)", "was not found"),
            ("for n in 1; do absent 2>/dev/null | cat; done", "was not found"),
        ] {
            for guide in both_ways(&format!("{{ {lines}; }} 2>/dev/null")) {
                let ran = project.verify(&guide, &[]);
                assert!(ran.step(3)["verdict"] == "fail" && ran.said().contains(reason), "{guide}{}", ran.said());
            }
        }
    });
}

#[test]
fn what_errexit_and_pipefail_would_stop_at_fails_the_step_for_that_one_reason() {
    under_each_bash(|project| {
        for lines in [
            "./two",
            "./two | cat",
            "grep x /dev/null | cat; ./two | cat; true | cat | cat",
            "f() { ./two; }; f",
            "{ echo a; ./two; } | cat",
            "IFS=,; ./two | cat",
            "set +ET; f() { ./two; true; }; f",
            "(cd .; ./two; true)",
            "set -o pipefail; ./two | cat",
            "for n in 1 2 3; do ./two; done",
            "trap 'echo failed' ERR; ./two",
            "trap 'echo failed' ERR; f() { ./two; true; }; f",
            "./two && echo no",
            "[ -d absent ] && echo no; false || :; ./two && echo no",
            "cd . && ./two && echo no",
            "./two | cat && echo yes",
            "echo | ./two && echo no",
            "f() { ./two; }; f && echo no",
            "x=$(./two) && echo no",
            "export x=$(./two)",
            "x=$(./two)",
            "x=$(./two; true); code=$?",
            "f() { local x=$(./two); }; f",
            "echo $(./two)",
            "x=$(./two)/$(true)",
            "x=$(./two) true",
            "cat <(./two)",
            "mapfile x < <(./two)",
            "cat <<<$(./two)",
            "cat <<END\nn=$(./two)\nEND",
            "./two | cat; code=$?",
            "./two & wait",
            "./two & a=$!; true & wait $a $!",
            "./two & sleep 0.1 & wait $(jobs -p); sleep 0.1",
            "f() { ./two; echo built; }; f || exit",
            "./two | grep -v -e $A_TOKEN- -e b | cat",
            "sleep 0.3 | ./two & (true) & wait",
            "./two & sleep 0.2 & true | cat & wait $!; wait",
            "true | ./two & wait",
            "./two & while [ -e /proc/$! ] && ! grep -qs ') Z' /proc/$!/stat; do sleep 0.01; done",
        ] {
            for guide in both_ways(lines) {
                let ran = project.verify(&guide, &[]);
                let step = ran.step(3);
                let is_right = |reason: &str| reason.contains("./two") && reason.contains("exited 2");
                assert!(step["verdict"] == "fail" && is_right(step["reason"].as_str().unwrap()), "{guide}{step}");
                assert_eq!(step["warnings"], json!([]), "{guide}");
            }
        }
    });
}

#[test]
fn what_is_provided_for_or_is_no_failure_passes_under_strict() {
    let lines = "./two || true
        if ./two; then :; fi
        ! ./two
        while ./two | grep -q x; do :; done
        ./two | cat || true
        absent 2>/dev/null || true
        if absent 2>/dev/null | grep -q x; then :; fi
        yes | head -n 1
        grep x /dev/null
        n=$(grep -c x /dev/null)
        grep x /dev/null | wc -l
        sort /dev/null | uniq | wc -l
        grep x /dev/null | wc -l
        x=$(sort /dev/null | uniq)
        grep x /dev/null | wc -l
        sort /dev/null | while read -r x; do :; done
        grep x /dev/null | wc -l
        true | cat &
        wait
        (./two) || true
        ldd /bin/sh >/dev/null";
    under_each_bash(|project| {
        project.write("runbook.toml", STRICT);
        for guide in both_ways(lines) {
            project.verify(guide, &[]).ends(0, "pass pass pass pass");
        }
    });
}

#[test]
fn a_question_and_an_exit_code_that_is_read_are_no_failure() {
    let lines = "[ -d results ] && echo found
        command -v absent >/dev/null && absent
        grep -q x /dev/null && echo found
        echo a | grep -q b && echo found
        has() { [ -d absent ]; }; has && echo found
        ./two && echo no || echo fallback
        ./two || true | cat && true
        ./two || true & wait
        ./two; code=$?
        said=$(./two); code=$?
        said=$(true; ./two 2>&1); code=$?
        (cd .; ./two); code=$?
        ./two; if [ $? -ne 0 ]; then echo retry; fi
        ./two; case $? in 2) ;; esac
        check() { local code=$?; echo $code; }; ./two; check
        ./two && echo no; echo $?
        ./two | cat; echo ${PIPESTATUS[0]}
        i=0; ((i++)); let i=0; i=$(expr 1 - 1)
        read -r -d '' text <<<a
        diff <(echo 1) <(echo 2) | wc -l
        diff <(echo 1) <(echo 2) >patch
        [ -n \"$(which absent)\" ] && echo found
        sleep 60 & kill $!; wait
        sleep 60 & kill $!; wait $!
        ./two & wait $! || true
        while read -r x; do :; done < <(grep x /dev/null); sleep 0.1; wait
        say() { [ -n \"${V-}\" ] && echo a; }; say
        say() { [[ -n ${V-} ]] && echo a; }; say
        flag=$([ -n \"${V-}\" ] && echo -g)
        cc=$(command -v absent); if [ -z \"$cc\" ]; then cc=gcc; fi
        cc=$(which absent 2>/dev/null); last=$(ls -t *.chk 2>/dev/null | head -n 1)
        cat ready 2>/dev/null && echo ready
        echo two | xargs grep -l absent | wc -l
        python3 -c 'while 1: print(1)' | head -n 1
        ./two & wait -n || true; wait
        env -S 'echo a'
        cd ${UNSET:-.}; cd $PWD/";
    under_each_bash(|project| {
        for guide in lines.lines().flat_map(both_ways) {
            let ran = project.verify(&guide, &[]);
            assert_eq!(ran.code, 0, "{guide}{}", ran.said());
        }
    });
}

#[test]
fn a_watched_script_prints_what_it_does_unwatched() {
    let text = r#"#!/usr/bin/env bash
        set -u
        ./two; echo "$? $_"
        ./two | cat; echo "${PIPESTATUS[*]}"
        [[ abc =~ (b) ]]; echo "${BASH_REMATCH[1]} $# ${0##*/} $LINENO"
        RANDOM=1; ./two; echo $RANDOM
        g() { ./two; echo in g; }
        trap 'echo "failed: $? $LINENO $BASH_COMMAND"' ERR
        trap 'echo "left with $?"' EXIT
        g
        ./two
        set -x; true a; { set +x; } 2>/dev/null
        f() { trap 'echo returned; trap - RETURN' RETURN; g; }
        f
        set -v
        echo verbose"#;
    under_each_bash(|project| {
        let guide = programs()
            + &file("go.sh", text)
            + &run("lenient", "./go.sh a >watched 2>&1\nenv -u BASH_ENV ./go.sh a >bare 2>&1")
            + &run("", "diff watched bare\ngrep -c . bare");
        let ran = project.verify(guide, &[]);
        assert_eq!(ran.ends(0, "pass pass pass pass pass").step(4)["output"], "13", "{}", ran.said());
    });
}

#[test]
fn the_line_at_fault_is_named_and_pointed_at() {
    let project = Project::new();
    let ran = project.verify(programs() + &script("true\n./crash \\\n  a b\necho finished"), &[]);
    ran.ends(1, "pass pass fail").says("runbooks/g.md:17:1");
    assert_eq!(ran.step(2)["reason"], "line 3, `./crash a b`, crashed (SIGSEGV)");
    let ran = project.verify(programs() + &script("set -e\n./two\necho finished"), &[]);
    assert_eq!(ran.step(2)["reason"], "the command exited 2: line 3, `./two`, exited 2");
    let written = run("lenient", "cat >go.sh <<'END'\n./two\necho finished\nEND\nbash go.sh");
    let ran = project.verify(programs() + &written, &[]);
    assert_eq!(ran.step(2)["warnings"], json!(["line 1 of go.sh, `./two`, exited 2, and the script went on"]));
}

#[test]
fn an_exit_code_that_the_step_asks_for_is_no_hidden_failure() {
    let project = Project::new();
    project.write("runbook.toml", STRICT);
    let guide = programs()
        + &run("exit=139", "./crash")
        + &run("", "echo $?")
        + &block("run exit=2", "bash", "#!/bin/bash\ntrap 'echo tidy' EXIT\n./two")
        + &file("last.sh", "#!/bin/bash\necho first\n./two")
        + &run("", "./last.sh || true");
    project.verify(guide, &[]).ends(0, "pass pass pass pass pass pass pass");
}

#[test]
fn a_hidden_failure_stops_the_step_at_once_and_lenient_exempts_all_but_a_crash() {
    let project = Project::new();
    project
        .verify(programs() + &run("", "./two | cat\ntouch $OUTSIDE/ran"), &[])
        .ends(1, "pass pass fail")
        .says("give the step `lenient`");
    assert!(project.traces().is_empty());
    let ran = project.verify(programs() + &run("lenient", "./two | cat") + &run("lenient", "./crash | cat"), &[]);
    assert_eq!(
        ran.ends(1, "pass pass pass fail").step(2)["warnings"],
        json!(["`./two` exited 2, and the pipe hid that"])
    );
}

#[test]
fn what_cannot_be_seen_is_a_warning_unless_its_exit_code_tells_all() {
    let project = Project::new();
    let unseen = |name: &str, shell: &str| {
        json!([format!("runbook cannot see inside {name}, which {shell} runs, so only its last exit code counts")])
    };
    for (guide, warnings) in [
        (run("", "#!/bin/tcsh\nfalse\necho finished"), unseen("this script", "tcsh")),
        (
            run("", "printf '#!/bin/sh\\n' >a\ncat >b <<END\n#!/bin/sh\nfalse\ntrue\nEND\nchmod +x b; ./b"),
            unseen("b", "sh"),
        ),
        (run("", "#!/bin/sh\nset -e\ntrue\ntrue"), json!([])),
        (run("", "#!/usr/bin/env python3\nprint(1)\nprint(2)"), json!([])),
        (
            script("set -v\nfalse\ntrue"),
            json!(["runbook cannot see inside this step under `set -v`, so only its last exit code counts"]),
        ),
        (
            run("lenient", "condor_submit() { :; }; condor_submit a"),
            json!(["`condor_submit` sends a job to HTCondor, which runbook cannot follow"]),
        ),
    ] {
        assert_eq!(project.verify(&guide, &[]).ends(0, "pass").step(0)["warnings"], warnings, "{guide}");
    }
}

#[test]
fn a_batch_script_is_watched_however_it_is_submitted() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let lines = "./crash 2>/dev/null >&2\necho finished";
    let written = |first: &str, command: &str| {
        file("job.sh", &format!("{first}\n{{ {lines}; }} 2>/dev/null")) + &run("", command)
    };
    for guide in [
        file("unused", "") + &job("", &format!("#SBATCH --export=NONE\n{{ {lines}; }} 2>/dev/null")),
        written("#!/bin/bash -l\n#SBATCH --export=NONE", "sbatch job.sh"),
        written("#!/bin/bash\n#PBS -l nodes=1", "qsub job.sh"),
        written("#!/bin/bash\n#PBS -S /bin/tcsh", "qsub job.sh"),
        written("#!/bin/bash", "/usr/bin/sbatch job.sh"),
        written("#!/bin/bash", "sbatch <job.sh"),
        written("#!/bin/bash", "sbatch --wrap ./job.sh"),
        written("#!/bin/bash", "srun job.sh"),
    ] {
        project.verify(programs() + &guide, &[]).ends(1, "pass pass pass fail").says("crashed (SIGSEGV)");
    }
    let ran = project.verify(programs() + &job("lenient", "#SBATCH -a 1-2\n./two\nyes | head -n 1"), &[]);
    assert_eq!(
        ran.ends(0, "pass pass pass").step(2)["warnings"],
        json!(["line 3, `./two`, exited 2, and the script went on"])
    );
    let ran = project.verify(block("submit", "tcsh", "#!/bin/tcsh\nfalse\necho finished"), &[]);
    ran.ends(0, "pass").says("runbook cannot see inside the job's script, which tcsh runs");
}

#[test]
fn the_stand_in_for_qsub_reads_a_request_as_pbs_does() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let continued = job("expect=name=longer", "#PBS -l nodes=1 \\\n  -N longer\necho name=$SLURM_JOB_NAME");
    project.verify(continued, &[]).ends(0, "pass");
    let staged = file("job.sh", "#!/bin/bash\n#PBS -W stageout=results@login:/tmp/results\ntrue");
    for command in ["qsub job.sh", "qsub -N 'not -Interactive' job.sh"] {
        let ran = project.verify(staged.clone() + &run("", command), &[]);
        ran.ends(1, "pass fail").says("would stage its files in the real home");
    }
    cluster.assert_queue(&[]);
}

#[test]
fn the_stand_in_for_sbatch_does_not_show() {
    let cluster = Cluster::up();
    let guide = run("", "$ which sbatch\n/usr/bin/sbatch\n$ export name=mine script=mine real=mine")
        + &file("job.sh", "#!/bin/bash\n#SBATCH -o log\necho $name $script $real $SLURM_JOB_NAME $1 $LINENO")
        + &run("", "$ id=$(sbatch --parsable job.sh a)\n$ cat log\nmine mine mine job.sh a 3")
        + &run("", "$ scontrol show job $id | grep -o 'Command=[^ ]*'\nCommand=/home/user/job.sh")
        + &file("own.sh", "#!/bin/bash\n#SBATCH -o log\ncat $0")
        + &run("", "$ id=$(sbatch --parsable own.sh)\n$ cat log\n#!/bin/bash\n#SBATCH -o log\ncat $0");
    cluster.project().verify(guide, &[]).ends(0, "pass pass pass pass pass pass");
}

#[test]
fn of_an_array_the_task_at_fault_is_quoted() {
    let cluster = Cluster::up();
    for fault in ["exit 3", "./crash"] {
        let lines =
            format!("#SBATCH -a 1-3\necho task $SLURM_ARRAY_TASK_ID\n[ $SLURM_ARRAY_TASK_ID != 2 ] || {fault}\ntrue");
        let ran = cluster.project().verify(programs() + &job("", &lines), &[]);
        let (reason, output) = (ran.step(2)["reason"].as_str().unwrap(), ran.step(2)["output"].as_str().unwrap());
        assert!(
            reason.contains("_2") && output.starts_with("task 2") && output.matches("task").count() == 1,
            "{}",
            ran.said()
        );
    }
}

#[test]
fn an_exit_code_that_the_step_asks_for_does_not_excuse_an_earlier_failure() {
    let project = Project::new();
    let crashes = |lines: &str| programs() + &block("run exit=139", "bash", &format!("#!/bin/bash\n{lines}"));
    project
        .verify(crashes("./crash\necho on\n./crash"), &[])
        .ends(1, "pass pass fail")
        .says("line 2, `./crash`, crashed");
    project.verify(crashes("echo on\n./crash"), &[]).ends(0, "pass pass pass");
}

#[test]
fn a_script_of_the_guides_that_runs_unwatched_is_not_a_clean_pass() {
    let project = Project::new();
    project.write("runbook.toml", STRICT);
    let scripts = file("bare", "ls nothing\ntrue") + &file("go.sh", "#!/bin/bash\nls nothing\ntrue");
    for (commands, reason) in [
        ("sh bare", "cannot see inside bare, which sh runs"),
        ("printf '#!/bin/sh\\nls nothing\\ntrue\\n' > made\nchmod +x made\n./made", "cannot see inside made"),
        ("bash < go.sh", "could not see inside go.sh"),
        ("sh -c 'ls nothing; true'", "cannot see inside the string of `sh -c`"),
        ("ls nothing | cat & wait", "cannot see inside a pipe in the background"),
        ("echo nothing | xargs -I{} bash -c 'ls {}; true'", "`ls nothing`, exited 2"),
        ("cat go.sh | bash", "could not see inside go.sh"),
        ("bash <<END\nls nothing\ntrue\nEND", "could not see inside the here-document"),
        ("cd . && env -i ./go.sh", "line 2 of go.sh, `ls nothing`, exited 2"),
        ("env -u BASH_ENV ./go.sh", "could not see inside go.sh"),
        ("ln -s go.sh link\n./link", "line 2 of link, `ls nothing`, exited 2"),
    ] {
        project.verify(scripts.clone() + &run("", commands), &[]).ends(1, "pass pass fail").says(reason);
    }
}

#[test]
fn a_job_that_nothing_follows_is_no_pass() {
    let guide = run("", "condor_submit() { :; }; condor_submit a");
    Project::new().verify(guide, &[]).ends(4, "unavailable").says("sends a job to HTCondor");
}

#[test]
fn a_failure_inside_bash_c_or_a_sites_wrapper_fails_the_step() {
    under_each_bash(|project| {
        std::fs::write(project.outside.join("report"), "absent quota\necho end").unwrap();
        for (command, reason) in [
            ("bash -c './two; echo done'", "of bash -c, `./two`, exited 2"),
            ("x=1; echo a | xargs bash -c \"absent $x 2>/dev/null; true\"", "`absent 1 2> /dev/null`, was not found"),
            ("bash $OUTSIDE/report", "absent: command not found"),
            ("sh $OUTSIDE/report", "absent: not found"),
            ("#!/bin/bash\necho $((8 / SLURM_NTASKS))\necho done", "division by 0"),
        ] {
            project.verify(programs() + &run("", command), &[]).ends(1, "pass pass fail").says(reason);
        }
    });
}

#[test]
fn a_path_that_starts_with_an_unset_variable_is_not_used() {
    under_each_bash(|project| {
        for command in [
            "cd $SCRATCH",
            "cd \"${WORK}\"",
            "mkdir -p $NONE/$OUTSIDE/$(echo made)",
            "d=$SCRATCH/$OUTSIDE/made; mkdir -p $d",
            "(touch \"$NONE\"/$OUTSIDE/made; true)",
        ] {
            for guide in both_ways(command) {
                project.verify(guide, &[]).ends(1, "pass pass pass fail").says(" is not set");
            }
        }
        assert_eq!(project.traces(), [""; 0]);
    });
}

#[test]
fn a_failure_that_cannot_be_reported_is_no_pass() {
    let guide = programs() + &script("trap '' XFSZ\nulimit -f 0\n./two\ntrue");
    Project::new().verify(guide, &[]).ends(4, "pass pass unavailable").says("could not be written");
}

#[test]
fn a_signal_still_ends_a_watched_wait() {
    let lines = "trap 'echo saved' USR1\nsleep 600 &\n(sleep 0.2; kill -USR1 $$) &\nwait\necho on\nkill %1; wait %1 2>/dev/null || true";
    under_each_bash(|project| {
        let guide =
            file("go.sh", &format!("#!/usr/bin/env bash\n{lines}")) + &run("timeout=30s", "$ ./go.sh\nsaved\non");
        project.verify(guide, &[]).ends(0, "pass pass");
    });
}

#[test]
fn tasks_that_die_in_the_background_fail_their_job() {
    let cluster = Cluster::up();
    let lines = "#SBATCH -n2\nsrun -n1 --exact ./two &\nsrun -n1 --exact ./two &\nwait";
    for (shell, reason) in [("bash", "exited 2, in the background"), ("sh", "Exited with exit code 2")] {
        let guide = programs() + &block("submit", "bash", &format!("#!/bin/{shell}\n{lines}"));
        cluster.project().verify(guide, &[]).ends(1, "pass pass fail").says(reason);
    }
}

#[test]
fn a_job_fails_although_it_prints_the_exit_code_or_waits_for_a_process_that_was_killed() {
    let cluster = Cluster::up();
    for (lines, reason) in [
        ("ls nothing\necho \"Job finished with exit code $? at $(date)\"", "`ls nothing`, exited 2"),
        ("(ulimit -t 1; while :; do :; done) &\nwait", "crashed (SIGKILL)"),
    ] {
        cluster.project().verify(job("", lines), &[]).ends(1, "fail").says(reason);
    }
}

#[test]
fn a_wrapper_with_the_name_of_a_plain_program_gets_no_excuse() {
    let project = Project::new();
    project.write("../outside/log", "job.sh: line 3: solve: command not found\n");
    let shows = run("", "cat $OUTSIDE/log");
    project.verify(&shows, &[]).ends(0, "pass");
    let wraps = "mkdir bin; printf '#!/bin/sh\\nexec /bin/cat \"$@\"' >bin/cat; chmod +x bin/cat; PATH=~/bin:$PATH";
    project.verify(run("", wraps) + &shows, &[]).ends(1, "pass fail").says("solve: command not found");
}
