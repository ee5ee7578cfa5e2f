//! Reads a page with the reader of its format.

use super::parsed::Parsed;
use super::{Block, Format, Source, markdown, scan};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::markdown::{Dialect, Summary};

impl Parsed {
    pub fn read(config: &Config, path: &str) -> Result<Self> {
        Self::of(config, Source::read(&config.root, path)?)
    }

    pub fn of(config: &Config, source: Source) -> Result<Self> {
        let mut page = match Format::of(config, &source.path) {
            Format::Markdown => markdown::parse(source, &config.dialect)?,
            format => scan::parse(config, &source, format)?,
        };
        page.unclosed.extend(page.blocks.iter().filter_map(|block| match block {
            Block::Fence(fence) if fence.close.is_none() => Some(fence.open.clone()),
            _ => None,
        }));
        Ok(page)
    }

    /// Its title and front matter.
    pub fn summary(&self, dialect: &Dialect) -> Summary {
        match self.format {
            Format::Rst => Summary { title: scan::rst_title(self.source.own_text()), ..Summary::default() },
            _ => Summary::of(&self.source.alone(), dialect),
        }
    }
}
