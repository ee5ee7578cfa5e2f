//! A guide's steps, and the parts that they are divided into.

use std::ops::Range;

use super::Step;
use super::start::Beginning;
use crate::record::OnPage;

#[derive(Clone, Debug, Default)]
pub struct Guide {
    pub path: String,
    /// The steps, in the order in which they appear on the page.
    pub steps: Vec<Step>,
    pub start: Option<Beginning>,
    pub parts: Vec<Part>,
    /// The blocks that cannot run, as their author says.
    pub skipped: Vec<Skipped>,
    /// A directive has an error, so no step is known.
    pub is_unreadable: bool,
}

/// A code block below a `skip` directive. It is neither run nor held against a cluster.
#[derive(Clone, Debug)]
pub struct Skipped {
    /// The opening signs of the block.
    pub open: Range<usize>,
    pub reason: String,
}

/// The steps and logins that run in one scratch home. A `reset` directive starts a new part.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub after: Option<Prerequisite>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub name: String,
    pub span: Range<usize>,
    pub guide: Guide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// An index into the guide's steps.
    Step(usize),
    Login,
}

impl Guide {
    pub fn unreadable(path: &str) -> Self {
        Self { path: path.to_owned(), is_unreadable: true, ..Self::default() }
    }

    /// The step of `[[start]]`, unless the part only reads the cluster.
    pub fn start_of(&self, part: &Part) -> Option<&Step> {
        let runs = |entry: &Entry| !matches!(entry, Entry::Step(index) if self.steps[*index].only_reads());
        Some(&self.start.as_ref().filter(|_| part.entries.iter().any(runs))?.step)
    }

    /// The steps that exist on a cluster, in the order of the page.
    pub fn steps_on<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().filter(move |step| step.exists_on(cluster))
    }

    /// Returns the HTML anchor of a step. The colon keeps it different from the anchor of a heading called "Step 1".
    pub fn step_id(&self, number: usize) -> String {
        self.steps[number].options.id.clone().unwrap_or_else(|| format!("step:{}", number + 1))
    }

    /// Returns a digest of the output that the page shows for the step with this hash. Records store it, so its input
    /// must never change.
    pub fn shown_output(&self, hash: &str) -> Option<String> {
        let step = self.steps.iter().find(|step| step.hash == hash)?;
        let below: Vec<_> = step.commands().iter().map(|command| step.shown_below(command)).collect();
        let shown = serde_json::json!([below, step.output.as_ref().map(|block| block.text())]).to_string();
        Some(blake3::hash((shown + step.shown.as_deref().unwrap_or_default()).as_bytes()).to_hex()[..16].to_owned())
    }

    /// Returns what this cluster's record is compared with.
    pub fn hashes_on<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = OnPage<'a>> {
        let on_page = |step: &'a Step| OnPage {
            hash: &step.hash,
            only_writes: step.only_writes(),
            is_lenient: step.options.lenient,
            shown: step.shown.as_deref(),
        };
        self.steps_on(cluster).map(on_page)
    }
}
