//! A guide with all that has been decided about its run on one cluster.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::guide::Step;
use crate::guide::{Action, Guide};
use crate::output::Redactor;
use crate::page::Source;
use crate::placeholder::{filled, places};
use crate::record::Store;
use crate::verify::Access;
use crate::verify::account::Account;
use crate::verify::inside::Written;

/// What the command line asks of every guide.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub update: bool,
    /// The update is only offered for review, so a step that it rewrites has still drifted.
    pub offer: bool,
    pub no_skip: bool,
    /// After a failure, the user is put into the shell.
    pub shell: bool,
    /// For `adopt --try`. A step that fails blocks as little as it can, and neither a record nor a home is kept.
    pub is_adopting: bool,
    pub until: Option<String>,
    pub fills: Vec<(String, String)>,
}

pub struct Plan<'a> {
    pub source: Source,
    pub guide: Guide,
    pub(in crate::verify) request: &'a Request,
    pub(in crate::verify) cluster: &'a str,
    /// The values of the placeholders that the guide uses. They come from the project, the cluster and the command
    /// line.
    pub(super) fills: BTreeMap<String, String>,
    pub(in crate::verify) redactor: Redactor,
    pub(in crate::verify) written: Written,
    /// The site's own commands that open a shell.
    pub(in crate::verify) shells: &'a [String],
    pub(in crate::verify) banner: &'a [String],
    pub(in crate::verify) account: Account,
    /// True if anything that the guide types, writes or copies mentions `runbook`.
    pub(in crate::verify) may_run_runbook: bool,
    /// How many `exit` commands were taken off the end of a step, by the step's index. Only `--watch` sets this.
    pub(super) held_exits: Option<BTreeMap<usize, usize>>,
}

impl<'a> Plan<'a> {
    /// Fails if the run's record could not be written. Returns warnings if the existing record is damaged.
    pub fn check_record(&self, access: &Access) -> Result<Vec<Diagnostic>> {
        match self.request.until {
            Some(_) => Ok(Vec::new()),
            None => Store::new(&access.config.root).check_writable(&self.guide.path, self.cluster),
        }
    }

    pub(in crate::verify) fn digest(&self) -> String {
        blake3::hash(self.source.text.as_bytes()).to_hex().to_string()
    }
}

pub(super) fn is_filled(step: &Step, name: &str) -> bool {
    places(&fillable(step), name).next().is_some()
}

/// All of a step's text in which placeholders are filled.
fn fillable(step: &Step) -> String {
    let path = if let Action::File { path } = &step.action { path.as_str() } else { "" };
    let replies = step.options.answers.iter().map(|(_, reply)| reply.as_str());
    [step.code().as_str(), path]
        .into_iter()
        .chain(step.options.directory.as_deref())
        .chain(replies)
        .collect::<Vec<_>>()
        .join("\n")
}

impl Plan<'_> {
    fn fills_of<'s>(&'s self, step: &'s Step) -> impl Iterator<Item = (&'s String, &'s String)> {
        self.fills.iter().chain(step.options.fills.iter().map(|(text, value)| (text, value)))
    }

    /// A step's own value wins over the others.
    pub(in crate::verify) fn fill(&self, step: &Step, text: &str) -> String {
        filled(text, self.fills_of(step))
    }

    /// The placeholders that are filled in a step.
    pub(in crate::verify) fn filled_in(&self, step: &Step) -> Vec<String> {
        let mut words: Vec<String> =
            self.fills_of(step).map(|(word, _)| word.clone()).filter(|word| is_filled(step, word)).collect();
        words.sort();
        words.dedup();
        words
    }
}
