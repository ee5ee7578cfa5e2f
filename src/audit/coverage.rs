//! `runbook coverage`: how many of the site's shell blocks are run, tried, only checked, or not covered at all.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use super::page::{Form, Listing, Page};
use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::example::module_command::changes;
use crate::record::{State, Store, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub run: usize,
    pub tried: usize,
    pub checked: usize,
    pub not_covered: usize,
    /// Those of the blocks that are run or tried which have a fresh pass on some cluster.
    pub passed: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PageCoverage {
    pub path: String,
    pub owners: Vec<String>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Coverage {
    format: u32,
    pub site: Counts,
    /// Only those that have shell blocks.
    pub pages: Vec<PageCoverage>,
}

impl Counts {
    pub fn all(self) -> usize {
        self.run + self.tried + self.checked + self.not_covered
    }

    /// The share that is run or tried.
    pub fn percent(self) -> f64 {
        100.0 * (self.run + self.tried) as f64 / self.all().max(1) as f64
    }

    fn plus(self, other: Self) -> Self {
        Self {
            run: self.run + other.run,
            tried: self.tried + other.tried,
            checked: self.checked + other.checked,
            not_covered: self.not_covered + other.not_covered,
            passed: self.passed + other.passed,
        }
    }

    /// True if a smaller share is run or tried than `before`, or if blocks that were run are now only tried.
    /// Deleting a block is no fall.
    pub fn falls_from(self, before: Self) -> bool {
        let falls =
            |now: usize, then: usize| now * before.all() < then * self.all() && self.all() - now > before.all() - then;
        let is_weakened = self.run < before.run && self.tried > before.tried;
        falls(self.run + self.tried, before.run + before.tried) || is_weakened
    }
}

impl Coverage {
    pub fn of(config: &Config, paths: &[String]) -> Result<Self> {
        let owners = Owners::read(config)?;
        let of_page = |path: &String| {
            let page = Page::read(config, path)?;
            // With a bad directive no step would run.
            page.guide.as_ref().map_err(Clone::clone)?;
            let counts = counts(config, &page);
            Ok((counts.all() > 0).then(|| PageCoverage { path: path.clone(), owners: owners.of(&page.source), counts }))
        };
        let pages: Vec<Result<Option<PageCoverage>>> = paths.par_iter().map(of_page).collect();
        let pages: Vec<PageCoverage> = pages.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
        Ok(Self { format: 1, site: pages.iter().map(|page| page.counts).fold(Counts::default(), Counts::plus), pages })
    }

    pub fn read(file: &Path) -> Result<Self> {
        let help = format!("write it with `runbook coverage --json {}`", file.display());
        let bytes = std::fs::read(file).map_err(|cause| Diagnostic::io("read", file, &cause).help(&help))?;
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
            Diagnostic::error(format!("{} is no report of `coverage`: {cause}", file.display())).help(help)
        })
    }

    /// The counts of only these pages.
    pub fn within(&self, paths: &[String]) -> Counts {
        self.pages
            .iter()
            .filter(|page| paths.contains(&page.path))
            .map(|page| page.counts)
            .fold(Counts::default(), Counts::plus)
    }

    pub fn table(&self) -> String {
        let row = |counts: Counts, name: &str| {
            let Counts { run, tried, checked, not_covered, passed } = counts;
            format!("{run:5}  {tried:5}  {checked:7}  {not_covered:11}  {passed:6}  {}\n", name.trim_end())
        };
        let pages =
            self.pages.iter().map(|page| row(page.counts, &format!("{}  {}", page.path, page.owners.join(" "))));
        format!(
            "  run  tried  checked  not covered  passed  page\n{}{}",
            pages.collect::<String>(),
            row(self.site, "all pages")
        )
    }
}

fn counts(config: &Config, page: &Page) -> Counts {
    let passed = passed_steps(config, page);
    let indented = page.snippets.iter().filter(|listing| listing.form == Form::Indented);
    let count = |listing: &Listing| {
        let step = page.step_of(listing);
        let example = &listing.example;
        let is_checked = !example.requests().is_empty()
            || example.calls.iter().any(|call| changes(call).iter().any(|change| change.is_judged()));
        let mut counts =
            Counts { passed: usize::from(step.is_some_and(|step| passed.contains(&step.hash))), ..Counts::default() };
        *match step {
            Some(step) if step.options.dry => &mut counts.tried,
            Some(_) => &mut counts.run,
            None if is_checked => &mut counts.checked,
            None => &mut counts.not_covered,
        } = 1;
        counts
    };
    page.code()
        .chain(indented)
        .filter(|listing| listing.example.is_shell())
        .map(count)
        .fold(Counts::default(), Counts::plus)
}

/// The hashes of the steps that have a fresh pass.
fn passed_steps(config: &Config, page: &Page) -> HashSet<String> {
    let mut passed = HashSet::new();
    let Some(guide) = page.guide.as_ref().ok().filter(|guide| !guide.steps.is_empty()) else { return passed };
    for record in Store::new(&config.root).records(&guide.path, |hash| guide.shown_output(hash)).0 {
        let standing = record.standing(guide.hashes_on(&record.cluster), config.oldest_fresh());
        let steps = guide.steps_on(&record.cluster).zip(&standing.steps);
        passed.extend(
            steps
                .filter(|(_, standing)| standing.state == State::Current(Verdict::Pass))
                .map(|(step, _)| step.hash.clone()),
        );
    }
    passed
}
