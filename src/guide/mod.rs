//! A guide: the steps that a page's directives mark, and the order that they run in.

mod copy;
mod directive;
mod hash;
mod intent;
mod language;
mod metric;
mod name;
mod options;
mod outline;
mod prompt;
mod reading;
mod series;
mod slips;
mod step;
pub mod syntax;
mod transcript;
mod trial;

use std::ops::Range;

use crate::config::Config;
use crate::diagnostic::Result;
use crate::page::{Block, Format, Parsed, Source};
pub use copy::copied_files;
pub use intent::{Intent, LAUNCHERS, Move, SHELLS};
pub use language::Runner;
pub use metric::Metric;
pub use name::by_name;
pub use options::{Need, Options, Status};
pub use prompt::{Prompt, lost_command, would_misread};
use reading::Reading;
pub use series::Series;
pub use slips::special_space;
pub use step::{Action, Command, Step, expanding};
pub use transcript::read_transcript;
pub use trial::trials;

#[derive(Clone, Debug, Default)]
pub struct Guide {
    pub path: String,
    /// In the order of the page.
    pub steps: Vec<Step>,
    pub parts: Vec<Part>,
}

/// What runs in one scratch home.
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
    /// A page without directives is a guide without steps.
    pub fn parse(config: &Config, source: &Source, blocks: &[Block]) -> Result<Self> {
        Reading::new(config).parse(source, blocks)
    }

    pub fn read(config: &Config, source: &Source) -> Result<Self> {
        if Self::needs_parsing(config, source) { Reading::new(config).read(source) } else { Ok(Self::default()) }
    }

    /// The guide, and its page with the files that it includes. The spans of the steps point into that text.
    pub fn with_includes(config: &Config, source: Source) -> Result<(Source, Self)> {
        if !Self::needs_parsing(config, &source) {
            return Ok((source, Self::default()));
        }
        let page = Parsed::of(config, source)?;
        let guide = Self::parse(config, &page.source, &page.blocks)?;
        Ok((page.source, guide))
    }

    /// If this is false, the page has no directive.
    pub fn needs_parsing(config: &Config, source: &Source) -> bool {
        Self::may_be_in(&source.text) || Format::of(config, &source.path) != Format::Markdown
    }

    /// A quick test that spares parsing most Markdown pages: if it is false, `text` has no directive.
    pub fn may_be_in(text: &str) -> bool {
        ["<!", "‹!"].iter().any(|start| memchr::memmem::find(text.as_bytes(), start.as_bytes()).is_some())
    }

    /// The steps that exist on a cluster, in the order of the page.
    pub fn steps_on<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().filter(move |step| step.exists_on(cluster))
    }

    /// The anchor of a step in its page. The colon keeps it apart from that of a heading called "Step 1".
    pub fn step_id(&self, number: usize) -> String {
        self.steps[number].options.id.clone().unwrap_or_else(|| format!("step:{}", number + 1))
    }

    /// What a record of this cluster is matched against: each step's hash, and whether the step only writes a file.
    pub fn hashes_on<'a>(&'a self, cluster: &'a str) -> impl Iterator<Item = (&'a str, bool)> {
        self.steps_on(cluster).map(|step| (step.hash.as_str(), step.only_writes()))
    }
}
