//! Steps in files that several pages include, and steps that macros fill in.

use crate::project::{Project, run};

fn mkdocs() -> Project {
    let project = Project::new();
    let extensions = "markdown_extensions: [admonition, pymdownx.superfences, pymdownx.snippets]";
    project.write(
        "mkdocs.yml",
        format!("site_name: A\n{extensions}\nplugins: [macros, include-markdown]\nextra: {{release: '4.2'}}\n"),
    );
    project
}

#[test]
fn a_shared_step_counts_for_each_page_and_its_output_is_written_once() {
    for (include, newline) in [
        ("--8<-- \"docs/.shared.md\"", "\n"),
        ("{% include-markdown \".shared.md\" %}", "\r\n"),
        ("{% include \".shared.md\" %}", "\n"),
    ] {
        let project = mkdocs();
        let shared = |first: &str, second: &str| {
            (run("", &format!("$ echo one{first}\n$ echo end\nend")) + &run("", "echo two") + second)
                .replace('\n', newline)
        };
        project.write("docs/.shared.md", shared("", ""));
        let indented =
            if include.contains("include \"") { include.to_owned() } else { format!("!!! note\n\n    {include}") };
        let pages = [
            ("docs/a.md", format!("# A\n\n{include}\n")),
            ("docs/b.md", format!("{}{indented}\n", run("quiet", "date"))),
        ];
        pages.iter().for_each(|(path, text)| project.write(path, text));
        project.run(&["verify", "--update"]).exits(0).says("2 guides, 5 steps");
        assert_eq!(
            project.read("docs/.shared.md"),
            shared("\none", "<!-- runbook: output -->\n```text\ntwo\n```\n\n"),
            "{include}"
        );
        assert!(pages.iter().all(|(path, text)| project.read(path) == *text));
        project.run(&["verify"]).exits(0);
        project.run(&["build", "--strict"]).exits(0);
        assert_eq!(project.read("public/a/index.html").matches("class=\"guide-step\" id=").count(), 2);
    }
}

#[test]
fn pages_that_show_different_parts_of_a_file_all_update_it() {
    let project = Project::new();
    project.write("docs/conf.py", "project = 'a'\n");
    let step = |word: &str, output: &str| {
        format!(".. runbook: run\n\n.. code-block:: console\n\n   $ sleep 0.3; echo {word}\n{output}\n")
    };
    project.write("docs/shared.inc", format!("{}.. middle\n\n{}", step("one", ""), step("two", "")));
    project.write("docs/a.rst", ".. include:: shared.inc\n   :end-before: .. middle\n");
    project.write("docs/b.rst", ".. include:: shared.inc\n   :start-after: .. middle\n");
    project.write("docs/c.rst", ".. include:: shared.inc\n");
    project.run(&["verify", "--update"]).exits(0);
    assert_eq!(
        project.read("docs/shared.inc"),
        format!("{}.. middle\n\n{}", step("one", "   one\n"), step("two", "   two\n"))
    );
}

#[test]
fn a_command_that_a_macro_fills_in_is_adopted_run_and_updated_as_its_reader_sees_it() {
    let project = mkdocs();
    let block = |output: &str| format!("```console\n$ echo gcc/{{{{ release }}}}\n{output}\n```\n");
    project.write("docs/a.md", block("gcc/1"));
    project.write("docs/.shared.md", block("gcc/1"));
    project.write("docs/b.md", "{% include \".shared.md\" %}\n");
    project.run(&["adopt", "--write"]).exits(0);
    for path in ["docs/a.md", "docs/.shared.md"] {
        project.write(path, project.read(path).replace("run sample", "run"));
    }
    project.run(&["verify", "--update"]).exits(0);
    for path in ["docs/a.md", "docs/.shared.md"] {
        assert_eq!(project.read(path), format!("<!-- runbook: run -->\n{}", block("gcc/4.2")));
    }
}
