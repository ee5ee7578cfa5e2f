//! What a `module` or `ml` command does.

use super::example::Call;
use crate::names::is_in;
use crate::scheduler::request::Word;

/// The words after `ml` that are no modules to load.
const SUBCOMMANDS: &str = "add append-path av avail category config del delete describe disable display help is-avail \
                           is-loaded key keyword list load mcc overview ov path prepend-path purge r refresh reload \
                           remove reset restore rm s save savelist search show sl spider sw swap switch tablelist \
                           try-load unload unuse update use whatis";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Use(&'a Word),
    Load(&'a Word),
    Unload(&'a Word),
    Purge,
    /// Modules that the page does not name may be loaded or made visible.
    Unknown,
}

pub fn changes(call: &Call) -> Vec<Change<'_>> {
    let is_short = call.program() == "ml";
    if !is_short && call.words[0].text != "module" {
        return if hides_changes(call) { vec![Change::Unknown] } else { Vec::new() };
    }
    let is_switch = |word: &Word| word.text.starts_with("--") || word.text.starts_with('-') && word.text.len() == 2;
    let words: Vec<&Word> = call.words[1..].iter().filter(|word| !is_switch(word)).collect();
    let Some((first, rest)) = words.split_first() else { return Vec::new() };
    match (first.text.as_str(), rest) {
        ("use", _) => rest.iter().copied().map(Change::Use).collect(),
        // `+mpi` and `debug=1` are variants of the module before them.
        ("load" | "add", _) => {
            let is_name = |word: &&Word| !word.text.starts_with(['+', '-']) && !word.text.contains('=');
            rest.iter().copied().filter(is_name).map(Change::Load).collect()
        }
        ("unload" | "rm" | "del" | "delete" | "remove", _) => rest.iter().copied().map(Change::Unload).collect(),
        ("swap" | "switch" | "sw", [old, new]) => vec![Change::Unload(old), Change::Load(new)],
        ("swap" | "switch" | "sw", [new]) => vec![Change::Unload(new), Change::Load(new)],
        ("purge" | "reset", _) | ("restore", []) => vec![Change::Purge],
        ("restore" | "r" | "try-load", _) => vec![Change::Unknown],
        (first, _) if is_short && !is_in(SUBCOMMANDS, first) => {
            let change = |word| if is_unloaded(word) { Change::Unload(word) } else { Change::Load(word) };
            words.into_iter().map(change).collect()
        }
        _ => Vec::new(),
    }
}

fn is_unloaded(word: &Word) -> bool {
    word.text.starts_with('-')
}

/// A site's set-up script, or a tool that installs modules.
fn hides_changes(call: &Call) -> bool {
    match call.program() {
        "source" | "." => {
            !call.arguments().next().is_some_and(|file| file.ends_with("activate") || file.ends_with("conda.sh"))
        }
        program => ["eb", "spack", "uenv"].contains(&program),
    }
}

/// `gcc` and `12` of `gcc/12`.
pub fn name_and_version(module: &str) -> (&str, Option<&str>) {
    module.rsplit_once('/').map_or((module, None), |(name, version)| (name, Some(version)))
}
