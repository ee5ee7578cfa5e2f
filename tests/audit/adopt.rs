use indoc::indoc;

use crate::project::{GUIDE, Project};
use crate::{NONE, fenced};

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
      $ touch $OUTSIDE/ran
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
    ran.says("\n+<!-- runbook: file hello.c -->\n").says("runbooks/g.md:25: left unmarked").says("adds 4 markers");
    assert_eq!(project.read(GUIDE), unmarked());
    assert_eq!(project.traces(), NONE);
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
        ("#SBATCH --time=10", "only a part of a batch script"),
        ("cmake .\n...\nmake", "a part of it is left out"),
        ("echo 'open", "never finished"),
    ] {
        project.write(GUIDE, fenced(body));
        project.run(&["adopt", "g", "--write"]).exits(0).says("runbooks/g.md:1: left unmarked: ").says(reason);
        assert_eq!(project.read(GUIDE), fenced(body));
    }
}

#[test]
fn batch_scripts_are_submitted_once_and_their_placeholders_listed() {
    let project = Project::new();
    project.write("runbook.toml", "fill = { '<queue>' = 'gpu' }");
    let script = fenced("#!/bin/bash\n#SBATCH -A <project> -p <queue>\n./a.out your_input");
    project.write(
        GUIDE,
        format!("{script}\nOr, as `job.sh`:\n\n{script}\n{}", fenced("$ sbatch job.sh\nSubmitted batch job <id>")),
    );
    let ran = project.run(&["adopt", "g"]);
    let added: Vec<&str> = ran.stdout.lines().filter_map(|line| line.strip_prefix("+<!-- runbook: ")).collect();
    assert_eq!(added, ["submit -->", "file job.sh -->", "run -->"]);
    ran.says("[fill]\n\"<project>\" = \"\"\n\"your_input\" = \"\"\n\n");
}

#[test]
fn a_sites_own_prompt_becomes_an_option() {
    let project = Project::new();
    project.write(GUIDE, fenced("login1:~$ echo a\na"));
    project.run(&["adopt", "g", "--write"]).says("+<!-- runbook: run prompt='login1:~$ ' -->");
    project.verify_again(&[]).ends(0, "pass");
}
