//! Writes a run's new output into its page, which other runs may be updating too.

use std::collections::{HashMap, HashSet};

use super::{GuideRun, Plan, StepOutcome};
use crate::atomic;
use crate::compare::{Kind, Names};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Guide, Step};
use crate::page::Source;
use crate::record::{Store, Verdict};
use crate::update::edited;
use crate::update::merge::{self, Merge};
use crate::update::pictures::{self, NewPicture};
use crate::update::rewrite::Rewrite;

/// Puts a run's new output into the page, and returns whether the file changed. If it did, the steps that drifted now
/// pass. The file does not change if another run has already written the same output.
pub fn write(config: &Config, plan: &Plan, guide_run: &mut GuideRun) -> Result<bool> {
    if guide_run.steps.iter().all(|outcome| outcome.rewrites.is_empty()) {
        return Ok(false);
    }
    let path = &plan.source.path;
    let refuse = |cause: &str| edited::refusal(&plan.source, cause);
    let was_edited = || refuse("it was edited while it ran").help("run `runbook verify --update` again");
    let _turn = Store::new(&config.root).lock()?;
    let (source, guide) = reread(config, plan)?.ok_or_else(was_edited)?;
    let mut rewrites = Vec::new();
    for (step, rewrite, merge) in merges(plan, &guide, guide_run) {
        match merge {
            Merge::Write => rewrites.push((step, rewrite)),
            Merge::Written => {}
            Merge::Conflict => {
                return Err(refuse("other output was written for this step while it ran")
                    .at(source.place(step.span.clone()))
                    .help(
                        "run `runbook verify --update` again; if two clusters print different output, set `primary`",
                    ));
            }
        }
    }
    let removals = rewrites.iter().filter_map(|(step, rewrite)| Some((step.line, rewrite.removal()?)));
    let removals = Vec::from_iter(removals.map(|(line, rows)| format!("{path}:{line}: removed {rows}")));
    let pictures = pictures::plan(&source, &guide, &rewrites)?;
    let Some((new, after)) = edited::edited(config, (&source, &guide), &rewrites, &pictures)? else { return Ok(false) };
    let mut changes = Vec::new();
    for (old, new) in source.files().zip(new.files()).filter(|(old, new)| old.own_text() != new.own_text()) {
        let bytes = old.encode(new.own_text()).ok_or_else(|| {
            refuse(&format!("the output has characters that {} lacks", old.encoding())).help("save the guide as UTF-8")
        })?;
        // An editor takes no lock, and some file systems have none.
        if Source::read(&config.root, &old.path)?.text != old.own_text() {
            return Err(was_edited());
        }
        changes.push((&old.path, bytes));
    }
    pictures.iter().try_for_each(NewPicture::write)?;
    // A guide holds the digests of its pictures.
    let after = if pictures.is_empty() { after } else { Guide::with_includes(config, new.clone())?.1 };
    for (path, bytes) in changes {
        atomic::write(&config.root.join(path), &bytes).map_err(|cause| Diagnostic::io("update", path, &cause))?;
    }
    for outcome in guide_run.steps.iter_mut().filter(|outcome| !outcome.rewrites.is_empty()) {
        clear_drift(outcome, &after);
    }
    guide_run.warnings.extend(removals);
    renumber(guide_run, &after);
    Ok(true)
}

/// Updates a run's results after other runs have written into its page. A step whose output the page now shows has not
/// drifted. The steps may also have moved to other lines.
pub fn follow(config: &Config, plan: &Plan, guide_run: &mut GuideRun) {
    let Ok(Some((source, guide))) = reread(config, plan) else { return };
    if source.text == plan.source.text && !has_pictures(&guide) {
        return;
    }
    let outdated = merges(plan, &guide, guide_run).into_iter().filter(|(_, _, merge)| *merge != Merge::Written);
    let outdated: HashSet<&String> = outdated.map(|(step, ..)| &step.hash).collect();
    let is_shown = |outcome: &StepOutcome| !outcome.rewrites.is_empty() && !outdated.contains(&outcome.record.hash);
    for outcome in guide_run.steps.iter_mut().filter(|outcome| is_shown(outcome)) {
        outcome.rewrites.clear();
        clear_drift(outcome, &guide);
    }
    renumber(guide_run, &guide);
}

/// The page as it is now. `None` if more than its output has changed since the plan was made.
fn reread(config: &Config, plan: &Plan) -> Result<Option<(Source, Guide)>> {
    let source = Source::read(&config.root, &plan.source.path)?;
    // If the text is unchanged and includes no other file, there is no need to parse it again.
    if source.text == plan.source.text && !has_pictures(&plan.guide) {
        return Ok(Some((source, plan.guide.clone())));
    }
    let is_same = |(source, guide): &(Source, Guide)| {
        merge::differ_only_in_output(config, (&plan.source, &plan.guide), (source, guide))
    };
    Ok(Guide::with_includes(config, source).ok().filter(is_same))
}

/// Those can change while the page's text does not.
fn has_pictures(guide: &Guide) -> bool {
    guide.steps.iter().flat_map(|step| &step.targets).any(|target| target.picture().is_some())
}

/// Each piece of the run's new output, with its step in `now`, which has the same steps as the plan.
fn merges<'g, 't>(plan: &Plan, now: &'g Guide, guide_run: &'t GuideRun) -> Vec<(&'g Step, &'t Rewrite, Merge)> {
    let steps: HashMap<&String, (&Step, &Step)> =
        plan.guide.steps.iter().zip(&now.steps).map(|(then, now)| (&then.hash, (then, now))).collect();
    let (names, mut merges) = (hosts_and_jobs(guide_run), Vec::new());
    for outcome in &guide_run.steps {
        let Some(&(then, now)) = steps.get(&outcome.record.hash) else { continue };
        merges.extend(outcome.rewrites.iter().map(|rewrite| (now, rewrite, merge::of(rewrite, then, now, &names))));
    }
    merges
}

/// The names that another run of the same guide would print differently.
fn hosts_and_jobs(guide_run: &GuideRun) -> Names {
    let mut names = Names::default();
    for evidence in guide_run.steps.iter().filter_map(|outcome| outcome.record.evidence.as_ref()) {
        names.add_job(evidence.job.as_deref().unwrap_or_default(), &evidence.node, Kind::Host);
        evidence.jobs.iter().for_each(|job| names.add_job(&job.id, &job.nodes, Kind::Host));
    }
    names
}

/// `now` is the guide with the step's output in it.
fn clear_drift(outcome: &mut StepOutcome, now: &Guide) {
    if let Some(evidence) = outcome.record.evidence.as_mut().filter(|evidence| evidence.shown.is_some()) {
        evidence.shown =
            now.steps.iter().find(|step| step.hash == outcome.record.hash).and_then(|step| step.shown.clone());
    }
    if outcome.record.verdict == Verdict::Drift {
        (outcome.record.verdict, outcome.record.reason) = (Verdict::Pass, None);
    }
}

fn renumber(guide_run: &mut GuideRun, guide: &Guide) {
    let lines: HashMap<&String, usize> = guide.steps.iter().map(|step| (&step.hash, step.line)).collect();
    for outcome in &mut guide_run.steps {
        outcome.record.line = lines.get(&outcome.record.hash).copied().unwrap_or(outcome.record.line);
    }
}
