//! Whether a step's `needs` hold, asked of the shell that it would run in.

use serde::Deserialize;

use super::terminal::Terminal;
use crate::guide::Need;
use crate::scheduler::WORDS;
use crate::shell::{quote, script};
use crate::verify::{Access, Stop};

pub fn holds(need: &Need, terminal: &mut Terminal, access: &Access) -> Result<bool, Stop> {
    match need {
        Need::Provided(word) => return Ok(access.cluster.provides.contains(word)),
        Need::Gpus(count) => return Ok(count_gpus(terminal, access)? >= *count),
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

/// Counts the GPUs, and records them in the shell's facts. The probe is a child of that shell, so it sees the
/// allocation's devices and the modules' libraries. It takes a quarter of a second, so shells that are alike share one.
pub fn count_gpus(terminal: &mut Terminal, access: &Access) -> Result<usize, Stop> {
    let job = terminal.level().and_then(|level| level.job.clone()).unwrap_or_default();
    let place = terminal.ask_builtins(
        r#"builtin echo "$HOSTNAME ${CUDA_VISIBLE_DEVICES-all} ${LD_LIBRARY_PATH-} ${APPTAINER_NAME-}""#,
    )? + &job;
    let known = access.gpus.lock().ok().and_then(|known| known.get(&place).cloned());
    let (gpus, driver) = match known {
        Some(known) => known,
        None => {
            let own = format!("{}/runbook", own_directory().unwrap_or_default());
            let reply = terminal.ask(&script(include_str!("gpus.bash"), &[("own", &own)]))?;
            if reply.status == 0 { parse(&reply.text) } else { (Vec::new(), None) }
        }
    };
    if let Some(mut known) = access.gpus.lock().ok().filter(|_| !gpus.is_empty()) {
        known.insert(place, (gpus.clone(), driver.clone()));
    }
    let count = gpus.len();
    if let Some(facts) = terminal.facts_mut() {
        (facts.machine.gpus, facts.machine.driver) = (gpus, driver);
    }
    Ok(count)
}

fn parse(reply: &str) -> (Vec<String>, Option<String>) {
    #[derive(Deserialize)]
    struct Probe {
        driver: Option<String>,
        devices: Vec<Device>,
    }
    #[derive(Deserialize)]
    struct Device {
        name: String,
    }
    if let Some(probe) = reply.lines().find_map(|line| serde_json::from_str::<Probe>(line).ok()) {
        return (probe.devices.into_iter().map(|device| device.name).collect(), probe.driver);
    }
    let rows = reply
        .lines()
        .filter_map(|line| line.rsplit_once(", "))
        .filter(|(_, driver)| driver.starts_with(|c: char| c.is_ascii_digit()));
    (rows.clone().map(|(name, _)| name.to_owned()).collect(), rows.map(|(_, driver)| driver.to_owned()).next())
}

/// The directory of the running binary.
pub fn own_directory() -> Option<String> {
    Some(std::env::current_exe().ok()?.parent()?.to_str()?.to_owned())
}
