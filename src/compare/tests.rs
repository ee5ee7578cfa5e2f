use super::{Kind, Names, Rules, agrees};

fn agree(page: &str, live: &str, rules: Rules) -> bool {
    agrees(&page.lines().collect::<Vec<_>>(), &live.lines().collect::<Vec<_>>(), rules)
}

#[track_caller]
fn check(expected: bool, pairs: &[(&str, &str)]) {
    check_with(Rules::default(), expected, pairs);
}

/// The run is alice's, on 25 December 2026.
#[track_caller]
fn check_with(rules: Rules, expected: bool, pairs: &[(&str, &str)]) {
    let mut names = Names::default();
    names.add(Kind::Free, "alice");
    names.add(Kind::Host, "node2.example.org");
    ["100007", "100008"].iter().for_each(|id| names.add_job(id, "node[2-4]", Kind::Host));
    let rules = Rules { names: Some(&names), now: "2026-12-25T12:00:00Z".parse().unwrap(), ..rules };
    let wrong: Vec<_> = pairs.iter().filter(|(page, live)| agree(page, live, rules) != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn what_changes_from_run_to_run_is_ignored() {
    check(
        true,
        &[
            ("a  b\n\n  c", "a b\nc"),
            ("Started Fri Feb 10 16:45:05 CST 2017", "Started Fri Dec 25 03:00:00 PM UTC 2026"),
            ("at 2017-02-10T16:45:05", "at 2026-12-25T01:02:03"),
            ("[16:45:05] done", "[01:02:03] done"),
            ("took 51 usec", "took 1.2 ms"),
            ("[16:45:05] done", "[01:02:00] done"),
            ("Walltime: 12.3 s, Max time: 0.1 s", "Walltime: 9.9 s, Max time: 0.25 s"),
            ("45.1 ns/day, 0.53 hours/ns", "12.0 ns/day, 2.00 hours/ns"),
            ("CPU Efficiency: 95.2%", "CPU Efficiency: 12.0%"),
            (
                "Function  Best Rate MB/s  Avg time\nCopy: 11000.1 0.014",
                "Function  Best Rate MB/s  Avg time\nCopy: 9000.2 0.020",
            ),
            ("Max rate = 1217.9 MB/sec", "Max rate = 3.2 GB/s"),
            ("Performance= 35.1 GFlop/s, Time= 3.7 msec", "Performance= 9001.2 GFlop/s, Time= 0.01 msec"),
            ("Wall time (s): 3.1", "Wall time (s): 12"),
            ("real\t0m0.003s", "real\t1m12.400s"),
            ("GPU at 40C, 122 W", "GPU at 71C, 98.5 W"),
            ("pid 4242", "pid 99"),
            ("Started process: 12345", "Started process: 23456"),
            ("CPU version: 1.31 s", "CPU version: 1.52 s"),
            ("Time per time step: 0.3", "Time per time step: 0.4"),
            (
                "sbatch: Job 7 to start at 2017-02-10T16:45:05 using 1 processors on nodes a1 in partition p",
                "sbatch: Job 63 to start at 2026-12-25T01:02:03 using 1 processors on nodes b2 in partition p",
            ),
            (
                " 16:45:05 up 3:02,  2 users,  load average: 0.10",
                " 01:02:03 up 9 days, 12 min,  1 user,  load average: 7.00",
            ),
            ("   Priority=4294901759 Nice=0 Account=a", "   Priority=4294901758 Nice=0 Account=a"),
            ("bob on r0601 in job 5.oak", "alice on node2 in job 100007.oak"),
            ("wrote /tmp/tmp.a1", "wrote /tmp/tmp.Zz9"),
            ("ok", "srun: job 9 queued and waiting for resources\nsrun: job 9 has been allocated resources\nok\nexit"),
            (
                "total 8\n-rw-r--r-- 1 bob PAS1 12 Feb 10  2017 a.c",
                "total 12\n-rw-r--r-- 1 alice staff 12 Dec 25 13:00 a.c",
            ),
            ("-------- /apps --------", "------------------ /apps ------------------"),
            ("I0210 16:45:05.123456 42 solver.cpp:7] done", "I1225 01:02:03.000001  9001 solver.cpp:7] done"),
        ],
    );
}

#[test]
fn versions_names_counts_sizes_limits_and_results_are_not() {
    check(
        false,
        &[
            ("gcc 4.8.5", "gcc 12.2.0"),
            ("100% tests passed", "90% tests passed"),
            ("1 23", "12 3"),
            ("sum = 3.14", "sum = 3.15"),
            ("16 GB", "32 GB"),
            ("Tesla V100s", "Tesla V200s"),
            ("TimeLimit=01:00:00", "TimeLimit=00:30:00"),
            ("MaxTime=2-00:00:00", "MaxTime=1-00:00:00"),
            ("#SBATCH --time=01:00:00", "#SBATCH --time=02:00:00"),
            ("Resource_List.walltime = 01:00:00", "Resource_List.walltime = 02:00:00"),
            ("time limit: 30 s", "time limit: 60 s"),
            ("Power Limit : 700.00 W", "Power Limit : 350.00 W"),
            ("passed in 3 s", "failed in 3 s"),
            ("took 3 s", "took forever"),
            ("-rw-r--r-- 1 alice a 12 Feb 10  2017 a.c", "-rw-r--r-- 1 alice a 13 Dec 25 13:00 a.c"),
            ("gpu 9-00:00:00", "gpu 1:00:00"),
            ("gpu infinite", "gpu 1:00:00"),
            ("Maximum wall clock time: 48:00:00", "Maximum wall clock time: 24:00:00"),
            ("lammps/2023-08-02", "lammps/2024-08-29"),
            ("EPYC 7742 64C", "EPYC 7742 32C"),
            ("TMPDIR is /scratch/job", "TMPDIR is /tmp/job"),
            ("JobID State\n7 COMPLETED", "JobID State\n7 FAILED"),
            ("Elapsed time: 0.4 s\n42", "Elapsed time: 0.5 s\n41"),
            ("n time\n1 0.5\nResults\n2 3.14", "n time\n1 0.5\nResults\n2 2.71"),
            ("Timestep Total Energy Temp\n10 -12.5 300.1", "Timestep Total Energy Temp\n10 -99.1 9000.2"),
            ("a", "a\nb"),
            ("a\nb", "b\na"),
        ],
    );
}

#[test]
fn three_dots_stand_for_any_lines() {
    check(true, &[("a\n...\nd", "a\nb\nc\nd"), ("a\n...\nb", "a\nb"), ("...\nb\n...\nb", "a\nb\nb"), ("...", "")]);
    check(false, &[("a\n...\na", "a"), ("...\nc\n...\nb\n...", "a\nb\nc"), ("a\n...", "b\na")]);
}

#[test]
fn unordered_lines_are_counted_and_a_masked_one_gives_way() {
    let rules = Rules { unordered: true, ..Rules::default() };
    check_with(rules, true, &[("on x\non y", "on node2\non x")]);
    check_with(rules, false, &[("0\n0\n1", "0\n1\n1")]);
}

#[test]
fn exact_masks_nothing_and_volatile_masks_more() {
    assert!(!agree("took 1 s", "took 2 s", Rules { exact: true, ..Rules::default() }));
    assert!(!agree("a b", "a  b", Rules { exact: true, ..Rules::default() }));
    let art = [regex::Regex::new(r"^\|.*\|$").unwrap()];
    assert!(agree("| a b c |", "|     |", Rules { volatile: &art, ..Rules::default() }));
    let seeds = [regex::Regex::new(r"seed \d+").unwrap()];
    assert!(agree("ok seed 1", "ok", Rules { volatile: &seeds, ..Rules::default() }));
    assert!(agree("with seed 1: ok", "with seed 22: ok", Rules { volatile: &seeds, ..Rules::default() }));
}

#[test]
fn nvidia_smi_may_show_another_load_but_not_another_gpu() {
    let (page, live) =
        (include_str!("../../tests/data/nvidia-smi-1.txt"), include_str!("../../tests/data/nvidia-smi-2.txt"));
    let process =
        "|    0   N/A  N/A   4242      C   python      600MiB |\n|    0   N/A  N/A   4243      C   a.out      9MiB |";
    let busy =
        live.replace("  0MiB", "612MiB").replace("  0%", "100%").replace("P0", "P2").replace("00:06.0", "3B:00.0");
    let busy = busy.replace(live.lines().find(|line| line.contains("No running")).unwrap(), process);
    check(true, &[(page, live), (page, &busy)]);
    for (old, new) in [
        ("H200", "H100"),
        ("580.178.04", "590.1.02"),
        ("700W", "350W"),
        ("143771MiB", "81559MiB"),
        ("Default", "E. Process"),
    ] {
        check(false, &[(page, &live.replace(old, new))]);
    }
}

#[test]
fn scheduler_tables_may_show_another_load_but_not_other_limits() {
    let sinfo = "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\ndebug*  up 1:00:00  2   idle node[1-2]\ngpu up 2:00:00 1 idle gpu1";
    let busy = sinfo.replace("2   idle node[1-2]", "1 mix node1\ndebug* up 1:00:00 1 idle node2");
    let summary = "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\ndebug* up 1:00:00 0/2/0/2 node[1-2]";
    let squeue = "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n7 gpu demo bob R 0:03 1 gpu1";
    let pending =
        squeue.replace("7 gpu demo bob R 0:03 1 gpu1", "9 gpu demo eve PD 0:00 1 (Nodes required for job are DOWN)");
    let qstat =
        "Job ID  Name  User  Time Use S Queue\n------- ----- ---- -------- - -----\n5.oak a.pbs bob 00:00:04 R batch";
    check(
        true,
        &[
            (sinfo, &busy),
            (summary, &summary.replace("0/2/0/2", "1/0/1/2")),
            (squeue, &pending),
            (qstat, &qstat.replace("5.oak a.pbs bob 00:00:04 R", "61.pbs a.pbs eve 0 Q")),
        ],
    );
    check(
        false,
        &[
            (sinfo, &busy.replace("2:00:00", "4:00:00")),
            (sinfo, &sinfo.replace("gpu up", "a100 up")),
            (summary, &summary.replace("0/2/0/2", "0/3/0/3")),
            (summary, &summary.replace("1:00:00", "3:00:00")),
            (squeue, &squeue.replace("7 gpu", "7 debug")),
            (qstat, &qstat.replace("batch", "long")),
        ],
    );
}

#[test]
fn timing_tables_keep_their_sizes_and_results() {
    let osu = "# Size    Latency (us)    Bandwidth (MB/s)\n8  0.51  15.6\n1024  1.90  538";
    let intel = "#bytes #repetitions t[usec] Mbytes/sec\n0 1000 0.30 0.00";
    let solver = "n  error  time\n10  0.125  0.51";
    check(
        true,
        &[
            (osu, &osu.replace("1.90  538", "12.00  85")),
            (intel, &intel.replace("0.30", "9.10")),
            (solver, &solver.replace("0.51", "2.20")),
        ],
    );
    check(
        false,
        &[
            (osu, &osu.replace("1024", "2048")),
            (intel, &intel.replace("1000", "10")),
            (solver, &solver.replace("0.125", "0.250")),
        ],
    );
}

#[test]
fn results_that_look_like_ids_dates_or_measurements_are_compared() {
    check(
        false,
        &[
            ("Version 2023/01/02", "Version 2024/01/02"),
            ("LAMMPS (2 Aug 2023)", "LAMMPS (29 Oct 2020)"),
            ("lammps/2-Aug-2023", "lammps/3-Mar-2020"),
            ("blast-db/nt-2024-01-15", "blast-db/nt-2021-03-02"),
            ("Memory per process: 2048 MB", "Memory per process: 512 MB"),
            ("Process 12 of 16", "Process 13 of 16"),
            ("Number of time steps: 1000", "Number of time steps: 10"),
            ("Time limit (min): 48", "Time limit (min): 24"),
            ("Time limit in minutes: 2880", "Time limit in minutes: 60"),
            ("Checksum: 0xdeadbeef12345678", "Checksum: 0x0000000000000000"),
            ("total 500G", "total 50G"),
            ("JobID State\n7 COMPLETED", "JobID State\n7 PREEMPTED"),
            ("Partition MaxNodes Time\nlong 2 48:00", "Partition MaxNodes Time\nlong 2 24:00"),
            ("n  error rate\n10  0.01", "n  error rate\n10  0.93"),
        ],
    );
}

#[test]
fn what_looks_like_bashs_job_number_is_a_result_unless_the_step_backgrounds() {
    check(false, &[("[1] 42", "[1] 43")]);
    let rules = Rules { backgrounds: true, ..Rules::default() };
    assert!(agree("[1] 17\nok", "[1] 31337\nok", rules) && agree("ok", "[1] 31337\nok", rules));
}

/// In each line, `@` stands for the first value on the page, and for the second in the live output.
#[track_caller]
fn check_values(expected: bool, lines: &[(&str, &str, &str)]) {
    let texts =
        Vec::from_iter(lines.iter().map(|(line, page, live)| [page, live].map(|value| line.replace('@', value))));
    check(expected, &Vec::from_iter(texts.iter().map(|[page, live]| (page.as_str(), live.as_str()))));
}

#[test]
fn a_figure_that_describes_the_machine_or_its_rules_is_compared() {
    check_values(
        false,
        &[
            ("Link: @ Gb/s", "100", "25"),
            ("\t Link 0: @ GB/s", "26.562", "25.781"),
            ("Rate: @ Gb/sec (4X HDR)", "200", "50"),
            ("rate: @ Gb/sec (1X SDR)", "10", "2.5"),
            ("Speed: @Mb/s", "10000", "1000"),
            ("Network: @ Gbps", "56", "100"),
            ("Bandwidth: @ Gb/s", "100", "25"),
            ("NVLink: @ GB/s", "900", "600"),
            ("Speed: @ MT/s", "3200", "2933"),
            ("Theoretical peak: @ TFLOPS", "9.7", "19.5"),
            ("TDP: @ W", "205", "165"),
            ("GPU Shutdown Temp : @ C", "95", "92"),
            ("jobs start within @ seconds", "30", "7"),
            ("polled every @s", "2", "3"),
            ("KillWait = @ sec", "30", "120"),
            ("Default time: @", "30", "60"),
            ("Files are purged after @ days", "90", "30"),
            ("Files are deleted in @ hours", "24", "48"),
            ("Sessions end after @ hours", "8", "12"),
            ("Backups run at @ AM", "2:00", "4:00"),
        ],
    );
}

#[test]
fn a_measurement_is_ignored_even_if_it_is_round() {
    check_values(
        true,
        &[
            ("@ GB/s, read and written", "4170", "4165"),
            ("@ GB/s, read and written", "4200", "4159"),
            ("  host to device      @ GB/s", "55.5", "55.0"),
            ("Link bandwidth: @ GB/s", "11.87", "12.04"),
            ("Bandwidth: @ Gb/s", "94", "93"),
            ("Average: @ Gb/s", "95", "90"),
            ("0.00-10.00 sec  @ Mbits/sec", "940", "950"),
            ("1048576 bytes copied, 0.01 s, @ MB/s", "250", "500"),
            ("took @ seconds", "30", "60"),
            ("Total time: @ s", "120", "125"),
            ("Solved in @ minutes", "3", "4"),
            ("Job finished after @ seconds", "10", "15"),
            ("Sorting: @ seconds", "3", "4"),
            ("Epoch 1 - @s", "5", "10"),
            ("Kernel: @ ms", "5", "10"),
            ("Power Draw : @ W", "100", "250"),
            ("Link time: @ s", "3", "4"),
        ],
    );
}

#[test]
fn a_date_is_ignored_only_if_it_moves_with_the_run() {
    check_values(
        true,
        &[
            ("Today is @", "2017-02-10", "2026-12-25"),
            ("Today is @", "Feb 10, 2017", "Dec 24, 2026"),
            ("Today is @", "10/02/2017", "25/12/2026"),
            ("wrote run_@.log", "2017-02-10", "2026-12-25"),
            ("Built @", "2017-02-10 16:00:00", "2026-12-25 09:00:00"),
            ("EndTime=@", "2017-02-10T16:45:05", "2027-01-08T01:02:03"),
            ("Last login: @", "Fri Feb 10 16:45:05 2017", "Tue Dec  1 09:12:44 2026"),
            ("-rw-r--r-- 1 root root 12 @ a.c", "Feb 10 16:45", "Mar  3  2024"),
        ],
    );
    check_values(
        false,
        &[
            ("solver @", "2023-08-02", "2024-08-29"),
            ("R version 4.3.1 (@)", "2023-06-16", "2023-10-31"),
            ("Release date: @", "2 Aug 2023", "29 Aug 2024"),
            ("Python 3.11.2 (main, @)", "Mar 13 2023, 12:18:29", "Aug 26 2024, 07:20:54"),
            ("Compiled on @", "2023-08-02 10:11:12", "2024-08-29 13:14:15"),
            ("Maintenance: @", "2027-01-15 08:00", "2027-02-12 08:00"),
        ],
    );
}

#[test]
fn hosts_and_job_ids_may_be_others_but_must_be_alike_in_the_same_lines() {
    for unordered in [false, true] {
        let rules = Rules { unordered, ..Rules::default() };
        let alike = [
            ("0 on a1\n1 on a1\n2 on b1", "0 on node3\n1 on node3\n2 on node2"),
            ("node2\nnode3", "node3\nnode2"),
            ("a\nb\na\nb", "node2\nnode2\nnode3\nnode3"),
            ("a.edu\nshort a", "node2.example.org\nshort node2"),
            ("a1 took 3 s\nb1 55\na1 55", "node2 took 3.1 s\nnode3 100007\nnode2 100007"),
            ("a\na\n...", "node2\nnode3\nnode3"),
            ("job 5\njob 6\nend 5", "job 100007\njob 100008\nend 100007"),
        ];
        check_with(rules, true, &alike);
        let unlike = [
            ("0 on a1\n1 on b1", "0 on node2\n1 on node2"),
            ("0 on a1\n1 on a1", "0 on node2\n1 on node3"),
            ("0 on a\n1 on a\n2 on b", "0 on node2\n1 on node3\n2 on node3"),
            ("node2\nnode3", "node2\nnode2"),
            ("a\na\nb\nb", "node2\nnode3\nnode3\nnode3"),
            ("a\n...\nb", "node2\nnode2\nnode2"),
            ("a to b", "node2 to node2"),
            ("job 5\njob 5", "job 100007\njob 100008"),
            ("job 5\nend 6", "job 100007\nend 100007"),
        ];
        check_with(rules, false, &unlike);
    }
    check_with(Rules { unordered: true, ..Rules::default() }, true, &[("0 a\n1 a\n2 b", "2 node2\n1 node3\n0 node3")]);
}
