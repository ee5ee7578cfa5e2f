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

#[test]
fn a_variable_that_only_python_defines_is_never_run_as_typed() {
    let project = mkdocs();
    project.write("main.py", "def define_env(env):\n    env.variables['gcc'] = newest()\n");
    project.write("docs/a.md", run("", "touch $OUTSIDE/ran {{ gcc }}"));
    project.run(&["verify", "a.md"]).exits(2).says("docs/a.md:3");
    assert_eq!(project.traces(), [""; 0]);
}

fn sphinx(settings: &str) -> Project {
    let project = Project::new();
    project.write("docs/conf.py", settings);
    project
}

#[test]
fn sphinxs_substitutions_are_filled_in_where_a_block_takes_them() {
    let project = sphinx(
        "rst_prolog = \"\"\"\n.. |gcc| replace:: 12.3\n\"\"\"\n\
         myst_substitutions = {\n  # A remark with a }\n  'inner': {'gcc': '1'},\n  'gcc': \"13.1\",\n  'mpi': '4'}\n",
    );
    let rst = |option: &str, output: &str| {
        format!(".. runbook: run\n\n.. code-block:: console\n{option}\n   $ echo '|gcc| |mpi|'\n   {output}\n\n")
    };
    let rst = |output: &str| {
        ".. |mpi| replace:: 5.0\n\n".to_owned() + &rst("   :substitutions:\n", output) + &rst("", "|gcc| |mpi|")
    };
    let myst = |output: &str| {
        let block =
            format!("```{{code-block}} console\n:substitutions:\n\n$ echo '{{{{gcc}}}} |mpi|'\n{output}\n```\n");
        format!("---\nmyst:\n  substitutions:\n    mpi: new\n---\n\n% runbook: run\n{block}")
    };
    project.write("docs/a.rst", rst("old"));
    project.write("docs/b.md", myst("old"));
    project.run(&["verify", "--update"]).exits(0);
    assert_eq!([project.read("docs/a.rst"), project.read("docs/b.md")], [rst("12.3 5.0"), myst("13.1 new")]);
}

#[test]
fn a_block_that_only_sphinx_could_fill_in_is_refused() {
    let computed =
        "substitutions_default_enabled = True\nrst_prolog = f\"\"\"\n.. |gcc| replace:: {newest()}\n\"\"\"\n";
    for (settings, word, cause) in [
        (computed, "'|gcc|'", "one of its substitutions has no plain value"),
        ("def setup(app):\n    app.connect('source-read', render)\n", "{{ gcc }}", "a hook in conf.py may fill in"),
    ] {
        let project = sphinx(settings);
        project
            .write("docs/a.rst", format!(".. runbook: run\n\n.. code-block:: bash\n\n   touch $OUTSIDE/ran {word}\n"));
        project.run(&["verify"]).exits(2).says(cause);
        assert_eq!(project.traces(), [""; 0]);
    }
}
