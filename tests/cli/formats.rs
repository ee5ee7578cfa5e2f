//! reStructuredText, MyST and MDX through every command, and the status page for other builders.

use indoc::indoc;

use crate::project::{Project, names_in};
use crate::update::updates;

/// Running this `conf.py` would leave a trace.
fn sphinx(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write(
        "docs/conf.py",
        "import os\nopen(os.environ['OUTSIDE'] + '/conf', 'w')\nexclude_patterns = ['drafts']\n",
    );
    files.iter().for_each(|(path, text)| project.write(&format!("docs/{path}"), text));
    project
}

#[test]
fn restructuredtext_is_updated_once_and_keeps_every_other_byte() {
    let page = indoc! {"
        .. runbook: run exact

        Set it::

            $ size=large; printf '%s\\t|\\n' $size
            small

        #. .. runbook: run exact

           .. code:: python

              print('  6 *', 7)

        Not marked::

            $ touch $OUTSIDE/ran
    "};
    let output = "7)\n\n   .. runbook: output\n\n   .. code-block:: text\n\n      6 * 7\n";
    let updated = page.replace("small", "large   |").replace("7)\n", output);
    for save in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let project = sphinx(&[("g.rst", &save(page)), ("drafts/d.rst", page)]);
        let ran = project.report(&["verify"]);
        assert_eq!([0, 1].map(|step| ran.ends(3, "drift pass").step(step)["line"].as_u64()), [Some(1), Some(8)]);
        project.report(&["verify", "g", "--update"]).ends(0, "pass pass");
        assert_eq!(project.read("docs/g.rst"), save(&updated));
        project.report(&["-C", "docs", "verify"]).ends(0, "pass pass");
        assert_eq!(project.traces(), [""; 0]);
    }
}

#[test]
fn a_step_in_an_included_file_runs_goes_stale_and_is_updated_there() {
    let page = "Title\n=====\n\n.. include:: /parts/load.inc\n";
    let part = "Text.\n\n.. runbook: run\n\n::\n\n   $ echo new\n   old\n";
    let project = sphinx(&[("jobs/g.rst", page), ("parts/load.inc", part)]);
    let ran = project.report(&["verify"]);
    assert_eq!(ran.ends(3, "drift").says("docs/parts/load.inc:3").step(0)["line"], 4);
    project.report(&["verify", "--update"]).ends(0, "pass");
    assert_eq!(
        [project.read("docs/jobs/g.rst"), project.read("docs/parts/load.inc")],
        [page, &part.replace("old", "new")]
    );
    project.run(&["status", "--require-fresh"]).exits(0);
    project.write("docs/parts/load.inc", part.replace("echo", "echo very"));
    project.run(&["status", "--require-fresh"]).exits(1).says("stale");
}

#[test]
fn output_goes_into_a_whole_included_file_and_not_into_an_excerpt() {
    let page = "% runbook: run\n```sh\necho new\n```\n% runbook: output\n```{literalinclude} g.out\n```\n";
    let project = sphinx(&[("g.md", &page.replace("g.out\n", "g.out\n:lines: 1\n")), ("g.out", "old\n")]);
    project.run(&["verify", "--update"]).exits(1).says("this output comes from an include");
    project.write("docs/g.md", page);
    project.run(&["verify", "--update"]).exits(0);
    assert_eq!([project.read("docs/g.md"), project.read("docs/g.out")], [page, "new\n"]);
}

#[test]
fn an_error_in_an_included_program_names_that_file_and_line() {
    let page = ".. runbook: run\n\n.. literalinclude:: a.py\n   :language: python\n   :lines: 2-\n";
    let project = sphinx(&[("g.rst", page), ("a.py", "hidden\nx = 1\nraise SystemError\n")]);
    project.report(&["verify"]).ends(1, "fail").says("docs/a.py\", line 3");
}

#[test]
fn a_finding_stands_once_in_the_file_that_holds_it() {
    let project = sphinx(&[
        ("a.rst", "::\n\n   #!/bin/bash\n   #SBATCH --memory=4G\n\n.. literalinclude:: job.sh\n"),
        ("b.md", "(a-label)=\n[Only Sphinx knows this](a-label)\n\n```{literalinclude} job.sh\n:lines: 2-\n```\n"),
        ("job.sh", "#!/bin/bash\n#SBATCH --gpu-per-node=1\ntrue\n"),
    ]);
    let ran = project.report(&["check"]);
    let findings = ran.exits(1).report["findings"].as_array().unwrap();
    let places: Vec<String> =
        findings.iter().map(|finding| format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])).collect();
    assert_eq!(places, ["docs/a.rst:4", "docs/job.sh:2"]);
}

#[test]
fn adopt_writes_each_formats_own_comment() {
    let fence = "```console\n$ echo a\n```\n";
    let project = sphinx(&[
        ("a.rst", "Type::\n\n  $ echo a\n\n.. include:: c.inc\n"),
        ("b.md", fence),
        ("c.inc", "::\n\n  $ ls\n"),
    ]);
    project.run(&["adopt", "--write", "a.rst"]).exits(0);
    assert_eq!(project.read("docs/c.inc"), ".. runbook: run bare\n\n::\n\n  $ ls\n");
    project.run(&["adopt", "--write", "b.md"]).exits(0);
    assert_eq!(project.read("docs/a.rst"), ".. runbook: run bare\n\nType::\n\n  $ echo a\n\n.. include:: c.inc\n");
    assert_eq!(project.read("docs/b.md"), format!("% runbook: run bare\n{fence}"));

    let project = Project::new();
    project.write("docusaurus.config.js", "export default {};\n");
    project.write("docs/g.md", fence);
    project.run(&["adopt", "--write", "g.md"]).exits(0);
    assert_eq!(project.read("docs/g.md"), format!("{{/* runbook: run bare */}}\n{fence}"));
}

#[test]
fn output_cannot_close_a_fence_in_mdx() {
    let project = Project::new();
    project.write("docs/g.mdx", "<A>\n  {/* runbook: run */}\n  ```console\n  $ echo '```'\n  ```\n</A>\n");
    project.report(&["verify", "--update"]).ends(0, "pass");
    let updated = "<A>\n  {/* runbook: run */}\n  ````console\n  $ echo '```'\n      ```\n  ````\n</A>\n";
    assert_eq!(project.read("docs/g.mdx"), updated);
    project.run(&["build"]).exits(0).says("docs/g.mdx is no page of this site");
}

#[test]
fn build_and_serve_name_the_extension_for_restructuredtext() {
    let project = sphinx(&[("index.rst", "Title\n=====\n")]);
    for command in ["build", "serve"] {
        project.run(&[command]).exits(2).says("does not render reStructuredText").says("runbook_docs.sphinx");
    }
    assert!(!project.root.join("public").exists());
}

#[test]
fn the_status_page_and_the_badges_can_be_written_alone() {
    let project = Project::new();
    let step = "<!-- runbook: run -->\n```sh\ntrue\n```\n";
    project.write("content/jobs/_index.md", step);
    project.write("content/jobs/mpi.md", format!("---\ntitle: MPI\nurl: /parallel/\n---\n{step}"));
    project.write("static/status/own.txt", "");
    project.write("hugo.toml", "baseURL = '/'\ntitle = 'Ruby docs'\n");
    project.run(&["verify"]).exits(0);
    project.run(&["build", "--status-only", "--out", "static/status"]).exits(0).says("2 pages");
    let status = project.read("static/status/index.html");
    assert!(status.contains("href=\"../jobs/\"") && status.contains("href=\"../parallel/\">MPI"), "{status}");
    assert!(status.contains("<title>Status · Ruby docs</title>"));
    assert!(project.read("static/status/badges/jobs/mpi.svg").contains("verified"));

    // A badge must not outlive its guide.
    project.write("content/jobs/mpi.md", "# MPI\n");
    project.run(&["build", "--status-only", "--out", "static/status"]).exits(0);
    assert_eq!(names_in(&project.root.join("static/status/badges/jobs")), ["_index.svg"]);
    let names = [".runbook-files", "assets", "badges", "feed.xml", "history", "index.html", "own.txt"];
    assert_eq!(names_in(&project.root.join("static/status")), names);
}

#[test]
fn check_has_no_error_for_what_readers_understand() {
    let page = indoc! {"
        There is no need for `module use/unuse` here.

        ```bash
        module load [PrgEnv-cray, PrgEnv-gnu]
        ```

        ```bash
        do j=2,ny
          d = f(i,j)
        enddo \u{a0}  | enddo
        iter = iter \u{a0}+ 1
        ```

        ```bash
        sName  //String called “Name”
        ```

        :::{note}
        ```
        The directive ends this block.
        :::
    "};
    sphinx(&[("g.md", page)]).run(&["check"]).exits(0).says("0 errors, 1 warning");
}

#[test]
fn the_same_lines_stay_emphasised_in_restructuredtext() {
    let page = indoc! {"
        .. runbook: run

        .. code-block:: console
           :emphasize-lines: 1, 2-

           $ seq 2
           $ true

        .. runbook: run

        .. code-block:: console
           :emphasize-lines: 2

           $ true
           gone

        .. runbook: run

        .. literalinclude:: session.txt
           :emphasize-lines: 2
    "};
    let project = sphinx(&[("session.txt", "$ echo a\n$ true\n")]);
    let updated = page.replace("1, 2-", "1, 4").replace("seq 2\n", "seq 2\n   1\n   2\n").replace("   gone\n", "");
    let updated = updated.replace("   :emphasize-lines: 2\n\n", "\n").replace("lines: 2", "lines: 3");
    updates(&project, "docs/g.rst", page, &updated);
    assert_eq!(project.read("docs/session.txt"), "$ echo a\na\n$ true\n");
}

#[test]
fn the_same_lines_stay_emphasised_in_myst() {
    let page = |line: &str, output: &str| {
        let heads = [
            format!("```{{code-block}} console\n:emphasize-lines: {line}\n"),
            format!("```{{code-block}} console\n---\nemphasize-lines: '{line}'\n---"),
            format!("{{emphasize-lines=\"{line}\"}}\n```console"),
        ];
        String::from_iter(heads.map(|head| format!("% runbook: run\n{head}\n$ echo a\n{output}$ true\n```\n\n")))
    };
    let project = sphinx(&[("conf.py", "extensions = ['myst_parser']\n")]);
    updates(&project, "docs/g.md", &page("2", ""), &page("3", "a\n"));
}
