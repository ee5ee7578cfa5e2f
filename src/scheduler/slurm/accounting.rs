//! Reads the output of `recall.bash`, which asks accounting how jobs ended that `squeue` no longer lists.

use std::collections::BTreeMap;

use super::state::{self, Report};
use crate::scheduler::interface::{JobId, State, Unreadable, frame};

const HEADER: &str = "JobID|State|ExitCode|NodeList|";

pub fn read(reply: &str) -> Result<Vec<(JobId, State)>, Unreadable> {
    let unreadable = |problem: &str, text: &str| frame::unreadable("sacct", problem, text);
    let mut lines = reply.lines().skip_while(|line| *line != HEADER);
    lines.next().ok_or_else(|| unreadable("its header is not the one asked for", reply))?;
    let mut states = BTreeMap::new();
    for line in lines {
        let Some((id, state)) = read_row(line).map_err(|problem| unreadable(problem, line))? else { continue };
        let state = match states.remove(&id) {
            Some(earlier) => state::of_both(earlier, state),
            None => state,
        };
        states.insert(id, state);
    }
    Ok(states.into_iter().filter(|(_, state)| state.has_ended()).collect())
}

/// Returns `None` for a row such as `7_[1-9%2]`, which stands for several tasks that never started.
fn read_row(line: &str) -> Result<Option<(JobId, State)>, &'static str> {
    let [id, state, exit, nodes, ""] = line.split('|').collect::<Vec<_>>()[..] else {
        return Err("a row has the wrong number of fields");
    };
    // The state may read "CANCELLED by 1000".
    let state = Report::new(state.split_once(" by ").map_or(state, |(state, _)| state), exit, "", nodes)?.state()?;
    let (id, cluster) = id.split_at(id.find('@').unwrap_or(id.len()));
    if id.contains("_[") && id.ends_with(']') {
        return Ok(None);
    }
    // `7+1` is a component of the heterogeneous job 7.
    let is_sound = id.split(['_', '+']).all(|number| number.parse::<u32>().is_ok());
    let id = id.split('+').next().and_then(|id| JobId::new(&format!("{id}{cluster}")));
    let id = id.filter(|_| is_sound).ok_or("a job's id is in an unknown form")?;
    Ok(Some((id, state)))
}
