//! Whatever a command prints, `--update` gives a page with the same steps and that output, and does so only once.

use std::path::Path;

use proptest::prelude::{TestCaseError, any, prop_assert, prop_assert_eq, proptest};
use proptest::sample::select;

use crate::compare::{Rules, agrees};
use crate::config::Config;
use crate::guide::{Guide, Step};
use crate::output::shorten;
use crate::page::Source;
use crate::update::fuzz::{self, in_sphinx_project, updated};

const OUTPUT_LINE: &str = r"( {0,5}|\t)(```+|```sh|~~~|:::+|:::\{note\}|---|===|\$|\$ rm x|> a|% b|>>> c|\.\.\. d|\(gdb\) r|\[u@n ~\]\$ ls|<!-- runbook: run -->|\.\. runbook: run|% runbook: run|\{/\* runbook: run \*/\}|-->|# h|- i|:caption: x|Run::|\.\. note:: n|</TabItem>|a\tb|a\u{2028}b|!!! note|--8<-- 'f'|é|)";

const FENCED: &str = "RUN\n```console\n> a\nold\n\n>>> b\n```\n\nRUN\n~~~bash\nc\n~~~\n\nProse.\n\nRUN\n```sh\nd\n```";
const OF_MYST: &str = "RUN\n```{code-block} console\n:caption: T\n$ e\n```\n\nRUN\n:::{code} sh\nf\n:::\n\nRUN\n```sh\ng\n```\n\
    % runbook: output\n```{code-block}\nold\n```\n\n```{eval-rst}\n.. runbook: run\n\n::\n\n  $ h\n  old\n```\n\n";
const OF_RST: &str = "RUN\n\nType::\n\n    > a\n    old\n\n    >>> b\n\nRUN\n\n.. code-block:: bash\n   :linenos:\n\n   c\n\nProse.\n\n\
    RUN\n\n>>> e\nold\n\nRUN\n\n::\n\n  f\n\n.. runbook: output\n\n.. code-block::\n\n    old\n\n\
    RUN\n\n::\n\n  g\n\n.. runbook: output\n\n::\n\n  old\n\nRUN\n\n.. code:: sh\n\n   d\n\nRUN\n\n::\n\n\t$ h";

/// What opens a container, what its lines start with, and what closes it.
type Container = (&'static str, &'static str, &'static str);

const IN_MARKDOWN: [Container; 4] =
    [("", "", ""), ("", "> ", ""), ("1. Item\n\n", "   ", ""), ("!!! note\n\n", "    ", "")];
const IN_MYST: [Container; 5] = [
    ("", "", ""),
    ("", "> ", ""),
    ("1. Item\n\n", "   ", ""),
    ("````{note}\n", "", "\n````"),
    (":::::{tab-set}\n::::{tab-item} A\n", "", "\n::::\n:::::\n"),
];
const IN_MDX: [Container; 4] = [
    ("", "", ""),
    ("", "> ", ""),
    ("1. Item\n\n", "   ", ""),
    ("<Tabs>\n  <TabItem>\n", "      ", "\n  </TabItem>\n</Tabs>\n"),
];
const IN_RST: [Container; 4] = [
    ("", "", ""),
    ("#. Item\n\n", "   ", "\n\n#. Next\n"),
    (".. note:: Text\n\n", "\t", "\n"),
    (".. tabs::\n\n   .. tab:: A\n\n", "      ", ""),
];

fn page(steps: &str, directive: &str, (opening, prefix, closing): Container, crlf: bool) -> String {
    let steps = steps.replace("RUN", directive);
    let body: Vec<String> = steps.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned()).collect();
    format!("{opening}{}{closing}", body.join("\n")).replace('\n', if crlf { "\r\n" } else { "\n" })
}

/// Each place of a step for output, and whether it is a block of its own.
fn shown(step: &Step) -> Vec<(Vec<&str>, bool)> {
    match &step.output {
        Some(fence) => vec![(fence.lines.iter().map(|line| line.text.as_str()).collect(), true)],
        None => step.commands().iter().map(|command| (step.shown_below(command), false)).collect(),
    }
}

fn check(config: &Config, path: &str, before: &str, printed: &[String]) -> Result<(), TestCaseError> {
    let live: Vec<String> = shorten(&printed.join("\n"), 60).iter().map(|line| line.trim_end().to_owned()).collect();
    let update = |text: &str| {
        let source = Source::new(path, text);
        let guide = Guide::read(config, &source).unwrap_or_else(|error| panic!("{error}\n{text}"));
        (updated(config, &source, &guide, &live).unwrap().text, guide)
    };
    let (after, old) = update(before);
    let (again, new) = update(&after);
    prop_assert_eq!(old.steps.len(), before.matches("runbook: run").count());
    prop_assert!(old.hashes_on("local").eq(new.hashes_on("local")), "{}", after);
    prop_assert_eq!(&again, &after);
    for step in &new.steps {
        for (shown, is_whole) in shown(step) {
            let live = step.as_shown(&live, is_whole);
            let live: Vec<&str> = live.iter().map(String::as_str).collect();
            prop_assert!(agrees(&shown, &live, Rules { exact: true, ..Rules::default() }), "{:?} in\n{}", shown, after);
        }
    }
    prop_assert_eq!(after.matches("\r\n").count(), if before.contains('\r') { after.matches('\n').count() } else { 0 });
    // Only old output goes. MDX may need longer fences, and a `::` block cannot stay if it would be empty.
    let may_go = |line: &str| {
        line.ends_with("old")
            || path.ends_with(".mdx") && (line.contains("```") || line.contains("~~~"))
            || live.is_empty() && (line.trim().is_empty() || line.ends_with("output") || line.trim() == "::")
    };
    let mut remaining = after.lines();
    prop_assert!(
        before.lines().filter(|line| !may_go(line)).all(|line| remaining.any(|kept| kept == line)),
        "{}",
        after
    );
    Ok(())
}

/// Pieces of all three formats, to be joined in any order.
const PIECES: &str = "\n|\n|\n|\n\n|\n\n|\r\n| |   |\t|é|\u{a0}|a|$ ls|::|.. |.. runbook: run\n\n|.. runbook: output\n\n|.. code::|\
    .. code-block:: sh|.. include:: i|.. literalinclude:: c|.. note::|.. tab:: t|.. code-tab:: c|.. _a:|.. [1] |:dedent:|:dedent: 2|\
    :lines: 2-|:start-after: l|:pyobject: f|:literal:|:f: |- |• |#. |1. |-x  |>>> |> |+---+|=== ==|---|```|````|~~~|:::|{eval-rst}|\
    {note}|{code-block}|{literalinclude} c|{include} i|(a)=|[^a]:|% runbook: run\n|% runbook: output\n|{/* runbook: run */}\n|\
    % runbook: table nodes\n|.. runbook: table queues\n\n|% runbook: fact a command=a\n|% runbook: output image=a.png\n|\
    {/*|*/}|<!--|-->|<div>|<TabItem>|</TabItem>|<|`|\0";

fn plain() -> Config {
    Config::load(Path::new("/nonexistent")).unwrap()
}

fn printed() -> impl proptest::strategy::Strategy<Value = Vec<String>> {
    proptest::collection::vec(OUTPUT_LINE, 0..6)
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn in_markdown(printed in printed(), container in select(&IN_MARKDOWN[..]), crlf in any::<bool>()) {
        check(&plain(), "g.md", &page(FENCED, "<!-- runbook: run -->", container, crlf), &printed)?;
    }

    #[test]
    fn in_restructuredtext(printed in printed(), container in select(&IN_RST[..]), crlf in any::<bool>()) {
        check(&plain(), "g.rst", &page(OF_RST, ".. runbook: run", container, crlf), &printed)?;
    }

    #[test]
    fn in_myst(printed in printed(), container in select(&IN_MYST[..]), crlf in any::<bool>()) {
        let page = page(&[OF_MYST, FENCED].concat(), "% runbook: run", container, crlf);
        in_sphinx_project(|config| check(config, "g.md", &page, &printed))?;
    }

    #[test]
    fn no_page_makes_a_reader_or_a_writer_panic(
        pieces in proptest::collection::vec(select(Vec::from_iter(PIECES.split('|').chain(["|"]))), 0..30),
    ) {
        for target in [fuzz::restructuredtext, fuzz::myst, fuzz::mdx] {
            target(pieces.concat().as_bytes());
        }
    }

    #[test]
    fn in_mdx(printed in printed(), container in select(&IN_MDX[..]), crlf in any::<bool>()) {
        check(&plain(), "g.mdx", &page(FENCED, "{/* runbook: run */}", container, crlf), &printed)?;
    }
}
