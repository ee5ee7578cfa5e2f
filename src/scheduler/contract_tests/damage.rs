//! Damages recorded replies. A failed job must never look successful, and no job may vanish without an error.

use proptest::prelude::*;
use proptest::sample::Index;

use super::recorded::{Server, servers};
use crate::scheduler::interface::frame;
use crate::scheduler::{Job, JobId, Kind, State};

#[derive(Clone, Debug)]
enum Damage {
    /// The rest of the reply is lost.
    Cut(Index),
    /// Some characters are replaced or removed.
    Garble(Index, usize, String),
    LoseLine(Index),
    RepeatLine(Index),
    /// Every line is cut at this width, as `cut -c` does.
    Narrow(usize),
}

fn damage(garbage: &'static str) -> impl Strategy<Value = Damage> {
    prop_oneof![
        2 => any::<Index>().prop_map(Damage::Cut),
        6 => (any::<Index>(), 0..12_usize, garbage).prop_map(|(at, lost, text)| Damage::Garble(at, lost, text)),
        2 => any::<Index>().prop_map(Damage::LoseLine),
        1 => any::<Index>().prop_map(Damage::RepeatLine),
        1 => (0..200_usize).prop_map(Damage::Narrow),
    ]
}

impl Damage {
    /// The recorded replies are ASCII, so every byte offset is a character boundary.
    fn apply(&self, text: &str) -> String {
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        match self {
            Self::Cut(at) => return text[..at.index(text.len())].to_owned(),
            Self::Garble(at, lost, garbage) => {
                let at = at.index(text.len());
                return format!("{}{garbage}{}", &text[..at], text.get(at + lost..).unwrap_or_default());
            }
            Self::Narrow(width) => {
                return text.lines().flat_map(|line| [&line[..line.len().min(*width)], "\n"]).collect();
            }
            Self::LoseLine(at) => drop(lines.remove(at.index(lines.len()))),
            Self::RepeatLine(at) => {
                let at = at.index(lines.len());
                lines.insert(at, lines[at]);
            }
        }
        lines.concat()
    }
}

/// A recorded reply, and the states that it gives.
struct Reply {
    server: Server,
    is_listing: bool,
    text: String,
    truth: Vec<(JobId, State)>,
}

impl Reply {
    fn all() -> Vec<Self> {
        let of_file = |file: &'static str| {
            servers().into_iter().filter_map(move |server| {
                let text = if file == "list" { server.listing.clone() } else { server.file(file)? };
                let reply = Self { server, is_listing: !file.starts_with("recall"), text, truth: Vec::new() };
                Some(Self { truth: reply.read(&frame::around(&reply.text)).unwrap(), ..reply })
            })
        };
        ["list", "noted", "recall", "recall-without-log"].into_iter().flat_map(of_file).collect()
    }

    /// Returns `None` if the reply is refused as unreadable.
    fn read(&self, framed: &str) -> Option<Vec<(JobId, State)>> {
        let states = |jobs: Vec<Job>| jobs.into_iter().map(|job| (job.id, job.state)).collect();
        let scheduler = self.server.scheduler;
        if self.is_listing { scheduler.read_list(0, framed).map(states) } else { scheduler.read_recalled(0, framed) }
            .ok()
    }

    /// True if the job's script exited with 0. runbook checks the delivery of the output separately, by reading it.
    fn has_succeeded(&self, id: &JobId) -> bool {
        let is_success = |state: &State| state.has_completed() || state.name() == "OUTPUT_NOT_DELIVERED";
        let is_same = |other: &JobId| other.number() == id.number() && other.task() == id.task();
        let mut same = self.truth.iter().filter(|(other, _)| is_same(other));
        // The damage may create a new job id. That does no harm, because no step has submitted such a job.
        same.all(|(_, state)| is_success(state))
    }
}

#[test]
fn a_reply_that_is_cut_at_any_byte_is_an_error() {
    for reply in Reply::all() {
        let framed = frame::around(&reply.text);
        // Only the last line break may be lost without an error.
        for length in 0..framed.len() - 1 {
            assert!(reply.read(&framed[..length]).is_none(), "{}: {length}", reply.server.name);
        }
    }
}

#[test]
fn damage_on_the_way_from_the_cluster_is_an_error_or_changes_no_state() {
    let replies = Reply::all();
    proptest!(crate::seeded(), |(damage in damage("[ -~\n]{0,12}|0|COMPLETED"))| {
        for reply in &replies {
            let Some(found) = reply.read(&damage.apply(&frame::around(&reply.text))) else { continue };
            let names = |jobs: &[(JobId, State)]| -> Vec<_> {
                jobs.iter().map(|(id, state)| (id.clone(), state.name().to_owned(), state.exit_code())).collect()
            };
            prop_assert_eq!(names(&found), names(&reply.truth), "{}", reply.server.name);
        }
    });
}

/// A site's wrapper around `squeue` or `qstat` changes the reply before the checksum is computed. Nothing could detect
/// a changed digit there, so the inserted text has no digits.
#[test]
fn damage_by_a_sites_wrapper_lets_no_job_succeed_or_vanish() {
    let replies = Reply::all();
    proptest!(crate::seeded(), |(damage in damage("[ -/:-~\n]{1,12}"))| {
        for reply in &replies {
            let damaged = damage.apply(&reply.text);
            let Some(found) = reply.read(&frame::around(&damaged)) else { continue };
            for (id, _) in found.iter().filter(|(_, state)| state.has_completed()) {
                prop_assert!(reply.has_succeeded(id), "{}: {id}", reply.server.name);
            }
            // The reply of squeue has no row count, so the loss of a whole row cannot be detected. If a step waits for
            // that job, its result is unknown and the step does not pass.
            let is_whole_rows = reply.server.scheduler.kind() == Kind::Slurm
                && damaged.lines().all(|line| reply.text.lines().any(|row| row == line));
            if reply.is_listing && !is_whole_rows {
                prop_assert_eq!(found.len(), reply.truth.len(), "{}", reply.server.name);
            }
        }
    });
}
