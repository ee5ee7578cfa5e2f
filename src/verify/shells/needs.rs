//! Whether a step's `needs` hold, asked of the shell that it would run in.

use super::terminal::Terminal;
use crate::guide::Need;
use crate::scheduler::WORDS;
use crate::shell::quote;
use crate::verify::{Access, Stop};

pub fn holds(need: &Need, terminal: &mut Terminal, access: &Access) -> Result<bool, Stop> {
    match need {
        Need::Provided(word) => return Ok(access.cluster.provides.contains(word)),
        Need::Gpus(count) => return Ok(access.gpus.start(terminal)?.wait().0.len() >= *count),
        Need::Command(_) | Need::Module(_) => {}
        // A scheduler may come with another's commands too.
        Need::Scheduler(index) => match terminal.facts().and_then(|facts| facts.scheduler) {
            Some(found) if found.words().need == WORDS[*index].need => return Ok(true),
            Some(found) if found.words().imitates == Some(WORDS[*index].need) => {}
            _ => return Ok(false),
        },
    }
    Ok(terminal.ask(&need.test(&[]))?.status == 0)
}

/// A shell expression for a runbook binary that the guide's shell can run. It is empty if there is none.
pub fn runbook_there() -> String {
    let own = quote(&format!("{}/runbook", own_directory().unwrap_or_default()));
    format!(r#""$(type -P {own} runbook | head -n 1)""#)
}

/// The directory of the running binary.
pub fn own_directory() -> Option<String> {
    Some(std::env::current_exe().ok()?.parent()?.to_str()?.to_owned())
}
