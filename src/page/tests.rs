//! What each format's reader finds in a page, and which misplaced directives it refuses.

use std::fs;

use indoc::indoc;
use tempfile::TempDir;

use super::{Block, Parsed, Source};
use crate::config::Config;
use crate::guide::Guide;

/// A Sphinx project in `docs/`, with these files.
fn project(files: &[(&str, &str)]) -> (TempDir, Config) {
    let top = TempDir::new().unwrap();
    for (path, text) in files.iter().chain(&[("conf.py", "")]) {
        let file = top.path().join("docs").join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let config = Config::load(top.path()).unwrap();
    (top, config)
}

fn parse(config: &Config, name: &str, text: &str) -> Parsed {
    Parsed::of(config, Source::new(&format!("docs/{name}"), text)).unwrap()
}

/// Each block but prose, in a few words.
fn describe(page: &Parsed) -> Vec<String> {
    let describe = |block: &Block| match block {
        Block::Heading { level } => Some(format!("h{level}")),
        Block::Comment { text, .. } => Some(format!("({})", text.trim())),
        Block::Fence(fence) => Some(format!("{}: {}", fence.language, fence.text().trim_end())),
        Block::Indented(fence) => Some(format!("indented: {}", fence.text().trim_end())),
        Block::TabStart { title } => Some(format!("tab {title}")),
        Block::TabEnd => Some("end".to_owned()),
        Block::Broken(error) | Block::Misplaced(error) => Some(error.message.clone()),
        Block::Prose => None,
    };
    page.blocks.iter().filter_map(describe).collect()
}

/// The page must read the same with every kind of line end.
#[track_caller]
fn assert_outline(name: &str, text: &str, expected: &[&str]) {
    let (_top, config) = project(&[]);
    for newline in ["\n", "\r\n", "\r"] {
        assert_eq!(describe(&parse(&config, name, &text.replace('\n', newline))), expected, "{newline:?}");
    }
}

#[test]
fn every_kind_of_block_in_restructuredtext_is_found() {
    let page = indoc! {"
        =====
        Title
        =====

        One
        ---

        A paragraph
        of two lines::

            a
              b\tc

        .. highlight:: Bash

        ::

          d

        Quoted::

        $ e
        $ f

        >>> g
        1

        .. sourcecode:: c
           :caption: A long
              title
           :dedent:

              h

        Not code\\::

            i

        A term::
            j

        .. A comment::

           k

        .. raw:: html

           l::

              m
    "};
    assert_outline(
        "g.rst",
        page,
        &["h1", "h2", ": a\n  b c", "bash: d", "bash: $ e\n$ f", "pycon: >>> g\n1", "c: h", "(A comment::)"],
    );
}

#[test]
fn blocks_are_found_in_every_container_of_restructuredtext() {
    let page = indoc! {"
        #. - Nested::

               a

        :Field: Its text
           goes on::

              b

        -x, --long  An option::

                        c

                    More.

        .. note:: On the line::

              d

           More.

        .. [1] A footnote.

           .. code:: sh

              e

        .. tab-set::

           .. tab-item:: Ruby
              :sync: ruby

              .. code-block::

                 f

        .. tabs::

           .. runbook: run

           .. code-tab:: bash Owens

              g

        +------+-----------+
        | Cell | Run::     |
        |      |           |
        |      |    h      |
        +------+-----------+
    "};
    let expected = [
        ": a",
        ": b",
        ": c",
        ": d",
        "sh: e",
        "tab Ruby",
        ": f",
        "end",
        "tab Owens",
        "(runbook: run)",
        "bash: g",
        "end",
        ": h",
    ];
    assert_outline("g.rst", page, &expected);
}

#[test]
fn blocks_are_found_in_every_container_of_myst() {
    let page = indoc! {"
        ---
        title: x
        ---
        Title
        =====
        - Item
        lazy
          % runbook: run
          ```sh
          a
          ```

        > 1. ~~~
        >    b
        >    ~~~

        ::::{tab-set}
        :::{tab-item} Ruby
        :sync: ruby
        <!-- runbook:
             run -->
        ```{code-block} console
        ---
        caption: One
        ---
        c
        ```
        :::
        ::::

        ```{eval-rst}
        .. code-block:: c

           d
        ```

        <div>
        ```
        no code
        ```
        </div>

            e

        ````{raw} html
        ```
        no code
        ```
        ````
    "};
    let expected = [
        "h1",
        "(runbook: run)",
        "sh: a",
        ": b",
        "tab Ruby",
        "(runbook:\nrun)",
        "console: c",
        "end",
        "c: d",
        "indented: e",
    ];
    assert_outline("g.md", page, &expected);
}

#[test]
fn indentation_makes_no_code_in_mdx() {
    let page = indoc! {r#"
        import Tabs from '@theme/Tabs';

        <Tabs
          values={[{label: '>', value: 'a'}]}>
            <TabItem value="a" label="Ruby">
                {/* runbook: run */}
                ```bash title="a.sh"
                  a
                ```
            </TabItem><TabItem value='b'>Text</TabItem>
        </Tabs>

            ## Prose

        :::note
        ~~~
        b
               ~~~
        :::
    "#};
    assert_outline("g.mdx", page, &["tab Ruby", "(runbook: run)", "bash:   a", "end", "tab b", "end", "h2", ": b"]);
}

#[test]
fn an_include_shows_what_its_options_select() {
    let script = "#!/bin/bash\n# start\n  one\n  two\n# end\n@cached\ndef f():\n    pass\n\nlast\n";
    let (_top, config) = project(&[("job.sh", script), ("part.inc", "A::\n\n  a\n\nB::\n\n  b\n")]);
    let cases = [
        (".. literalinclude:: /job.sh\n   :lines: 1, 3-4", ": #!/bin/bash\n  one\n  two"),
        (".. literalinclude:: ../job.sh\n   :start-after: start\n   :end-before: end\n   :dedent:", ": one\ntwo"),
        (
            ".. literalinclude:: /job.sh\n   :start-at: one\n   :end-at: two\n   :dedent: 1\n   :prepend: x",
            ": x\n one\n two",
        ),
        (".. literalinclude:: /job.sh\n   :pyobject: f\n   :language: Python", "python: @cached\ndef f():\n    pass"),
        (".. include:: /job.sh\n   :code: sh\n   :start-line: -1", "sh: last"),
        (".. include:: /part.inc\n   :start-after: a", ": b"),
        (".. literalinclude:: /job.sh\n   :start-at: gone", "the included file does not hold `gone`"),
        (".. literalinclude:: ../../../x", "`../../../x` is outside the project"),
    ];
    for (text, expected) in cases {
        assert_eq!(describe(&parse(&config, "jobs/g.rst", text)), [expected], "{text}");
    }
    let page = parse(&config, "g.md", "```{literalinclude} job.sh\n:lines: \"3\"\n```\n");
    let Block::Fence(fence) = &page.blocks[0] else { panic!("no block") };
    let place = page.source.place(fence.lines[0].span.clone());
    assert_eq!((place.path.as_str(), place.line), ("docs/job.sh", 3));
}

#[test]
fn a_misplaced_directive_is_an_error_on_its_own_line() {
    let cases = [
        ("g.rst", "Run::\n\n   .. runbook: run\n\n   $ ls\n", 3, "is inside a code block"),
        ("g.rst", "Run::\n\n.. runbook: run\n\n   $ ls\n", 3, "between `::` and its block"),
        ("g.rst", ".. runbook: run\n\n   .. code:: sh\n\n      ls\n", 1, "swallows the indented lines"),
        ("g.rst", "- One\n\n.. runbook: run\n\n- Two::\n\n     ls\n", 3, "splits a list"),
        ("g.rst", ".. _name:\n\n.. runbook: run\n\n::\n\n  ls\n", 3, "would take the label"),
        ("g.rst", ".. runbook: run\nRun::\n\n  ls\n", 1, "no blank line below"),
        ("g.rst", "Text\n.. runbook: run\n\n::\n\n  ls\n", 2, "not read as a comment"),
        ("g.rst", "..runbook: run\n\n::\n\n  ls\n", 1, "not read as a comment"),
        ("g.rst", "<!-- runbook: run -->\n\n::\n\n  ls\n", 1, "not read as a comment"),
        ("g.rst", ".. runbook:: run\n\n::\n\n  ls\n", 1, "two colons"),
        ("g.rst", ".. runbok: run\n\n::\n\n  ls\n", 1, "almost a directive"),
        ("g.rst", ".. tab-item:: A\n   .. runbook: run\n\n   ::\n\n      ls\n", 2, "not read as a comment"),
        ("g.rst", ".. tab-set::\n\n   .. runbook: defaults quiet\n", 3, "cannot hold a comment"),
        (
            "g.rst",
            ".. runbook: run\n\n::\n\n  $ ls\n\n  .. runbook: run\n\n  ::\n\n    ls\n",
            7,
            "is inside a code block",
        ),
        ("g.rst", ".. runbook: run\n\nText.\n\n::\n\n  ls\n", 1, "no code block follows"),
        ("g.rst", ".. runbook: run\n\n::\n\n$ ls\n", 3, "cannot be marked"),
        ("g.rst", ".. runbook: run\n\n.. literalinclude:: gone.sh\n", 3, "cannot read docs/gone.sh"),
        ("g.rst", ".. runbook: run\n\n.. code-block:: sh\n   ls -l\n", 3, "for its language"),
        ("g.md", "(name)=\n% runbook: run\n```\nls\n```\n", 2, "would take the label"),
        ("g.md", "<div>\n% runbook: run\n```\nls\n```\n", 2, "not read as a comment"),
        ("g.md", "```sh\nls\n\n% runbook: run\n```sh\nls\n```\n", 1, "never closed"),
        ("g.md", "<!-- open\n\n% runbook: run\n```sh\nls\n```\n", 3, "not read as a comment"),
        ("g.mdx", "<!-- runbook: run -->\n```\nls\n```\n", 1, "syntax error in MDX"),
        ("g.mdx", "{/* runbook: run }\n```\nls\n```\n", 1, "not read as a comment"),
    ];
    let (_top, config) = project(&[]);
    for (name, text, line, message) in cases {
        let error = Guide::read(&config, &Source::new(&format!("docs/{name}"), text)).expect_err(text);
        assert!(error.message.contains(message) && error.help.is_some(), "{text}\n{error}");
        assert_eq!(error.place.map(|place| place.line), Some(line), "{text}");
    }
}

#[test]
fn an_example_of_a_directive_is_no_error_and_no_step() {
    let (_top, config) = project(&[]);
    for text in ["::\n\n  .. runbook: run\n\n  Run::\n\n    ls\n", ".. code:: rst\n\n   .. runbook: run\n"] {
        assert!(Guide::read(&config, &Source::new("docs/g.rst", text)).unwrap().steps.is_empty());
    }
}

#[test]
fn a_new_directive_goes_where_it_changes_nothing_else() {
    let cases = [
        ("g.rst", "#. Run::\n\n      ls\n", "#. .. runbook: run\n\n   Run::\n\n      ls\n"),
        ("g.rst", ".. _a:\n\n.. code:: sh\n\n   ls\n", ".. runbook: run\n\n.. _a:\n\n.. code:: sh\n\n   ls\n"),
        ("g.rst", ".. tip:: Run::\n\n     ls\n\n  End\n", ".. tip:: .. runbook: run\n\n  Run::\n\n     ls\n\n  End\n"),
        ("g.md", "> - ```sh\n>   ls\n>   ```\n", "> - % runbook: run\n>   ```sh\n>   ls\n>   ```\n"),
        ("g.md", "(a)=\n```{eval-rst}\n::\n\n  ls\n```\n", "% runbook: run\n(a)=\n```{eval-rst}\n::\n\n  ls\n```\n"),
        ("g.mdx", "<A>\n  ```sh\n  ls\n  ```\n</A>\n", "<A>\n  {/* runbook: run */}\n  ```sh\n  ls\n  ```\n</A>\n"),
    ];
    let (_top, config) = project(&[]);
    for (name, before, after) in cases {
        let page = parse(&config, name, before);
        let Some(Block::Fence(fence)) = page.blocks.iter().find(|block| matches!(block, Block::Fence(_))) else {
            panic!("{before}")
        };
        assert_eq!(page.source.edited(vec![page.directive_edit(fence, "run")]).own_text(), after);
        assert_eq!(Guide::read(&config, &Source::new(&page.source.path, after)).unwrap().steps[0].code(), "ls\n");
    }
}

#[test]
fn a_page_past_a_limit_is_refused_by_its_name() {
    let twice = |next: usize| format!(".. include:: {next}.inc\n").repeat(2);
    let files: Vec<(String, String)> = (0..15).map(|number| (format!("{number}.inc"), twice(number + 1))).collect();
    let (_top, config) = project(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
    let cases = [
        ("g.rst", "- ".repeat(200) + "a", "nesting limit of 100"),
        ("g.md", "> ".repeat(200) + "a", "nesting limit of 100"),
        ("g.mdx", "1. ".repeat(200) + "a", "nesting limit of 100"),
        ("g.rst", "\n".repeat(500_001), "limit of 500000 lines"),
        ("g.rst", twice(0), "limit of 10000 includes"),
    ];
    for (name, text, message) in cases {
        let error = Parsed::of(&config, Source::new(&format!("docs/{name}"), text)).err().unwrap();
        assert!(error.message.contains(message), "{error}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]
    /// MyST adds to CommonMark, so on a page without those additions the two readers must find the same code.
    #[test]
    fn myst_and_commonmark_agree_on_plain_markdown(
        lines in proptest::collection::vec("( {0,4}|- |1\\. |  - |     )(```|````sh|~~~|text|# h|<div>|===|)", 1..12),
    ) {
        let (text, config) = (lines.join("\n") + "\n", project(&[]).1);
        let code = |path: &str| {
            let page = Parsed::of(&config, Source::new(path, text.as_str())).unwrap();
            describe(&page).into_iter().filter(|block| block.contains(':')).map(|block| block.replace(' ', "")).collect::<Vec<_>>()
        };
        proptest::prop_assert_eq!(code("docs/g.md"), code("g.md"), "{}", text);
    }
}
