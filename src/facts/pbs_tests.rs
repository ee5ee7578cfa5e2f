//! Tables from the replies of a real OpenPBS server, before and after a change. `tests/cluster/record` makes them.

use indoc::indoc;

use super::tests::updated;
use crate::scheduler::{Answer, Doubt, Kind, LoginNode, Resources, Unreadable};

struct Recorded(&'static str);

impl LoginNode for Recorded {
    fn cluster(&self) -> &str {
        "pbs"
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    fn run(&self, script: &str) -> Result<Answer, Doubt> {
        let name = match script {
            "command qstat -Q -f" => "queues",
            "command qstat -B -f" => "server",
            "command pbsnodes -a" => "nodes",
            _ => panic!("`{script}` was not recorded"),
        };
        let path = format!("{}/tests/data/openpbs-queues/{}/{name}.txt", env!("CARGO_MANIFEST_DIR"), self.0);
        Ok(Answer { status: 0, text: std::fs::read_to_string(path).unwrap() })
    }

    fn query(&self, script: &str) -> Result<Answer, Doubt> {
        self.run(script)
    }

    fn note_outage(&self, cause: Unreadable) -> Doubt {
        panic!("{}", cause.0)
    }
}

fn server(state: &'static str) -> Resources {
    Kind::OpenPbs.scheduler().unwrap().survey(&Recorded(state)).unwrap().resources().clone()
}

#[track_caller]
fn assert_tables(words: &str, start: &str, before: &str, after: &str) {
    assert_eq!(updated(words, start, &server("before")), Ok((before.to_owned(), Vec::new())));
    assert_eq!(updated(words, before, &server("after")), Ok((after.to_owned(), Vec::new())));
}

#[test]
fn queues_follow_the_server_but_for_reservations_and_closed_ones() {
    let head = "| Queue | Nodes | Walltime | Default time | Max GPUs | Max running jobs |\n|---|---|---|---|---|---|\n";
    let before = indoc! {"
        | `gpu` | 1 | 4 hours | 4 hours | 2 | unlimited |
        | `workq` | 1 | 12 hours | 1 hour | none | 10 |
    "};
    let after = indoc! {"
        | `gpu` | 1 | 4 hours | 4 hours | 2 | unlimited |
        | `workq` | 1 | 24 hours | 1 hour | none | 5 |
        | `debug` | 1 | 30 minutes | 30 minutes | none | unlimited |
    "};
    assert_tables("queues", head, &[head, before].concat(), &[head, after].concat());
}

#[test]
fn nodes_and_gpus_follow_the_server_though_a_node_is_offline() {
    let nodes = |gpus| {
        format!(
            "| Nodes | Cores per node | Memory per node | GPUs per node | Partitions |\n|---|---|---|---|---|\n\
             | 1 | 64 | 250 GiB | none | none |\n| 1 | 32 | 500 GiB | {gpus} × a100 | `gpu` |\n"
        )
    };
    assert_tables("nodes", "", &nodes(4), &nodes(8));
    let gpus = |count| {
        format!(
            "| GPU type | Nodes | GPUs per node | Total GPUs | Partitions |\n|---|---|---|---|---|\n\
             | `a100` | 1 | {count} | {count} | `gpu` |\n"
        )
    };
    assert_tables("gpus", "", &gpus(4), &gpus(8));
    let error = "the cluster has no accounting, or it did not answer";
    assert_eq!(updated("qos", "", &server("after")), Err(error.to_owned()));
}
