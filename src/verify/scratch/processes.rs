//! Ends the processes that a run has left behind.

use crate::shell::{quote, without_comments};

pub fn end_processes(run: &str, session: Option<u32>) -> String {
    let session = session.map(|id| id.to_string()).unwrap_or_default();
    format!("run={} session={session}\n{}", quote(run), without_comments(include_str!("end_processes.bash")))
}
