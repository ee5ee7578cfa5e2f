//! The queues and nodes that a PBS server lists.

use std::collections::BTreeMap;

use super::WORDS;
use super::resources::{self, Attributes};
use crate::scheduler::interface::{Choices, Doubt, LoginNode, Resources, Unreadable};

const QUESTIONS: [&str; 3] = ["qstat -Q -f", "qstat -B -f", "pbsnodes -a"];

/// All of the [`QUESTIONS`] in one script. After each reply comes a line with its exit code.
pub const QUERY: &str = r#"for question in 'qstat -Q -f' 'qstat -B -f' 'pbsnodes -a'; do
    IFS=' ' read -ra words <<<"$question"; command "${words[@]}" 2>&1; printf '\n~status %s\n' $?
done"#;

#[derive(Debug)]
pub struct Server {
    /// The cluster's name, for messages.
    pub cluster: String,
    pub queues: BTreeMap<String, Attributes>,
    pub default_queue: Option<String>,
    pub resources: Resources,
    pub choices: Choices,
}

impl Server {
    pub fn ask(login: &dyn LoginNode) -> Result<Self, Doubt> {
        let ask = |question| login.query(&format!("command {question}"));
        let queues = ask(QUESTIONS[0])?;
        if queues.status != 0 {
            return Err(login.note_outage(Unreadable::complaint(&queues.text)));
        }
        let replies = [queues, ask(QUESTIONS[1])?, ask(QUESTIONS[2])?];
        let replies = replies.each_ref().map(|reply| (reply.status, reply.text.as_str()));
        Self::of(login.cluster(), replies).map_err(|cause| login.note_outage(cause))
    }

    /// Reads the reply to [`QUERY`].
    pub fn read(cluster: &str, status: i32, reply: &str) -> Result<Self, Unreadable> {
        if status != 0 {
            return Err(Unreadable::complaint(reply));
        }
        let (mut replies, mut rest) = ([(0, ""); 3], reply);
        for (question, slot) in QUESTIONS.iter().zip(&mut replies) {
            let cut_short = || Unreadable(format!("the reply of `{question}` was cut short"));
            let (text, after) = rest.split_once("~status ").ok_or_else(cut_short)?;
            let (status, after) = after.split_once('\n').unwrap_or((after, ""));
            (*slot, rest) = ((status.trim().parse().map_err(|_| cut_short())?, text), after);
        }
        Self::of(cluster, replies)
    }

    /// Reads the exit code and the output of each of the [`QUESTIONS`].
    pub(super) fn of(cluster: &str, [queues, server, nodes]: [(i32, &str); 3]) -> Result<Self, Unreadable> {
        let queues = titled(QUESTIONS[0], "Queue: ", queues)?;
        let default_queue = titled(QUESTIONS[1], "Server: ", server)?
            .into_values()
            .find_map(|mut attributes| attributes.remove("default_queue"));
        // A site may not allow its users to run `pbsnodes`.
        let is_withheld = nodes.0 != 0 && !WORDS.outages.iter().any(|outage| nodes.1.contains(outage));
        let nodes: Vec<Attributes> =
            if is_withheld { Vec::new() } else { titled(QUESTIONS[2], "", nodes)?.into_values().collect() };
        let (resources, choices) = (resources::of(&queues, &nodes), resources::choices(&nodes));
        Ok(Self { cluster: cluster.to_owned(), resources, choices, queues, default_queue })
    }
}

/// Returns the sections of a reply whose titles start with `lead`. The key is the rest of the title. A reply with no
/// such section is an error.
fn titled(
    question: &str,
    lead: &str,
    (status, reply): (i32, &str),
) -> Result<BTreeMap<String, Attributes>, Unreadable> {
    if status != 0 {
        return Err(Unreadable::complaint(reply));
    }
    let named = |(title, attributes): (String, Attributes)| Some((title.strip_prefix(lead)?.to_owned(), attributes));
    let found: BTreeMap<String, Attributes> = sections(reply).into_iter().filter_map(named).collect();
    if found.is_empty() { Err(Unreadable::reply_of(question, reply)) } else { Ok(found) }
}

/// Splits a reply into sections. Each is an unindented title with the `name = value` lines below it.
fn sections(reply: &str) -> Vec<(String, Attributes)> {
    let mut sections: Vec<(String, Attributes)> = Vec::new();
    for line in reply.replace("\n\t", "").lines().filter(|line| !line.trim().is_empty()) {
        match (line.trim().split_once(" = "), sections.last_mut()) {
            (Some((name, value)), Some((_, attributes))) => drop(attributes.insert(name.to_owned(), value.to_owned())),
            _ => sections.push((line.trim().to_owned(), Attributes::new())),
        }
    }
    sections.retain(|(_, attributes)| !attributes.is_empty());
    sections
}

#[cfg(test)]
mod tests {
    use super::Server;

    const HEAD: &str = "Queue: workq\n    enabled = True\n~status 0\nServer: a\n    default_queue = workq\n~status 0\n";

    fn nodes(reply: &str) -> Result<usize, String> {
        Server::read("ruby", 0, reply).map(|server| server.resources.nodes.len()).map_err(|error| error.0)
    }

    #[test]
    fn a_reply_that_is_cut_short_or_unknown_is_an_error_and_no_empty_list() {
        assert_eq!(nodes(&format!("{HEAD}n1\n    np = 4\n~status 0\n")), Ok(1));
        assert_eq!(nodes(&format!("{HEAD}n1\n    np = 4\n")).unwrap_err(), "the reply of `pbsnodes -a` was cut short");
        assert_eq!(nodes(&format!("{HEAD}~status 0\n")).unwrap_err(), "`pbsnodes -a` printed nothing");
        assert_eq!(
            nodes("Closed today\n~status 0\n~status 0\n~status 0\n").unwrap_err(),
            "the reply of `qstat -Q -f` cannot be read: Closed today"
        );
    }

    #[test]
    fn nodes_that_users_may_not_list_are_no_outage() {
        assert_eq!(nodes(&format!("{HEAD}bash: pbsnodes: command not found\n~status 127\n")), Ok(0));
        assert!(nodes(&format!("{HEAD}pbsnodes: cannot connect to server a\n~status 1\n")).is_err());
    }
}
