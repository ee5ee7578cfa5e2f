//! Finds the blocks of reStructuredText, MyST and MDX, which runbook reads but never renders.
//!
//! All three are read line by line: indentation and fences are enough to tell where code is. They call each other,
//! because a MyST page can hold reStructuredText, and either can include the other.

mod directives;
mod excerpt;
mod fenced;
mod found;
mod include;
mod line;
mod prose;
mod rst;
mod substitutions;
mod tables;

use super::{Format, Parsed, Source, digest, table};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::markdown::Commented;
use found::Found;
use line::Line;
pub use rst::first_title as rst_title;

/// Returns the page with the files that it includes, and what it holds.
pub fn parse(config: &Config, source: &Source, format: Format) -> Result<Parsed> {
    let mut found = Found::new(config, source, format, read);
    found.read_text(source.own_text(), 0, format)?;
    let Found { source, mut blocks, inline_code, prose, landmarks, mut tables, table_tags, substitutions, .. } = found;
    substitutions.fill(config.sphinx.as_ref(), &source, format, &mut blocks);
    if format != Format::Rst {
        Commented::take_out_code(&source.text, &mut blocks);
    }
    tables.extend(table::read::in_prose(&source.text, &prose, &table_tags, false));
    let cells = tables.iter().flat_map(|table| &table.rows).flatten().map(|cell| cell.text.as_str());
    let figures = prose.iter().map(|line| &source.text[line.clone()]).filter(|line| digest::has_a_figure(line));
    let digest = digest::of_scan(&blocks, &inline_code, cells.chain(figures));
    Ok(Parsed { source, format, blocks, inline_code, prose, landmarks, tables, unclosed: Vec::new(), digest })
}

fn read(found: &mut Found, lines: &mut [Line], format: Format, parent: &str) -> Result<()> {
    match format {
        Format::Rst => rst::body(found, lines, parent),
        _ => fenced::body(found, lines, format, parent),
    }
}
