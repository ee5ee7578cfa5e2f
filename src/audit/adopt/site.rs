//! Decides what pages have in common: the blocks of included files, and the budget of a night.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::{IntoParallelIterator, IntoParallelRefIterator, IntoParallelRefMutIterator, ParallelIterator};

use super::examples::Examples;
use super::fills::Fills;
use super::marker::{Choice, Kind, Limit};
use super::memory::Memory;
use super::obstacle::Obstacle;
use super::placeholders::is_of_the_reader;
use super::proposal::{Decision, Proposal};
use super::subject::{Adopted, BlockId, Rules};
use super::tables::{self, known_clusters};
use crate::audit::page::{Form, Listing, Page};
use crate::config::{Cluster, Config};
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Action, Guide, Step, start_of};
use crate::page::{Edit, Fencing, Source, with_line_feeds};

/// The new text for each span of a file.
type Edits = BTreeMap<(usize, usize), String>;
type BeforeAndAfter = (Source, Source);

pub struct Adoption<'a> {
    pub(super) rules: Rules<'a>,
    pub(super) pages: Vec<Adopted<'a>>,
    /// The limits that hold before anything is chosen.
    given: HashMap<BlockId, Limit>,
    /// What the steps that the site has already may cost.
    core_hours: f64,
}

/// The pages that are to be adopted, and those of the rest that have steps or includes.
pub struct Pages {
    pub(super) chosen: Vec<Page>,
    others: Vec<Page>,
}

impl Pages {
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        self.chosen.iter().chain(&self.others).flat_map(Page::steps)
    }
}

/// One page's error does not stop the others.
pub fn read_pages(config: &Config, paths: &[String]) -> Result<(Pages, Vec<Diagnostic>)> {
    let read = |path: &String| {
        Page::read(config, path).and_then(|page| page.guide.as_ref().map_err(Clone::clone).map(drop).map(|()| page))
    };
    let (mut chosen, mut errors) = (Vec::new(), Vec::new());
    for page in paths.par_iter().map(read).collect::<Vec<_>>() {
        page.map_or_else(|error| errors.push(error), |page| chosen.push(page));
    }
    let (named, all) = (HashSet::<&String>::from_iter(paths), config.pages()?);
    let matters = |path: &&String| {
        !named.contains(path)
            && !config.root.join(path).is_symlink()
            && Source::read(&config.root, path)
                .is_ok_and(|source| config.dialect.may_include(&source.text) || Guide::needs_parsing(config, &source))
    };
    let others = all.par_iter().filter(matters).filter_map(|path| Page::read(config, path).ok()).collect();
    Ok((Pages { chosen, others }, errors))
}

impl<'a> Adoption<'a> {
    /// `examples` has an entry for each `[[start]]` of the settings. `homes` is the directory of the cluster's homes.
    pub fn new(
        config: &'a Config,
        cluster: &Cluster,
        examples: &'a [Examples<'a>],
        pages: Pages,
        homes: Option<String>,
    ) -> Result<Self> {
        let Pages { chosen, others } = pages;
        let core_hours = chosen.iter().chain(&others).map(|page| cost_of_steps(page, &cluster.name)).sum();
        let includers = |pages: &[Page]| -> HashMap<String, String> {
            let files = pages
                .iter()
                .flat_map(|page| page.source.included().map(|file| (file.path.clone(), page.source.path.clone())));
            files.collect()
        };
        let (by_chosen, mut by_others) = (includers(&chosen), includers(&others));
        by_others.extend(others.iter().map(|page| (page.source.path.clone(), page.source.path.clone())));
        let fills = Fills::on(config, cluster, homes);
        let adopted = |page: Page| {
            let start = start_of(config, &page.source.path)?;
            let own = examples.iter().find(|own| start.is_some_and(|start| std::ptr::eq(start, own.setting)));
            let is_included = by_chosen.contains_key(&page.source.path);
            // Another page would still show the file as it was.
            let is_shared = is_included || by_others.contains_key(&page.source.path);
            let (page, fencing) = if is_shared { (page, None) } else { with_fences(config, page) };
            let mut adopted = Adopted::new(config, &fills, page, own);
            (adopted.is_included, adopted.fencing) = (is_included, fencing);
            Ok(adopted)
        };
        let pages = chosen.into_par_iter().map(adopted).collect::<Result<Vec<_>>>()?;
        let unnamed = |id: &BlockId| {
            let obstacle =
                Obstacle::Other(format!("{} shows this block too; adopt both pages at once", by_others.get(&id.0)?));
            Some((id.clone(), Limit { not_marked: Some(obstacle), ..Limit::default() }))
        };
        let given = pages.iter().flat_map(|adopted| &adopted.ids).filter_map(unnamed).collect();
        let (budget, memory) = (cluster.budget.unwrap_or_default(), Memory::read(config));
        Ok(Self {
            rules: Rules { config, fills, budget, is_trying: false, memory, limits: HashMap::new() },
            pages,
            given,
            core_hours,
        })
    }

    /// Chooses again and again, until the pages agree. Limits only grow meanwhile, so that ends.
    pub fn choose(&mut self) {
        self.rules.limits = self.given.clone();
        loop {
            self.pages.par_iter_mut().for_each(|adopted| adopted.choose(&self.rules));
            let before = self.rules.limits.clone();
            for settle in [Self::agree, Self::protect_includers, Self::keep_to_the_night] {
                if self.rules.limits == before {
                    settle(self);
                }
            }
            if self.rules.limits == before {
                return;
            }
        }
    }

    /// A block that several pages show gets one directive, which must suit them all.
    fn agree(&mut self) {
        let mut all: HashMap<&BlockId, Vec<(&str, &Choice)>> = HashMap::new();
        for adopted in &self.pages {
            for (index, choice) in &adopted.choices {
                all.entry(&adopted.ids[*index]).or_default().push((&adopted.page.source.path, choice));
            }
        }
        for (id, choices) in all {
            let Some((other, _)) = choices.iter().find(|(_, choice)| choice.marker() != choices[0].1.marker()) else {
                continue;
            };
            let limit = self.rules.limits.entry(id.clone()).or_default();
            let weakest =
                choices.iter().find_map(|(page, choice)| Some(format!("in {page}, {}", choice.obstacles.first()?)));
            let reason =
                Obstacle::Other(weakest.unwrap_or_else(|| format!("{other} would need another directive for it")));
            if !limit.is_sample && choices.iter().all(|(_, choice)| choice.kind == choices[0].1.kind) {
                limit.is_sample = true;
            } else if limit.not_run.is_none() && choices.iter().all(|(_, choice)| choice.is_step()) {
                limit.not_run = Some(reason);
            } else {
                limit.not_marked.get_or_insert(reason);
            }
        }
    }

    /// A page that includes a file by its line numbers would show other lines after an edit of that file.
    fn protect_includers(&mut self) {
        let files = self.edited_files(|_| Vec::new());
        let harmed = |adopted: &Adopted| {
            let source = &adopted.page.source;
            let edited =
                Vec::from_iter(source.included().map(|file| file.path.clone()).filter(|path| files.contains_key(path)));
            let now = |file: &Source| files.get(&file.path).map_or_else(|| file.alone(), |(_, new)| new.clone());
            let mut whole = now(edited.first().map(|_| source)?);
            for file in source.included() {
                whole.append(now(file), 0);
            }
            let steps = adopted.choices.iter().filter(|(_, choice)| choice.is_step()).count();
            let reason = adopted.has_steps(self.rules.config, whole, steps).err()?;
            Some(Vec::from_iter(edited.into_iter().map(|path| (path, format!("in {}, {reason}", source.path)))))
        };
        let harmed: HashMap<String, String> = self.pages.par_iter().filter_map(harmed).flatten().collect();
        for id in self.pages.iter().flat_map(|adopted| &adopted.ids) {
            if let Some(reason) = harmed.get(&id.0) {
                self.rules.limits.entry(id.clone()).or_default().not_marked.get_or_insert(Obstacle::other(reason));
            }
        }
    }

    /// The cheapest jobs come first.
    fn keep_to_the_night(&mut self) {
        let jobs = self.pages.iter().flat_map(|adopted| {
            adopted.choices.iter().map(|(index, choice)| (choice.core_hours, &adopted.ids[*index]))
        });
        let (mut jobs, mut spent) = (Vec::from_iter(jobs.filter(|(cost, _)| *cost > 0.0)), self.core_hours);
        jobs.sort_by(|one, other| one.0.total_cmp(&other.0));
        for (cost, id) in jobs {
            spent += cost;
            if spent > self.rules.budget.core_hours.into() {
                self.rules.limits.entry(id.clone()).or_default().not_run =
                    Some(Obstacle::Other(self.rules.budget.exhausted()));
            }
        }
    }

    /// Each file that gets a directive, as it is and as it would be. `more` gives other edits of the page with an index.
    fn edited_files(&self, more: impl Fn(usize) -> Vec<Edit>) -> BTreeMap<String, (Source, Source)> {
        let mut files: BTreeMap<&str, (&Source, Edits)> = BTreeMap::new();
        for (number, adopted) in self.pages.iter().enumerate() {
            for (span, text) in adopted.edits(usize::MAX).into_iter().chain(more(number)) {
                let (file, start) = adopted.page.source.file_at(span.start);
                files.entry(&file.path).or_insert((file, BTreeMap::new())).1.insert((start, start + span.len()), text);
            }
        }
        let edited = |(path, (file, edits)): (&str, (&Source, Edits))| {
            let edits = edits.into_iter().map(|((start, end), text)| (start..end, text)).collect();
            (path.to_owned(), (file.alone(), file.alone().edited(edits)))
        };
        files.into_iter().map(edited).collect()
    }

    /// The proposal for each page, and each file before and after its directives.
    pub fn finish(self) -> Result<(Vec<Proposal>, Vec<BeforeAndAfter>)> {
        let (config, clusters) = (self.rules.config, known_clusters(&self.rules));
        let tables = self.pages.par_iter().map(|adopted| tables::decide(config, &clusters, adopted));
        let mut tables = tables.collect::<Result<Vec<_>>>()?;
        for (adopted, tables) in self.pages.iter().zip(&mut tables).filter(|(adopted, _)| adopted.is_included) {
            let reason = format!("another page includes {}", adopted.page.source.path);
            tables.iter_mut().for_each(|table| table.marker = Err(reason.clone()));
        }
        let of_tables =
            |number: usize| tables[number].iter().flat_map(|table| &table.marker).map(|(_, edit)| edit.clone());
        let with_unused_fences = |number: usize| {
            let adopted = &self.pages[number];
            let marked = Vec::from_iter(adopted.edits(usize::MAX).into_iter().map(|(span, _)| span));
            of_tables(number).chain(adopted.fencing.iter().flat_map(|own| own.unused(&marked))).collect()
        };
        let mut files = self.edited_files(with_unused_fences);
        for Fencing { original, .. } in self.pages.iter().filter_map(|adopted| adopted.fencing.as_ref()) {
            files.entry(original.path.clone()).and_modify(|(old, _)| *old = original.clone());
        }
        let files = files.into_values().filter(|(old, new)| old.text != new.text).collect();
        let proposal = |(Adopted { page, choices, fencing, .. }, tables): (Adopted, _)| {
            // The new steps have passed after the author's own, and those with their values.
            let codes = Vec::from_iter(page.steps().iter().map(Step::code));
            let mut placeholders =
                BTreeSet::from_iter(codes.iter().flat_map(|code| self.rules.fills.used_in(code)).cloned());
            for (_, choice) in &choices {
                placeholders.extend(choice.placeholders.iter().filter(|_| choice.is_step()).cloned());
                let lacking = choice.obstacles.iter().map(|found| match found {
                    Obstacle::Placeholder(text) if is_of_the_reader(text) => Some(text.clone()),
                    _ => None,
                });
                placeholders.extend(lacking.collect::<Option<Vec<_>>>().unwrap_or_default());
            }
            let is_safe = |choice: &Choice| choice.obstacles.iter().all(|found| !matches!(found, Obstacle::Risk(_)));
            let shell = choices.iter().filter(|(_, choice)| is_safe(choice)).map(|(index, _)| &page.listings[*index]);
            let needed = shell.flat_map(|listing| listing.example.needed_programs(""));
            let is_there = |name: &str, is_sure: bool| {
                let mut answers =
                    clusters.iter().filter_map(|known| known.has_program(&page.source.path, name)).peekable();
                if answers.peek().is_some() {
                    answers.any(|has| has)
                } else {
                    is_sure && !name.starts_with(char::is_uppercase)
                }
            };
            let programs =
                needed.filter(|own| is_there(&own.word.text, own.is_sure)).map(|own| own.word.text).collect();
            let ends = Vec::from_iter(with_line_feeds(page.source.own_text()).match_indices('\n').map(|(end, _)| end));
            let line = |at: usize| {
                1 + ends.partition_point(|end| *end < at) - fencing.as_ref().map_or(0, |own| own.lines_above(at))
            };
            let decision = |(listing, choice): (&Listing, Choice)| Decision {
                line: line(page.source.anchor(listing.fence.open.start)),
                is_shell: listing.example.is_shell() && !choice.is(&Kind::Output),
                choice,
            };
            let indented = indented_commands(&page)
                .map(|own| (own, Choice::left(page.refuses_directive(&own.fence).map(Obstacle::other))));
            let fenced = choices.into_iter().map(|(index, choice)| (&page.listings[index], choice));
            let mut blocks = Vec::from_iter(fenced.chain(indented).map(decision));
            blocks.sort_by_key(|block| block.line);
            Proposal { source: page.source.clone(), blocks, tables, placeholders, programs }
        };
        Ok((self.pages.into_iter().zip(tables).map(proposal).collect(), files))
    }
}

fn indented_commands(page: &Page) -> impl Iterator<Item = &Listing> {
    page.snippets.iter().filter(|own| own.form == Form::Indented && own.example.is_shell())
}

/// A step needs a fence. Only those that get a directive are written.
fn with_fences(config: &Config, page: Page) -> (Page, Option<Fencing>) {
    let blocks = Vec::from_iter(indented_commands(&page).map(|listing| &listing.fence));
    let fenced = Fencing::of(config, &page, &blocks).and_then(|(source, fencing)| {
        let new = Page::of(config, source).ok()?;
        // A stray directive above indented code would otherwise become a step.
        (new.guide.is_ok() && new.steps().len() == page.steps().len()).then_some((new, Some(fencing)))
    });
    fenced.unwrap_or((page, None))
}

fn cost_of_steps(page: &Page, cluster: &str) -> f64 {
    let cost = |listing| {
        let step = page.step_of(listing).filter(|step| step.exists_on(cluster) && !step.options.dry)?;
        // A script that is saved as a file counts where it stands, and the command that submits it counts as one core.
        let jobs = listing.example.jobs(|_| None).into_iter().filter(|_| !matches!(step.action, Action::Program(_)));
        Some(jobs.map(|(size, _)| size.core_hours(step.options.timeout.0.as_secs_f64())).sum::<f64>())
    };
    page.listings.iter().filter_map(cost).sum()
}
