//! Whether a step's `needs` hold, asked of the shell that it would run in.

use super::terminal::Terminal;
use crate::guide::Need;
use crate::scheduler::WORDS;
use crate::shell::{quote, script};
use crate::verify::gpus::{Probe, VARIABLES};
use crate::verify::{Access, Stop};

pub fn holds(need: &Need, terminal: &mut Terminal, access: &Access) -> Result<bool, Stop> {
    match need {
        Need::Provided(word) => return Ok(access.cluster.provides.contains(word)),
        Need::Gpus(count) => return Ok(find_gpus(terminal, access)?.wait().0.len() >= *count),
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

/// Looks for GPUs, and notes the probe in the shell's facts. In any shell but the first on this machine, only a child of
/// that shell sees the allocation's devices.
pub fn find_gpus(terminal: &mut Terminal, access: &Access) -> Result<Probe, Stop> {
    let variables = terminal.ask_builtins(&format!("builtin declare -p {VARIABLES}"))?;
    let job = terminal.level().and_then(|level| level.job.as_ref());
    let place = format!("{:?} {job:?} {variables}", terminal.facts().map(|facts| &facts.origin.host));
    let own = format!("{}/runbook", own_directory().unwrap_or_default());
    let script = script(include_str!("gpus.bash"), &[("own", &own)]);
    let probe = match access.gpus.known(&place) {
        Some(known) => known,
        None if terminal.is_here() => access.gpus.start(place, &variables, script),
        None => access.gpus.keep(place, terminal.ask(&script)?),
    };
    terminal.facts_mut().into_iter().for_each(|facts| facts.gpus = Some(probe.clone()));
    Ok(probe)
}

/// The directory of the running binary.
pub fn own_directory() -> Option<String> {
    Some(std::env::current_exe().ok()?.parent()?.to_str()?.to_owned())
}
