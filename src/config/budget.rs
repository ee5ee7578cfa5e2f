//! The `budget` of a cluster: how large a job may be, and what a night may cost.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Duration;
use crate::scheduler::request::Size;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The longest time limit of one job.
    pub time: Duration,
    /// The most cores of one job.
    pub cores: u32,
    /// The most memory of one job, in GB.
    pub memory_gb: u32,
    /// The most GPUs of one job.
    pub gpus: u32,
    /// The most core-hours that all jobs of one run may ask for.
    pub core_hours: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration(std::time::Duration::from_hours(1)), cores: 32, memory_gb: 64, gpus: 1, core_hours: 100 }
    }
}

impl Budget {
    /// Why one job is over the budget.
    pub fn objection(&self, size: &Size) -> Option<String> {
        let time = Duration(std::time::Duration::from_secs_f64(size.seconds.unwrap_or_default().min(1e9)));
        let memory_gb = (size.memory_mib / 1024.0).ceil();
        let (asked, allowed) = match () {
            () if size.is_array => ("an array".to_owned(), "one job".to_owned()),
            () if size.is_exclusive => ("whole nodes".to_owned(), format!("{} cores", self.cores)),
            () if time.0 > self.time.0 => (time.to_string(), self.time.to_string()),
            () if size.cores > self.cores.into() => (format!("{} cores", size.cores), self.cores.to_string()),
            () if memory_gb > self.memory_gb.into() => (format!("{memory_gb} GB"), format!("{} GB", self.memory_gb)),
            () if size.gpus > self.gpus.into() => (format!("{} GPUs", size.gpus), self.gpus.to_string()),
            () => return None,
        };
        Some(format!("the job asks for {asked}, and the `budget` allows {allowed}"))
    }

    pub fn exhausted(&self) -> String {
        format!("the jobs ask for more than the `budget` of {} core-hours", self.core_hours)
    }
}
