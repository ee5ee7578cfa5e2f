//! `adopt --try`: runs the proposed steps on a cluster, and weakens those that fail, until all that are left have passed
//! twice. No page waits for another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::placeholders::{Placeholders, is_filled};
use super::site::{Adoption, Pages};
use super::trial::Trial;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::Step;
use crate::placeholder::places;
use crate::verify::{Access, Company, GuideRun, Parts, Plan, Progress, Request, StepOutcome, signals};

/// Each run of a page can uncover the next failure of a part that a failed shell has blocked.
const MOST_RUNS: usize = 24;
/// What is learnt is stored this often, for a run that is killed.
const STORED_EVERY: Duration = Duration::from_secs(5);

/// What the cluster says of the account.
pub struct Account {
    /// Its project, partition, user and group, by the placeholders that stand for them on the pages.
    pub values: BTreeMap<String, String>,
    /// The directory that holds its home.
    pub homes: Option<String>,
}

pub fn account(access: &Access, pages: &Pages) -> Result<Account> {
    let mut own = access.own_values()?;
    let blocks = pages.chosen.iter().flat_map(|page| page.code().map(move |listing| Placeholders::of(page, listing)));
    // An author's step that runs with the plain word must not get to the account's real files.
    let is_in_a_step = |text: &str| pages.steps().any(|step| places(&step.code(), text).next().is_some());
    let wanted =
        BTreeSet::from_iter(blocks.flat_map(Placeholders::of_the_reader)).into_iter().filter(|(text, what)| {
            !is_filled(access.config, text) && (*what != "user" || text.contains('<') || !is_in_a_step(text))
        });
    let values = wanted.filter_map(|(text, what)| Some((text, own.get(what)?.clone()))).collect();
    Ok(Account { values, homes: own.remove("homes") })
}

/// The pages that are on the cluster now. Here a page goes by its index.
struct Underway<'r> {
    access: &'r Access<'r>,
    request: &'r Request,
    company: &'r Company<'r>,
    to_run: Sender<(usize, Arc<Plan<'r>>, Parts)>,
    /// Each with the number of its pieces that have not ended.
    trials: HashMap<usize, (Trial, usize)>,
    runs: HashMap<usize, usize>,
}

impl Adoption<'_> {
    /// Returns how many blocks the cluster kept from being judged. It stops early after a signal.
    pub fn try_on(&mut self, access: &Access) -> Result<usize> {
        let (config, request) = (self.rules.config, &Request { is_adopting: true, ..Request::default() });
        self.rules.memory = std::mem::take(&mut self.rules.memory).resumed(config, &access.cluster.name);
        self.rules.memory.descriptions.extend(access.description().map(|own| (access.cluster.name.clone(), own)));
        self.rules.is_trying = true;
        let (company, (to_run, pieces), (to_learn, ended)) = (&Company::new(access), channel(), channel());
        let pieces = &Mutex::new(pieces);
        let underway = Underway { access, request, company, to_run, trials: HashMap::new(), runs: HashMap::new() };
        let tried = std::thread::scope(|scope| {
            let start = |to_learn: Sender<_>| {
                let next = || pieces.lock().ok()?.recv().ok();
                std::thread::Builder::new().spawn_scoped(scope, move || {
                    while let Some((page, plan, parts)) = next()
                        && to_learn.send((page, company.run(&plan, &parts, &Unseen))).is_ok()
                    {}
                })
            };
            // If the account may start no more threads, those that it has do the work.
            let threads = std::iter::repeat_n(to_learn, company.at_once()).map_while(|sender| start(sender).ok());
            match threads.count() {
                0 => {
                    Err(Diagnostic::error("no thread could be started").help("raise the limit that `ulimit -u` shows"))
                }
                _ => self.try_all(underway, ended),
            }
        });
        self.rules.memory.save(config).and(tried)?;
        Ok(self.rules.memory.blocks.values().filter(|learnt| learnt.postponed.is_some()).count())
    }

    fn try_all(&mut self, mut underway: Underway, ended: Receiver<(usize, GuideRun)>) -> Result<()> {
        let (cluster, mut stored) = (&underway.access.cluster, Instant::now());
        let style = ProgressStyle::with_template("Trying on {msg}: {pos} of {len} pages");
        let bar = ProgressBar::new(self.pages.len() as u64).with_message(cluster.name.clone());
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        // What a page has learnt can change what it has in common with others. So all choose again once all are done.
        while signals::received().is_none() {
            self.choose();
            let runs: usize = underway.runs.values().sum();
            (0..self.pages.len()).try_for_each(|page| self.start(page, &mut underway))?;
            if underway.runs.values().sum::<usize>() == runs {
                break;
            }
            while !underway.trials.is_empty() {
                bar.set_position((self.pages.len() - underway.trials.len()) as u64);
                let (page, run) = ended.recv().map_err(|_| Diagnostic::error("no thread is left to run the steps"))?;
                let left = run.warnings.iter().filter(|warning| warning.starts_with("could not clean up"));
                left.for_each(|warning| bar.suspend(|| Diagnostic::warning(warning).print()));
                let Some(trial) = underway.end(page, run) else { continue };
                trial.learn(&self.pages[page], cluster, &mut self.rules.memory);
                self.pages[page].choose(&self.rules);
                self.start(page, &mut underway)?;
                if stored.elapsed() > STORED_EVERY {
                    self.rules.memory.save(self.rules.config)?;
                    stored = Instant::now();
                }
            }
        }
        bar.finish_and_clear();
        Ok(())
    }

    /// Sends off the parts of a page that are due, if any are.
    fn start(&mut self, page: usize, underway: &mut Underway) -> Result<()> {
        let (adopted, memory) = (&self.pages[page], &mut self.rules.memory);
        let due = Trial::of(self.rules.config, adopted, memory)?.filter(|_| signals::received().is_none());
        let Some((trial, marked)) = due else { return Ok(()) };
        let runs = underway.runs.entry(page).or_default();
        *runs += 1;
        let plan = |guide| Plan::new(underway.access, underway.request, marked.source.clone(), guide);
        match marked.guide.clone().and_then(plan).map(Arc::new) {
            Ok(_) if *runs > MOST_RUNS => trial.postpone(adopted, "it did not come to pass", memory),
            Err(error) => trial.postpone(adopted, &error.message, memory),
            Ok(plan) => {
                let pieces = underway.company.divide(&plan);
                underway.trials.insert(page, (trial, pieces.len()));
                pieces.into_iter().for_each(|parts| drop(underway.to_run.send((page, plan.clone(), parts))));
            }
        }
        Ok(())
    }
}

impl Underway<'_> {
    /// Returns the page's trial if this was its last piece.
    fn end(&mut self, page: usize, run: GuideRun) -> Option<Trial> {
        let (trial, pieces) = self.trials.get_mut(&page)?;
        trial.outcomes.extend(run.steps.into_iter().map(|step| (step.record.hash.clone(), step)));
        *pieces -= 1;
        (*pieces == 0).then(|| self.trials.remove(&page))?.map(|(trial, _)| trial)
    }
}

/// The verdicts of a page that is not yet written would say little.
struct Unseen;

impl Progress for Unseen {
    fn begin(&self, _: &Step) {}
    fn note(&self, _: &str) {}
    fn end(&self, _: &StepOutcome) {}
    fn retry(&self, _: &StepOutcome) {}
    fn make_way(&self, _: &StepOutcome, _: &mut dyn FnMut()) {}
}
