//! Holds new lines against the clusters as their last audits saw them. It needs no cluster.

use std::collections::{BTreeMap, HashSet};

use super::inventory::{Inventory, Noun};
use super::ties::{PageTies, Ties};
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::example::module_command::{Change, changes};
use crate::placeholder::{is_in_capitals, is_literal, looks_made_up};
use crate::scheduler::request::{Name, Request, Size};

/// What a pull request is held against.
#[derive(Default)]
pub struct Recorded {
    /// By the cluster's name.
    pub inventories: BTreeMap<String, Inventory>,
    /// For each changed file, the lines that it had before.
    pub old_lines: BTreeMap<String, HashSet<String>>,
}

impl Recorded {
    pub fn judge(&self, config: &Config, page: &Page) -> Result<Vec<Finding>> {
        let learn = |name: &String| Ties::learn(config, name, std::slice::from_ref(name), std::slice::from_ref(page));
        let all = self.inventories.keys().map(learn).collect::<Result<Vec<_>>>()?;
        let ties: Vec<PageTies> = all.iter().map(|ties| ties.of(page)).collect();
        // A cluster with no inventory may have anything.
        let are_all_known = config.settings.cluster.keys().all(|name| self.inventories.contains_key(name));
        let (mut found, mut sees_other_modules) = (Vec::new(), false);
        for listing in page.code() {
            let clusters = self.inventories.iter().zip(&ties).filter(|(_, ties)| ties.excuse(listing).is_none());
            let is_tied = clusters.clone().any(|(_, ties)| ties.is_tied_at(listing.fence.open.start));
            let meant = Meant { page, clusters: clusters.map(|(cluster, _)| cluster).collect() };
            let own = meant.modules(listing, &mut sees_other_modules);
            let of_jobs = listing
                .example
                .requests()
                .into_iter()
                .filter(|request| !request.may_fail)
                .flat_map(|request| meant.job(&request));
            found.extend(own.into_iter().chain(of_jobs).filter(|_| are_all_known || is_tied));
        }
        let is_new = |finding: &Finding| {
            let line = finding.diagnostic.place.as_ref().map_or("", |place| place.text().trim());
            self.old_lines.get(finding.path()).is_some_and(|old| !old.contains(line))
        };
        found.retain(is_new);
        Ok(found)
    }
}

/// The clusters that a block may be about.
struct Meant<'a> {
    page: &'a Page,
    clusters: Vec<(&'a String, &'a Inventory)>,
}

impl Meant<'_> {
    /// Whether each cluster has listed such names, and none has this one.
    fn lack(&self, noun: Noun, name: &str) -> bool {
        let lacks = |(_, own): &(_, &Inventory)| own.names.get(&noun).is_some_and(|names| !names.has(name));
        is_literal(name) && !looks_made_up(name) && !self.clusters.is_empty() && self.clusters.iter().all(lacks)
    }

    fn place(&self) -> String {
        format!(
            "{} at the last audit",
            Vec::from_iter(self.clusters.iter().map(|(name, _)| name.as_str())).join(" or ")
        )
    }

    fn missing(&self, noun: Noun, what: &str, name: &str) -> Diagnostic {
        let known = self.clusters.iter().filter_map(|(_, own)| own.names.get(&noun)).flat_map(|names| &names.now);
        Diagnostic::error(format!("there was no {what} `{name}` on {}", self.place()))
            .help("if it is new, wait for tonight's audit")
            .suggest(name, known.map(String::as_str))
    }

    fn modules(&self, listing: &Listing, sees_others: &mut bool) -> Vec<Finding> {
        *sees_others |= listing.example.sets_module_path;
        let mut found = Vec::new();
        for change in listing.example.calls.iter().filter(|call| !call.may_fail).flat_map(changes) {
            match change {
                Change::Use(_) | Change::Unknown => *sees_others = true,
                Change::Load(word) if !*sees_others && self.lack(Noun::Module, &word.text) => {
                    found.push(self.page.finding(
                        Code::UnknownModule,
                        &word.span,
                        self.missing(Noun::Module, "module", &word.text),
                    ));
                }
                _ => {}
            }
        }
        found
    }

    fn job(&self, request: &Request) -> Option<Finding> {
        let given = request.options.iter().rfind(|given| matches!(given.name, Name::Known("partition" | "q")))?;
        let name = given.value.filter(|name| !name.contains([',', '@']) && !is_in_capitals(name))?;
        if self.lack(Noun::Partition, name) {
            return Some(self.page.finding(
                Code::UnknownPartition,
                &given.word.span,
                self.missing(Noun::Partition, "partition", name),
            ));
        }
        // A QOS may lift the partition's limit.
        let seconds = Size::of([request]).seconds.filter(|_| request.given("qos").is_none())?;
        let partitions = self.clusters.iter().filter_map(|(_, own)| own.resources.as_ref()?.partition(name));
        let limit = partitions.map(|partition| partition.time_limit.unwrap_or(u64::MAX)).max()?;
        let time = request.given("time").or(request.given("l")).filter(|_| seconds > limit as f64)?;
        let error =
            Diagnostic::error(format!("this was over the time limit of partition `{name}` on {}", self.place()));
        let limit = crate::config::Duration(std::time::Duration::from_secs(limit));
        Some(self.page.finding(Code::OverTimeLimit, &time.word.span, error.help(format!("the limit was {limit}"))))
    }
}
