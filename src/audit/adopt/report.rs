//! What `adopt` tells about all its pages at once: where to begin, what is missing, and a draft of the settings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde_json::{Value, json};

use super::{Decision, Obstacle, Proposal, TableDecision};
use crate::config::Owners;
use crate::report::count;

/// The pages that each name stands on.
type Names<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

impl Proposal {
    /// How many blocks would be run, would be tried, and hold commands that stay unmarked.
    fn counts(&self) -> [usize; 3] {
        let is_tried = |block: &Decision| block.marker.as_ref().is_some_and(|marker| marker.starts_with("submit dry"));
        let is_run =
            |block: &Decision| block.marker.as_ref().is_some_and(|marker| marker != "output") && !is_tried(block);
        let is_left = |block: &Decision| block.marker.is_none() && block.is_shell;
        [&is_run as &dyn Fn(&Decision) -> bool, &is_tried, &is_left]
            .map(|is| self.blocks.iter().filter(|block| is(block)).count())
    }
}

/// Those that need the fewest values first, and of those the ones that leave the least uncovered.
pub fn ranked(proposals: &[Proposal]) -> Vec<&Proposal> {
    let mut ranked: Vec<&Proposal> = proposals.iter().collect();
    ranked.sort_by_key(|proposal| {
        let [run, tried, left] = proposal.counts();
        let steps = run + tried + proposal.marked_tables();
        (steps == 0, proposal.placeholders.len(), 100 * left / (steps + left).max(1), Reverse(steps))
    });
    ranked
}

fn names<'a>(proposals: &'a [Proposal], of: impl Fn(&'a Obstacle) -> Option<&'a String>) -> Names<'a> {
    let mut names = Names::new();
    for proposal in proposals {
        for name in proposal.blocks.iter().flat_map(|block| &block.obstacles).filter_map(&of) {
            names.entry(name).or_default().insert(&proposal.source.path);
        }
    }
    names
}

/// The names that the most pages have come first.
fn by_use<'a>(names: &'a Names) -> Vec<(&'a str, String)> {
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|(_, pages)| Reverse(pages.len()));
    let place = |pages: &BTreeSet<&str>| {
        pages.first().filter(|_| pages.len() == 1).map_or_else(|| count(pages.len(), "page"), |page| (*page).to_owned())
    };
    names.into_iter().map(|(name, pages)| (*name, place(pages))).collect()
}

/// The settings that the marked steps need. Those that would let more blocks be marked are comments.
pub fn draft(proposals: &[Proposal]) -> String {
    let mut needed = Names::new();
    for proposal in proposals {
        for text in &proposal.placeholders {
            needed.entry(text).or_default().insert(&proposal.source.path);
        }
    }
    let mut others = names(proposals, |found| if let Obstacle::Placeholder(text) = found { Some(text) } else { None });
    others.retain(|text, _| !needed.contains_key(text) && !text.contains('$'));
    let mut programs =
        names(proposals, |found| if let Obstacle::UnknownProgram(name) = found { Some(name) } else { None });
    programs.retain(|name, _| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_.+".contains(c))
    });
    let (mut text, quoted) = (String::new(), |name: &str| toml::Value::from(name));
    if !needed.is_empty() || !others.is_empty() {
        text += "[fill]\n";
        text.extend(by_use(&needed).iter().map(|(name, place)| format!("{} = \"\"  # {place}\n", quoted(name))));
    }
    if !others.is_empty() {
        text += "# With a value for one of these, `adopt` can mark more blocks.\n";
        text.extend(by_use(&others).iter().map(|(name, place)| format!("# {} = \"\"  # {place}\n", quoted(name))));
    }
    let options = names(proposals, |found| if let Obstacle::UnknownOption(name) = found { Some(name) } else { None });
    if !programs.is_empty() || !options.is_empty() {
        text += if text.is_empty() { "[audit]\n" } else { "\n[audit]\n" };
    }
    for (key, advice, names) in [
        ("options", "the options that your plugins add", &options),
        ("programs", "the programs that the cluster has and that are safe to run", &programs),
    ] {
        let lines: String =
            by_use(names).iter().map(|(name, place)| format!("    # {},  # {place}\n", quoted(name))).collect();
        text.extend(
            (!lines.is_empty())
                .then(|| format!("# Name {advice}, and `adopt` marks their blocks.\n{key} = [\n{lines}]\n")),
        );
    }
    text
}

pub fn terminal(proposals: &[Proposal], owners: &Owners) -> String {
    let mut text = String::new();
    for proposal in proposals {
        // Among many pages, the blocks in other languages would hide the rest.
        for block in proposal.blocks.iter().filter(|block| block.is_shell || proposals.len() == 1) {
            let Some(obstacle) = block.obstacles.first() else { continue };
            let fate = match (&block.marker, obstacle) {
                (Some(_), _) => "only tried",
                (None, Obstacle::Risk(_)) => "left unmarked, for you to decide",
                (None, _) => "left unmarked",
            };
            let _ = writeln!(text, "{}:{}: {fate}: {obstacle}", proposal.source.path, block.line);
        }
        for table in &proposal.tables {
            let Err(reason) = &table.marker else { continue };
            let _ = writeln!(text, "{}:{}: table left unmarked: {reason}", proposal.source.path, table.line);
        }
    }
    let mut files = names(proposals, |found| if let Obstacle::MissingFile(name) = found { Some(name) } else { None });
    files.retain(|name, _| !name.contains(['$', '<', '[']));
    if !files.is_empty() {
        text += "\nNo step creates these files. With a `file` step for one, `adopt` can mark more blocks:\n\n";
        text.extend(by_use(&files).iter().map(|(name, place)| format!("  {name}  ({place})\n")));
    }
    let ready: Vec<&Proposal> = ranked(proposals).into_iter().filter(|proposal| proposal.markers() > 0).collect();
    if proposals.len() > 1 && !ready.is_empty() {
        text += "\nThe pages that can pass soonest come first:\n\n  run  tried  left  values  tables  page\n";
        for proposal in ready {
            let ([run, tried, left], values) = (proposal.counts(), proposal.placeholders.len());
            let line = format!(
                "{run:5}  {tried:5}  {left:4}  {values:6}  {:6}  {}  {}",
                proposal.marked_tables(),
                proposal.source.path,
                owners.of(&proposal.source).join(" ")
            );
            let _ = writeln!(text, "{}", line.trim_end());
        }
    }
    match draft(proposals) {
        draft if draft.is_empty() => text,
        draft => format!("{text}\nA draft for runbook.toml:\n\n{draft}"),
    }
}

pub fn json(proposals: &[Proposal], owners: &Owners) -> Value {
    let block = |block: &Decision| {
        let obstacles = block.obstacles.iter().map(|found| json!({"kind": found.kind(), "message": found.to_string()}));
        json!({"line": block.line, "shell": block.is_shell, "directive": block.marker,
               "obstacles": Vec::from_iter(obstacles)})
    };
    let table = |table: &TableDecision| {
        let marker = table.marker.as_ref();
        json!({"line": table.line, "directive": marker.ok().map(|(words, _)| words), "reason": marker.err()})
    };
    let page = |proposal: &Proposal| {
        json!({"path": proposal.source.path, "owners": owners.of(&proposal.source),
               "placeholders": proposal.placeholders, "blocks": Vec::from_iter(proposal.blocks.iter().map(block)),
               "tables": Vec::from_iter(proposal.tables.iter().map(table))})
    };
    let pages =
        ranked(proposals).into_iter().filter(|proposal| !proposal.blocks.is_empty() || !proposal.tables.is_empty());
    json!({"format": 1, "pages": Vec::from_iter(pages.map(page)), "settings": draft(proposals)})
}
