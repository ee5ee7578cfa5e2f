//! Lets the guide's last job stand in for a job that the page only gives as an example.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::obstacle::Obstacle;
use super::placeholders::is_job_variable;
use super::workspace::Workspace;

static OUTPUT_FILE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[-_.]([0-9]{5,})\.(?:out|err)$|\.[oe]([0-9]{5,})$").unwrap());

/// The option that does so for the commands `text`. `found` then has a doubt in place of that obstacle. One job cannot
/// stand for several.
pub fn borrow(found: &mut Vec<Obstacle>, text: &str, workspace: &Workspace) -> Option<String> {
    let example = |obstacle: &Obstacle| {
        let id = match obstacle {
            Obstacle::ExampleJob(id) => id.as_str(),
            Obstacle::Placeholder(word) if stands_for_a_job(word, workspace.page) => word.as_str(),
            Obstacle::MissingFile(name) => OUTPUT_FILE.captures(name)?.iter().skip(1).flatten().next()?.as_str(),
            _ => return None,
        };
        (text.contains(id) && !workspace.shell.ids.iter().any(|own| own == id)).then(|| id.to_owned())
    };
    let mut ids = BTreeSet::from_iter(found.iter().filter_map(example));
    let id = ids.pop_first().filter(|_| ids.is_empty())?;
    found.retain(|obstacle| example(obstacle).is_none());
    found.push(Obstacle::doubt(format!("the last job may not do for the job {id}")));
    Some(format!("fill='{id}=><jobid>'"))
}

/// A variable that the page sets must keep the value that the page gives it.
fn stands_for_a_job(word: &str, page: &str) -> bool {
    let sets = |name: &str| [format!("{name}="), format!("for {name} in"), format!("read {name}")];
    is_job_variable(word) && !sets(&word[1..]).iter().any(|setting| page.contains(setting))
}
