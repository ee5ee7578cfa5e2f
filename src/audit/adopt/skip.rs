//! Blocks that no cluster can run, and the reason that their readers are given.

use std::sync::LazyLock;

use regex::Regex;

use super::risk::{self, OTHER_HOST, PERSON, ROOT};
use crate::audit::page::{Listing, Page};
use crate::example::module_command::changes;
use crate::scheduler::words::is_scheduler_command;

static OWN_COMPUTER: LazyLock<Regex> = LazyLock::new(|| {
    let places = r"(?:(?:own|local|personal)\s+)*(?:laptop|computer|workstation|pc|mac)|(?:own|local|personal)\s+(?:machine|desktop|terminal)";
    Regex::new(&format!(r"(?i)\b(?:on|in|from)\s+\W{{0,2}}your\s+\W{{0,2}}(?:{places})\b")).unwrap()
});
static OWN_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^[^$%\s]*(?:laptop|desktop|macbook|workstation|\blocal\b|my-?pc)[^$%]{0,30}[$%]>? ").unwrap()
});

/// `audit` passes over a skipped block. So one that names a module or asks the scheduler is never skipped.
pub fn reason(page: &Page, listing: &Listing) -> Option<String> {
    let calls = &listing.example.calls;
    if !listing.example.headers.is_empty()
        || calls
            .iter()
            .any(|call| is_scheduler_command(call.program()) || call.program() == "module" || !changes(call).is_empty())
    {
        return None;
    }
    let mut tabs = listing.tabs.iter().map(|tab| page.tab_sets[tab.set][tab.index].to_lowercase());
    if OWN_COMPUTER.is_match(page.lead_of(listing))
        || listing.fence.lines.first().is_some_and(|line| OWN_PROMPT.is_match(&line.text))
        || tabs.any(|title| ["windows", "macos", "mac os"].iter().any(|system| title.contains(system)))
    {
        return Some("it is for your own computer".to_owned());
    }
    let risk_of = |call| risk::copies_between_hosts(call).then_some(OTHER_HOST).or(risk::listed(call.program()));
    let risks = Vec::from_iter(calls.iter().map(risk_of));
    let is_for_a_person = !risks.is_empty() && risks.iter().all(|risk| *risk == Some(PERSON));
    let risk = [ROOT, OTHER_HOST].into_iter().find(|risk| risks.contains(&Some(risk)));
    risk.or(is_for_a_person.then_some(PERSON)).map(|risk| format!("it {risk}"))
}
