//! Tables as centres write them, against a cluster that agrees and against one that has changed.

use std::path::Path;

use indoc::indoc;

use super::{Choice, Topic, listing_of, revise};
use crate::config::Config;
use crate::page::{Block, Parsed, Source};
use crate::scheduler::{Nodes, Partition, Qos, Resources};

fn nodes(partitions: &[&str], count: u64, cores: u64, gib: u64) -> Nodes {
    let partitions = partitions.iter().map(|name| (*name).to_owned()).collect();
    Nodes { partitions, cores, cpus: cores, memory_mib: gib << 10, count, ..Nodes::default() }
}

fn cluster() -> Resources {
    let partition = |name: &str, hours: u64, most_nodes| Partition {
        name: name.to_owned(),
        time_limit: Some(hours * 3600),
        most_nodes,
        ..Partition::default()
    };
    Resources {
        partitions: vec![
            partition("gpu", 72, None),
            partition("long", 336, Some(1)),
            partition("short", 2, Some(26)),
            Partition { is_hidden: true, ..partition("staff", 1, None) },
        ],
        nodes: vec![
            nodes(&["long", "short", "staff"], 1200, 40, 186),
            Nodes { gpus: [("a100_80gb".to_owned(), 4)].into(), ..nodes(&["gpu"], 24, 64, 490) },
            nodes(&["staff"], 2, 8, 16),
        ],
        qos: Some([("normal".to_owned(), Qos { running_jobs: Some(200), ..Qos::default() })].into()),
    }
}

/// The table after an update, and the warnings.
pub fn updated(words: &str, table: &str, resources: &Resources) -> Result<(String, Vec<String>), String> {
    const DIRECTIVE: &str = "<!-- runbook: table -->\n";
    let mut words = words.split(' ');
    let mut choice = Choice::new(Topic::named(words.next().unwrap()).unwrap());
    for word in words {
        let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        assert!(choice.set(name, value).unwrap());
    }
    let config = Config::load(Path::new("/nonexistent")).unwrap();
    let page = Parsed::of(&config, Source::new("page.md", format!("{DIRECTIVE}{table}"))).unwrap();
    let Some(Block::Comment { span, .. }) = page.blocks.first() else { panic!("no directive") };
    let below = page.below(span);
    let revision = revise(&below, &listing_of(resources, &choice)?, &choice)?;
    let text = page.source.edited(below.table_edits(&page.source, &revision.rows).unwrap()).text;
    Ok((text[DIRECTIVE.len()..].trim_start().to_owned(), revision.warnings))
}

/// `before` agrees with the cluster. After the `change`, it becomes `after` and stays so.
#[track_caller]
fn assert_follows(words: &str, before: &str, change: impl Fn(&mut Resources), after: &str) {
    let mut resources = cluster();
    let squeezed = |table: &str| table.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert_eq!(updated(words, before, &resources), Ok((before.to_owned(), Vec::new())));
    change(&mut resources);
    let (new, _) = updated(words, before, &resources).unwrap();
    assert_eq!(squeezed(&new), squeezed(after), "\n{new}");
    assert_eq!(updated(words, &new, &resources).unwrap().0, new);
}

#[test]
fn a_time_keeps_its_authors_form() {
    for (heading, before, after) in [
        ("Time limit", "3 days", "4 days"),
        ("Time limit", "**72 h**[^1]", "**96 h**[^1]"),
        ("Time limit", "72 hours (3 days)", "96 hours"),
        ("Time limit", "72 hours (ask for more)", "96 hours (ask for more)"),
        ("Walltime", "3-00:00:00", "4-00:00:00"),
        ("Walltime", "72:00", "96:00"),
        ("Walltime", "0 - 72 hr", "0 - 96 hr"),
        ("Max walltime (hours)", "72", "96"),
    ] {
        let table = |cell| format!("| Queue | {heading} |\n|---|---|\n| gpu | {cell} |\n");
        let change = |cluster: &mut Resources| cluster.partitions[0].time_limit = Some(96 * 3600);
        assert_follows("partitions listed", &table(before), change, &table(after));
    }
}

#[test]
fn a_column_of_nodes_is_read_by_its_cells() {
    let table =
        |short| format!("| Partition | Nodes | Max CPUs |\n|---|---|---|\n| short | {short} |\n| long | 1 | 40 |\n");
    let change = |cluster: &mut Resources| cluster.partitions[2].most_nodes = Some(30);
    assert_follows("partitions except=gpu", &table("1–26 | 1040"), change, &table("1–30 | 1200"));
    let table = |count| format!("| Partition | Nodes |\n|---|---|\n| short | {count} nodes |\n");
    assert_follows("partitions match=s*", &table("1,200"), |cluster| cluster.nodes[0].count = 1100, &table("1,100"));
}

#[test]
fn a_column_keeps_its_meaning_when_all_its_figures_change() {
    let table = |count| format!("| Name | Nodes | Max nodes |\n|---|---|---|\n| short | {count} | 26 |\n");
    assert_follows("partitions listed", &table(1200), |cluster| cluster.nodes[0].count = 30, &table(30));
    let table = |count| format!("| Name | Nodes |\n|---|---|\n| short | {count} |\n");
    assert_follows("partitions listed", &table(26), |cluster| cluster.partitions[2].most_nodes = Some(52), &table(52));
    let table = |count| format!("| Type | Nodes | Total GPUs |\n|---|---|---|\n| A100 | {count} | {} |\n", 4 * count);
    assert_follows("nodes listed", &table(24), |cluster| cluster.nodes[1].count = 30, &table(30));
    let table = |count| format!("| Nodes | GPUs |\n|---|---|\n| 24 | {count}x NVIDIA A100,<br>80 GB of memory |\n");
    let change = |cluster: &mut Resources| cluster.nodes[1].gpus = [("a100_80gb".to_owned(), 8)].into();
    assert_follows("nodes listed", &table(4), change, &table(8));
}

#[test]
fn a_column_of_resources_is_read_by_the_units_in_its_cells() {
    let table = |most| {
        format!(
            "| Name | Max resources/job |\n|---|---|\n| short | {most} nodes |\n| long | 1 node |\n| gpu | 1 GPU |\n"
        )
    };
    let mut resources = cluster();
    resources.partitions[2].most_nodes = Some(8);
    assert_eq!(updated("partitions listed", &table(26), &resources).unwrap().0, table(8));
}

#[test]
fn rows_of_nodes_are_known_by_their_figures() {
    let before = indoc! {"
        | Name | Nodes | Cores | Memory | GPUs |
        |---|---|---|---|---|
        | Thin | 1200 | 2 x 20 cores @ 2,1 GHz | 192 GB | - |
        | [Fat](fat.md) | 24 | 64 | 0.5 TiB | 4x NVIDIA A100 |
        | **Total** | 1224 | | | |
    "};
    let change = |cluster: &mut Resources| {
        (cluster.nodes[0].cores, cluster.nodes[0].cpus, cluster.nodes[1].count) = (48, 48, 20);
        cluster.nodes[1].gpus = [("a100_80gb".to_owned(), 8)].into();
        cluster.nodes.push(nodes(&["long"], 3, 128, 2000));
    };
    let after = indoc! {"
        | Name | Nodes | Cores | Memory | GPUs |
        |---|---|---|---|---|
        | Thin | 1200 | 2 x 24 cores @ 2,1 GHz | 192 GB | - |
        | [Fat](fat.md) | 20 | 64 | 0.5 TiB | 8x NVIDIA A100 |
        | | 3 | 128 | 1.95 TiB | none |
        | **Total** | 1223 | | | |
    "};
    assert_follows("nodes", before, change, after);
}

#[test]
fn another_model_of_gpu_is_another_row() {
    let before = "| GPU | Nodes | Use |\n|---|---|---|\n| NVIDIA A100 | 24 | Training |\n";
    let change = |cluster: &mut Resources| {
        cluster.nodes.push(Nodes { gpus: [("h100".to_owned(), 8)].into(), ..nodes(&["gpu"], 24, 64, 490) });
    };
    assert_follows("gpus", before, change, &format!("{before}| `h100` | 24 | |\n"));
}

#[test]
fn a_table_may_have_a_column_for_each_partition() {
    let table =
        |time| format!("| | short | long |\n|---|---|---|\n| Time limit | {time} | 14 days |\n| Use | a | b |\n");
    let change = |cluster: &mut Resources| cluster.partitions[2].time_limit = Some(1800);
    assert_follows("partitions listed", &table("2 hours"), change, &table("30 minutes"));
}

#[test]
fn what_the_cluster_cannot_confirm_is_kept_and_named() {
    let table = "| Partition | Nodes | Max CPUs | Max jobs |\n|---|---|---|---|\n| gpu | most | 32 | 10 |\n| long | 1200 | 40 | 1 |\n";
    let warnings = [
        "the cluster cannot confirm the column `Max jobs`",
        "the cluster cannot confirm `most` under `Nodes`, `32` under `Max CPUs`",
    ];
    assert_eq!(
        updated("partitions listed", table, &cluster()),
        Ok((table.to_owned(), warnings.map(String::from).into()))
    );
}

#[test]
fn a_right_cell_stays_though_the_cluster_has_another_figure_for_it() {
    fn gpus(cluster: &mut Resources, name: &str, count: u64) {
        cluster.nodes[1].gpus = [(name.to_owned(), count)].into();
    }
    type Change = fn(&mut Resources);
    let cases: [(&str, &str, &str, Change); 8] = [
        ("partitions match=gpu", "Nodes", "gpu | 24 |\n| Total | 24", |_| ()),
        ("partitions", "Nodes", "gpu | 24 |\n| long | 1200 |\n| short | 1200 |\n| Total | 2424", |_| ()),
        ("partitions except=long", "Nodes", "gpu, short | 1224", |_| ()),
        ("partitions listed", "Time limit", "gpu | 3 days |\n| gpu (with QOS week) | 7 days", |_| ()),
        ("partitions listed", "Memory per CPU", "long | 2.3 GiB", |cluster| cluster.nodes[0].cpus = 80),
        ("partitions listed", "GPUs | Nodes", "gpu | 4 x A100 | 24", |cluster| cluster.nodes[1].gpus.clear()),
        ("partitions listed", "GPUs per node", "gpu | 4 x MI250X", |cluster| gpus(cluster, "mi250", 8)),
        ("partitions listed", "GPUs per node | Nodes", "gpu | 4 x A100 | 24", |cluster| gpus(cluster, "1g.10gb", 28)),
    ];
    for (words, headings, rows, change) in cases {
        let (mut resources, rule) = (cluster(), "---|".repeat(headings.split('|').count()));
        change(&mut resources);
        let table = format!("| Partition | {headings} |\n|---|{rule}\n| {rows} |\n");
        assert_eq!(updated(words, &table, &resources).unwrap().0, table);
    }
}

#[test]
fn a_total_of_some_rows_follows_those_rows() {
    let table = |count| format!("| Partition | Nodes |\n|---|---|\n| gpu | {count} |\n| Total | {count} |\n");
    assert_follows("partitions match=gpu", &table(24), |cluster| cluster.nodes[1].count = 30, &table(30));
}

#[test]
fn a_table_of_another_machine_is_not_emptied() {
    let error = updated("partitions", "| Partition | Nodes |\n|---|---|\n| batch | 7 |\n", &cluster()).unwrap_err();
    assert_eq!(error, "no row of the table is a partition of this cluster; add `cluster=`, or delete the rows");
}

#[test]
fn a_new_table_leaves_out_what_is_hidden_and_columns_that_are_empty() {
    let nodes = updated("nodes", "", &cluster()).unwrap().0;
    assert_eq!(
        nodes,
        indoc! {"
            | Nodes | Cores per node | Memory per node | GPUs per node | Partitions |
            |---|---|---|---|---|
            | 1200 | 40 | 186 GiB | none | `long`, `short` |
            | 24 | 64 | 490 GiB | 4 × a100_80gb | `gpu` |
        "}
    );
    let qos = "| QOS | Max running jobs per user |\n|---|---|\n| `normal` | 200 |\n";
    assert_eq!(updated("qos", "", &cluster()).unwrap().0, qos);
}

#[test]
fn a_limit_of_whole_nodes_stays_if_the_scheduler_sets_none() {
    for (heading, most) in [("Max GPUs", "24"), ("Max CPUs", "128"), ("Nodes", "1 - 6")] {
        let table = format!("| Partition | Time limit | {heading} |\n|---|---|---|\n| gpu | 3 days | {most} |\n");
        let warning = format!("the cluster cannot confirm the column `{heading}`");
        assert_eq!(updated("partitions listed", &table, &cluster()), Ok((table, vec![warning])));
    }
}

#[test]
fn types_of_gpu_with_one_count_give_it_once() {
    let table = |count| format!("| Partition | GPUs per node |\n|---|---|\n| gpu | {count} |\n");
    let change = |cluster: &mut Resources| {
        cluster.nodes[1].gpus = [("a100".to_owned(), 8)].into();
        cluster.nodes.push(Nodes { gpus: [("h100".to_owned(), 8)].into(), ..nodes(&["gpu"], 2, 64, 490) });
    };
    assert_follows("partitions listed", &table(4), change, &table(8));
}
