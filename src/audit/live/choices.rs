//! The claim that some node offers a value of a site's own resource, wherever a page writes `gpu_type=a100`.

use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::page::Form;
use crate::record::ClaimKind;
use crate::scheduler::Choices;

static PAIR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([A-Za-z]\w*)=(\w(?:[\w.-]*\w)?)").unwrap());

/// Such a pair may be anything, so it counts once it has been seen. A job that asks for it is judged from the start.
pub fn judge(cluster: &str, choices: &Choices, sheet: &mut Sheet) {
    let (page, ties) = (sheet.page, sheet.ties);
    let blocks = page.all_code().into_iter().filter(|listing| listing.form != Form::Inline);
    let lines = blocks.flat_map(|listing| listing.fence.lines.iter().map(move |line| (&line.span, Some(listing))));
    for (span, listing) in lines.chain(page.sentences().iter().map(|sentence| (&sentence.span, None))) {
        for groups in PAIR.captures_iter(page.source.text.get(span.clone()).unwrap_or_default()) {
            let ((pair, [resource, value]), end) = (groups.extract(), span.start + groups.get_match().end());
            let claim = Claim::new(ClaimKind::Name, &(end - value.len()..end), pair);
            let is_there = choices.has(resource, value) == Some(true);
            if !is_there && !sheet.once_held(&claim) {
                continue;
            }
            match listing.map_or_else(|| ties.excuse_at(span.start), |listing| ties.excuse(listing)) {
                Some(reason) => sheet.pass_over(claim, reason),
                None if is_there => sheet.holds(claim),
                None => sheet.refute(claim, Certainty::Sure, Code::UnknownConstraint, || {
                    choices.missing(cluster, resource, value)
                }),
            }
        }
    }
}
