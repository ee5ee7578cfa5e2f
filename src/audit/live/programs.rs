//! The claim that a program is there once the block's modules are loaded.

use std::collections::{BTreeSet, HashMap};

use super::claim::{Certainty, Claim};
use super::loads::Loaded;
use super::modules::{Modules, Replay};
use super::reason::Reason;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::page::{Form, Listing};
use crate::diagnostic::Diagnostic;
use crate::example::programs::misspelt;
use crate::record::ClaimKind;
use crate::shell::quote;

/// How many different sets of a page's modules are looked into for one block.
pub const MOST_SHELLS: usize = 12;

/// A block or inline code, after its modules have been judged.
pub struct Visited<'p> {
    pub listing: &'p Listing,
    pub excuse: Option<Reason>,
    pub loaded: Loaded,
}

impl Visited<'_> {
    /// The block itself has set up its shell, and all of that has been replayed.
    pub fn is_set_up(&self) -> bool {
        self.loaded.is_whole && !self.loaded.own.is_empty() && self.listing.form != Form::Inline
    }

    /// A claim stays the same when the block's modules are edited.
    pub fn subject(&self, name: &str) -> String {
        format!("{name}{}", if self.loaded.own.is_empty() { "" } else { " after its modules" })
    }

    /// The end of a message about what its shell lacks.
    pub fn after_its_modules(&self) -> String {
        if self.loaded.own.is_empty() {
            String::new()
        } else {
            format!(" after `module load {}`", self.loaded.own.join(" "))
        }
    }
}

/// The shells that a reader may be in at a block, the likeliest first. A block that loads no module may rely on an
/// earlier one, or be started by a later one.
pub fn shells_at<'v>(blocks: &'v [Visited], index: usize) -> Vec<&'v [Replay]> {
    let own = &blocks[index];
    let later = blocks[index + 1..].iter().filter(|_| own.loaded.own.is_empty());
    let others = blocks[..index].iter().rev().chain(later);
    let others = others.filter(|other| !other.loaded.steps.is_empty() && !own.listing.is_alternative_to(other.listing));
    let mut shells = vec![&own.loaded.steps[..]];
    for steps in others.map(|other| &other.loaded.steps[..]).take(10 * MOST_SHELLS) {
        if !shells.contains(&steps) && shells.len() < MOST_SHELLS {
            shells.push(steps);
        }
    }
    shells
}

/// Whether a module has gone from the nearest block that loads some. What it brought is then no second fault.
pub fn lacks_a_module(blocks: &[Visited], index: usize) -> bool {
    let nearest = blocks[..=index].iter().rev().chain(&blocks[index..]).find(|block| !block.loaded.own.is_empty());
    nearest.is_some_and(|block| block.loaded.has_lost)
}

/// Reads the names that a question has printed after `+`. It must have printed `done` last.
pub fn found_in(reply: &str) -> Result<BTreeSet<String>, Reason> {
    let found = reply.lines().filter_map(|line| line.strip_prefix("+ ")).map(String::from).collect();
    if reply.lines().any(|line| line == "+done") { Ok(found) } else { Err(Reason::NoAnswer) }
}

pub fn judge(modules: &Modules, blocks: &[Visited], sheet: &mut Sheet) {
    let text = &sheet.page.source.text;
    let needed = Vec::from_iter(blocks.iter().map(|block| match block.listing {
        Listing { example, .. } if example.is_shell() => example.needed_programs(text),
        Listing { form: Form::Inline, .. } => Vec::new(),
        Listing { example, .. } => example.possible_programs(),
    }));
    let names = BTreeSet::from_iter(needed.iter().flatten().map(|needed| quote(&needed.word.text)));
    let names = Vec::from_iter(names).join(" ");
    let mut known = HashMap::new();
    let mut has = |steps: &[Replay], name: &str| {
        if !known.contains_key(steps) {
            let script = |environment| format!("{environment}\n__rb_find {names}");
            let reply = modules.environment(steps).and_then(|environment| modules.questions.ask(&script(environment)));
            known.insert(steps.to_vec(), reply.and_then(|reply| found_in(&reply.text)));
        }
        known[steps].as_ref().map(|found| found.contains(name)).map_err(|reason| *reason)
    };
    for (index, (block, needed)) in blocks.iter().zip(&needed).enumerate().filter(|(_, (_, needed))| !needed.is_empty())
    {
        let (shells, place) = (shells_at(blocks, index), block.after_its_modules());
        let is_shell = block.listing.example.is_shell();
        for needed in needed {
            let name = needed.word.text.as_str();
            let claim = Claim::new(ClaimKind::Program, &needed.word.span, block.subject(name));
            let mut answers = shells.iter().map(|steps| has(steps, name));
            let answer =
                block.excuse.map_or_else(|| answers.find(|answer| *answer != Ok(false)).unwrap_or(Ok(false)), Err);
            let meant = misspelt(name).filter(|_| needed.is_sure && block.listing.form != Form::Inline);
            match answer {
                Ok(true) => sheet.holds(claim),
                // A word that may be output is a program only once it has been seen.
                _ if !is_shell && !sheet.once_held(&claim) => {}
                Ok(false) if lacks_a_module(blocks, index) => sheet.pass_over(claim, Reason::UnseenSetup),
                Ok(false) => {
                    let is_likely = needed.is_sure && block.is_set_up() || meant.is_some();
                    let certainty =
                        if is_likely { Certainty::Likely } else { Certainty::Unsure(Some(Reason::ReadersOwn)) };
                    let help = match meant {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => "it may have another name now, or be in another module".to_owned(),
                    };
                    let message = format!("there is no program `{name}` on {}{place}", modules.cluster());
                    sheet.refute(claim, certainty, Code::MissingProgram, || Diagnostic::error(message).help(help));
                }
                Err(reason) => sheet.pass_over(claim, reason),
            }
        }
    }
}
