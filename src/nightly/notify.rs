//! Tells people of each change once: in the log, through the `notify` command, and in issues.
//!
//! Each of the three has its own memory of what it has told. So one that fails tries again the next night, and the
//! others do not repeat themselves.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use super::branches::Branches;
use super::forge::Forge;
use super::messages::{Event, Message, messages};
use super::problems::{Problem, problems};
use super::programs::{run_setting, shell};
use super::token::Token;
use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::health::{Audited, PageHealth, Track, has_missed_nights};
use crate::report;

const FORMAT: u32 = 1;
/// The rest wait for the next night. This keeps a first night on a large site within the services' rate limits.
const MOST_NEW_ISSUES: usize = 20;

type Told = BTreeMap<String, Problem>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Memory {
    format: u32,
    log: Told,
    command: Told,
    issues: Told,
    issue_numbers: BTreeMap<String, u64>,
}

struct Night<'a> {
    tracks: Vec<Track>,
    problems: Told,
    /// The URL of the status page.
    status: Option<&'a str>,
}

/// Returns whether something has newly broken, and an error for each way of telling that did not work.
/// The `notify` command runs in `directory`.
pub fn notify(
    config: &Config,
    branches: &Branches,
    token: &Token,
    directory: &Path,
    status: Option<&str>,
) -> Result<(bool, Vec<Diagnostic>)> {
    let (settings, before) = (&config.settings.nightly, read_memory(branches)?);
    let tracks = read_tracks(config)?;
    let has_missed = |latest| has_missed_nights(latest, Timestamp::now(), settings.outage_nights.get());
    let silent = branches.clusters.iter().filter(|(name, time)| is_watched(config, name) && has_missed(**time));
    let silent: Vec<_> = silent.map(|(name, time)| (name, *time)).collect();
    let night = Night { problems: problems(&tracks, settings.outage_nights.get(), &silent), tracks, status };

    let (mut memory, mut has_broken) = (before.clone(), false);
    let mut results = vec![night.tell(&mut memory.log, |message| {
        has_broken |= message.has_spread && message.problem.kind.is_breakage();
        report::print(&format!("\n{}\n{}", message.subject, message.text(status))).map(|()| true)
    })];
    if let Some(command) = &settings.notify {
        results.push(
            night.tell(&mut memory.command, |message| night.run_command(command, directory, message).map(|()| true)),
        );
    }
    if settings.issues {
        results.push(
            Forge::find(config, token)
                .and_then(|forge| forge.map_or(Ok(()), |forge| night.keep_issues(&forge, &mut memory))),
        );
    }
    if memory != before {
        results.push(branches.keep_notified(&format!("{:#}\n", serde_json::json!(memory))));
    }
    Ok((has_broken, results.into_iter().filter_map(Result::err).collect()))
}

fn read_memory(branches: &Branches) -> Result<Memory> {
    let Some(json) = branches.notified()? else { return Ok(Memory { format: FORMAT, ..Memory::default() }) };
    let memory = serde_json::from_str::<Memory>(&json).ok().filter(|memory| memory.format == FORMAT);
    memory.ok_or_else(|| {
        Diagnostic::error("the branch `runbook-notified` is damaged, or comes from a newer runbook")
            .help("upgrade runbook, or delete the branch: every open problem is then reported once more")
    })
}

/// Records may be left from a trial, or from a cluster that the settings no longer have.
fn is_watched(config: &Config, cluster: &str) -> bool {
    !config.is_trial(cluster) && config.cluster(cluster).is_ok()
}

fn read_tracks(config: &Config) -> Result<Vec<Track>> {
    let (owners, pages) = (Owners::read(config)?, config.pages()?);
    // The build has warned of an audit that cannot be read.
    let (audits, _) = Audited::read(config);
    let tracks = pages.par_iter().flat_map_iter(|path| PageHealth::read(config, &owners, &audits, path).tracks);
    Ok(tracks.filter(|track| is_watched(config, &track.cluster)).collect())
}

impl Night<'_> {
    /// Hands each message to `send`, and notes those for which it returns true. It stops at the first error.
    fn tell(&self, told: &mut Told, mut send: impl FnMut(&Message) -> Result<bool>) -> Result<()> {
        for message in messages(&told.clone(), &self.problems, &self.tracks) {
            match (send(&message)?, message.event) {
                (false, _) => None,
                (true, Event::Closed) => told.remove(message.key),
                (true, Event::Opened | Event::Updated) => told.insert(message.key.to_owned(), message.problem.clone()),
            };
        }
        Ok(())
    }

    fn run_command(&self, command: &str, root: &Path, message: &Message) -> Result<()> {
        let command = shell(command, root)
            .env("RUNBOOK_EVENT", message.event.name())
            .env("RUNBOOK_SUBJECT", &message.subject)
            .env("RUNBOOK_OWNERS", message.problem.owners.join(","))
            .env("RUNBOOK_PROBLEM", message.key);
        run_setting("notify", &command.stdin_bytes(message.text(self.status)))
    }

    fn keep_issues(&self, forge: &Forge, memory: &mut Memory) -> Result<()> {
        if messages(&memory.issues, &self.problems, &self.tracks).is_empty() {
            return Ok(());
        }
        let (open, numbers, mut opened) = (forge.open_issues()?, &mut memory.issue_numbers, 0);
        self.tell(&mut memory.issues, |message| {
            // The mark finds an issue again if the night that opened it could not push its memory.
            let (whole, mark) =
                (Message::opening(message.key, message.problem), format!("<!-- runbook problem {} -->", message.key));
            let text = format!("{}\n{mark}", whole.markdown(self.status));
            let marked = open.iter().find(|(_, text)| text.contains(&mark)).map(|(number, _)| *number);
            match (numbers.get(message.key).copied().or(marked), message.event) {
                (None, Event::Closed) => {}
                (None, _) if opened == MOST_NEW_ISSUES => return Ok(false),
                (None, _) => {
                    numbers.insert(message.key.to_owned(), forge.open_issue(&whole.subject, &text)?);
                    opened += 1;
                }
                (Some(number), Event::Closed) => {
                    forge.close_issue(number)?;
                    forge.comment(number, &message.markdown(None))?;
                    numbers.remove(message.key);
                }
                (Some(number), event) => {
                    forge.edit_issue(number, &whole.subject, &text)?;
                    numbers.insert(message.key.to_owned(), number);
                    if event == Event::Updated {
                        forge.comment(number, &message.markdown(None))?;
                    }
                }
            }
            Ok(true)
        })
    }
}
