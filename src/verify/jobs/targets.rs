//! Which jobs a guide may cancel.

use super::JobTracker;
use crate::scheduler::{Aim, Job, JobId};

impl JobTracker {
    /// The run's own jobs that `aim` would hit, or why the command must not be sent.
    pub fn targets(&self, aim: &Aim, listing: &[Job], user: &str) -> Result<Vec<JobId>, String> {
        let is_named = |job: &Job, id: &JobId| {
            let (bare, cluster) = id.split();
            let is_there = cluster == job.id.split().1 || cluster.is_some() && cluster == job.cluster.as_deref();
            let is_same = id.number() == job.id.number() && id.task().is_none_or(|task| job.id.task() == Some(task));
            is_there && (is_same || bare == job.own_number)
        };
        let own = || self.own.iter().map(|own| &own.job);
        let hit: Vec<&Job> = match aim {
            Aim::Nothing => Vec::new(),
            Aim::Unclear => return Err("it does not say which jobs it is aimed at".to_owned()),
            Aim::Jobs(ids) => match ids.iter().find(|id| !own().any(|job| is_named(job, id))) {
                Some(id) => return Err(format!("job {id} is not one that this run submitted")),
                None => own().filter(|job| ids.iter().any(|id| is_named(job, id))).collect(),
            },
            Aim::Matching { user: Some(other), .. } if other != user => {
                return Err(format!("it is aimed at the jobs of `{other}`"));
            }
            Aim::Matching { name, .. } => {
                let matches = |job: &&Job| {
                    !job.state.has_ended()
                        && job.id.split().1.is_none()
                        && name.as_ref().is_none_or(|name| *name == job.name)
                };
                match listing.iter().filter(matches).find(|job| !own().any(|ours| ours.id == job.id)) {
                    Some(job) => {
                        return Err(format!("it would also hit job {}, which this run did not submit", job.id));
                    }
                    None => own().filter(matches).collect(),
                }
            }
        };
        Ok(hit.into_iter().filter(|job| !job.state.has_ended()).map(|job| job.id.clone()).collect())
    }
}
