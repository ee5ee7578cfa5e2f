//! A draft of the settings that the pages need. Those that would only let more blocks be marked are comments.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::obstacle::Obstacle;
use super::placeholders::is_filled;
use super::proposal::Proposal;
use crate::config::Config;
use crate::guide::start_of;
use crate::names::last_part;
use crate::page::Source;
use crate::placeholder::is_job_id;
use crate::report::count;

/// The pages that each name stands on.
pub type Names<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

static REPOSITORY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bgit\s+clone\s+(?:-\S+\s+)*(https://[\w.-]+/[\w./-]*\w)").unwrap());
static OF_EXAMPLES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)(example|tutorial|training|course|demo|workshop|exercise)[^/]*$").unwrap());

pub fn names<'a>(
    proposals: &'a [Proposal],
    of: impl Fn(&'a Proposal, &'a Obstacle) -> Option<&'a String>,
) -> Names<'a> {
    let mut names = Names::new();
    for proposal in proposals {
        for name in
            proposal.blocks.iter().flat_map(|block| &block.choice.obstacles).filter_map(|found| of(proposal, found))
        {
            names.entry(name).or_default().insert(&proposal.source.path);
        }
    }
    names
}

/// The names that the most pages have come first.
pub fn by_use<'a>(names: &'a Names) -> Vec<(&'a str, String)> {
    let mut names = Vec::from_iter(names);
    names.sort_by_key(|(_, pages)| Reverse(pages.len()));
    let place = |pages: &BTreeSet<&str>| {
        pages.first().filter(|_| pages.len() == 1).map_or_else(|| count(pages.len(), "page"), |page| (*page).to_owned())
    };
    names.into_iter().map(|(name, pages)| (*name, place(pages))).collect()
}

fn quoted(name: &str) -> toml::Value {
    toml::Value::from(name)
}

pub fn draft(config: &Config, proposals: &[Proposal]) -> String {
    let tables = [fills(config, proposals), audit(proposals), starts(config, proposals)];
    Vec::from_iter(tables.into_iter().filter(|table| !table.is_empty())).join("\n")
}

fn fills(config: &Config, proposals: &[Proposal]) -> String {
    let mut needed = Names::new();
    for proposal in proposals {
        for text in proposal.placeholders.iter().filter(|text| !is_filled(config, text)) {
            needed.entry(text).or_default().insert(&proposal.source.path);
        }
    }
    let mut others =
        names(proposals, |_, found| if let Obstacle::Placeholder(text) = found { Some(text) } else { None });
    others.retain(|text, _| !needed.contains_key(text) && !text.contains('$') && !is_job_id(text));
    let mut text = String::from(if needed.is_empty() && others.is_empty() { "" } else { "[fill]\n" });
    text.extend(by_use(&needed).iter().map(|(name, place)| format!("{} = \"\"  # {place}\n", quoted(name))));
    if !others.is_empty() {
        text += "# With a value for one of these, `adopt` can mark more blocks.\n";
        text.extend(by_use(&others).iter().map(|(name, place)| format!("# {} = \"\"  # {place}\n", quoted(name))));
    }
    text
}

fn audit(proposals: &[Proposal]) -> String {
    let options =
        names(proposals, |_, found| if let Obstacle::UnknownOption(name) = found { Some(name) } else { None });
    let programs = names(proposals, |proposal, found| match found {
        Obstacle::UnknownProgram(name) if proposal.programs.contains(name) => Some(name),
        _ => None,
    });
    let mut text = String::from(if programs.is_empty() && options.is_empty() { "" } else { "[audit]\n" });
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

fn missing_files(proposal: &Proposal) -> impl Iterator<Item = &String> {
    let obstacles = proposal.blocks.iter().flat_map(|block| &block.choice.obstacles);
    obstacles.filter_map(|found| if let Obstacle::MissingFile(name) = found { Some(name) } else { None })
}

/// A page takes a repository for granted if it lacks a path within that. If the repository's name says that it holds
/// examples, it is enough that a page which lacks files names it, or stands beside the page that clones it.
fn starts(config: &Config, proposals: &[Proposal]) -> String {
    let directory = |path: &str| path.rsplit_once('/').map_or(String::new(), |(directory, _)| directory.to_owned());
    // For each name, its first address and the directories of the pages that clone it.
    let mut cloned: BTreeMap<&str, (&str, BTreeSet<String>)> = BTreeMap::new();
    for proposal in proposals {
        for url in REPOSITORY.captures_iter(&proposal.source.text).map(|found| found.extract::<1>().1[0]) {
            let entry = cloned.entry(last_part(url).trim_end_matches(".git")).or_insert((url, BTreeSet::new()));
            entry.1.insert(directory(&proposal.source.path));
        }
    }
    let lacks_files = |proposal: &&Proposal| {
        missing_files(proposal).next().is_some() && matches!(start_of(config, &proposal.source.path), Ok(None))
    };
    let (mut lacking, mut text) = (Vec::from_iter(proposals.iter().filter(lacks_files)), String::new());
    for (name, (url, directories)) in cloned {
        let assumes = |proposal: &mut &Proposal| {
            let Source { text, path, .. } = &proposal.source;
            !text.contains(url) && missing_files(proposal).any(|file| file.split('/').any(|part| part == name))
                || OF_EXAMPLES.is_match(url) && (text.contains(name) || directories.contains(&directory(path)))
        };
        let pages = Vec::from_iter(lacking.extract_if(.., assumes).map(|proposal| quoted(&proposal.source.path)));
        if !pages.is_empty() {
            let pages = toml::Value::from(pages);
            text += &format!(
                "# These pages seem to start in a copy of {name}.\n# [[start]]\n# pages = {pages}\n# copy = {}\n",
                quoted(url)
            );
        }
    }
    text
}
