use super::reader::Reader;
use super::{Item, OwnedByRun, hide};

/// What is published of the last command's `output`. The run is alice's, with the job 4711 and the process 555.
fn published(commands: &[&str], output: &str) -> String {
    let item = |number: &str, names: &[&str]| Item {
        number: number.into(),
        names: names.iter().map(|name| (*name).into()).collect(),
    };
    let (jobs, processes) = ([item("4711", &["demo"])], [item("555", &["./solve 40", "solve"])]);
    let own = OwnedByRun { users: &["alice".to_owned()], hosts: &[], jobs: &jobs, processes: &processes };
    let file = |path: &str| path.ends_with("list.sh").then(|| "#!/bin/bash\nsqueue -h -o '%i %u'".to_owned());
    let mut reader = Reader::default();
    let readings = Vec::from_iter(commands.iter().map(|command| reader.read(command, false, &own, &file)));
    hide(output, readings.last().unwrap(), &own).trim_end().to_owned()
}

/// In `lines`, those that start with `-` must be dropped and all others kept.
#[track_caller]
fn check(commands: &[&str], lines: &str) {
    let output = Vec::from_iter(lines.lines().map(|line| line.strip_prefix('-').unwrap_or(line))).join("\n");
    let kept = Vec::from_iter(lines.lines().filter(|line| !line.starts_with('-'))).join("\n");
    assert_eq!(published(commands, &output), kept.trim_end(), "{commands:?}");
}

#[test]
fn known_tables_and_rows_are_judged_whatever_printed_them() {
    for lines in [
        "JOBID NAME USER\n-7 thesis bob\n4711_2 demo alice\n-8 afterok:4711 alice\nResult = 42",
        "NAME USER JOBID\n-my 4711 bob 7\ndemo alice 4711",
        "-  7 debug thesis bob  R 0:03 1 n1\n  4711 debug demo alice PD 0:00 1 (None)",
        "-JobId=7 JobName=thesis\n-   UserId=bob(1)\n-\nJobId=4711 JobName=demo\n   UserId=alice(2)\n\nDone",
        "-bob  7 0.0 0.1 555 555 ?  S 08:59 0:00 vi\nalice  555 0.0 0.1 29 18 pts/0  R 08:59 0:00 ./solve 40",
        "USER  TTY  FROM  LOGIN@  IDLE  WHAT\n-bob  pts/1  laptop  08:00  0.00s  vi",
        "-alice    pts/1        2026-12-25 08:00 (laptop.example.org)",
        "Account  User  Hours\n-lab  bob  7\nlab  alice  2",
        "Rank PID Host\n0 77 n1",
        "Mode User System\nfast 0.1 0.2",
    ] {
        check(&["./report"], lines);
    }
}

#[test]
fn in_an_unknown_format_a_line_must_be_the_runs_own_or_harmless() {
    for (command, lines) in [
        ("squeue -ho %u", "-bob\n-alice"),
        ("squeue -o '%j %u'", "NAME USER\n-demo bob\ndemo alice\n-thesis alice"),
        ("squeue -h -o '%i %j %E'", "-4700 demo\n-4712 next afterok:4711"),
        ("sacct -nX -o jobname,state", "-demo FAILED\ndemo COMPLETED"),
        ("squeue -h -j 4242 -o %u", "-bob"),
        ("squeue -j 4711 --json", "-\"user_name\": \"bob\""),
        ("squeue | awk '{print $4}' | uniq -c", "-3 bob"),
        ("echo Queue:; squeue -ho %j --bad", "Queue:\nsqueue: unrecognized option\n-thesis"),
        ("echo $(squeue -ho '%i %u')", "-4711 alice 7 bob"),
        ("squeue -ho '%i %u' | tr '\\n' ' '", "-4711 alice 7 bob"),
        ("./solve; for u in $(users); do echo \"user $u\"; done", "-user bob"),
        ("bash list.sh", "-7 bob\n4711 alice"),
        ("ssh gw 'watch -n 1 who -q'", "-bob eve"),
        ("srun -l ps -eo comm", "-0: vi"),
        ("ps -eo rss,args --no-headers", "-555 vi thesis.tex"),
        ("ps -eo user,comm", "USER COMMAND\n-bob solve\n-alice vi\nalice solve"),
    ] {
        check(&[command], lines);
    }
}

#[test]
fn a_list_is_followed_through_a_file_a_variable_a_function_and_a_job() {
    check(&["squeue -ho %u > list", "true", "sort list"], "-bob");
    check(&["names=$(squeue -ho %u)", "echo \"All: $names\""], "-All: bob");
    check(&["sq() { squeue -ho %u; }", "sq"], "-bob");
    check(&["alias sq='squeue -ho %u'", "sq"], "-bob");
    check(&["sbatch --wrap 'ps -eo user='", "cat slurm-4711.out"], "-bob");
    check(&["squeue -ho %u > list", "seq 2 > list", "cat list"], "1\n2");
}

#[test]
fn other_output_stays_whole() {
    for command in [
        "squeue -h -j 4711 -o %T",
        "scontrol show job $id | grep State",
        "ps -o stat=",
        "ps -p $! -o stat=",
        "./solve; squeue -h | grep demo",
        "while squeue -ho %j | grep -q demo; do sleep 1; done; cat result",
        "pid=$(pgrep solve); ./solve",
        "ps -eo user= > list; cat result",
        "srun -p top ./solve w",
        "cat list.sh; man ps; qstat -Q; sinfo",
    ] {
        check(&[command], "RUNNING\nsum = 42");
    }
}

#[test]
fn a_heading_that_comes_only_with_rows_goes_with_them() {
    let recorded = "Job ID                    Name             User            Time Use S Queue\n\
                    ------------------------- ---------------- --------------- -------- - -----\n\
                    0.pbshost                  smoke            alice           00:00:00 C batch";
    let own = "4711.pbshost               ok.pbs           alice                  0 R batch";
    assert_eq!(published(&["qstat"], recorded), "");
    assert_eq!(
        published(&["qstat"], &format!("{recorded}\n{own}")),
        recorded.replace(recorded.lines().last().unwrap(), own)
    );
    let full = include_str!("../../../tests/data/torque/qstat-f-running.txt");
    let full = &full[full.find("Job Id").unwrap()..full.find("--- stderr").unwrap()];
    assert_eq!(published(&["./report"], full), "");
    let full = full.replace("Job Id: 1.", "Job Id: 4711.");
    assert_eq!(published(&["qstat -f"], &full), full.trim_end());
}

#[test]
fn nvidia_smi_keeps_all_but_other_processes() {
    let idle = include_str!("../../../tests/data/nvidia-smi-1.txt");
    let none = idle.lines().find(|line| line.contains("No running")).unwrap();
    let own = "|    0   N/A  N/A    555      C   ./solve      600MiB |";
    let busy = idle.replace(none, &format!("|    0   N/A  N/A   4242    C+G   /home/bob/train      9MiB |\n{own}"));
    assert_eq!(published(&["nvidia-smi"], idle), idle.trim_end());
    assert_eq!(published(&["nvidia-smi"], &busy), idle.replace(none, own).trim_end());
    check(&["nvidia-smi --query-compute-apps=pid,name --format=csv"], "pid, process_name\n-42, train\n555, ./solve");
    check(&["nvidia-smi -q"], "Processes\n-  Process ID    : 42\n-    Name        : train\nClocks");
}

#[test]
fn other_peoples_files_have_an_anonymous_owner() {
    for (row, shown) in [
        (
            "drwx------ 2 bobby  smithlab 4096 Jan  2 08:55 bobby",
            "drwx------ 2 other  other    4096 Jan  2 08:55 other",
        ),
        (
            "-rw-r--r--. 1 root  domain users 1.5K 2024-01-02 08:55 a",
            "-rw-r--r--. 1 root  other        1.5K 2024-01-02 08:55 a",
        ),
        ("-rw-r--r-- 1 bobby 12 Jan  2  2024 /u/bobby/a", "-rw-r--r-- 1 other 12 Jan  2  2024 /u/other/a"),
        (
            "  77  4 crw-rw---- 1 bobby tty22 136, 1 Jan  2 08:55 1",
            "  77  4 crw-rw---- 1 other other 136, 1 Jan  2 08:55 1",
        ),
        ("-rw-r--r-- 1 alice PAS1 12 Jan  2 08:55 a", "-rw-r--r-- 1 alice PAS1 12 Jan  2 08:55 a"),
    ] {
        assert_eq!(published(&["ls -l"], row), shown);
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn no_command_and_no_output_makes_a_line_out_of_nothing(
        command in r#"(squeue|ps|echo|ssh|head|x=|-j|-o| | |\||;|\n|\$\(|\)|`|"|'|>|é|\$x){0,12}"#,
        output in r"(JOBID|PID|USER|JobId=|drwxr-xr-x 2 bob|Jan 2|4711|555|0:00|demo|\||é|\u{a0}| | |  |\n){0,20}",
    ) {
        proptest::prop_assert!(published(&[&command, &command], &output).lines().count() <= output.lines().count());
    }
}
