//! Reads what a job script asks of PBS.

use super::PbsSyntax;
use super::options::resources;
use super::server::Server;
use crate::scheduler::interface::request::{Name, Request, Script};
use crate::scheduler::interface::{Mistake, Survey, Unreadable};

/// Each chunk of OpenPBS's `select=` may get a node of its own, unless `place=pack` puts them all on one.
pub fn node_count(text: &str) -> Option<u32> {
    let script = Script::parse_for(&[&PbsSyntax], text);
    let request = Request::of_script(&script, &PbsSyntax).pop()?;
    let lists = request.options.iter().filter(|given| given.name == Name::Known("l")).filter_map(|given| given.value);
    let mut items = lists.flat_map(|list| list.split(','));
    let chunks = items.rfind(|item| item.starts_with("select=") || item.starts_with("nodes="))?.split_once('=')?.1;
    let place =
        resources(&request).into_iter().rfind(|resource| resource.name == "place").and_then(|place| place.value);
    if place.is_some_and(|place| place.split(':').any(|word| word == "pack")) {
        return Some(1);
    }
    // A chunk without a count, such as `ncpus=4` or a host name, needs one node.
    let count = |chunk: &str| chunk.split(':').next().and_then(|count| count.parse().ok()).unwrap_or(1);
    Some(chunks.split('+').map(count).fold(0, u32::saturating_add))
}

/// PBS accepts a held job even if no node could run it, so the limits are checked here. `limits` is the reply to
/// [`super::server::QUERY`].
pub fn check_trial(text: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
    let (script, server) = (Script::parse_for(&[&PbsSyntax], text), Server::read("the cluster", status, limits)?);
    let mut found = Vec::new();
    for request in Request::of_script(&script, &PbsSyntax) {
        // An option that cannot be checked here is not an error, because it has passed the server's own checks.
        let _ = server.judge(&request, None, &mut found);
    }
    // The server accepted the job, so every option and queue name in it exists.
    found.retain(|objection| ![Mistake::UnknownOption, Mistake::UnknownPartition].contains(&objection.mistake));
    Ok(found.into_iter().next().map(|objection| objection.diagnostic.message))
}

#[cfg(test)]
mod tests {
    use super::{check_trial, node_count};

    /// What a real OpenPBS 23.06, with one node of 16 cores, replied to the query for its limits.
    const LIMITS: &str = include_str!("../../../tests/data/openpbs-server.txt");

    #[test]
    fn a_job_that_no_node_could_run_fails_its_trial() {
        let trial = |options: &str| check_trial(&format!("#PBS {options}\n"), 0, LIMITS).unwrap();
        assert_eq!(trial("-q workq -l select=2:ncpus=16"), None);
        assert_eq!(trial("-l select=1:ncpus=4096").unwrap(), "no node of the cluster has 4096 cores");
        assert_eq!(trial("-l select=1:ngpus=1").unwrap(), "no node of the cluster has 1 GPUs");
    }

    #[test]
    fn limits_that_are_cut_short_anywhere_pass_no_trial() {
        for end in 0..LIMITS.trim_end().len() {
            assert!(check_trial("#PBS -l select=1\n", 0, &LIMITS[..end]).is_err(), "{}", &LIMITS[..end]);
        }
    }

    #[test]
    fn chunks_are_nodes_unless_they_are_packed() {
        for (options, nodes) in [
            ("-l select=6:ncpus=1", Some(6)),
            ("-l select=6:ncpus=1 -l place=pack:excl", Some(1)),
            ("-l place=scatter,select=2:ncpus=4+3:ngpus=1+ncpus=1", Some(6)),
            ("-l walltime=1:00,nodes=2:ppn=2+n07:ppn=1", Some(3)),
            ("-l walltime=1:00", None),
        ] {
            assert_eq!(node_count(&format!("#PBS {options}\n")), nodes, "{options}");
        }
    }
}
