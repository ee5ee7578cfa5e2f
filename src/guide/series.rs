//! The names under which metrics are stored. Two metrics with the same name are different measurements, so they are
//! numbered.

use super::{Guide, Metric, Options, Step};

/// One metric of one step, as it is followed from run to run.
pub struct Series<'a> {
    pub step: &'a Step,
    pub metric: &'a Metric,
    /// The metric's name in the step's record.
    pub in_step: String,
    /// The metric's name in the guide's history.
    pub in_history: String,
}

impl Options {
    /// Returns the name of each metric in the step's record. The second metric called `speed` is `speed#2`.
    pub fn metric_keys(&self) -> impl Iterator<Item = String> {
        self.metrics.iter().enumerate().map(|(index, metric)| {
            match self.metrics[..index].iter().filter(|earlier| earlier.name == metric.name).count() {
                0 => metric.name.clone(),
                earlier => format!("{}#{}", metric.name, earlier + 1),
            }
        })
    }
}

impl Guide {
    /// Returns the guide's metrics on one cluster. If a name is used twice, its first use is numbered too, because
    /// older histories may hold either value under the plain name.
    pub fn series_on<'a>(&'a self, cluster: &'a str) -> Vec<Series<'a>> {
        let of_step = |step: &'a Step| {
            let metrics = step.options.metrics.iter().zip(step.options.metric_keys());
            metrics.map(move |(metric, in_step)| Series { step, metric, in_step, in_history: metric.name.clone() })
        };
        let mut all: Vec<Series> = self.steps_on(cluster).flat_map(of_step).collect();
        let names: Vec<&String> = all.iter().map(|series| &series.metric.name).collect();
        for (index, series) in all.iter_mut().enumerate() {
            let uses = |names: &[&String]| names.iter().filter(|name| **name == &series.metric.name).count();
            if uses(&names) > 1 {
                series.in_history = format!("{}#{}", series.metric.name, uses(&names[..=index]));
            }
        }
        all
    }
}
