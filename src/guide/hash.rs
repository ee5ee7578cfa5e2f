//! Computes the hashes that tie a recorded result to the commands that produced it. Stored records contain these
//! hashes, so their input must never change.

use std::collections::HashMap;

use blake3::Hasher;

use super::{Action, Entry, Guide, Runner, Step, Target, copied_files};
use crate::config::{Config, FILE_NAME, place_in_settings};
use crate::diagnostic::Result;
use crate::page::Source;

const HEX_DIGITS: usize = 32;

pub fn assign(guide: &mut Guide, config: &Config, source: &Source) -> Result<()> {
    let mut beginning = Hasher::new();
    if let Some(start) = &guide.start {
        feed_step(&mut beginning, &start.step);
        feed_copies(&mut beginning, config, FILE_NAME, &start.step)
            .map_err(|error| error.at(place_in_settings(config, &start.setting.copy)))?;
    }
    for part in &guide.parts {
        let mut chain = beginning.clone();
        for step in part.after.iter().flat_map(|after| &after.guide.steps).filter(|step| !step.only_reads()) {
            feed(&mut chain, "after", step.hash.as_bytes());
        }
        for entry in &part.entries {
            let Entry::Step(index) = entry else {
                feed(&mut chain, "login", b"");
                continue;
            };
            let step = &mut guide.steps[*index];
            if step.only_reads() {
                chain = Hasher::new();
            }
            feed_step(&mut chain, step);
            feed_copies(&mut chain, config, &source.path, step)
                .map_err(|error| error.at(source.place(step.span.clone())))?;
            step.hash = short(&chain);
        }
    }
    // Two parts may start with the same steps. Each step needs its own result, so a repeated hash is hashed again.
    let mut latest: HashMap<String, String> = HashMap::new();
    for step in &mut guide.steps {
        let again = |hash: &mut String| *hash = short(Hasher::new().update(hash.as_bytes()));
        step.shown = (!step.targets.is_empty()).then(|| {
            let mut shown = Hasher::new();
            step.targets.iter().flat_map(Target::lines).for_each(|line| feed(&mut shown, "line", line.as_bytes()));
            short(&shown)
        });
        step.hash = latest.entry(step.hash.clone()).and_modify(again).or_insert(step.hash.clone()).clone();
    }
    Ok(())
}

impl Step {
    /// Unlike the step's `hash`, this stays the same when a step before it is edited.
    pub fn own_hash(&self) -> String {
        let mut own = Hasher::new();
        feed_step(&mut own, self);
        short(&own)[..8].to_owned()
    }
}

fn feed_copies(chain: &mut Hasher, config: &Config, page: &str, step: &Step) -> Result<()> {
    for path in &step.options.copy {
        for file in copied_files(&config.root, page, path)? {
            feed(chain, "copy", file.path.as_bytes());
            feed(chain, "content", &file.content);
        }
    }
    Ok(())
}

fn feed_step(chain: &mut Hasher, step: &Step) {
    match &step.action {
        Action::Transcript(commands) | Action::Commands(commands) => {
            feed(chain, "run", b"");
            for command in commands {
                feed(chain, command.prompt.of_program().unwrap_or("command"), command.text.as_bytes());
            }
        }
        Action::Script => feed(chain, "script", b""),
        Action::Program(Runner::Kernel) => feed(chain, "kernel", b""),
        Action::Program(Runner::Command { command, .. }) => feed(chain, "program", command.as_bytes()),
        Action::File { path } => feed(chain, "file", path.as_bytes()),
        Action::Submit => feed(chain, "submit", b""),
        Action::Table(choice) => feed(chain, "table", choice.topic.name().as_bytes()),
        Action::Fact(path) => feed(chain, "fact", path.to_string().as_bytes()),
    }
    if step.commands().is_empty() {
        feed(chain, "content", step.fence.text().as_bytes());
    }
    for word in &step.options.words {
        feed(chain, "option", word.as_bytes());
    }
}

/// Each field is preceded by its length, so that two different lists of fields never give the same bytes.
fn feed(chain: &mut Hasher, label: &str, value: &[u8]) {
    for field in [label.as_bytes(), value] {
        chain.update(&(field.len() as u64).to_le_bytes()).update(field);
    }
}

fn short(chain: &Hasher) -> String {
    chain.finalize().to_hex()[..HEX_DIGITS].to_owned()
}
