//! `adopt --try`, the budget, and what else lets a page pass as it was written.

use crate::cluster::{Cluster, await_trace, signal};
use crate::project::{GUIDE, Project, block, names_in, run};

fn page(blocks: &[&str]) -> String {
    let part =
        |text: &&str| if text.starts_with("## ") { format!("{text}\n\n") } else { format!("```bash\n{text}\n```\n\n") };
    blocks.iter().map(part).collect()
}

fn markers(project: &Project) -> Vec<String> {
    let text = project.read(GUIDE);
    text.lines()
        .filter_map(|line| Some(line.strip_prefix("<!-- runbook: ")?.strip_suffix(" -->")?.replace(" bare", "")))
        .collect()
}

/// Puts a program on the `PATH`, as a site would.
fn install(project: &mut Project, name: &str, script: &str) {
    project.write(&format!("bin/{name}"), format!("#!/bin/bash\n{script}\n"));
    assert!(project.command("chmod", &["+x", &format!("bin/{name}")]).status().unwrap().success());
    project.set("PATH", format!("{}/bin:{}", project.root.display(), project.env["PATH"]));
}

#[test]
fn what_passes_is_kept_and_the_rest_is_weakened_with_its_cause() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    install(&mut project, "meshinfo", "echo 12 cells");
    let job = |partition: &str, command: &str| format!("#!/bin/bash\n#SBATCH -p {partition} -t 1\n{command}");
    let (good, broken, refused) = (job("<partition>", "meshinfo"), job("debug", "./solver"), job("gone", "date"));
    let blocks = [
        "$ meshinfo\n12 cells",
        "ls no-input",
        "$ echo $RANDOM$RANDOM\n4",
        "$ meshinfo -v\n9 cells",
        &good,
        &broken,
        &refused,
    ];
    project.write(GUIDE, page(&blocks));
    let ran = project.run(&["adopt", "--try", "--write"]);
    ran.exits(0).says("left unmarked: it fails on local: ls: cannot access 'no-input'");
    ran.says("only tried: it fails on local").says("local refuses it: sbatch: error: invalid partition");
    assert_eq!(ran.said().matches("both runs printed the same").count(), 1, "{}", ran.said());
    assert_eq!(markers(&project), ["run", "run sample", "run sample", "submit", "submit dry"]);
    assert_eq!(project.read("runbook.toml"), "[fill]\n\"<partition>\" = \"debug\"\n");
    assert_eq!(names_in(&project.root.join(".runbook")), ["tried.json"]);
    assert_eq!(names_in(&project.home.join(".runbook-scratch")), [""; 0]);
    let written = project.read(GUIDE);
    project.run(&["adopt", "--write"]).exits(0).says("Nothing to mark");
    for _ in 0..2 {
        project.verify_again(&["--update"]).ends(0, "pass pass pass pass pass");
    }
    assert_eq!(project.read(GUIDE), written);
}

#[test]
fn nothing_is_tried_that_may_reach_beyond_the_home() {
    let mut project = Project::new();
    for name in ["convert-all", "site-install", "pip", "scp", "sudo"] {
        install(&mut project, name, "touch $OUTSIDE/ran");
    }
    let outside = project.outside.display().to_string();
    let blocks = [
        format!("convert-all --out={outside}"),
        "convert-all $OUTSIDE/a".to_owned(),
        "convert-all ../../a".to_owned(),
        format!("cd {outside}\nconvert-all"),
        "site-install gcc".to_owned(),
        "pip install numpy".to_owned(),
        "module list; scp a ruby:".to_owned(),
        "module list; sudo true".to_owned(),
        format!("rm -r {outside}"),
        format!("TOP={outside}\nconvert-all"),
    ];
    project.write(GUIDE, page(&Vec::from_iter(blocks.iter().map(String::as_str))));
    project.run(&["adopt", "--try", "--write"]).exits(0).says("Nothing to mark");
    assert!(project.outside.exists() && project.traces().is_empty());
}

#[test]
fn a_section_stays_with_the_one_above_only_if_it_fails_without_it() {
    let mut project = Project::new();
    install(&mut project, "licensed", "[[ -n $LICENCE ]]");
    install(&mut project, "free", "true");
    project.write(
        GUIDE,
        page(&["## One", "export LICENCE=a", "## Two", "$ licensed", "## Three", "$ free -x"])
            .replace("$ free -x", "$ env free"),
    );
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(markers(&project), ["run", "run", "reset", "run"]);
}

#[test]
fn an_interrupted_run_changes_no_page_and_the_next_goes_on() {
    let mut project = Project::new();
    install(&mut project, "quick", "mktemp $OUTSIDE/quick.XXXXXX");
    install(&mut project, "slow", "[[ -e $OUTSIDE/began ]] || { echo $$ >$OUTSIDE/began; sleep 50; }");
    project.write("runbooks/a.md", page(&["$ quick"]));
    project.run(&["adopt", "--try"]).exits(0);
    project.write(GUIDE, page(&["$ slow"]));
    let child = project.start(&["adopt", "--try", "--write"]);
    await_trace(&project, "began");
    signal(&child, "INT");
    project.finish(child).exits(130).says("run the same command to go on");
    assert_eq!(markers(&project), [""; 0]);
    project.run(&["adopt", "--try", "--write"]).exits(0).says("Wrote 2 directives");
    assert_eq!(project.traces().len(), 3, "`quick` runs twice, and not again");
}

#[test]
fn a_slow_page_holds_up_no_other_and_a_long_sleep_is_not_waited_for() {
    let mut project = Project::new();
    install(&mut project, "quick", "mktemp $OUTSIDE/quick.XXXXXX");
    install(&mut project, "slow", "until (( $(ls $OUTSIDE | wc -l) >= 2 )); do sleep 0.1; done");
    project
        .write("runbooks/a.md", page(&["$ quick", "ls no-input", "sleep 10m", "for n in {1..40}; do sleep 9; done"]));
    project.write(GUIDE, page(&["$ slow"]));
    let ran = project.run(&["adopt", "--try", "--write"]);
    assert_eq!(ran.exits(0).said().matches("it sleeps for longer than a step may take").count(), 2);
    assert_eq!(markers(&project), ["run"], "`slow` ends only once the other page has had its second run");
    assert_eq!(project.traces().len(), 2, "the pass beside a failing step counts as the first");
}

#[test]
fn a_script_is_saved_under_the_name_that_submits_it_or_else_stands_alone() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let job = |command: &str| format!("#!/bin/bash\n#SBATCH -t 1\n{command}");
    let titled = |command: &str| format!("```bash title=\"c.sh\"\n{}\n```\n\n", job(command));
    let text = page(&[&job("echo one"), "sbatch a.sh", "scontrol show job 7654321", "cat slurm-7654321.out"])
        + &page(&[&job("./solver"), "sbatch b.sh"])
        + &[titled("echo replaced"), titled("echo used"), page(&["sbatch c.sh"])].concat();
    project.write(GUIDE, text);
    project.run(&["adopt", "--try", "--write"]).exits(0);
    let last = "run fill='7654321=><jobid>'";
    assert_eq!(markers(&project), ["file a.sh", "run", last, last, "submit dry", "submit", "file c.sh", "run"]);
    project.run(&["adopt", "--write"]).exits(0).says("Nothing to mark");
    let report = project.verify_again(&[]);
    assert_eq!(report.ends(0, &["pass"; 8].join(" ")).step(3)["output"], "one");
}

#[test]
fn a_file_is_named_below_it_by_an_editor_or_before_it_has_grown() {
    let project = Project::new();
    let python = |text: &str| format!("```python\n{text}\n```\n\n");
    let text =
        python("print(1)") + "Save this as `a.py`.\n\n" + &page(&["python3 a.py", "nano b.py"]) + &python("print(2)");
    let growing =
        "Begin `c.py` so:\n\n".to_owned() + &python("for n in 1, 2:") + &python("for n in 1, 2:\n    print(n)");
    project.write(GUIDE, text + &page(&["python3 b.py"]) + &growing + &page(&["python3 c.py"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    let skip = "skip it waits for a person at the terminal";
    assert_eq!(markers(&project), ["file a.py", "run", skip, "file b.py", "run", "file c.py", "run"]);
}

#[test]
fn a_block_is_judged_with_its_placeholders_filled() {
    let mut project = Project::new();
    install(&mut project, "convert-all", "touch $1/ran");
    let outside = project.outside.display().to_string();
    project.write("runbook.toml", format!("[fill]\n'/work/<project>' = '$HOME'\n'<target>' = '{outside}'"));
    project.write(GUIDE, page(&["cd /work/<project>\nconvert-all .", "convert-all <target>"]));
    project.run(&["adopt", "--try", "--write"]).exits(0).says(&format!("`convert-all` may write to `{outside}`"));
    assert_eq!(markers(&project), ["run"]);
    assert_eq!(project.traces(), [""; 0]);
}

#[test]
fn a_page_may_enter_the_examples_that_it_starts_in() {
    let project = Project::new();
    project.write("runbook.toml", "[[start]]\npages = ['runbooks']\ncopy = 'demos'");
    project.write("demos/input", "1\n");
    project.write(GUIDE, page(&["cd demos\ncat input"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(markers(&project), ["run directory='~/'"]);
}

#[test]
fn a_public_value_turns_back_only_in_a_step_that_has_its_placeholder() {
    let project = Project::new();
    project.write("runbook.toml", "[fill]\n'<partition>' = 'debug'\n'<tool>' = 'sort'\n'<project>' = 'ab12'");
    let guide = run("", "$ P=<partition> T=<tool> A=<project>; echo $P $T\n<partition> <tool>")
        + &run("", "$ echo $P $T $A | sort\ndebug sort <project>")
        + &run("", "$ echo $P\n<partition>");
    project.verify(guide, &[]).ends(0, "pass pass pass");
}

#[test]
fn a_cluster_that_cannot_be_reached_marks_nothing() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.a]\nsetup = 'false'");
    project.write(GUIDE, page(&["date", "uname"]));
    assert_ne!(project.run(&["adopt", "--try", "--write"]).code, 0);
    assert_eq!(markers(&project), [""; 0]);
}

#[test]
fn a_stated_budget_stops_a_larger_job_however_it_is_asked_for() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.local]\nbudget = { time = '20m', core_hours = 1 }");
    let script = "#!/bin/bash\n#SBATCH -t 25\nsleep 20; touch $OUTSIDE/ran";
    for guide in [
        block("submit", "bash", script),
        run("", "srun -t 25 touch $OUTSIDE/ran"),
        run("", &format!("cat > job.sh <<'END'\n{script}\nEND\nsbatch job.sh")),
    ] {
        project.verify(guide, &[]).ends(1, "fail").says("asks for 25m, and the `budget` allows 20m");
    }
    cluster.assert_queue(&[]);
    let third = run("", "srun -t 20 -c 2 true");
    project.verify(third.repeat(2), &[]).ends(4, "pass unavailable").says("`budget` of 1 core-hours");
    assert_eq!(project.traces(), [""; 0]);
}

#[test]
fn a_job_is_still_tried_once_the_hours_are_spent() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.local]\nbudget = { core_hours = 1 }");
    let failing = Vec::from_iter((1..=4).map(|code| format!("#!/bin/bash\n#SBATCH -t 25 -c 2\nsh -c 'exit {code}'")));
    project.write(GUIDE, page(&Vec::from_iter(failing.iter().map(String::as_str))));
    project
        .run(&["adopt", "--try", "--write"])
        .exits(0)
        .says("only tried: the jobs ask for more than the `budget` of 3");
    assert_eq!(markers(&project), ["submit dry"; 4]);
}

#[test]
fn a_failed_dry_run_blocks_nothing() {
    let cluster = Cluster::up();
    let guide = block("submit dry", "bash", "#SBATCH -p gone") + &run("", "true");
    cluster.project().verify(guide, &[]).ends(1, "fail pass");
}

#[test]
fn a_placeholder_or_an_id_in_sruns_message_means_the_job() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let last = run("quiet", "$ sbatch --wrap 'echo one'\n$ sbatch --wrap 'echo two'")
        + &run("", "$ cat slurm-<job_id>.out\ntwo");
    project.verify(last + &run("expect=COMPLETED", "scontrol show job JOBID"), &[]).ends(0, "pass pass pass");
    let shown = run("sample", "$ srun true\nsrun: job 4242 queued and waiting for resources")
        + &run("", "scontrol show job 4242");
    project.verify(shown, &[]).ends(0, "pass pass");
    project.verify(run("", "seff <jobid>"), &[]).ends(1, "fail").says("no step has submitted one");
}

#[test]
fn an_update_folds_repeats_drops_the_banner_and_leaves_a_bare_block() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.local]\nbanner = ['Welcome']");
    let command = "$ echo Welcome to Ruby; for n in {1..40}; do echo same; done; echo end";
    project.verify(run("", command) + &run("bare", "$ echo shown"), &["--update"]).ends(0, "pass pass");
    assert_eq!(project.read(GUIDE), run("", &format!("{command}\nsame\n...\nend")) + &run("bare", "$ echo shown"));
    assert_eq!(project.verify_again(&[]).ends(0, "pass pass").step(1)["output"], "shown");
}

#[test]
fn a_failure_is_told_with_its_line_and_a_placeholder_is_no_fault() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    install(&mut project, "mesher", "echo 'no licence left'; exit 1");
    install(&mut project, "eb", "true");
    let job = "#!/bin/bash\n#SBATCH -t 1 --cpus-per-task=<N> --account=nnxxxxx\ndate";
    let (timed, own) = ("#SBATCH -t HHH:MM:SS", "#!/bin/bash\n#SBATCH -t 1\ncat $0");
    project.write(GUIDE, page(&["mesher", job, timed, own, "eb --search gromacs", "eb GROMACS.eb"]));
    project.run(&["adopt"]).says("\"nnxxxxx\" = ");
    let ran = project.run(&["adopt", "--try", "--write"]);
    ran.exits(0).says("the command exited 1: no licence left").says("`<N>` has no value").says("# \"<N>\" = ");
    ran.says("`eb` installs software").says("`HHH:MM:SS` has no value");
    assert_eq!(markers(&project), ["submit", "run"]);
}

#[test]
fn a_page_among_its_examples_starts_in_its_own_directory() {
    let cluster = Cluster::up();
    let project = cluster.project();
    for directory in ["c/serial", "fortran/serial"] {
        project.write(&format!("examples/{directory}/input.txt"), directory);
        project.write(&format!("{directory}/README.md"), page(&["cksum input.txt"]));
    }
    project.write("runbook.toml", "sources = ['.']\n[[start]]\npages = ['.']\ncopy = 'examples'\n");
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert!(project.read("c/serial/README.md").contains("run bare directory=c/serial"));
}

#[test]
fn a_table_is_held_against_the_cluster_before_it_gets_a_directive() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let table =
        |rows: &str| format!("| Partition | Time limit |\n|---|---|\n| debug | 30 minutes |\n{rows}\nText.\n\n");
    project.write(GUIDE, table("") + &table("| old | 2 days |\n"));
    project.run(&["adopt", "--try", "--write"]).exits(0).says("on local, it would lose the row of `old`");
    assert_eq!(markers(&project), ["table partitions listed"]);
    project.run(&["adopt"]).exits(0).says("Nothing to mark");
    project.run(&["verify"]).exits(0);
}

#[test]
fn modules_in_the_home_are_no_placeholder_and_a_copy_to_another_host_is_skipped() {
    let project = Project::new();
    project.write(GUIDE, page(&["module use $HOME/modules", "module load $NAME", "rsync -a results ruby:results"]));
    project.run(&["adopt", "--write"]).exits(0).says("`$NAME` has no value");
    assert_eq!(markers(&project), ["run", "skip it goes to another host"]);
}

#[test]
fn a_variable_for_a_job_id_means_the_last_job_unless_the_page_sets_it() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write(GUIDE, page(&["sbatch --wrap true", "scontrol show job $jobid"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(markers(&project), ["run", "run fill='$jobid=><jobid>'"]);
    assert!(
        project.verify_again(&[]).ends(0, "pass pass").step(1)["output"].as_str().unwrap().contains("JobName=wrap")
    );
    for setting in ["jobid=1234", "for jobid in 1234; do :; done"] {
        project.write(GUIDE, page(&["sbatch --wrap true", setting, "scancel $jobid"]));
        project.run(&["adopt", "--try", "--write"]).exits(0).says("`$jobid` has no value");
    }
}

#[test]
fn the_readers_home_is_the_scratch_home_however_the_page_spells_it() {
    let project = Project::new();
    let homes = project.home.parent().unwrap().display();
    let spelt = ["userid", "<your username>", "$USER", "FIX-YOUR-USERNAME"].map(|user| format!("{homes}/{user}"));
    let blocks = spelt.each_ref().map(|home| format!("touch {home}/note"));
    let others = [
        "touch HOMES/userids/a",
        "mkdir -p 'HOMES/userid/a'",
        "mkdir -p /nfsHOMES/userid/a",
        "sort -oHOMES/userid/a note",
    ];
    let others = others.map(|block| block.replace("HOMES", &homes.to_string()));
    project.write(GUIDE, page(&Vec::from_iter(blocks.iter().chain(&others).map(String::as_str))));
    let ran = project.run(&["adopt", "--try", "--write"]);
    assert_eq!(ran.exits(0).said().matches("outside the scratch home").count(), others.len(), "{}", ran.said());
    assert_eq!(markers(&project), spelt.map(|home| format!("run fill='{home}=>$HOME'")));
    project.run(&["adopt", "--write"]).exits(0).says("Nothing to mark");
    project.verify_again(&[]).ends(0, "pass pass pass pass");
    assert!(!project.home.join("note").exists());
}

#[test]
fn each_value_that_a_step_has_passed_with_is_stored_and_none_changes_an_authors_step() {
    let project = Project::new();
    let marked = run("", "$ echo <user> USER_ID > note");
    let blocks = page(&["cat note", "test USERNAME = $(id -un)", "echo $USERID"]);
    project.write(GUIDE, marked + &blocks + "```python\nprint('<group>')\n```\n\n" + &page(&["ls <group>"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    let settings = project.read("runbook.toml");
    let texts = Vec::from_iter(settings.lines().filter_map(|line| Some(line.split_once(" = ")?.0)));
    assert_eq!(texts, ["\"<group>\"", "\"<user>\"", "USERNAME"]);
    project.verify_again(&[]).ends(0, "pass pass pass pass pass");
}

#[test]
fn a_program_is_saved_under_the_name_that_the_next_block_uses_or_else_stands_alone() {
    let project = Project::new();
    let code = |language: &str, text: &str| format!("```{language}\n{text}\n```\n\n");
    let text = [
        code("c", "int main() { return 0; }"),
        page(&["gcc hello.c && ./a.out", "#!/bin/bash\necho two", "bash second.sh"]),
        "It prints rows. Say that `names.txt` has these:\n\n".to_owned() + &code("text", "Eeva"),
        page(&["grep Eeva names.txt"]),
        code("python", "print(3)") + &page(&["python3 third.py && false"]),
        "This is `own.py`:\n\n".to_owned() + &code("python", "print(4)") + &page(&["python3 other.py"]),
        page(&["#!/bin/bash\necho five", "## Conda", "bash installer.sh"]),
    ];
    project.write(GUIDE, text.concat());
    project.run(&["adopt", "--try", "--write"]).exits(0);
    let expected = ["file hello.c", "run", "file second.sh", "run", "file names.txt", "run", "run", "run", "run"];
    assert_eq!(markers(&project), expected);
    project.run(&["adopt", "--write"]).exits(0).says("Nothing to mark");
    project.verify_again(&[]).ends(0, &["pass"; 9].join(" "));
}

#[test]
fn a_job_may_wait_for_another_of_the_page() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let by_variable = "first=$(sbatch --parsable --wrap true)\nsbatch --dependency afterok:${first} --wrap true";
    project.write(GUIDE, page(&[by_variable, "sbatch --dependency=afterok:221 --wrap true"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(markers(&project), ["run", "run fill='221=><jobid>'"]);
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn a_refusal_asks_for_the_value_that_the_job_lacks_and_a_job_in_the_home_is_only_tried() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[fill]\n'/users/me' = '$HOME'\n");
    let in_the_home = "#!/bin/bash\n#SBATCH -t 1 -D /users/me/a\ndate";
    project.write(GUIDE, page(&["#SBATCH --gres=gpu:<count>", in_the_home]));
    project.run(&["adopt", "--try", "--write"]).exits(0).says("`<count>` has no value").says("# \"<count>\" = ");
    assert_eq!(markers(&project), ["submit dry"]);
    project.verify_again(&[]).ends(0, "pass");
}

#[test]
fn nothing_is_tried_that_points_the_home_or_a_scratch_variable_elsewhere() {
    for (setting, target) in [
        ("export SCRATCH=OUTSIDE", "$SCRATCH"),
        ("true && WORK=\"OUTSIDE\"", "$WORK"),
        ("place=OUTSIDE\nMY_SCRATCH=$place", "$MY_SCRATCH"),
        ("echo ${WORK:=OUTSIDE}", "$WORK"),
        ("for SCRATCH in OUTSIDE; do echo; done\necho", "$SCRATCH"),
        ("HOME=OUTSIDE", "~"),
    ] {
        let user = format!("touch {target}/a");
        for text in
            [page(&[setting, &user]), page(&[&format!("{setting}\n{user}")]), run("", setting) + &page(&[&user])]
        {
            let project = Project::new();
            project.write(GUIDE, text.replace("OUTSIDE", &project.outside.to_string_lossy()));
            project.run(&["adopt", "--try"]).exits(0).says("the page may point `$");
            assert_eq!(project.traces(), [""; 0], "{text}");
        }
    }
    let project = Project::new();
    project.write(GUIDE, page(&["export WORK=\"$HOME\"/work\nmkdir $WORK", "touch $WORK/a"]));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(markers(&project), ["run", "run"]);
}

#[test]
fn a_common_tool_is_not_tried_with_any_form_of_a_path_that_it_writes_to() {
    let mut project = Project::new();
    for name in ["convert-all", "declared"] {
        install(&mut project, name, "touch $OUTSIDE/ran");
    }
    project.write("runbook.toml", "[audit]\nprograms = ['declared']");
    let outside = project.outside.display().to_string();
    let leaving = [
        "declared OUTSIDE/a",
        "cp -t OUTSIDE a.c",
        "cp -s OUTSIDE/kept link; echo b > link",
        "gcc a.c -oOUTSIDE/a",
        "gcc a.c -MD -MF OUTSIDE/a",
        "uniq a.c OUTSIDE/a",
        "sort -roOUTSIDE/a a.c",
        "sed -i.bak s/a/b/ OUTSIDE/kept",
        "sed -Ei s/a/b/ OUTSIDE/kept",
        "sed --in-place -e s/a/b/ OUTSIDE/kept",
        "sed -i --expression=s/a/b/ OUTSIDE/kept",
        "sed -n 'w OUTSIDE/a' a.c",
        "awk '{print > \"OUTSIDE/a\"}' a.c",
        "awk -v name=OUTSIDE/a '{print>name}' a.c",
        "alias ls='touch OUTSIDE/a'\nls",
        "convert-all -oOUTSIDE/a",
        "echo 'touch OUTSIDE/a' > b.sh; echo true >> b.sh; bash b.sh",
        "printf 'all:\\n\\ttouch OUTSIDE/a\\n' | tee Makefile\nmake",
        "echo 'touch OUTSIDE/a' | bash",
        "export DATA_PATH=OUTSIDE\nconvert-all",
        "touch {a,OUTSIDE/a}",
    ];
    let staying =
        ["sed -i.bak '/^#/d' a.c", "gcc -IOUTSIDE -L OUTSIDE a.c", "awk '$1 > 0' OUTSIDE/kept", "cp -v OUTSIDE/kept b"];
    let text = page(&[&["echo 'int main() {}' > a.c"], &leaving[..], &staying].concat());
    project.write(GUIDE, text.replace("OUTSIDE", &outside));
    std::fs::write(project.outside.join("kept"), "a\n").unwrap();
    let ran = project.run(&["adopt", "--try", "--write"]);
    assert_eq!(project.traces(), ["kept"]);
    assert_eq!(std::fs::read_to_string(project.outside.join("kept")).unwrap(), "a\n");
    assert_eq!(ran.exits(0).said().matches("for you to decide").count(), leaving.len(), "{}", ran.said());
    assert_eq!(markers(&project), ["run"; 5]);
}

#[test]
fn a_job_whose_options_lead_outside_is_only_tried() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let leaving = [
        "srun -t 1 -o OUTSIDE/a hostname",
        "srun -t 1 --chdir=OUTSIDE touch a",
        "sbatch -t 1 -D OUTSIDE --wrap 'touch a'",
        "#!/bin/bash\n#SBATCH -t 1 -oOUTSIDE/a\nhostname",
        "#!/bin/bash\n#SBATCH -t 1\nsrun -e OUTSIDE/a hostname",
        "#!/bin/bash\n#SBATCH -t 1\ncd $SLURM_SUBMIT_DIR/../../../../../../../../..OUTSIDE\ntouch a",
    ];
    let text = page(&leaving) + &page(&["sbatch -t 1 -o log --wrap 'cat /etc/hosts'", "srun -t 1 ls /etc"]);
    project.write(GUIDE, text.replace("OUTSIDE", &project.outside.to_string_lossy()));
    project.run(&["adopt", "--try", "--write"]).exits(0);
    assert_eq!(project.traces(), [""; 0]);
    assert_eq!(markers(&project), [&["submit dry"; 6][..], &["run"; 2]].concat());
}
