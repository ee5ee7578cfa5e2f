//! The `table` directives for the tables of a page. None may cost a row, or change a table about another machine.

use std::collections::{BTreeMap, BTreeSet};

use super::subject::{Adopted, Rules};
use crate::audit::live::{Inventory, Ties};
use crate::audit::page::Page;
use crate::config::{Config, LOCAL};
use crate::diagnostic::Result;
use crate::facts::recognise::topic_of;
use crate::facts::{Choice, Topic, listing_of, revise};
use crate::guide::{Guide, Target};
use crate::page::{Edit, Source, Table};
use crate::record::{Audits, ClaimKind};
use crate::scheduler::Resources;

/// A cluster that a table may be about, with its description from `--try` or from its latest audit.
pub struct Known<'a> {
    name: &'a str,
    resources: Option<Resources>,
    /// Under `--try` nothing is marked on a guess.
    must_be_described: bool,
    /// For each page, the keys of its claims that have held.
    held: BTreeMap<String, BTreeSet<String>>,
}

impl Known<'_> {
    /// Whether the audit has found a program for the page. `None` if the page has not been audited.
    pub fn has_program(&self, page: &str, name: &str) -> Option<bool> {
        let key = format!("{} {name}", ClaimKind::Program.noun());
        Some(
            self.held
                .get(page)?
                .iter()
                .any(|held| held.strip_prefix(&key).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))),
        )
    }
}

/// An inventory that cannot be read is reported by its cluster's audit.
pub fn known_clusters<'a>(&Rules { config, is_trying, ref memory, .. }: &Rules<'a>) -> Vec<Known<'a>> {
    let mut names = config.cluster_names();
    names.retain(|name| !config.is_trial(name) || config.settings.cluster.is_empty());
    let inventory = |name| Audits::new(&config.root).read::<Inventory>(name, Inventory::FILE_NAME).ok().flatten();
    let known = |name| {
        let Inventory { resources, held, .. } = inventory(name).unwrap_or_default();
        let tried = memory.descriptions.get(name).cloned();
        let resources = if is_trying { tried.or(resources) } else { resources.or(tried) };
        Known { name, resources, must_be_described: is_trying, held }
    };
    names.into_iter().map(known).collect()
}

pub struct TableDecision {
    pub line: usize,
    /// The directive's words and its edit, or why the table gets none.
    pub marker: Result<(String, Edit), String>,
}

/// One for each table that `audit` recognises, and that has no directive yet.
pub fn decide(
    config: &Config,
    clusters: &[Known],
    Adopted { page, fencing, .. }: &Adopted,
) -> Result<Vec<TableDecision>> {
    let is_partition =
        |name: &str| clusters.iter().flat_map(|known| &known.resources).any(|own| own.partition(name).is_some());
    let is_unmarked = |table: &&Table| {
        let is_about =
            |target: &Target| target.start() == Some(table.span.start) || table.span.contains(&target.directive.start);
        !page.steps().iter().flat_map(|step| &step.targets).any(is_about)
    };
    let unmarked = page.tables.iter().filter(is_unmarked);
    let tables = Vec::from_iter(unmarked.filter_map(|table| Some((table, topic_of(table, is_partition)?))));
    if tables.is_empty() {
        return Ok(Vec::new());
    }
    let learn = |known: &Known| {
        Ties::learn(
            config,
            known.name,
            &Vec::from_iter((known.name != LOCAL).then(|| known.name.to_owned())),
            std::slice::from_ref(page),
        )
    };
    let clusters = Vec::from_iter(clusters.iter().zip(clusters.iter().map(learn).collect::<Result<Vec<_>>>()?));
    let decision = |(table, topic): (&Table, Topic)| {
        let start = page.source.anchor(table.span.start);
        TableDecision {
            line: page.source.place(start..start).line - fencing.as_ref().map_or(0, |own| own.lines_above(start)),
            marker: Candidate { config, page, table, topic }.marker(&clusters),
        }
    };
    Ok(tables.into_iter().map(decision).collect())
}

struct Candidate<'a> {
    config: &'a Config,
    page: &'a Page,
    table: &'a Table,
    topic: Topic,
}

impl Candidate<'_> {
    fn marker(&self, clusters: &[(&Known, Ties)]) -> Result<(String, Edit), String> {
        let rows = Vec::from_iter(self.table.rows.iter().flatten().map(|cell| cell.plain())).join(" ");
        let (mut open, mut tied) = (Vec::new(), Vec::new());
        for (known, ties) in clusters.iter().filter(|(_, ties)| !ties.names_another(&rows)) {
            let ties = ties.of(self.page);
            if ties.excuse_at(self.table.span.start).is_none() {
                if ties.is_tied_at(self.table.span.start) { &mut tied } else { &mut open }.push(*known);
            }
        }
        let (is_tied, (source, target)) = (!tied.is_empty(), self.trial()?);
        let (mut fitting, mut objection) = (Vec::new(), "it is about another machine, several, or the past".to_owned());
        for known in if is_tied { tied } else { open } {
            let unknown =
                if known.must_be_described { Err("no scheduler has been asked".to_owned()) } else { Ok(false) };
            match known.resources.as_ref().map_or(unknown, |own| self.has_all_rows(own, &source, &target)) {
                Ok(is_whole) => fitting.push((known, is_whole)),
                Err(cause) => objection = format!("on {}, {cause}", known.name),
            }
        }
        let (known, is_whole) = match fitting[..] {
            [] => return Err(objection),
            // That it fits no other cluster does not show that it is about this one.
            [(known, is_whole)] if is_tied || clusters.len() == 1 || known.resources.is_some() => (known, is_whole),
            _ => return Err("nothing says which cluster it is about".to_owned()),
        };
        let names_cluster = clusters.len() > 1 || is_tied && known.name != LOCAL;
        let cluster = if names_cluster { format!(" cluster={}", known.name) } else { String::new() };
        let words = format!("table {}{}{cluster}", self.topic.name(), if is_whole { "" } else { " listed" });
        let edit = self.page.directive_above(self.table, &words)?;
        Ok((words, edit))
    }

    /// The page with a directive above the table. The real parser has the last word on whether that is about it.
    fn trial(&self) -> Result<(Source, Target), String> {
        const MISREAD: &str = "a directive would not be read as being about it";
        let edit = self.page.directive_above(self.table, &format!("table {}", self.topic.name()))?;
        let (added, start) = (edit.0.start..edit.0.start + edit.1.len(), self.table.span.start + edit.1.len());
        let source = Source::new(&self.page.source.path, self.page.source.edited(vec![edit]).own_text());
        let (source, guide) = Guide::with_includes(self.config, source).map_err(|_| MISREAD)?;
        let step = guide.steps.into_iter().find(|step| added.contains(&step.span.start)).ok_or(MISREAD)?;
        let target = step.targets.into_iter().find(|target| target.start() == Some(start)).ok_or(MISREAD)?;
        Ok((source, target))
    }

    /// The error says why an update on a cluster with these `resources` would harm the table.
    fn has_all_rows(&self, resources: &Resources, source: &Source, target: &Target) -> Result<bool, String> {
        let choice = Choice::new(self.topic);
        let revised = revise(&target.below, &listing_of(resources, &choice)?, &choice);
        let revision = revised.map_err(|_| "none of its rows is on the cluster")?;
        if let Some(gone) = revision.removed.first() {
            return Err(format!("it would lose the row of `{gone}`"));
        } else if revision.agreeing == 0 {
            return Err("none of its figures is right".to_owned());
        }
        target.below.table_edits(source, &revision.rows).map_err(|error| error.message)?;
        Ok(revision.added == 0)
    }
}
