//! Tables and facts follow a real cluster, and a step's output becomes a table.

use indoc::indoc;

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, block, run};

pub fn table(words: &str) -> String {
    format!("<!-- runbook: table {words} -->\n\n")
}

/// The lines that `--update` takes out of the guide and puts into it. A second update must change nothing.
#[track_caller]
pub fn updated(project: &Project) -> String {
    let before = project.read(GUIDE);
    project.verify_again(&[]).exits(3);
    assert_eq!(project.read(GUIDE), before);
    project.verify_again(&["--update"]).exits(0);
    let after = project.read(GUIDE);
    project.verify_again(&["--update"]).exits(0);
    assert_eq!(project.read(GUIDE), after);
    let only_in = |sign: &str, one: &str, other: &str| -> String {
        one.lines()
            .filter(|line| !other.lines().any(|known| known == *line))
            .map(|line| format!("{sign}{line}\n"))
            .collect()
    };
    only_in("-", &before, &after) + &only_in("+", &after, &before)
}

/// Starts the controller anew with an edited `slurm.conf`. Its nodes need not agree.
fn reconfigure(cluster: &Cluster, script: &str) {
    cluster.ctl("stop", "controller");
    cluster.shell(&format!("sed -i '{script}' \"$SLURM_CONF\""));
    cluster.ctl("start", "controller");
}

#[test]
fn each_kind_of_table_follows_slurm() {
    for version in ["22.05", "26.05"] {
        let cluster = Cluster::with(&[("CLUSTER_ACCOUNTING", "yes"), ("CLUSTER_SLURM", version)]);
        let project = cluster.project();
        cluster.shell("sacctmgr -i add qos week maxwall=7-0 maxjobspu=2 maxtrespu=cpu=2048,node=1024");
        project.write(GUIDE, ["partitions", "nodes", "gpus", "qos"].map(table).concat());
        let first = indoc! {"
            +| Partition | Nodes | Cores per node | Memory per node | GPUs per node | Time limit |
            +|---|---|---|---|---|---|
            +| `debug` | 2 | 4 | 7.8 GiB | none | 30 minutes |
            +| `gpu` | 1 | 4 | 7.8 GiB | 1 | 1 hour |
            +| Nodes | Cores per node | Memory per node | GPUs per node | Features | Partitions |
            +|---|---|---|---|---|---|
            +| 2 | 4 | 7.8 GiB | none | `cpu`, `epyc`, `skylake` | `debug` |
            +| 1 | 4 | 7.8 GiB | 1 | `gpu`, `nvidia` | `gpu` |
            +| GPU type | Nodes | GPUs per node | Total GPUs | Partitions |
            +|---|---|---|---|---|
            +| GPU | 1 | 1 | 1 | `gpu` |
            +| QOS | Time limit | Max running jobs per user | Max nodes per user | Max CPUs per user |
            +|---|---|---|---|---|
            +| `normal` | unlimited | unlimited | unlimited | unlimited |
            +| `week` | 7 days | 2 | 1024 | 2048 |
        "};
        assert_eq!(updated(&project), first, "{version}");

        cluster.occupy_gpu();
        cluster.shell("scontrol update node=node2 state=down reason=broken; scontrol create partition=staff nodes=node1 hidden=yes");
        project.verify_again(&[]).ends(0, "pass pass pass pass");

        cluster.shell(
            "scontrol update partition=debug maxtime=2:00:00; scontrol create partition=all nodes=ALL maxtime=2-0",
        );
        cluster.shell("sacctmgr -i modify qos week set maxwall=5-0; sacctmgr -i add qos high maxjobspu=1");
        let changed = indoc! {"
            -| `debug` | 2 | 4 | 7.8 GiB | none | 30 minutes |
            -| 2 | 4 | 7.8 GiB | none | `cpu`, `epyc`, `skylake` | `debug` |
            -| 1 | 4 | 7.8 GiB | 1 | `gpu`, `nvidia` | `gpu` |
            -| GPU | 1 | 1 | 1 | `gpu` |
            -| `week` | 7 days | 2 | 1024 | 2048 |
            +| `debug` | 2 | 4 | 7.8 GiB | none | 2 hours |
            +| `all` | 3 | 4 | 7.8 GiB | 0 / 1 | 48 hours |
            +| 2 | 4 | 7.8 GiB | none | `cpu`, `epyc`, `skylake` | `all`, `debug` |
            +| 1 | 4 | 7.8 GiB | 1 | `gpu`, `nvidia` | `all`, `gpu` |
            +| GPU | 1 | 1 | 1 | `all`, `gpu` |
            +| `week` | 5 days | 2 | 1024 | 2048 |
            +| `high` | unlimited | 1 | unlimited | unlimited |
        "};
        assert_eq!(updated(&project), changed, "{version}");
    }
}

#[test]
fn a_node_that_changes_gets_a_row_of_its_own() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let rows =
        "| Type | Count | RAM (MB) | GPUs |\n|---|---|---|---|\n| CPU | 2 | 8000 | - |\n| GPU | 1 | 8000 | 1 |\n";
    project.verify(table("nodes") + rows, &[]).ends(0, "pass");
    reconfigure(&cluster, "s/Features=cpu,epyc/& RealMemory=4000/");
    assert_eq!(updated(&project), "-| CPU | 2 | 8000 | - |\n+| CPU | 1 | 8000 | - |\n+|  | 1 | 4000 | none |\n");
}

#[test]
fn a_row_that_has_gone_is_removed_and_named() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let rows = "| Queue | Use | Walltime |\n|---|---|---|\n| debug | *Tests* | 0.5 h |\n";
    project
        .verify(table("partitions listed") + rows + "| old | Big | 1 day |\n", &[])
        .ends(3, "drift")
        .says("would lose the row of `old`");
    project.verify_again(&["--update"]).ends(0, "pass").says(":1: removed the row of `old`");
    assert_eq!(project.read(GUIDE), table("partitions listed") + rows);
}

#[test]
fn a_cluster_that_does_not_answer_empties_no_table_and_blocks_no_step() {
    let cluster = Cluster::up();
    let (project, guide) = (cluster.project(), table("qos") + &table("partitions") + &run("", "$ echo a\na"));
    project.verify(&guide, &["--update"]).ends(4, "unavailable drift pass").says("no accounting");
    cluster.ctl("stop", "controller");
    project.verify_again(&["--update"]).ends(4, "unavailable unavailable pass");
    assert_eq!(project.read(GUIDE), guide);
}

#[test]
fn all_tables_of_a_run_share_one_description() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let requests = |guides: usize| {
        (0..guides)
            .for_each(|number| project.write(&format!("runbooks/{number}.md"), table("partitions") + &table("nodes")));
        cluster.shell("sdiag --reset");
        project.run(&["verify"]).exits(3);
        cluster.shell("sdiag | grep -E 'REQUEST_(NODE|PARTITION)_INFO ' | grep -o 'count:[0-9]*'")
    };
    assert_eq!(requests(1), requests(5));
}

#[test]
fn facts_that_come_to_read_alike_stay_apart() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let page = |debug: &str, gpu: &str, [first, second]: [&str; 2]| {
        format!(
            "<!-- runbook: fact \"{debug}\"{first} from=partitions/debug/time-limit -->\n\
             <!-- runbook: fact \"{gpu}\"{second} from=partitions/gpu/time-limit -->\n\
             Jobs run for **{debug}**, or with a GPU for {gpu}.\n"
        )
    };
    project.verify(page("30 minutes", "1 hour", ["", ""]), &[]).ends(0, "pass pass");
    cluster.shell("scontrol update partition=gpu maxtime=30");
    updated(&project);
    assert_eq!(project.read(GUIDE), page("30 minutes", "30 minutes", [" nth=1", " nth=2"]));
    cluster.shell("scontrol update partition=debug maxtime=5");
    updated(&project);
    assert_eq!(project.read(GUIDE), page("5 minutes", "30 minutes", ["", ""]));
    cluster.shell("scontrol delete partition=gpu");
    project.verify_again(&["--update"]).ends(1, "pass fail").says("the cluster has no partition `gpu`");
    let bare = "<!-- runbook: fact 5 from=partitions/debug/time-limit -->\nJobs run for 5 minutes.\n";
    project.verify(bare, &["--update"]).ends(1, "fail").says("one figure with its unit");
}

#[test]
fn a_fact_in_a_cell_follows_a_command_in_the_guides_shell() {
    let project = Project::new();
    let page = |size: &str| {
        run("", "$ quota='2 TB'")
            + &format!(
                "<!-- runbook: fact \"{size}\" command='echo $quota' -->\n\n| Area | Size |\n|---|---|\n| Home | {size} |\n"
            )
    };
    project.verify(page("2048 GB"), &[]).ends(0, "pass pass");
    project.write(GUIDE, page("1 TB"));
    updated(&project);
    assert_eq!(project.read(GUIDE), page("2 TB"));
}

#[test]
fn a_command_that_gives_no_fact_changes_nothing() {
    let project = Project::new();
    for (command, cause) in
        [("true", "printed nothing"), ("seq 2", "must print one line"), ("echo 7; false", "exited 1")]
    {
        let guide = format!("<!-- runbook: fact 5 command='{command}' -->\nThere are 5.\n");
        project.verify(&guide, &["--update"]).ends(1, "fail").says(cause);
        assert_eq!(project.read(GUIDE), guide);
    }
}

#[test]
fn a_directive_that_cannot_work_is_refused_with_its_cause() {
    let project = Project::new();
    for (words, cause) in [
        ("table", "`table` needs a topic"),
        ("table partition", "did you mean `partitions`?"),
        ("table nodes column=Size", "the form is column='HEADING=>FIELD'"),
        ("table nodes match='['", "`[` is no pattern"),
        ("fact 7 command=true", "lacks the words `7`"),
        ("fact 5 command=true", "has `5` 2 times"),
        ("fact 5 nth=3 command=true", "has `5` 2 times"),
        ("fact 5 nth=1", "needs either `from=` or `command=`"),
        ("fact 5 nth=1 from=partitions/a/timelimit", "did you mean `time-limit`?"),
        ("output table", "no `run` or `submit` step comes before"),
    ] {
        project.verify(format!("<!-- runbook: {words} -->\nIt is 5, or 5.\n"), &[]).exits(2).says(cause);
    }
}

#[test]
fn an_indented_directive_may_not_touch_its_table_in_mkdocs() {
    let project = Project::new();
    project.write("mkdocs.yml", "site_name: A\nmarkdown_extensions: [admonition]\n");
    for (indent, gap, is_refused) in [("    ", "", true), ("> ", "", true), ("    ", "\n", false), ("", "", false)] {
        let table = ["| Queue | Nodes |", "|---|---|", "| a | 1 |"].map(|line| format!("{indent}{line}\n")).concat();
        project.write("docs/a.md", format!("!!! note\n\n{indent}<!-- runbook: table partitions -->\n{gap}{table}"));
        let said = project.run(&["check", "docs/a.md"]).said();
        assert_eq!(said.contains("put a blank line between the two"), is_refused, "{said}");
    }
}

#[test]
fn adopt_marks_the_tables_that_an_update_cannot_harm() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let tables = [
        "| Partition | Time limit |\n|---|---|\n| debug | 30 minutes |\n| gpu | 2 hours |\n",
        "| Partition | Time limit |\n|---|---|\n| debug | 30 minutes |\n",
        "| Partition | Time limit |\n|---|---|\n| debug | 30 minutes |\n| old | 1 day |\n",
        "| Partition | Time limit |\n|---|---|\n| gpu | 7 days |\n",
        "| Run | Nodes | Cores | Time (s) |\n|---|---|---|---|\n| a | 2 | 4 | 9.1 |\n",
        "| Flavor | Count | Cores | RAM |\n|---|---|---|---|\n| m1.small | 2 | 4 | 8 GB |\n",
        "| Cluster | Partition | Time limit |\n|---|---|---|\n| other | debug | 1 day |\n",
    ];
    project.write(GUIDE, tables.join("\n"));
    let proposed = || {
        let report: serde_json::Value = serde_json::from_str(&project.run(&["adopt", "--json", "-"]).stdout).unwrap();
        let said =
            |table: &serde_json::Value| table["directive"].as_str().or(table["reason"].as_str()).map(str::to_owned);
        Vec::from_iter(report["pages"][0]["tables"].as_array().unwrap().iter().filter_map(said))
    };
    assert_eq!(proposed(), ["table partitions listed"; 4]);
    project.run(&["audit"]);
    let left = ["it would lose the row of `old`", "none of its figures is right"];
    let left = left.map(|reason| format!("on local, {reason}"));
    assert_eq!(proposed(), ["table partitions", "table partitions listed", &left[0], &left[1]]);
    project.run(&["adopt", "--write"]).exits(0).says("Wrote 2 directives");
    assert_eq!(proposed(), left);
    assert_eq!(updated(&project), "-| gpu | 2 hours |\n+| gpu | 1 hour |\n");
}

#[test]
fn adopt_ties_a_table_to_its_cluster_in_each_format() {
    let project = Project::new();
    project.write("runbook.toml", "[audit]\nelsewhere = ['docs/cloud.md']\n[cluster.ruby]\n[cluster.owens]\n");
    project.write("docs/conf.py", "extensions = ['myst_parser']\n");
    let pipes = "| Queue | Walltime |\n|---|---|\n| a | 1 h |\n";
    let drawn = ".. _queues:\n\n.. table:: Queues\n   :align: left\n\n   ===== ========\n   Queue Walltime\n   \
                 ===== ========\n   a     1 h\n   ===== ========\n";
    let listed = "```{list-table}\n:header-rows: 1\n\n* - Queue\n  - Walltime\n* - a\n  - 1 h\n```\n";
    let pages = [
        ("docs/ruby.rst", "Text.\n\n", ".. runbook: table partitions listed cluster=ruby\n\n", drawn),
        ("docs/a.md", "# Owens\n", "\n% runbook: table partitions listed cluster=owens\n\n", listed),
        ("docs/ruby.mdx", "", "{/* runbook: table partitions listed cluster=ruby */}\n\n", pipes),
        ("docs/any.md", "", "", pipes),
        ("docs/cloud.md", "# Ruby\n\n", "", pipes),
    ];
    pages.iter().for_each(|(path, before, _, table)| project.write(path, [*before, table].concat()));
    let arguments = [&["adopt", "--write"][..], &pages.map(|page| page.0)].concat();
    project.run(&arguments).exits(0).says("any.md:1: table left unmarked: nothing says which cluster");
    for (path, before, directive, table) in pages {
        assert_eq!(project.read(path), [before, directive, table].concat());
    }
}

#[test]
fn a_pass_goes_stale_when_the_words_are_edited() {
    let project = Project::new();
    let page = |words: &str| format!("<!-- runbook: fact {words} command='echo 5' -->\nThere are {words}.\n");
    let is_stale = || project.run(&["status"]).stdout.contains("stale");
    project.verify(page("4"), &["--update"]).ends(0, "pass");
    assert!(!is_stale());
    project.write(GUIDE, page("6"));
    assert!(is_stale());
}

#[test]
fn a_table_of_results_changes_only_for_more_than_noise() {
    let project = Project::new();
    let results = project.outside.join("results");
    let step = block("run", "bash", "echo starting\ncat \"$OUTSIDE/results\"") + "<!-- runbook: output table -->\n";
    std::fs::write(&results, "ranks,time_s\n1,10.52\n2,5.41\n").unwrap();
    project.write(GUIDE, &step);
    assert_eq!(updated(&project), "+| ranks | time_s |\n+|---|---|\n+| 1 | 10.52 |\n+| 2 | 5.41 |\n");
    project.write(GUIDE, project.read(GUIDE).replace("| ranks | time_s |", "| Ranks | *Seconds* |"));
    std::fs::write(&results, "ranks,time_s\n1,10.61\n2,5.38\n").unwrap();
    project.verify_again(&[]).ends(0, "pass");
    std::fs::write(&results, "ranks,time_s\n1,10.52\n4,2.90\n").unwrap();
    assert_eq!(updated(&project), "-| 2 | 5.41 |\n+| 4 | 2.90 |\n");
    std::fs::write(&results, "no results\n").unwrap();
    project.verify_again(&["--update"]).ends(1, "fail").says("the output has no table");
}

#[test]
fn a_secret_reaches_neither_a_table_nor_a_fact() {
    let project = Project::new();
    let guide = block("run", "bash", "printf 'a,b\\n1,%s\\n' \"$(cat \"$OUTSIDE/key\")\"")
        + "<!-- runbook: output table -->\n\n"
        + &run("", "$ export MY_TOKEN=$(cat \"$OUTSIDE/key\")")
        + "<!-- runbook: fact 5 command='echo $MY_TOKEN' -->\nIt is 5.\n";
    std::fs::write(project.outside.join("key"), "_very*secret*value_").unwrap();
    let said = project.verify(guide, &["--update"]).said();
    assert!(!(project.read(GUIDE) + &said).contains("secret*"), "{said}");
    assert!(!project.read(GUIDE).contains("value"));
}
