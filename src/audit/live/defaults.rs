//! The claim that a version of a module is the default.

use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::inventory::picks;
use super::mentions;
use super::modules::Modules;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::diagnostic::Diagnostic;
use crate::example::module_command::name_and_version;
use crate::record::ClaimKind;

static SAYS_SO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)default\s+(version|module|is)|(is|as)\s+(now\s+)?the\s+(current\s+)?default|[(|]\s*default\s*[)|]")
        .unwrap()
});

/// A sentence or a row may mean another default, so it counts once it has been right.
pub fn judge(modules: &Modules, sheet: &mut Sheet) {
    let page = sheet.page;
    for sentence in page.sentences().iter().filter(|own| SAYS_SO.is_match(&page.source.text[own.span.clone()])) {
        let mut named = mentions::words(page, &sentence.span);
        named
            .retain(|word| word.name.contains('/') && modules.listed.get().is_some_and(|listed| listed.has(word.name)));
        let [word] = &named[..] else { continue };
        let claim = Claim::new(ClaimKind::Module, &word.span, format!("default {}", word.name));
        let family = name_and_version(word.name).0;
        let defaults = sheet.ties.excuse_at(word.span.start).map_or_else(|| modules.defaults(), Err);
        match defaults.map(|all| all.iter().find(|known| name_and_version(known).0 == family).cloned()) {
            Ok(Some(default)) if picks(word.name, &default) => sheet.holds(claim),
            Ok(Some(default)) => sheet.refute(claim, Certainty::Unsure(None), Code::WrongFigure, || {
                Diagnostic::error(format!("`{}` is no longer the default on {}", word.name, modules.cluster()))
                    .help(format!("the default is {default}"))
            }),
            Err(reason) if sheet.once_held(&claim) => sheet.pass_over(claim, reason),
            Ok(None) | Err(_) => {}
        }
    }
}
