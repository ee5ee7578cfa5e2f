//! What a `module` or `ml` command does.

use super::reading::Call;
use crate::names::is_in;
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::request::Word;

/// Those of Lmod and of Environment Modules.
pub const SUBCOMMANDS: &str = "add add-any aliases append-path apropos autoinit av avail available cachebuild \
    cacheclear category clear collections config del delete depends-on describe disable display edit erase gd \
    getdefault help info-loaded initadd initclear initlist initprepend initrm initswitch is-avail is-loaded is-saved \
    is-used isavail isloaded key keyword ld lint list listdefaults load load-any mcc mod-to-sh overview ov path paths \
    prepend-path purge r refresh reload remove remove-path reset restore rm s save savelist saverm saveshow sd search \
    setdefault sh-to-mod show sl source spider stash stashclear stashlist stashpop stashrm stashshow state sw swap \
    switch tablelist test try-add try-load tryadd tryload unload unuse update use whatis";

/// Both systems take the start of a subcommand for the whole.
pub fn is_subcommand(word: &str) -> bool {
    let word = word.replace('_', "-").replace("isA", "isa").replace("isL", "isl");
    !word.is_empty() && SUBCOMMANDS.split(' ').any(|known| known.starts_with(&word))
}

/// The words after the program that are no options.
pub fn operands(call: &Call) -> Vec<&Word> {
    let is_switch = |word: &Word| word.text.starts_with("--") || word.text.starts_with('-') && word.text.len() == 2;
    call.words[1..].iter().filter(|word| !is_switch(word)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change<'a> {
    Use(&'a Word),
    Load(&'a Word),
    Unload(&'a Word),
    Purge,
    /// Modules that the page does not name may be loaded or made visible.
    Unknown,
}

impl Change<'_> {
    /// True if `audit` holds it against the cluster.
    pub fn is_judged(&self) -> bool {
        matches!(self, Self::Use(word) | Self::Load(word) if is_literal(&word.text))
    }
}

pub fn changes(call: &Call) -> Vec<Change<'_>> {
    let is_short = call.program() == "ml";
    if !is_short && call.words[0].text != "module" {
        return if hides_changes(call) { vec![Change::Unknown] } else { Vec::new() };
    }
    let words = operands(call);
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

/// The modules that a command only asks about, and those whose version it leaves to the reader.
pub fn unversioned(call: &Call) -> Vec<&Word> {
    if let ("module" | "ml", [asks, names @ ..]) = (call.program(), &operands(call)[..])
        && is_in("av avail spider show help whatis display", &asks.text)
    {
        return names.iter().copied().filter(|word| !word.text.contains('/') || word.text.ends_with('/')).collect();
    }
    let is_open = |version: &str| !is_literal(version) || looks_made_up(version);
    let loaded =
        changes(call).into_iter().filter_map(|change| if let Change::Load(word) = change { Some(word) } else { None });
    loaded.filter(|word| word.text.split_once('/').is_some_and(|(_, version)| is_open(version))).collect()
}

/// The module that a swap replaces. Unlike one that is only unloaded, it must be there.
pub fn swapped_out(call: &Call) -> Option<&Word> {
    match (call.program(), &operands(call)[..]) {
        ("module" | "ml", [verb, old, _]) if is_in("swap switch sw", &verb.text) => Some(old),
        _ => None,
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
