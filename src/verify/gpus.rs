//! Finds the GPUs that a shell can use. Starting the driver takes a quarter of a second, so shells that are alike share
//! one answer, and steps do not wait for it where they need not.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Deserialize;

use crate::shell::{Host, Reply, Route};

/// The name of each GPU, and the version of their driver. It is empty while the probe runs.
pub type Probe = Arc<OnceLock<(Vec<String>, Option<String>)>>;

/// The probes of a run, by where they looked.
#[derive(Default)]
pub struct Probes(Mutex<HashMap<String, Probe>>);

/// The variables that decide which driver and devices a process gets.
pub const VARIABLES: &str = "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER LD_LIBRARY_PATH APPTAINER_NAME";

impl Probes {
    /// A probe that found nothing does not count, since a driver may fail to start only once.
    pub fn known(&self, place: &str) -> Option<Probe> {
        self.all().get(place).filter(|probe| probe.get().is_none_or(|(names, _)| !names.is_empty())).cloned()
    }

    /// Runs `script` on this machine, beside the guide. `variables` declares those of [`VARIABLES`] that are set.
    pub fn start(&self, place: String, variables: &str, script: String) -> Probe {
        let mut all = self.all();
        if let Some(running) = all.get(&place).filter(|probe| probe.get().is_none()) {
            return Arc::clone(running);
        }
        let (probe, host) = (Probe::default(), Host::new(Route::Here, format!("unset {VARIABLES}\n{variables}")));
        all.insert(place, Arc::clone(&probe));
        let running = Arc::clone(&probe);
        std::thread::spawn(move || running.set(parse(host.run(&script).ok())));
        probe
    }

    pub fn keep(&self, place: String, reply: Reply) -> Probe {
        let probe = Arc::new(OnceLock::from(parse(Some(reply))));
        self.all().insert(place, Arc::clone(&probe));
        probe
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Probe>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
