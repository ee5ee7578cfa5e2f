use indoc::indoc;

use crate::project::{GUIDE, Project, block, run};
use crate::{NONE, fenced, on_test_cluster};

/// As it should read afterwards.
const MARKED: &str = indoc! {r#"
    # Hello

    Save this as `hello.c`:

    <!-- runbook: file hello.c -->
    ```c
    #include <stdio.h>
    int main(void) { puts("Hello"); }
    ```

    - <!-- runbook: run -->
      ```console
      $ cc hello.c -o hello
      $ touch ran
      ```

    > <!-- runbook: run -->
    > ```
    > ./hello
    > ```

    It prints:

    <!-- runbook: output -->
    ```
    Hello
    ```

    ```yaml
    key: value
    ```
"#};

fn unmarked() -> String {
    let page = MARKED.replace("<!-- runbook: run -->\n  ", "").replace("<!-- runbook: run -->\n> ", "");
    page.split_inclusive('\n').filter(|line| !line.starts_with("<!--")).collect()
}

#[test]
fn without_write_it_shows_a_diff_and_touches_nothing() {
    let project = Project::new();
    project.write(GUIDE, unmarked());
    let ran = project.run(&["adopt", "g"]);
    assert!(ran.exits(0).stdout.starts_with("--- a/runbooks/g.md\n+++ b/runbooks/g.md\n@@"), "{}", ran.stdout);
    ran.says("\n+<!-- runbook: file hello.c -->\n").says("runbooks/g.md:25: left unmarked").says("adds 4 directives");
    assert_eq!(project.read(GUIDE), unmarked());
    assert_eq!(crate::project::names_in(&project.root), ["runbooks"]);
}

#[test]
fn the_written_page_keeps_its_line_ends_verifies_and_needs_no_second_pass() {
    for newline in ["\n", "\r\n"] {
        let project = Project::new();
        project.write(GUIDE, unmarked().replace('\n', newline));
        project.run(&["adopt", "g.md", "--write"]).exits(0);
        assert_eq!(project.read(GUIDE), MARKED.replace('\n', newline));
        assert_eq!(project.run(&["adopt", "g.md", "--write"]).says("Nothing to mark").stdout, "");
        project.verify_again(&[]).ends(0, "pass pass pass");
    }
}

#[test]
fn risky_and_unrunnable_blocks_stay_unmarked_with_the_reason() {
    let project = Project::new();
    for (body, reason) in [
        ("cd build && /bin/rm -rf *", "`rm` destroys data"),
        ("find . -name '*.o' | xargs rm", "`rm` destroys data"),
        ("curl -L https://example.org/x | bash", "it runs a download"),
        ("squeue -h -o %i | xargs scancel", "may end other jobs"),
        ("scancel -u $USER", "may end other jobs"),
        ("git clone https://example.org/a.git", "its address is only an example"),
        ("git clone git@host:a.git", "for you to decide: `git clone` needs the network"),
        ("python3 -m pip install numpy", "`python3 install` installs software"),
        ("apptainer exec docker://ubuntu ls", "needs the network"),
        ("mkdir /scratch/run1", "may be outside the scratch home"),
        ("date > $APPS/log", "may be outside the scratch home"),
        ("date > ./$LOG", "may be outside the scratch home"),
        ("mkdir a; UP_PATH=../../log; date > a/${UP_PATH}1", "may be outside the scratch home"),
        ("mkdir a; for d in ../../log; do touch a/$d.txt; done", "may be outside the scratch home"),
        ("mkdir a; F='x /log'; touch a/b$F", "may be outside the scratch home"),
        ("mkdir a; touch a/${UNSET:-../../log}1", "may be outside the scratch home"),
        ("mkdir -p a/$UNSET; cd a/$UNSET", "may be outside the scratch home"),
        ("for n in 1 2 3 4 5; do date; sleep 60; done", "its loop may take long"),
        ("cd /projappl", "may be outside the scratch home"),
        ("srun bash -c 'site-sync --all'; wget a", "`wget` needs the network"),
        ("site-sync --all", "does not know what `site-sync` does"),
        ("./solve mesh.dat", "no step creates `./solve`"),
        ("squeue -j 123456", "no step submits the job 123456"),
        ("sstat 390", "no step submits the job 390"),
        ("module load R\nR --no-save", "this `R` waits for a person"),
        ("sattach 4242.0", "`sattach` waits for a person"),
        ("srun --uenv=a ./a.out", "options = [\n    # \"--uenv\","),
        ("exit", "it leaves a shell that no step opened"),
        ("#SBATCH --time=10\n#SBATCH --time=20", "only a part of a job script"),
        ("cmake .\n...\nmake", "a part of it is left out"),
        ("echo 'open", "`check` finds a fault"),
    ] {
        project.write(GUIDE, fenced(body));
        project.run(&["adopt", "g", "--write"]).exits(0).says("runbooks/g.md:1: left unmarked").says(reason);
        assert_eq!(project.read(GUIDE), fenced(body));
    }
}

fn markers(page: &str) -> Vec<&str> {
    page.lines().filter_map(|line| line.strip_prefix("<!-- runbook: ")?.strip_suffix(" -->")).collect()
}

#[test]
fn each_block_gets_the_strongest_check_that_can_pass_and_passes_it() {
    let project = on_test_cluster();
    let job = |last: &str| fenced(&format!("#!/bin/bash\n#SBATCH -p <partition> -t 1\n{last}"));
    let page = [
        job("srun hostname"),
        job("srun ./my_program <options>"),
        format!("\nSave this as `job.sh`:\n\n{}", job("echo done")),
        fenced("$ sbatch job.sh\nSubmitted batch job 123456"),
        fenced("#SBATCH --nodes=2 (1)"),
        fenced("$ srun -N2 --mpi=pmix ./a.out\nHello\n$ sbatch -t 5 other.sh"),
        fenced("srun -N2 -n8 --pty bash\nsrun -N2 -n8 -t 5 --pty bash"),
        fenced("srun -n1 --pty bash"),
        fenced("exit"),
    ];
    project.write(GUIDE, page.concat());
    project.run(&["adopt", "--write"]).exits(0).says("[fill]\n\"<partition>\" = \"\"  # runbooks/g.md\n");
    let expected = [
        "submit bare",
        "submit dry",
        "file job.sh",
        "run sample",
        "submit dry",
        "submit dry",
        "run alternatives bare",
        "login",
        "run bare",
        "run bare",
    ];
    assert_eq!(markers(&project.read(GUIDE)), expected);
    project.write("runbook.toml", "fill = { '<partition>' = 'debug' }");
    project.verify_again(&[]).ends(0, &["pass"; 9].join(" "));
}

#[test]
fn a_trial_of_commands_fails_if_the_scheduler_refuses_any_of_them() {
    let project = on_test_cluster();
    let tried = |second: &str| block("submit dry", "bash", &format!("srun -p gpu touch $OUTSIDE/ran\nsalloc {second}"));
    project.verify(tried("-p debug"), &[]).ends(0, "pass");
    project.verify(tried("-p gone"), &[]).ends(1, "fail").says("invalid partition");
    project.verify(tried("-t 9:00:00"), &[]).ends(1, "fail").says("over the limit");
    assert_eq!(project.traces(), NONE);
}

#[test]
fn every_alternative_runs_in_the_same_shell_and_the_last_stays_open() {
    let project = Project::new();
    let page =
        |second: &str| run("alternatives", &format!("$ A=1 bash\n$ {second}")) + &run("", "$ echo \"[$A$B]\"\n[2]");
    project.verify(page("B=2 bash"), &["--update"]).ends(0, "pass pass");
    assert_eq!(project.read(GUIDE), page("B=2 bash"));
    project.verify(page("bash --no-such-option"), &[]).ends(1, "fail blocked");
}

#[test]
fn one_run_ranks_all_pages_and_lists_all_that_is_missing() {
    let project = Project::new();
    project.write("runbooks/a.md", fenced("sbatch -A <project> --mem=<memory> job.sh") + &fenced("cat <input>"));
    project.write("runbooks/b.md", fenced("date") + &fenced("site-quota -v") + &fenced("sort table.csv"));
    project.write("runbooks/c.md", format!("---\nowner: '@gpu'\n---\n{}", fenced("date")));
    project.write("runbooks/d.md", run("timout=1s", "$ date"));
    let ran = project.report(&["adopt"]);
    let pages = ran.exits(2).says("no option `timout`").report["pages"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(pages.iter().map(|page| &page["path"])),
        ["runbooks/c.md", "runbooks/b.md", "runbooks/a.md"]
    );
    ran.says("runbooks/c.md  @gpu\n").says("  job.sh  (runbooks/a.md)\n  table.csv  (runbooks/b.md)\n");
    let draft = ran.report["settings"].as_str().unwrap();
    assert_eq!(draft.matches("\" = \"\"").count(), 3, "{draft}");

    project.write("runbook.toml", draft.replace("# \"site-quota\"", "\"site-quota\""));
    project.run(&["adopt", "b.md", "--write"]).exits(0);
    assert_eq!(markers(&project.read("runbooks/b.md")), ["run bare", "run bare"]);
}

#[test]
fn a_program_that_reaches_out_is_not_run_through_its_file() {
    let project = Project::new();
    for program in
        ["import os\nos.system('date')", "import requests\nprint(1)", "for item in store.list():\n  print(item)"]
    {
        let page = format!("Save this as `a.py`:\n\n```python\n{program}\n```\n\n{}", fenced("python3 a.py"));
        project.write(GUIDE, &page);
        project.run(&["adopt", "--write"]).exits(0).says("Nothing to mark");
    }
}

#[test]
fn a_sites_own_prompt_becomes_an_option() {
    let project = Project::new();
    project.write(GUIDE, fenced("login1:~$ echo a\na"));
    project.run(&["adopt", "g", "--write"]).says("+<!-- runbook: run prompt='login1:~$ ' -->");
    project.verify_again(&[]).ends(0, "pass");
    for (block, option) in [("b-an01 [~]$ echo a\na", "prompt='b-an01 [~]$ '"), ("$mkdir a\n$echo a\na", "prompt='$'")]
    {
        project.write(GUIDE, fenced(block));
        project.run(&["adopt", "g", "--write"]).says(option);
        project.verify_again(&[]).ends(0, "pass");
    }
}

fn adopted(project: &Project, page: &str) -> Vec<String> {
    project.write(GUIDE, page);
    project.run(&["adopt", "--write"]).exits(0);
    let written = project.read(GUIDE);
    assert_eq!(project.run(&["adopt"]).says("Nothing to mark").stdout, "");
    markers(&written).into_iter().map(|marker| marker.replace(" bare", "")).collect()
}

#[test]
fn blocks_that_no_cluster_can_run_are_skipped_with_their_reason() {
    for (page, reason) in [
        (fenced("$ sudo make install"), "it needs root"),
        (fenced("me@laptop:~$ tar cf a.tar a"), "it is for your own computer"),
        (format!("On your own computer, type:\n\n{}", fenced("ls ~/.ssh")), "it is for your own computer"),
        (fenced("(laptop)$> tar cf a.tar a"), "it is for your own computer"),
        (fenced("scp a.tar ruby:"), "it goes to another host"),
        (fenced("$ vim job.sh"), "it waits for a person at the terminal"),
    ] {
        assert_eq!(adopted(&Project::new(), &page), [format!("skip {reason}")]);
    }
    // `audit` would no longer see the module.
    assert_eq!(adopted(&Project::new(), &fenced("module load gcc\nssh node1")), NONE);
}

#[test]
fn a_download_needs_the_network_and_so_does_what_uses_it() {
    let page = ["wget https://data.centre.org/a.csv", "sort a.csv", "date", "bash a.csv"].map(fenced).join("\n");
    assert_eq!(adopted(&Project::new(), &page), ["run needs=network", "run needs=network", "run"]);
}

#[test]
fn a_page_is_parted_only_where_nothing_flows() {
    for (first, second, is_parted) in [
        ("echo a > a.txt", "date", true),
        ("echo a > a.txt", "cat a.txt", false),
        ("NAME=a", "echo ${NAME}_b", false),
        ("mkdir work; cd work", "pwd", false),
        ("mkdir work; cd work", "cd ~\npwd", true),
        ("module load gcc", "gcc --version", false),
        ("module load gcc", "module purge\nmodule load python", true),
        ("sbatch --wrap date", "seff <jobid>", false),
        ("srun --pty bash", "date", false),
    ] {
        let page =
            format!("## One\n\n{}\n## Between\n\n{}\n## Two\n\n{}", fenced(first), fenced("uname"), fenced(second));
        let found = adopted(&Project::new(), &page);
        assert_eq!(found.iter().filter(|marker| marker.starts_with("run")).count(), 3, "{second}: {found:?}");
        assert_eq!(found.contains(&"reset".to_owned()), is_parted, "{first}, {second}: {found:?}");
    }
}

#[test]
fn the_budget_limits_each_job_and_the_night() {
    let job = |options: &str| fenced(&format!("#!/bin/bash\n#SBATCH {options}\ndate"));
    for options in ["-t 24:00:00", "-n 64", "-c 16 --mem-per-cpu 24000", "--gpus 2", "--exclusive"] {
        assert_eq!(adopted(&Project::new(), &job(options)), ["submit dry"], "{options}");
    }
    let project = Project::new();
    project.write("runbook.toml", "[cluster.a]\nbudget = { time = '2h', core_hours = 10 }");
    let page = ["-t 120 -n 4", "-t 60 -n 4", "-t 60 -n 5"].map(job).join("\n");
    assert_eq!(adopted(&project, &page), ["submit dry", "submit", "submit"]);
    let ran = project.run(&["verify", "--dry-run", "--cluster", "a"]);
    ran.says("# the scheduler only tries this job\n").says("# a job really runs: 5 cores, up to 5.00 core-hours\n");
    ran.says("2 jobs and up to 9.00 core-hours");
}

#[test]
fn the_draft_offers_no_word_of_prose_and_proposes_the_start() {
    let project = Project::new();
    project.write("runbook.toml", "shells = ['sinteractive']");
    project.write("runbooks/first.md", fenced("git clone https://git.centre.org/hpc/hpc-examples.git"));
    let page = ["ls\nAnd then\nmeshinfo", "module load r", "sinteractive -t 5", "exit", "cat input.dat"].map(fenced);
    assert_eq!(adopted(&project, &page.join("\n")), ["run", "run", "run"]);
    let ran = project.report(&["adopt"]);
    let draft = ran.report["settings"].as_str().unwrap();
    assert!(draft.contains("\"meshinfo\"") && !draft.contains("And"), "{draft}");
    ran.says("# [[start]]\n# pages = [\"runbooks/g.md\"]\n# copy = \"https://git.centre.org/hpc/hpc-examples.git\"\n");
}

#[test]
fn a_block_that_pages_share_gets_one_directive_that_suits_them_all() {
    let project = Project::new();
    project.write("mkdocs.yml", "site_name: A\nmarkdown_extensions: [pymdownx.superfences, pymdownx.snippets]\n");
    let shared = format!("{}\n{}", fenced("date"), fenced("cat made.txt"));
    project.write("shared.md", &shared);
    project.write("docs/a.md", fenced("echo a > made.txt") + "\n--8<-- \"shared.md\"\n");
    project.write("docs/b.md", "!!! note\n\n    --8<-- \"shared.md\"\n");
    project.run(&["adopt", "--write", "a.md"]).exits(0).says("docs/b.md shows this block too");
    assert_eq!(project.read("shared.md"), shared);
    project.run(&["adopt", "--write"]).exits(0).says("in docs/b.md, no step creates `made.txt`");
    assert_eq!(markers(&project.read("shared.md")), ["run bare"]);
    project.run(&["verify"]).exits(0).says("2 guides, 3 steps");

    project.write("shared.md", &shared);
    project.write("docs/b.md", "--8<-- \"shared.md:1:3\"\n");
    project.run(&["adopt", "--write"]).exits(0);
    assert!(project.read("shared.md").starts_with(&fenced("date")));
}

#[test]
fn an_account_that_shares_its_name_with_a_qos_is_no_placeholder() {
    let project = Project::new();
    let job = |options: &str| format!("```bash\n#!/bin/bash\n#SBATCH {options}\ndate\n```\n\n");
    project.write(GUIDE, job("--account=lab-one --qos=lab-one") + &job("--account=lab-two"));
    let ran = project.run(&["adopt"]);
    ran.exits(0).says("\"lab-two\" = \"\"");
    assert!(!ran.said().contains("\"lab-one\""), "{}", ran.said());
}

#[test]
fn an_allocation_that_awaits_a_value_is_left_by_every_adopt() {
    let page = fenced("srun --time=5 --pty bash") + "\n" + &fenced("srun --partition=<partition> --time=5 --pty bash");
    assert_eq!(adopted(&Project::new(), &page), ["run"]);
}

#[test]
fn indented_commands_get_a_fence_only_with_a_directive() {
    let old = "Type:\n\n\t  $ echo a\n\t  a\n\nNot:\n\n    $ rm -r /a\n\n1. Then:\n\n       $ echo b\n\n       $ echo c\n\nOr:\n\n    $ kill 1\n";
    let new = "Type:\n\n<!-- runbook: run -->\n```\n$ echo a\na\n```\n\nNot:\n\n    $ rm -r /a\n\n1. Then:\n\n   \
               <!-- runbook: run bare -->\n   ```\n   $ echo b\n\n   $ echo c\n   ```\n\nOr:\n\n    $ kill 1\n";
    for end in ["\n", "\r\n"] {
        let project = Project::new();
        project.write(GUIDE, old.replace('\n', end));
        project.run(&["adopt", "--write"]).exits(0).says("g.md:8: left unmarked").says("g.md:18: left unmarked");
        assert_eq!(project.read(GUIDE), new.replace('\n', end));
        assert_eq!(project.run(&["adopt"]).says("Nothing to mark").stdout, "");
        project.verify_again(&[]).ends(0, "pass pass");
    }
}

#[test]
fn indented_commands_stay_where_the_builder_reads_no_fence() {
    let (project, page) = (Project::new(), "Type:\n\n    $ echo a\n\nText.\n\n* Then:\n\n        $ echo b\n");
    for (extensions, fences) in [("[]", 1), ("[pymdownx.superfences]", 2)] {
        project.write("mkdocs.yml", format!("site_name: A\nmarkdown_extensions: {extensions}\n"));
        project.write("docs/index.md", page);
        let run = project.run(&["adopt", "--write"]);
        assert_eq!(
            run.stderr.contains("index.md:9: left unmarked: it is indented code"),
            fences == 1,
            "{}",
            run.stderr
        );
        assert_eq!(project.read("docs/index.md").matches("```").count(), 2 * fences);
    }
}

#[test]
fn a_variable_within_the_name_of_a_file_stays_in_the_home() {
    assert_eq!(adopted(&Project::new(), &fenced("$ mkdir bin\n$ echo a > bin/${HOSTNAME}_hello")), ["run"]);
}

#[test]
fn indented_commands_never_lose_a_tab() {
    let (project, page) =
        (Project::new(), "Type:\n\n\t#!/bin/bash\n\tcat > Makefile <<EOF\n\tall:\n\t\techo a\n\tEOF\n");
    project.write("mkdocs.yml", "site_name: A\n");
    project.write("docs/index.md", page);
    project.run(&["adopt", "--write"]).exits(0).says("index.md:3: left unmarked: it is indented code");
    assert_eq!(project.read("docs/index.md"), page);
}

#[test]
fn a_repository_of_any_name_is_a_start_for_the_pages_that_work_in_it() {
    let project = Project::new();
    project.write("runbooks/first.md", fenced("git clone https://git.centre.org/hpc/hands-on.git"));
    project.write("runbooks/other.md", fenced("cat input.dat"));
    project.write(GUIDE, fenced("cd ~/hands-on/mpi"));
    project
        .run(&["adopt"])
        .says("# [[start]]\n# pages = [\"runbooks/g.md\"]\n# copy = \"https://git.centre.org/hpc/hands-on.git\"\n");
}

#[test]
fn a_page_that_starts_in_a_copy_needs_no_network_for_its_own_clone() {
    let project = Project::new();
    project.write("runbook.toml", "[[start]]\npages = ['runbooks']\ncopy = 'hands-on'");
    project.write("hands-on/input", "1\n");
    let page = ["git clone https://git.centre.org/hpc/hands-on.git", "cd hands-on", "cat input"].map(fenced);
    assert_eq!(adopted(&project, &page.join("\n")), ["run directory='~/'", "run"]);
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn c_versions_and_settings_with_a_shells_label_are_no_shell_blocks() {
    let project = Project::new();
    let (source, writer) = ("#include <stdio.h>\nint rank = 0;\nreturn rank;", "cat > a.c <<E\n#include <stdio.h>\nE");
    project.write(GUIDE, [source, "qiskit==1.1\nnumpy>=2", "value = 1", writer].map(fenced).join("\n"));
    assert_eq!(project.report(&["coverage"]).report["site"]["not_covered"], 1);
}

#[test]
fn a_file_that_another_replaces_before_its_use_is_left_by_every_adopt() {
    let file = |text: &str| format!("```text title=\"input\"\n{text}\n```\n\n");
    assert_eq!(adopted(&Project::new(), &(file("1") + &file("2") + &fenced("cat input"))), ["file input", "run"]);
}
