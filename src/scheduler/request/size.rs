//! All that one job asks for.

use super::Request;
use super::amounts::{Amount, Resource, of_options};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub seconds: Option<f64>,
    pub cores: f64,
    /// Zero if the job leaves it to the cluster.
    pub memory_mib: f64,
    pub gpus: f64,
    /// Its nodes are its own, however many cores they have.
    pub is_exclusive: bool,
    pub is_array: bool,
}

impl Size {
    /// Of two requests for the same thing, the later counts.
    pub fn of<'a>(requests: impl IntoIterator<Item = &'a Request<'a>> + Clone) -> Self {
        use Resource::{Cores, Gpus, Memory, Nodes, Tasks, Time};
        let amounts = Vec::from_iter(requests.clone().into_iter().flat_map(|request| of_options(&request.options)));
        let stated =
            |of, per| amounts.iter().rfind(|own: &&Amount| (own.of, own.per) == (of, per)).map(|own| own.value);
        let most = |of, units: &[(Resource, f64)]| {
            let totals = units.iter().filter_map(|(per, count)| Some(stated(of, Some(*per))? * count));
            totals.chain(stated(of, None)).fold(0.0, f64::max)
        };
        let nodes = stated(Nodes, None).unwrap_or(1.0);
        let tasks = most(Tasks, &[(Nodes, nodes)]).max(nodes);
        let gpus = most(Gpus, &[(Nodes, nodes), (Tasks, tasks)]);
        let cores = most(Cores, &[(Nodes, nodes), (Tasks, tasks), (Gpus, gpus)]).max(tasks);
        let any = |holds: fn(&Request) -> bool| requests.clone().into_iter().any(holds);
        Self {
            seconds: stated(Time, None),
            cores,
            memory_mib: most(Memory, &[(Nodes, nodes), (Cores, cores), (Gpus, gpus)]),
            gpus,
            is_exclusive: any(|request| request.given("exclusive").is_some() || request.value("mem") == Some("0")),
            is_array: any(|request| ["array", "J"].iter().any(|name| request.given(name).is_some())),
        }
    }

    /// runbook ends a job that names no time after `timeout` seconds.
    pub fn core_hours(&self, timeout: f64) -> f64 {
        self.cores * self.seconds.unwrap_or(timeout) / 3600.0
    }
}
