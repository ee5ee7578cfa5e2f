//! Holds a page's tables and facts against the cluster's description, or against a step's output.

use super::{Attempt, PartRun};
use crate::facts::{self, Choice, SubjectPath, Topic};
use crate::guide::{Step, Target};
use crate::record::Extent;
use crate::update::restate;
use crate::update::rewrite::Rewrite;
use crate::verify::Stop;

impl PartRun<'_> {
    /// A page holds the figures of one cluster. On another there is nothing that a pass could prove. Only a list of
    /// software is about them all.
    pub(super) fn check_primary(&self, step: &Step) -> Result<(), Stop> {
        match &self.access.config.settings.primary {
            Some(primary) if !self.is_shown_cluster(step) && step.software().is_none() => {
                Err(Stop::Skip(format!("is about {primary}, the `primary` cluster")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read_table(&self, attempt: &mut Attempt, choice: &Choice, target: &Target) -> Result<(), Stop> {
        let listing = match choice.topic {
            Topic::Software => self.software(attempt.task.step, choice, &target.below)?,
            _ => facts::listing_of(self.access.resources()?, choice).map_err(Stop::Unavailable)?,
        };
        if listing.divisions.iter().all(Vec::is_empty) {
            return Err(Stop::Unavailable(format!("the cluster lists no {} for this table", choice.topic.noun())));
        }
        let revision = facts::revise(&target.below, &listing, choice).map_err(Stop::Fail)?;
        let rewrite = Rewrite::of_rows(0, target, revision.rows, revision.removed);
        self.note_reading(attempt, &revision.evidence.join("\n"), rewrite);
        attempt.evidence.iter_mut().for_each(|evidence| evidence.warnings.clone_from(&revision.warnings));
        Ok(())
    }

    pub(super) fn read_fact(&self, attempt: &mut Attempt, path: &SubjectPath, target: &Target) -> Result<(), Stop> {
        let subjects = path.subjects(self.access.resources()?).map_err(Stop::Unavailable)?;
        let value = path.value_among(&subjects).map_err(Stop::Fail)?;
        self.note_reading(attempt, &value.plain(), restate::from_value(target, value).map_err(Stop::Fail)?);
        Ok(())
    }

    fn note_reading(&self, attempt: &mut Attempt, said: &str, rewrite: Option<Rewrite>) {
        attempt.outputs.push(self.publisher.redactor.clean(said));
        attempt.stated.extend(rewrite);
        attempt.evidence.iter_mut().for_each(|evidence| evidence.extent = Extent::Compared);
        attempt.seen.readings += 1;
    }

    /// What `--update` would write for the step's output. The error says why they cannot fill its targets.
    pub(super) fn fill_targets(&self, attempt: &Attempt) -> Result<Vec<Rewrite>, String> {
        let step = attempt.task.step;
        let printed = attempt.printed(&self.queue.jobs);
        let (output, names) = (self.publisher.published(&printed).concat(), self.publisher.changing_names(&printed));
        let mut rewrites = restate::from_output(step, &output, &names)?;
        rewrites.extend(attempt.pictures.rewrites(step, !rewrites.is_empty())?);
        Ok(rewrites)
    }
}
