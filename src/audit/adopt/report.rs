//! What `adopt` tells about all its pages at once: where to begin, what is missing, and a draft of the settings.

use std::cmp::Reverse;
use std::fmt::Write;

use serde_json::{Value, json};

use super::draft::{by_use, draft, names};
use super::marker::Kind;
use super::memory::Output;
use super::obstacle::Obstacle;
use super::placeholders::is_filled;
use super::proposal::{Decision, Proposal};
use super::tables::TableDecision;
use crate::config::{Config, Owners};

fn lacking<'a>(config: &Config, proposal: &'a Proposal) -> Vec<&'a String> {
    proposal.placeholders.iter().filter(|text| !is_filled(config, text)).collect()
}

/// Those that need the fewest values first, and of those the ones that leave the least uncovered.
pub fn ranked<'a>(config: &Config, proposals: &'a [Proposal]) -> Vec<&'a Proposal> {
    let mut ranked: Vec<&Proposal> = proposals.iter().collect();
    ranked.sort_by_cached_key(|proposal| {
        let [run, tried, left] = proposal.counts();
        let steps = run + tried + proposal.marked_tables();
        (steps == 0, lacking(config, proposal).len(), 100 * left / (steps + left).max(1), Reverse(steps))
    });
    ranked
}

/// What became of a block that is not simply run, and why.
fn fate(block: &Decision) -> Option<String> {
    let choice = &block.choice;
    Some(match (&choice.kind, choice.obstacles.first()) {
        (Some(Kind::Skip(reason)), _) => format!("skipped: {reason}"),
        (Some(Kind::Dry), Some(obstacle)) => format!("only tried: {obstacle}"),
        (Some(_), _) if choice.learnt.output == Some(Output::Differs) => {
            "marked `sample`: both runs printed the same, and the page shows other output".to_owned()
        }
        (None, Some(obstacle @ Obstacle::Risk(_))) => format!("left unmarked, for you to decide: {obstacle}"),
        (None, Some(obstacle)) => format!("left unmarked: {obstacle}"),
        _ => return None,
    })
}

pub fn terminal(config: &Config, proposals: &[Proposal], owners: &Owners) -> String {
    let mut text = String::new();
    for proposal in proposals {
        // Among many pages, the blocks in other languages would hide the rest.
        for block in proposal.blocks.iter().filter(|block| block.is_shell || proposals.len() == 1) {
            text.extend(fate(block).map(|fate| format!("{}:{}: {fate}\n", proposal.source.path, block.line)));
        }
        for table in &proposal.tables {
            let Err(reason) = &table.marker else { continue };
            let _ = writeln!(text, "{}:{}: table left unmarked: {reason}", proposal.source.path, table.line);
        }
    }
    let mut files =
        names(proposals, |_, found| if let Obstacle::MissingFile(name) = found { Some(name) } else { None });
    files.retain(|name, _| !name.contains(['$', '<', '[']));
    if !files.is_empty() {
        text += "\nNo step creates these files. With a `file` step or a `[[start]]` for them, `adopt` can mark more blocks:\n\n";
        text.extend(by_use(&files).iter().map(|(name, place)| format!("  {name}  ({place})\n")));
    }
    let ready: Vec<&Proposal> =
        ranked(config, proposals).into_iter().filter(|proposal| proposal.markers() > 0).collect();
    if proposals.len() > 1 && !ready.is_empty() {
        text += "\nThe pages that can pass soonest come first:\n\n  run  tried  left  values  tables  page\n";
        for proposal in ready {
            let ([run, tried, left], values) = (proposal.counts(), lacking(config, proposal).len());
            let line = format!(
                "{run:5}  {tried:5}  {left:4}  {values:6}  {:6}  {}  {}",
                proposal.marked_tables(),
                proposal.source.path,
                owners.of(&proposal.source).join(" ")
            );
            let _ = writeln!(text, "{}", line.trim_end());
        }
    }
    match draft(config, proposals) {
        draft if draft.is_empty() => text,
        draft => format!("{text}\nA draft for runbook.toml:\n\n{draft}"),
    }
}

pub fn json(config: &Config, proposals: &[Proposal], owners: &Owners) -> Value {
    let block = |block: &Decision| {
        let obstacles =
            block.choice.obstacles.iter().map(|found| json!({"kind": found.kind(), "message": found.to_string()}));
        json!({"line": block.line, "shell": block.is_shell, "directive": block.choice.marker(), "above": block.choice.lead(),
               "obstacles": Vec::from_iter(obstacles)})
    };
    let table = |table: &TableDecision| {
        let marker = table.marker.as_ref();
        json!({"line": table.line, "directive": marker.ok().map(|(words, _)| words), "reason": marker.err()})
    };
    let page = |proposal: &Proposal| {
        json!({"path": proposal.source.path, "owners": owners.of(&proposal.source),
               "placeholders": lacking(config, proposal), "blocks": Vec::from_iter(proposal.blocks.iter().map(block)),
               "tables": Vec::from_iter(proposal.tables.iter().map(table))})
    };
    let pages = ranked(config, proposals)
        .into_iter()
        .filter(|proposal| !proposal.blocks.is_empty() || !proposal.tables.is_empty());
    json!({"format": 1, "pages": Vec::from_iter(pages.map(page)), "settings": draft(config, proposals)})
}
