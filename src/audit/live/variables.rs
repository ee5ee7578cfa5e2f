//! The claim that a variable such as `$SCRATCH` names a directory once the block's modules are loaded.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::modules::Modules;
use super::programs::{Visited, found_in, lacks_a_module, shells_at};
use super::reason::Reason;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::page::{Listing, Page};
use crate::diagnostic::Diagnostic;
use crate::record::ClaimKind;

static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{?([A-Z][A-Z0-9_]{2,})(?:[^\w:-]|$)").unwrap());
/// Every shell has these, or they come and go with the session or the job.
static OF_A_SESSION: LazyLock<Regex> = LazyLock::new(|| {
    let names = "HOME|(OLD)?PWD|SHELL|USER|TE?MP(DIR)?|MAIL|EDITOR|VISUAL|PAGER|DISPLAY|XAUTHORITY|VIRTUAL_ENV|.*PATH";
    Regex::new(&format!("^({names}|(XDG|SSH|SLURM|PBS|BASH|CONDA|KRB5|GITHUB|RUNNER|CI).*)$")).unwrap()
});

/// Those that the page does not set itself.
fn used<'p>(page: &'p Page, listing: &Listing) -> Vec<(&'p str, Range<usize>)> {
    let (text, mut used) = (&page.source.text, Vec::new());
    for line in listing.fence.lines.iter().filter(|line| listing.example.is_shell() && line.text.contains('$')) {
        let names =
            USE.captures_iter(text.get(line.span.clone()).unwrap_or_default()).filter_map(|groups| groups.get(1));
        used.extend(names.map(|name| (name.as_str(), line.span.start + name.start()..line.span.start + name.end())));
    }
    used.retain(|(name, _)| !OF_A_SESSION.is_match(name) && !text.contains(&format!("{name}=")));
    used
}

/// A job or the reader may set any variable, so one counts once it has been seen.
pub fn judge(modules: &Modules, blocks: &[Visited], sheet: &mut Sheet) {
    let used = Vec::from_iter(blocks.iter().map(|block| used(sheet.page, block.listing)));
    let names = Vec::from_iter(BTreeSet::from_iter(used.iter().flatten().map(|(name, _)| *name))).join(" ");
    for (index, (block, used)) in blocks.iter().zip(&used).enumerate().filter(|(_, (_, used))| !used.is_empty()) {
        let shells = shells_at(blocks, index);
        for (name, span) in used {
            let claim = Claim::new(ClaimKind::Path, span, block.subject(&format!("${name}")));
            let mut answers = shells.iter().map(|steps| {
                let reply = modules.questions.ask(&format!("{}\n__rb_places {names}", modules.environment(steps)?))?;
                Ok(found_in(&reply.text)?.contains(*name))
            });
            match block.excuse.map_or_else(|| answers.find(|answer| *answer != Ok(false)).unwrap_or(Ok(false)), Err) {
                Ok(true) => sheet.holds(claim),
                _ if !sheet.once_held(&claim) => {}
                Ok(false) if lacks_a_module(blocks, index) => sheet.pass_over(claim, Reason::UnseenSetup),
                Ok(false) => sheet.refute(claim, Certainty::Sure, Code::MissingPath, || {
                    Diagnostic::error(format!(
                        "`${name}` names no path on {}{}",
                        modules.cluster(),
                        block.after_its_modules()
                    ))
                    .help("it did at an earlier audit, and may have another name now")
                }),
                Err(reason) => sheet.pass_over(claim, reason),
            }
        }
    }
}
