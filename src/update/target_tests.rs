//! Tables and facts from the directive to the new page, in every format, for random clusters and random output.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use tempfile::TempDir;

use crate::config::Config;
use crate::guide::Guide;
use crate::page::Source;
use crate::page::drawing_tests::{Reader, Style, hostile, lines, page, style};
use crate::scheduler::{Nodes, Partition, Qos, Resources};
use crate::update::fuzz::{in_sphinx_project, restated};

/// Where in which kind of page a directive stands.
#[derive(Clone, Copy, Debug)]
struct Setting {
    reader: Reader,
    style: Style,
    container: usize,
    newline: &'static str,
}

fn setting() -> impl Strategy<Value = Setting> {
    let setting = |((reader, style), container, newline)| Setting { reader, style, container, newline };
    (style(), 0..3_usize, select(&["\n", "\r\n"][..])).prop_map(setting)
}

impl Setting {
    /// The text up to the directives, with them; the `body`; and the text after it.
    fn page(self, directives: &[String], body: Vec<String>) -> [String; 3] {
        let [before, body, after] = page(self.reader, self.container, body, self.newline);
        let line = before.split_inclusive('\n').find(|line| line.contains("runbook:")).unwrap();
        let own = String::from_iter(directives.iter().map(|words| line.replace("table a", words)));
        [before.replace(line, &own), body, after]
    }

    fn table(self, rows: &[Vec<String>]) -> Vec<String> {
        lines(self.reader, self.style, &Vec::from_iter(rows.iter().map(|row| row.iter().map(String::as_str).collect())))
    }

    fn in_project<T>(self, work: impl FnOnce(&Config, &str) -> T) -> T {
        static MKDOCS: LazyLock<Config> = LazyLock::new(|| {
            let top = TempDir::new().unwrap();
            std::fs::create_dir(top.path().join("docs")).unwrap();
            std::fs::write(top.path().join("mkdocs.yml"), "site_name: A\nmarkdown_extensions: [admonition]").unwrap();
            Config::load(top.path()).unwrap()
        });
        match self.reader {
            Reader::CommonMark => work(&Config::load("/nonexistent".as_ref()).unwrap(), "g.md"),
            Reader::Python => work(&MKDOCS, "docs/g.md"),
            Reader::Myst => in_sphinx_project(|config| work(config, "g.md")),
            Reader::Mdx => in_sphinx_project(|config| work(config, "g.mdx")),
            Reader::Rst => in_sphinx_project(|config| work(config, "g.rst")),
        }
    }

    /// The page after an update, and what each of its steps then shows. A second update must change nothing.
    fn updated(self, text: &str, cluster: &Resources, outputs: &[String]) -> Result<(String, Vec<Cells>), String> {
        self.in_project(|config, path| {
            let read = |text: &str| {
                Guide::with_includes(config, Source::new(path, text)).unwrap_or_else(|error| panic!("{error}\n{text}"))
            };
            let update = |(source, guide): &(Source, Guide)| restated(config, (source, guide), cluster, outputs);
            let after = read(&update(&read(text)).map_err(|cause| format!("{cause}\n{text}"))?);
            assert_eq!(update(&after).as_ref(), Ok(&after.0.text), "a second update of\n{text}");
            let lone = if self.newline == "\n" { 0 } else { after.0.text.matches('\n').count() };
            assert_eq!(after.0.text.matches('\r').count(), lone);
            let shown = after.1.steps.iter().flat_map(|step| &step.targets).map(|target| target.rows());
            Ok((after.0.text.clone(), shown.collect()))
        })
    }
}

type Cells = Vec<Vec<String>>;

/// A partition, a QOS and a kind of node that have one name: its hours, and how many nodes it has.
type Unit = Option<(u64, u64)>;

const NAMES: [&str; 4] = ["a100", "h200", "l40s", "v100"];

fn units() -> impl Strategy<Value = Vec<Unit>> {
    let rest = prop::collection::vec(prop::option::weighted(0.7, (1..70_u64, 1..3000_u64)), 3);
    ((1..70_u64, 1..3000_u64), rest).prop_map(|(first, rest)| [vec![Some(first)], rest].concat())
}

fn present(units: &[Unit]) -> impl Iterator<Item = (u64, &'static str, u64, u64)> {
    (1..)
        .zip(NAMES)
        .zip(units)
        .filter_map(|((place, name), unit)| unit.map(|(hours, count)| (place, name, hours, count)))
}

fn cluster(units: &[Unit]) -> Resources {
    let mut cluster = Resources::default();
    for (place, name, hours, count) in present(units) {
        let (name, time_limit, cores) = (name.to_owned(), Some(hours * 3600), 16 * place);
        let (partitions, gpus) = ([name.clone()].into(), [(name.clone(), place)].into());
        cluster.nodes.push(Nodes {
            partitions,
            gpus,
            cores,
            cpus: cores,
            memory_mib: cores << 12,
            count,
            ..Nodes::default()
        });
        cluster
            .qos
            .get_or_insert_default()
            .insert(name.clone(), Qos { time_limit, running_jobs: Some(count), ..Qos::default() });
        cluster.partitions.push(Partition { name, time_limit, ..Partition::default() });
    }
    cluster
}

/// The true table, whose third column is its author's.
fn table_of(topic: &str, units: &[Unit]) -> Cells {
    let headings = match topic {
        "partitions" => ["Partition", "Node count", "Use", "Walltime (hours)"],
        "qos" => ["QOS", "Running jobs", "Use", "Walltime (hours)"],
        "nodes" => ["Partition", "Node count", "Use", "Cores/node"],
        _ => ["GPU", "Node count", "Use", "GPUs/node"],
    };
    let row = |(place, name, hours, count): (u64, &str, u64, u64)| {
        let last = match topic {
            "nodes" => 16 * place,
            "gpus" => place,
            _ => hours,
        };
        vec![name.to_owned(), count.to_string(), format!("*é大* own{place}"), last.to_string()]
    };
    [headings.map(String::from).to_vec()].into_iter().chain(present(units).map(row)).collect()
}

fn tidy(text: &str) -> String {
    Vec::from_iter(text.replace('\x1b', " ").split_whitespace()).join(" ")
}

/// What a command may print on one line. It may well be what another fact says.
fn words() -> impl Strategy<Value = String> {
    let hostile = hostile().prop_map(|text| tidy(&text)).prop_filter("no words", |text| !text.is_empty());
    prop_oneof![2 => hostile, 1 => select(&["5", "7", "5 GB", "7 or 5"][..]).prop_map(String::from)]
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn a_table_follows_its_cluster_and_keeps_its_authors_cells(
        setting in setting(),
        topic in select(&["partitions", "qos", "nodes", "gpus"][..]),
        (then, now) in (units(), units()),
    ) {
        let [before, table, after] = setting.page(&[format!("table {topic}")], setting.table(&table_of(topic, &then)));
        let old = [&*before, &table, &after].concat();
        let (new, mut shown) = setting.updated(&old, &cluster(&now), &[]).map_err(TestCaseError::fail)?;
        prop_assert!(new.starts_with(before.trim_end()) && new.ends_with(&after), "{}", new);
        if setting.style == Style::None {
            prop_assert_eq!(shown[0].len(), 1 + present(&now).count());
            return Ok(());
        }
        prop_assert_eq!(&setting.updated(&old, &cluster(&then), &[]).map_err(TestCaseError::fail)?.0, &old);
        let mut expected = table_of(topic, &now);
        for row in &mut expected[1..] {
            let is_old = present(&then).any(|(_, name, ..)| name == row[0]);
            row[2] = if is_old { row[2].replace('*', "") } else { String::new() };
        }
        shown[0][1..].sort();
        prop_assert_eq!(&shown[0], &expected, "{}", new);
        prop_assert_eq!(new.matches("*é大*").count(), expected.iter().filter(|row| row[2].contains("own")).count());
    }

    #[test]
    fn stacked_facts_get_their_own_words(setting in setting(), outputs in prop::collection::vec(words(), 3)) {
        let facts = ["fact 5 nth=1 command=a", "fact \"7\" command=b", "fact '5' command=c nth=2"].map(String::from);
        let cells = [["Name", "Size"], ["5", "x 7"], ["*own*", "5"]].map(|row| row.map(String::from).to_vec());
        let body = match setting.style {
            Style::None => ["It has 5 of *own*, 7", "and then 5 more.", ""].map(String::from).to_vec(),
            _ => setting.table(&cells),
        };
        let [before, body, after] = setting.page(&facts, body);
        let old = [before, body, after.clone()].concat();
        let (new, shown) = setting.updated(&old, &Resources::default(), &outputs).map_err(TestCaseError::fail)?;
        prop_assert_eq!(shown.concat().concat(), outputs, "{}", new);
        prop_assert!(new.contains("*own*") && new.ends_with(&after), "{}", new);
    }

    #[test]
    fn a_fact_in_a_cell_gets_its_words(setting in setting(), outputs in prop::collection::vec(words(), 2)) {
        let cell = |name: &str| setting.reader.own(&format!("<!-- runbook: fact 5 command={name} --> 5 each"));
        let table = match setting.style {
            _ if setting.reader == Reader::Rst => return Ok(()),
            Style::Html => vec![format!("<table><tr><td>A</td><td>B</td></tr><tr><td>{}</td><td>{}</td></tr></table>", cell("a"), cell("b"))],
            _ => vec!["| A | B |".to_owned(), "|---|---|".to_owned(), format!("| {} | {} |", cell("a"), cell("b"))],
        };
        let old = setting.page(&[], [table, vec![String::new()]].concat()).concat();
        let (new, shown) = setting.updated(&old, &Resources::default(), &outputs).map_err(TestCaseError::fail)?;
        prop_assert_eq!(shown.concat().concat(), outputs, "{}", new);
        prop_assert_eq!(new.matches(" each").count(), 2, "{}", new);
    }

    #[test]
    fn output_becomes_a_table_that_reads_as_it(
        setting in setting(),
        rows in (2..4_usize).prop_flat_map(|width| prop::collection::vec(prop::collection::vec(words(), width), 2..5)),
    ) {
        let shown = [["OwnJob", "Headings"], ["1", "2"]].map(|row| row.map(String::from).to_vec());
        let [before, table, after] = setting.page(&["output table".to_owned()], setting.table(&shown));
        let step = if setting.reader == Reader::Rst { ".. runbook: run\n\n::\n\n  a\n\n" } else { "<!-- runbook: run -->\n```sh\na\n```\n\n" };
        let before = setting.reader.own(step).replace('\n', setting.newline) + &before;
        let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
        let output = String::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(quoted)).join(",") + "\n"));
        let old = [&*before, &table, &after].concat();
        let (new, cells) = setting.updated(&old, &Resources::default(), &[output]).map_err(TestCaseError::fail)?;
        let keeps_headings = setting.style != Style::None && rows[0].len() == 2;
        prop_assert_eq!(&cells[0][0], if keeps_headings { &shown[0] } else { &rows[0] }, "{}", new);
        prop_assert_eq!(&cells[0][1..], &rows[1..], "{}", new);
        prop_assert!(new.starts_with(before.trim_end()) && new.ends_with(&after), "{}", new);
    }
}
