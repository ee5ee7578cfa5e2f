//! Reads a page with the reader of its format.

use super::parsed::Parsed;
use super::{Block, Format, Source, markdown, scan};
use crate::config::Config;
use crate::diagnostic::Result;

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
}
