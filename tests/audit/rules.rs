//! Each rule on the example in the manual, and on more cases of its kind.

use crate::project::{GUIDE, Project};
use crate::{NONE, fenced, findings, on_page, on_test_cluster};

/// Their examples need a damaged file, a record, a baseline, settings, a server or accounting, and have tests of their own.
const WITHOUT_A_PAGE: [&str; 8] = [
    "retired-name",
    "dead-link",
    "moved-link",
    "bad-page",
    "stale-record",
    "bad-record",
    "mended-baseline",
    "unknown-qos",
];

#[test]
fn the_example_of_each_rule_in_the_manual_gets_that_finding_and_no_other() {
    let project = on_test_cluster();
    let top = project.root.join("apps").display().to_string();
    let opens = format!("prepend-path MODULEPATH {top}/gcc");
    for (path, body) in [("core/gcc/12", &*opens), ("core/cudnn/9", "prereq cuda"), ("gcc/hdf5/1.14", "")] {
        project.write(&format!("apps/{path}"), format!("#%Module\n{body}\n"));
    }
    project.write("runbook.toml", format!("[cluster.local]\nsetup = 'export MODULEPATH={top}/core'"));
    let manual = include_str!("../../content/rules.md");
    let (offline, live) = manual.split_once("\n## What only `audit` finds").unwrap();
    for (command, part) in [("check", offline), ("audit", live)] {
        let mut codes = Vec::new();
        for (code, text) in part.split("\n### ").skip(1).filter_map(|section| section.split_once('\n')) {
            let example = text.split_once("\n````markdown\n").and_then(|(_, rest)| rest.split_once("````\n"));
            assert_eq!(example.is_none(), WITHOUT_A_PAGE.contains(&code), "{code}");
            example.into_iter().for_each(|(page, _)| project.write(&format!("{command}/{code}.md"), page));
            codes.extend(example.map(|_| format!("{command}/{code}.md {code}")));
        }
        let settings = project.read("runbook.toml");
        project.write(
            "runbook.toml",
            format!("sources = ['{command}']\n{}", &settings[settings.find("[cluster").unwrap()..]),
        );
        let ran = project.report(&[command]);
        let named = |finding: &serde_json::Value| {
            format!("{} {}", finding["path"].as_str().unwrap(), finding["code"].as_str().unwrap())
        };
        codes.sort();
        assert_eq!(Vec::from_iter(ran.report["findings"].as_array().unwrap().iter().map(named)), codes);
    }
}

/// Each of `wrong` has `code` on its line with `«`, and nothing else. Each of `right` has no finding.
fn holds(code: &str, wrong: &[&str], right: &[&str]) {
    let project = Project::new();
    let page = |body: &str| fenced(&body.replace("JOB\n", "#!/bin/bash\n#SBATCH -t 5\n"));
    let cases = Vec::from_iter(wrong.iter().chain(right).map(|body| page(body)));
    cases.iter().enumerate().for_each(|(number, case)| project.write(&format!("{number}.md"), case.replace('«', "")));
    let ran = project.report(&["check"]);
    let mut mistakes = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let own =
            ran.report["findings"].as_array().unwrap().iter().filter(|found| found["path"] == format!("{number}.md"));
        let found = Vec::from_iter(own.map(|found| format!("{} {}", found["line"], found["code"].as_str().unwrap())));
        let line = case.lines().position(|line| line.contains('«'));
        assert_eq!(line.is_some(), number < wrong.len(), "{case}");
        if found != Vec::from_iter(line.map(|index| format!("{} {code}", index + 1))) {
            mistakes.push(format!("{case}{found:?}"));
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
}

#[test]
fn scripts_that_bash_cannot_parse() {
    let wrong = [
        "JOB\n«for n in 1 2; do\n  ./a $n",
        "JOB\nif [ -f a ]\n  ./a\n«fi",
        "JOB\n./a\n«done",
        "JOB\n«echo \"start\n./a",
        "JOB\n«cat <<END\nb\n  END",
        "JOB\n«./a (fast)",
        "JOB\n./a\n«| sort",
        "JOB\n«n=$(nproc\n./a",
        "#PBS -q a\n«while read n; do\n./a",
        "«sbatch --wrap \"./a",
        "$ «sbatch -C (a|b) job.sh",
    ];
    let right = [
        "JOB\nfor n in 1 2; do\n  ...",
        "JOB\ncase $1 in\n a|b) ./a <your input>;;\nesac\nf() { :; }\nx=(a b); ((x++))",
        "#!/bin/csh\n#SBATCH -t 5\nforeach n (1 2)\nend",
        "for n in 1 2; do",
        "done",
        "It's the (only) way",
    ];
    holds("shell-syntax", &wrong, &right);
}

#[test]
fn damaged_shebangs() {
    let firsts = [
        "#/bin/bash",
        "!#/bin/bash",
        "!/bin/bash",
        "# !/bin/bash",
        "##!/bin/bash",
        "#!bin/bash",
        "#!/bin/bsah",
        "#!bash",
        "#!/usr/bin/env/bash",
        "#!/bin/ bash",
        "#!/bin/bash/",
        "#!/bin/bash-l",
        "#!/bin/bash –l",
        "#!/bin/bash -l -e",
        "#!/usr/bin/env bash -l",
        "#!/bin/bash # a job",
        " #!/bin/bash",
        "#!/user/bin/bash",
        "#!\\bin\\bash",
    ];
    let mut wrong = Vec::from_iter(firsts.map(|first| format!("«{first}\n#SBATCH -t 5\n./a")));
    wrong.push("# job.sh\n«#!/bin/bash\n#SBATCH -t 5".to_owned());
    let right = [
        "#! /bin/bash -l",
        "#!/usr/bin/env -S bash -l",
        "#!/bin/dash",
        "#!/bin/bash # (1)!",
        "# /usr/bin/bash is old",
        "#/bin/hostname",
    ];
    holds("bad-shebang", &Vec::from_iter(wrong.iter().map(String::as_str)), &right);
}

#[test]
fn broken_continuations() {
    let wrong = [
        "«srun -n1 \\ \n  ./a",
        "$ «srun -n1 \\ \n  ./a",
        "«srun -n1 \\ # one\n  ./a",
        "srun -n1 \\\n«  -t 5\n  --mem=1G ./a",
        "$ srun -n1 \\\n«  -t 5\n  --mem=1G ./a",
        "srun -n1 \\\n«  # -t 5 \\\n  ./a",
        "srun -n1 \\\n«\n  -t 5 ./a",
        "JOB\n«module load gcc \\\nsrun ./a",
    ];
    let right = [
        "srun -n1 \\\n  -t 5 \\\n  ./a",
        "ls -l\n-rw-r--r-- 1 a",
        "-O2\n-O3",
        "cd my\\ \\#1",
        "echo 'a \\ \nb'",
        "$ ls --help\n  -a  all",
    ];
    holds("broken-continuation", &wrong, &right);
}

#[test]
fn background_work_that_nothing_waits_for() {
    let wrong = [
        "JOB\n«./a &",
        "JOB\n./a &\nwait\n«./b > log 2>&1 &\necho sent",
        "JOB\nfor n in 1 2; do\n«  (cd $n; ./a) &\ndone",
    ];
    let right =
        ["JOB\n./a &\nwait $!", "JOB\n./server &\n./client", "JOB\n./a &> log && ./b 2>&1", "./a &", "JOB\necho 'a &'"];
    holds("missing-wait", &wrong, &right);
}

#[test]
fn unquoted_operators_in_options() {
    let wrong = [
        "«sbatch --constraint a&b j.sh",
        "«srun -C a|b ./a",
        "«salloc --constraint=[a|b]",
        "«squeue -o %i|%j",
        "«wget http://a/b?c=1&d=2",
    ];
    let right = [
        "sbatch -C 'a&b' j.sh",
        "squeue -u me|wc -l",
        "srun -n1 ./a|./b",
        "JOB\n#SBATCH -C a&b\n./a",
        "sinfo -s&&date",
        "sbatch -C a\\&b j",
    ];
    holds("unquoted-operator", &wrong, &right);
}

#[test]
fn lines_of_options_that_are_ignored() {
    let right = [
        "#!/bin/bash\n  #PBS -q a\n./a",
        "  #SBATCH -N1\n  #SBATCH -t 5",
        "sbatch <<-E\n\t#!/bin/bash\n\t#SBATCH -N1\n\tE",
    ];
    holds("indented-option", &["JOB\n« #SBATCH -N1\n./a", "sbatch <<E\n#!/bin/bash\n«\t#SBATCH -N1\nE"], &right);
    let wrong = ["JOB\n«# SBATCH -N1", "JOB\n«SBATCH -N1", "JOB\n«$SBATCH -N1", "#!/bin/bash\n«#pbs -q a"];
    holds(
        "misspelt-prefix",
        &wrong,
        &["JOB\n# SBATCH -t 9", "JOB\n##SBATCH -N1", "JOB\n# SBATCH -N2  # uncomment for MPI"],
    );
}

#[test]
fn lines_of_options_that_are_misread() {
    let on_lines =
        |lines: &[&str], mark: &str| Vec::from_iter(lines.iter().map(|line| format!("JOB\n{mark}#SBATCH {line}\n./a")));
    let holds = |code, wrong: &[&str], right: &[&str]| {
        let (wrong, right) = (on_lines(wrong, "«"), on_lines(right, ""));
        holds(
            code,
            &Vec::from_iter(wrong.iter().map(String::as_str)),
            &Vec::from_iter(right.iter().map(String::as_str)),
        );
    };
    let wrong = [
        "-N2 (two)",
        "-J a b",
        "--mem = 4G",
        "--mem= 4G",
        "--mem =4G",
        "-- mem=4G",
        "-p=gpu",
        "--exclusive user",
        "-J \"a",
        "-N1 \\",
        "nodes 2",
        "-N2 // two",
    ];
    holds("stray-word", &wrong, &["-N2 # two", "-N2 (1)", "-J 'a b' -N 2", "-A <your project>", "...", "option=value"]);
    holds(
        "variable-in-option",
        &["-o $HOME/a", "-D ~/a", "-J run_${n}", "-n $(nproc)", "--error=\"$USER.err\""],
        &["-o %u.out # $USER", "--comment=5$"],
    );
    let wrong =
        ["--time-min=2h", "--mem=1.5G", "--mem=4GiB", "-n 4.0", "--array=1;9", "--mail-type=BEGIN,FAILED", "--mem"];
    let right =
        ["--time-min=1-0:30", "--time-min=hh:mm:ss", "--mem=4gb", "--array=1-9:2%3", "--mail-type=end,fail", "-n N"];
    holds("bad-value", &wrong, &right);
}

#[test]
fn garbled_module_commands() {
    let wrong = [
        "«module laod gcc",
        "«modules load gcc",
        "«Module load gcc",
        "«module Load gcc",
        "«moduleload gcc",
        "«module gcc/12",
        "«module loadgcc/12",
        "«module load load gcc",
        "«module load gcc module load fftw",
        "«module load gcc, fftw",
        "«ml laod gcc",
        "«module load gcc/ 12",
        "«load module gcc",
        "«module module load gcc",
        "«module purge module load gcc",
        "«module install gcc",
    ];
    let right = [
        "module av\nmodule li\nmodule available\nmodule -t is-loaded gcc",
        "ml -gcc fftw",
        "model load a",
        "module-whatis {A solver}",
        "module use/unuse\nmodule load [a, b]",
        "module <command>",
        "module",
    ];
    holds("garbled-module", &wrong, &right);
    assert_eq!(findings(&on_page(&Project::new(), "```text\nmodule gcc/12 is loaded\n```\n", &["check"])), NONE);
    on_page(&Project::new(), "We have `module gcc/12` now.\n", &["check"]).exits(0).says("no subcommand");
}

#[test]
fn variables_that_the_job_will_not_have() {
    let wrong = [
        "«echo $SLURM_JOB_NODES_LIST",
        "«echo ${SLURM_NTASK:-1}",
        "«cd $PBS_WORKDIR",
        "«echo $SLRUM_JOB_ID",
        "«./a > $SLURM_JOB_ID_out",
        "«echo $SLURM_OWN",
    ];
    let right = [
        "echo $SLURM_JOBID $SLURM_NTASKS_HET_GROUP_0 $SLURMD_NODENAME",
        "SLURM_OWN=1\necho $SLURM_OWN",
        "echo ${SLURM_OWN:-1} $slurm_id # $SLURM_X1",
    ];
    holds("unknown-variable", &wrong, &right);
    let wrong = ["JOB\n«./a $LSB_JOBID", "#!/bin/bash\n#PBS -q a\n«cd $SLURM_SUBMIT_DIR"];
    holds(
        "foreign-variable",
        &wrong,
        &["JOB\n#PBS -q a\ncd $PBS_O_WORKDIR", "JOB\n[ -n \"$PBS_JOBID\" ] && cd $PBS_O_WORKDIR"],
    );
}

#[test]
fn characters_from_a_word_processor() {
    holds(
        "typographic-quote",
        &["«export A=“b c”", "«grep \"a” b", "$ «awk ‘{print $1}’ a"],
        &["echo \"“a”\" it’s # ‘b’", "cat <<E\n“a”\nE"],
    );
    let wrong = [
        "«module\u{a0}load gcc",
        "«./a \u{ad}-s",
        "«make &amp;&amp; ./a",
        "«cd ∼/a",
        "JOB\n«#SBATCH\u{a0}-N1",
        "«ls\u{200b} -l",
    ];
    holds("special-character", &wrong, &["echo 'a\u{a0}b' é", "$\u{a0}ls\n├──\u{a0}a"]);
    holds("typographic-dash", &["«module load gcc–12", "«head –5 a", "«srun --ntasks–per-node=2 a"], &["grep '1–9' a"]);
}

#[test]
fn indented_and_inline_code_are_read_where_they_are_surely_commands() {
    let page = "Use `sbatch --memory=4G`, `#SBATCH –N 2`, `module laod gcc` or `$SLURM_JOB_IDD`.\n\n    \
                #!/bin/bash\n    #SBATCH -N2 two\n\nBut `the module system`, `srun --cpus`, `Pages –a` and\n\n    Done –l (it's\n";
    let expected = ["1 unknown-option", "1 typographic-dash", "1 garbled-module", "1 unknown-variable", "4 stray-word"];
    assert_eq!(findings(&on_page(&Project::new(), page, &["check"])), expected);
}

#[test]
fn the_caret_stands_under_the_fault() {
    let page = fenced("srun -n1 \\\n  \"-n\"2 -mpi=pmix \\\n  ./a");
    on_page(&Project::new(), &page, &["check"]).says(&format!("{GUIDE}:3:9")).says("|         ^^^^^^^^^\n");
}

#[test]
fn a_fence_that_is_not_closed_is_found_in_both_dialects() {
    for settings in ["runbook.toml", "mkdocs.yml"] {
        let project = Project::new();
        project.write(
            settings,
            if settings == "mkdocs.yml" { "site_name: A\nmarkdown_extensions: [pymdownx.superfences]" } else { "" },
        );
        for (page, expected) in [
            ("```bash\nls\n\nProse.\n", &["1 unclosed-fence"][..]),
            ("```bash\nls\n\nProse.\n\n```bash\nls\n```\n", &["1 unclosed-fence"]),
            ("````md\n```bash\nls\n````\n", &NONE),
        ] {
            project.write("docs/index.md", page);
            assert_eq!(findings(&project.report(&["check"])), expected, "{settings} {page}");
        }
    }
}
