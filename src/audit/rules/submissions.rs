//! A job script that the page hands to another scheduler's command.

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::guide::Action;
use crate::names::last_part;
use crate::scheduler::WORDS;
use crate::scheduler::variables::addressed_by;
use crate::scheduler::words::foreign_submission;

/// Each submission is held against each script, so a page with more of either is read only in part.
const MOST_READ: usize = 50;

pub fn foreign(_: &Config, page: &Page) -> Vec<Finding> {
    let scripts = page.code().filter(|listing| !listing.example.headers.is_empty()).take(MOST_READ);
    let scripts = Vec::from_iter(scripts.map(|listing| (listing, addressed_by(&listing.fence.text()))));
    let all_code = if scripts.is_empty() { Vec::new() } else { page.all_code() };
    let mut found = Vec::new();
    let calls = all_code.iter().flat_map(|code| code.example.calls.iter().map(move |call| (code, call)));
    let submissions = calls.filter_map(|(listing, call)| {
        let of_known = WORDS.iter().find(|words| words.submit == call.program()).map(|words| words.title);
        let scheduler = of_known.or_else(|| foreign_submission(&[call.program()]))?;
        let is_another = scripts.iter().flat_map(|(_, addressed)| addressed).any(|own| own.title != scheduler);
        is_another.then_some((listing, call, scheduler))
    });
    for (listing, call, scheduler) in submissions.take(MOST_READ) {
        let Some(name) = call.arguments().last().filter(|name| !name.starts_with('-') && !call.may_fail) else {
            continue;
        };
        let at_hand = scripts.iter().filter(|(script, _)| !script.is_alternative_to(listing));
        let mut meant = Vec::from_iter(at_hand.clone().filter(|(script, _)| is_named(page, script, last_part(name))));
        // A page that names the other scheduler may be comparing the two.
        if meant.is_empty() && !page.source.text.contains(scheduler) {
            meant.extend(at_hand);
        }
        let mut titles = meant.iter().flat_map(|(_, addressed)| addressed).map(|own| own.title);
        let only = titles.next().filter(|first| *first != scheduler && titles.all(|other| other == *first));
        let Some(own) = WORDS.iter().find(|words| Some(words.title) == only) else { continue };
        let message = format!("`{}` submits to {scheduler}, and the script is for {}", call.program(), own.title);
        let warning = Diagnostic::warning(message).help(format!("write `{}`", own.submit));
        found.push(page.finding(Code::ForeignCommand, &call.words[0].span, warning));
    }
    found
}

/// Whether the page gives the script this name: in its directive, its title, its own block, or the paragraph above it.
fn is_named(page: &Page, script: &Listing, name: &str) -> bool {
    let has_name = |text: &str| {
        text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).any(|word| word.trim_end_matches('.') == name)
    };
    let is_file =
        page.step_of(script).is_some_and(|step| matches!(&step.action, Action::File { path } if has_name(path)));
    let may_be_in_prose = name.contains('.') && has_name(page.lead(&script.fence));
    is_file || script.fence.title.as_deref().is_some_and(has_name) || has_name(&script.fence.text()) || may_be_in_prose
}
