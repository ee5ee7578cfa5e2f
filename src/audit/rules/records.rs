//! Records that are damaged, or that no longer stand for their guide.

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::Page;
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::record::{State, Store};
use crate::report::count;

pub fn stale(config: &Config, page: &Page) -> Vec<Finding> {
    let (Ok(guide), Some(first)) = (&page.guide, page.steps().first()) else { return Vec::new() };
    let (records, unusable) = Store::new(&config.root).records(&guide.path, |hash| guide.shown_output(hash));
    let mut found: Vec<Finding> =
        unusable.into_iter().map(|warning| page.finding(Code::BadRecord, &first.span, warning)).collect();
    for record in &records {
        let cluster = &record.cluster;
        let standing = record.standing(guide.hashes_on(cluster), config.oldest_fresh());
        let steps = guide.steps_on(cluster).zip(&standing.steps);
        let mut stale = steps.filter(|(_, standing)| !matches!(standing.state, State::Current(_)));
        let Some((step, standing)) = stale.next() else { continue };
        let cause = if standing.record.is_some() { "it is older than `max_age`" } else { "the guide has changed" };
        let warning = Diagnostic::warning(format!(
            "the record from {cluster} is stale for {}: {cause}",
            count(stale.count() + 1, "step")
        ));
        let help = format!("run `runbook verify {} --cluster {cluster}`", guide.path);
        found.push(page.finding(Code::StaleRecord, &step.span, warning.help(help)));
    }
    found
}
