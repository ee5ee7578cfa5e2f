//! Mistakes in the page itself that hide its text or show a reader what is not meant.

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Severity};
use crate::page::{Block, Format, MOST_WARNINGS};

pub fn unclosed_fences(_: &Config, page: &Page) -> Vec<Finding> {
    let help = "end it with the same signs, indented alike";
    let never = page.unclosed.iter().map(|signs| (signs, "this code block is never closed".to_owned()));
    let late = page.listings.iter().filter_map(|listing| {
        let line = page.source.place(next_opening(page, listing)?).line;
        Some((&listing.fence.open, format!("this code block is not closed before the next one opens, on line {line}")))
    });
    let finding = |(signs, message)| {
        // MyST shows such a block as it was meant, if the directive around it ends there.
        let severity = if is_ended_by_directive(page, signs) { Severity::Warning } else { Severity::Error };
        page.finding(Code::UnclosedFence, signs, Diagnostic { severity, ..Diagnostic::error(message).help(help) })
    };
    // A guide with such a fence is refused as a whole, and that is reported.
    let is_reported = page.guide.as_ref().is_err_and(|error| error.message.contains("never closed"));
    never.chain(late).filter(|_| !is_reported).take(MOST_WARNINGS).map(finding).collect()
}

fn is_ended_by_directive(page: &Page, signs: &std::ops::Range<usize>) -> bool {
    let mut fences = page.listings.iter().map(|listing| &listing.fence);
    let fence = fences.find(|fence| fence.open == *signs && fence.close.is_none() && page.format == Format::Myst);
    let after = fence.and_then(|fence| page.source.text.get(fence.lines.last()?.span.end..));
    after.is_some_and(|after| after.trim_start().starts_with(['`', '~', ':']))
}

/// A line inside a fence that opens another with the same signs. To show one, the outer signs must be longer.
fn next_opening(page: &Page, Listing { fence, .. }: &Listing) -> Option<std::ops::Range<usize>> {
    let signs = page
        .source
        .text
        .get(fence.open.clone())
        .filter(|signs| signs.starts_with("```") || signs.starts_with("~~~"))?;
    let opens = |text: &str| {
        let info = text.strip_prefix(signs).map(|info| info.trim_start_matches([' ', '{', '.']));
        info.is_some_and(|info| info.starts_with(char::is_alphabetic) && !info.contains(['`', '~']))
    };
    let line = fence.lines.iter().find(|line| !line.included && opens(&line.text));
    line.filter(|_| fence.close.is_some()).map(|line| line.span.clone())
}

/// Such as an include of a file that is missing.
pub fn broken_blocks(_: &Config, page: &Page) -> Vec<Finding> {
    let finding = |block: &Block| match block {
        Block::Broken(cause) => {
            Some(Finding::new(Code::BrokenLink, Diagnostic { severity: Severity::Warning, ..cause.clone() }))
        }
        _ => None,
    };
    page.blocks.iter().filter_map(finding).collect()
}

pub fn merge_conflicts(_: &Config, page: &Page) -> Vec<Finding> {
    let text = page.source.own_text();
    let is_example = |at: usize| {
        let holds = |listing: &&Listing| listing.fence.lines.iter().any(|line| line.span.contains(&at));
        let listing = page.listings.iter().chain(&page.snippets).find(holds);
        listing.is_some_and(|listing| {
            !listing.example.is_shell() || listing.example.is_transcript || text.contains("onflict")
        })
    };
    let is_marker = |(at, signs): &(usize, &str)| {
        (*at == 0 || text[..*at].ends_with(['\n', '\r']))
            && text[at + signs.len()..].starts_with(' ')
            && !is_example(*at)
    };
    let [starts, ends] = ["<<<<<<<", ">>>>>>>"]
        .map(|signs| Vec::from_iter(text.match_indices(signs).take(MOST_WARNINGS).filter(is_marker)));
    let error =
        Diagnostic::error("a merge conflict is left on this page").help("keep one version, and delete git's marks");
    let finding =
        |(at, signs): &(usize, &str)| page.finding(Code::MergeConflict, &(*at..at + signs.len()), error.clone());
    if starts.is_empty() { ends } else { starts }.iter().map(finding).collect()
}
