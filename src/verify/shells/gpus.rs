//! Finds the GPUs that a shell can use. Starting the driver takes a quarter of a second, so shells that are alike share
//! one answer, and steps do not wait for it where they need not.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Deserialize;

use super::needs::own_directory;
use super::terminal::Terminal;
use crate::shell::{Host, Reply, Route, script};
use crate::verify::Stop;

/// The name of each GPU, and the version of their driver. It is empty while the probe runs.
pub type Probe = Arc<OnceLock<(Vec<String>, Option<String>)>>;

/// The probes of a run, by where they looked.
#[derive(Default)]
pub struct Probes(Mutex<HashMap<String, Probe>>);

/// The variables that decide which driver and devices a process gets.
const VARIABLES: &str = "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER LD_LIBRARY_PATH APPTAINER_NAME";

impl Probes {
    /// Notes the probe in the shell's facts. In the shell that runbook started here, it runs beside the guide, with the
    /// shell's variables. Anywhere else only a child of the shell sees the allocation's devices.
    pub fn start(&self, terminal: &mut Terminal) -> Result<Probe, Stop> {
        let variables = terminal.ask_builtins(&format!("builtin declare -p {VARIABLES}"))?;
        let job = terminal.level().and_then(|level| level.job.as_ref());
        let place = format!("{:?} {job:?} {variables}", terminal.facts().map(|facts| &facts.origin.host));
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut probes = known();
        let mut probe = probes.get(&place).cloned().filter(|probe| probe.get().is_none_or(|found| !found.0.is_empty()));
        let own = format!("{}/runbook", own_directory().unwrap_or_default());
        let script = script(include_str!("gpus.bash"), &[("own", &own)]);
        if probe.is_none() && terminal.is_here() {
            let (running, script) = (Arc::clone(probe.insert(Probe::default())), script.clone());
            probes.insert(place.clone(), Arc::clone(&running));
            let host = Host::new(Route::Here, format!("unset {VARIABLES}\n{variables}"));
            std::thread::spawn(move || running.set(parse(host.run(&script).ok())));
        }
        drop(probes);
        let probe = match probe {
            Some(probe) => probe,
            None => {
                let probe = Arc::new(OnceLock::from(parse(Some(terminal.ask(&script)?))));
                known().insert(place, Arc::clone(&probe));
                probe
            }
        };
        terminal.facts_mut().into_iter().for_each(|facts| facts.gpus = Some(Arc::clone(&probe)));
        Ok(probe)
    }
}

fn parse(reply: Option<Reply>) -> (Vec<String>, Option<String>) {
    #[derive(Deserialize)]
    struct Driver {
        driver: Option<String>,
        devices: Vec<Device>,
    }
    #[derive(Deserialize)]
    struct Device {
        name: String,
    }
    let text = reply.filter(|reply| reply.status == 0).unwrap_or_default().text;
    if let Some(found) = text.lines().find_map(|line| serde_json::from_str::<Driver>(line).ok()) {
        return (found.devices.into_iter().map(|device| device.name).collect(), found.driver);
    }
    let rows = text
        .lines()
        .filter_map(|line| line.rsplit_once(", "))
        .filter(|(_, driver)| driver.starts_with(|c: char| c.is_ascii_digit()));
    (rows.clone().map(|(name, _)| name.to_owned()).collect(), rows.map(|(_, driver)| driver.to_owned()).next())
}
