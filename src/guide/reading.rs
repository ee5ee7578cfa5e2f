//! Reads a guide together with those that it names in `after=`.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::start::{Beginning, start_of};
use super::{Guide, Prerequisite, hash, name, outline};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Block, Format, Parsed, Source};

const DEEPEST_CHAIN: usize = 16;
/// Each part of a guide may name another guide with several parts. Without this limit, a few small pages could ask for
/// any number of prerequisites.
const MOST_PREREQUISITES: usize = 1000;

struct Reading<'a> {
    config: &'a Config,
    /// The guides that are being read. Each one names the next in `after=`.
    chain: Vec<String>,
    count: usize,
}

impl<'a> Reading<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, chain: Vec::new(), count: 0 }
    }

    pub fn read(&mut self, source: &Source) -> Result<Guide> {
        // A MkDocs page is a guide only if it has directives of its own. A page without any is therefore not an error
        // here, even if it cannot be parsed.
        let is_plain = || self.config.mkdocs_file().is_some() && !source.text.to_lowercase().contains("runbook");
        let page = match Parsed::of(self.config, source.clone()) {
            Err(_) if is_plain() => return Ok(Guide::default()),
            page => page?,
        };
        self.parse(&page.source, &page.blocks)
    }

    pub fn parse(&mut self, source: &Source, blocks: &[Block]) -> Result<Guide> {
        let mut guide = outline::read(self.config, source, blocks)?;
        if guide.steps.iter().any(|step| !step.only_reads()) {
            guide.start = start_of(self.config, &source.path)?.map(Beginning::of).transpose()?;
        }
        let top = guide.start.as_ref().map_or("~".to_owned(), |start| format!("~/{}", start.setting.path()));
        for directory in guide.steps.iter_mut().filter_map(|step| step.options.directory.as_mut()) {
            if !directory.starts_with(['/', '~', '$']) {
                *directory = format!("{top}/{directory}");
            }
        }
        self.chain.push(source.path.clone());
        for after in guide.parts.iter_mut().filter_map(|part| part.after.as_mut()) {
            let path = self.admit(after, source).map_err(|error| error.at(source.place(after.span.clone())))?;
            after.guide = self.read(&Source::read(&self.config.root, &path)?)?;
        }
        self.chain.pop();
        hash::assign(&mut guide, self.config, source)?;
        Ok(guide)
    }

    /// Returns the path of a prerequisite. Fails if guides name each other in a circle, or if a limit is passed.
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

impl Guide {
    /// A page without directives is a guide without steps.
    pub fn parse(config: &Config, source: &Source, blocks: &[Block]) -> Result<Self> {
        Reading::new(config).parse(source, blocks)
    }

    pub fn read(config: &Config, source: &Source) -> Result<Self> {
        if Self::needs_parsing(config, source) { Reading::new(config).read(source) } else { Ok(Self::default()) }
    }

    /// Returns the page's text with its included files inserted, and the guide. The spans of the steps point into that
    /// text.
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
        let may_include_one =
            || config.dialect.with_included(source.clone()).included().any(|file| Self::may_be_in(&file.text));
        Self::may_be_in(&source.text)
            || Format::of(config, &source.path) != Format::Markdown
            || config.dialect.may_include(&source.text) && may_include_one()
    }

    /// A quick test that avoids parsing most Markdown pages. If it returns false, `text` has no directive.
    pub fn may_be_in(text: &str) -> bool {
        static STARTS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["<!", "‹!"].map(Finder::new));
        STARTS.iter().any(|start| start.find(text.as_bytes()).is_some())
    }
}
