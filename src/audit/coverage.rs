//! `runbook coverage`: how many of the site's shell blocks are run, tried, only checked, skipped, or not covered at all.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::example::module_command::changes;
use crate::example::{Example, ShellBlock, shell_blocks};
use crate::health::{Audited, Heading, PageStanding, ReadPage};
use crate::page::Parsed;
use crate::record::{PageClaims, Verdict};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub run: usize,
    pub tried: usize,
    pub checked: usize,
    /// Their author has said why they cannot run.
    #[serde(default)]
    pub skipped: usize,
    pub not_covered: usize,
    /// Those of the blocks that are run or tried which have a fresh pass on some cluster.
    pub passed: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PageCoverage {
    pub path: String,
    pub owners: Vec<String>,
    /// The name of the page's heading.
    #[serde(default)]
    pub standing: String,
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
        self.run + self.tried + self.checked + self.skipped + self.not_covered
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
            skipped: self.skipped + other.skipped,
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
    pub fn of(config: &Config, audits: &Audited, paths: &[String]) -> Result<Self> {
        let owners = Owners::read(config)?;
        let of_page = |path: &String| {
            let page = ReadPage::of(config, Parsed::read(config, path)?);
            // With a bad directive no step would run.
            page.error.clone().map_or(Ok(()), Err)?;
            let standing = page.standing(config, audits);
            let (counts, heading) =
                (counts(&page, &standing, !audits.all().is_empty()), standing.overall().map(|(heading, ..)| heading));
            Ok((counts.all() > 0).then(|| PageCoverage {
                path: path.clone(),
                owners: owners.of(&page.parsed.source),
                standing: heading.unwrap_or(Heading::Unverified).name().to_owned(),
                counts,
            }))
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
        let row = |counts: Counts, standing: &str, name: &str| {
            let Counts { run, tried, checked, skipped, not_covered, passed } = counts;
            let name = name.trim_end();
            format!(
                "{run:5}  {tried:5}  {checked:7}  {skipped:7}  {not_covered:11}  {passed:6}  {standing:11}  {name}\n"
            )
        };
        let of_page = |page: &PageCoverage| {
            row(page.counts, &page.standing, &format!("{}  {}", page.path, page.owners.join(" ")))
        };
        format!(
            "  run  tried  checked  skipped  not covered  passed  standing     page\n{}{}",
            self.pages.iter().map(of_page).collect::<String>(),
            row(self.site, "", "all pages")
        )
    }
}

fn counts(page: &ReadPage, standing: &PageStanding, is_audited: bool) -> Counts {
    let (mut counts, mut unmarked) = (Counts::default(), Vec::new());
    for block in shell_blocks(&page.parsed.source, &page.parsed.blocks, &page.guide) {
        match block {
            ShellBlock::Step(number) => {
                *if page.guide.steps[number].options.dry { &mut counts.tried } else { &mut counts.run } += 1;
                let mut results = standing.clusters.iter().filter_map(|cluster| cluster.step(number));
                counts.passed += usize::from(results.any(|step| step.current(Verdict::Pass).is_some()));
            }
            ShellBlock::Skipped => counts.skipped += 1,
            ShellBlock::Unmarked(example) => unmarked.push(example),
        }
    }
    let audits = standing.clusters.iter().filter_map(|cluster| cluster.claims.as_ref());
    let judged = checked_anywhere(audits.filter(|claims| !claims.is_edited).map(|claims| claims.stored));
    // An audit stores nothing for a page on which it could judge nothing.
    let judged =
        judged.or((is_audited && standing.clusters.iter().all(|cluster| cluster.claims.is_none())).then_some(0));
    let checked = judged.unwrap_or_else(|| unmarked.iter().filter(|example| will_be_checked(example)).count());
    counts.checked = checked.min(unmarked.len());
    Counts { not_covered: unmarked.len() - counts.checked, ..counts }
}

/// A page may have a tab for each cluster, and each audit then judges other blocks.
fn checked_anywhere<'a>(audits: impl Iterator<Item = &'a PageClaims> + Clone) -> Option<usize> {
    let places = audits.clone().flat_map(|claims| claims.checked_pattern.match_indices('x'));
    Some(audits.map(|claims| claims.checked_blocks).max()?.max(BTreeSet::from_iter(places).len()))
}

/// Until an audit has read the page, only its modules and jobs are sure to be judged.
fn will_be_checked(example: &Example) -> bool {
    !example.requests().is_empty()
        || example.calls.iter().any(|call| changes(call).iter().any(|change| change.is_judged()))
}
