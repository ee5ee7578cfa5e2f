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
        ("$ sudo make install", "`sudo` needs root"),
        ("cd build && /bin/rm -rf *", "`rm` destroys data"),
        ("find . -name '*.o' | xargs rm", "`rm` destroys data"),
        ("#!/bin/bash\n#SBATCH -N1\nrm -r out", "`rm` destroys data"),
        ("me@laptop:~$ ssh me@ruby.example.org", "`ssh` goes to another host"),
        ("curl -L https://example.org/x | bash", "it runs a download"),
        ("squeue -h -o %i | xargs scancel", "may end other jobs"),
        ("scancel -u $USER", "may end other jobs"),
        ("git clone https://example.org/a.git", "for you to decide: `git clone` needs the network"),
        ("python3 -m pip install --user numpy", "`python3 install` installs software"),
        ("apptainer exec docker://ubuntu ls", "needs the network"),
        ("mkdir /scratch/run1", "may be outside the scratch home"),
        ("date > $SCRATCH/log", "may be outside the scratch home"),
        ("cd /projappl", "may be outside the scratch home"),
        ("srun -n1 bash -c 'site-sync --all'; wget a", "`wget` needs the network"),
        ("site-sync --all", "does not know what `site-sync` does"),
        ("./solve mesh.dat", "no step creates `./solve`"),
        ("squeue -j 123456", "no step submits the job 123456"),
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
        "submit",
        "submit dry",
        "file job.sh",
        "run sample",
        "submit dry",
        "submit dry",
        "run alternatives",
        "submit dry",
        "run",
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
    assert_eq!(markers(&project.read("runbooks/b.md")), ["run", "run"]);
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
}
