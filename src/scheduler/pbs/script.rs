//! What a batch script asks of PBS.

use super::PbsSyntax;
use super::options::resources;
use super::server::Server;
use crate::scheduler::request::{Name, Request, Script};
use crate::scheduler::{Mistake, Survey, Unreadable};

/// Each chunk of OpenPBS's `select=` may get a node of its own, unless `place=pack` puts them all on one.
pub fn node_count(text: &str) -> Option<u32> {
    let script = Script::parse(text);
    let request = Request::of_script(&script, &PbsSyntax).pop()?;
    let lists = request.options.iter().filter(|given| given.name == Name::Known("l")).filter_map(|given| given.value);
    let mut items = lists.flat_map(|list| list.split(','));
    let chunks = items.rfind(|item| item.starts_with("select=") || item.starts_with("nodes="))?.split_once('=')?.1;
    let place =
        resources(&request).into_iter().rfind(|resource| resource.name == "place").and_then(|place| place.value);
    if place.is_some_and(|place| place.split(':').any(|word| word == "pack")) {
        return Some(1);
    }
    // A chunk with no number, such as `ncpus=4` or a host's name, is one.
    let count = |chunk: &str| chunk.split(':').next().and_then(|count| count.parse().ok()).unwrap_or(1);
    Some(chunks.split('+').map(count).fold(0, u32::saturating_add))
}

/// PBS accepts a held job that no node could run. `limits` is the reply to [`super::server::QUERY`].
pub fn check_trial(text: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
    let (script, server) = (Script::parse(text), Server::read("the cluster", status, limits)?);
    let mut found = Vec::new();
    for request in Request::of_script(&script, &PbsSyntax) {
        // What cannot be judged here has still passed the server's own checks.
        let _ = server.judge(&request, None, &mut found);
    }
    // The server took the job, so it knows every name in it.
    found.retain(|objection| ![Mistake::UnknownOption, Mistake::UnknownPartition].contains(&objection.mistake));
    Ok(found.into_iter().next().map(|objection| objection.diagnostic.message))
}

#[cfg(test)]
mod tests {
    use super::node_count;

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
