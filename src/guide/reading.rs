//! Reads a guide together with those that it names in `after=`.

use super::{Guide, Prerequisite, hash, name, outline};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Block, Parsed, Source};

const DEEPEST_CHAIN: usize = 16;
/// Each of several parts may name a guide of several parts, so a few small pages could ask for any number.
const MOST_PREREQUISITES: usize = 1000;

pub struct Reading<'a> {
    config: &'a Config,
    /// The guides being read. Each waits for the next.
    chain: Vec<String>,
    count: usize,
}

impl<'a> Reading<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, chain: Vec::new(), count: 0 }
    }

    pub fn read(&mut self, source: &Source) -> Result<Guide> {
        // A MkDocs page is a guide only by its own directives. So one that has none is no guide, even if it cannot be read.
        let is_plain = || self.config.mkdocs_file().is_some() && !source.text.to_lowercase().contains("runbook");
        let page = match Parsed::of(self.config, source.clone()) {
            Err(_) if is_plain() => return Ok(Guide::default()),
            page => page?,
        };
        self.parse(&page.source, &page.blocks)
    }

    pub fn parse(&mut self, source: &Source, blocks: &[Block]) -> Result<Guide> {
        let mut guide = outline::read(self.config, source, blocks)?;
        self.chain.push(source.path.clone());
        for after in guide.parts.iter_mut().filter_map(|part| part.after.as_mut()) {
            let path = self.admit(after, source).map_err(|error| error.at(source.place(after.span.clone())))?;
            after.guide = self.read(&Source::read(&self.config.root, &path)?)?;
        }
        self.chain.pop();
        hash::assign(&mut guide, self.config, source)?;
        Ok(guide)
    }

    /// The path of a prerequisite that may be read.
    fn admit(&mut self, after: &Prerequisite, source: &Source) -> Result<String> {
        let path = name::find(self.config, &after.name, &source.path)?;
        self.count += 1;
        let objection = if self.chain.contains(&path) {
            format!("guides wait for each other: {} -> {path}", self.chain.join(" -> "))
        } else if self.chain.len() > DEEPEST_CHAIN || self.count > MOST_PREREQUISITES {
            format!(
                "{} passes the limit of {MOST_PREREQUISITES} prerequisites, in {DEEPEST_CHAIN} levels",
                self.chain[0]
            )
        } else {
            return Ok(path);
        };
        Err(Diagnostic::error(objection).help("remove one `after=`"))
    }
}
