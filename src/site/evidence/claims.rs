//! What readers are told of false claims, at the top of the page and at their places, and of blocks that cannot run.
//!
//! A warning is only a guess, so it is not here.

use std::collections::{BTreeMap, HashSet};

use super::label::Label;
use super::markup::with_code;
use super::placing::Notice;
use super::view::PageView;
use crate::health::{ClusterStanding, Heading};
use crate::page::{Block, Source};
use crate::record::FalseClaim;
use crate::render::escaped;

/// With more, the box would push the page itself out of sight. Each still has its notice.
const MOST_LISTED: usize = 8;

/// The included file, if it is in one, and the line.
type Line<'f> = (Option<&'f str>, usize);

impl PageView<'_> {
    /// The list for the box below the title.
    pub(super) fn false_claims(&self, cluster: &ClusterStanding) -> String {
        let (lines, mut seen) = (self.false_lines(), HashSet::new());
        let item = |fault: &FalseClaim| {
            let link = lines.keys().position(|line| *line == line_of(fault)).map(link).unwrap_or_default();
            format!("<li>{}{link}</li>", words(fault))
        };
        let faults = Vec::from_iter(cluster.errors().filter(|fault| seen.insert(&fault.message)));
        let mut items: String = faults.iter().copied().take(MOST_LISTED).map(item).collect();
        let more = faults.len().saturating_sub(MOST_LISTED);
        items.extend((more > 0).then(|| format!("<li>and {more} more</li>")));
        if items.is_empty() { items } else { format!("<ul class=\"false-claims\">{items}</ul>") }
    }

    /// A claim that is false on one cluster has its notice whichever cluster a reader picks.
    pub fn notices(&self, source: &Source, blocks: &[Block]) -> Vec<Notice> {
        let mut notices = self.notices_of_skipped(source, blocks);
        notices.extend(self.notices_of_stated(source));
        let (label, has_several) = (Label::of_page(Heading::OutOfDate), self.standing.named().count() > 1);
        let paragraph = |&(cluster, fault): &(&str, &FalseClaim)| {
            let is_unsaid = has_several && !fault.message.contains(cluster);
            let place = if is_unsaid { format!(" on {}", escaped(cluster)) } else { String::new() };
            format!("<p>{}{place}: {}</p>", label.html(), words(fault))
        };
        for (number, ((file, line), faults)) in self.false_lines().into_iter().enumerate() {
            let html = format!(
                "<div class=\"claim-notice\" id=\"{}\"{} data-search-exclude>{}</div>",
                id(number),
                label.attributes(self.config, None),
                faults.iter().map(paragraph).collect::<String>()
            );
            let file = source.files().find(|source| file.is_none_or(|path| path == source.path));
            let mut notice = Notice::at(file.map_or("", Source::own_text), line - 1, &faults[0].1.text, html);
            let names = faults.iter().filter_map(|(_, fault)| fault.message.split('`').nth(1));
            notice.names = names.map(escaped).collect();
            notice.names.dedup();
            notice.link = link(number);
            notices.push(notice);
        }
        notices
    }

    fn notices_of_skipped(&self, source: &Source, blocks: &[Block]) -> Vec<Notice> {
        let notice = |block: &Block| {
            let Block::Fence(fence) = block else { return None };
            let skipped = self.guide.skipped.iter().find(|skipped| skipped.open == fence.open)?;
            let line = fence.lines.iter().max_by_key(|line| line.text.trim().len())?;
            let html = format!(
                "<div class=\"skip-notice\" data-standing=\"skip\" data-search-exclude>\
                 <p><span class=\"verdict\">Not run</span>: {}</p></div>",
                with_code(&skipped.reason)
            );
            let index = source.text.get(..line.span.start)?.matches('\n').count();
            Some(Notice::at(&source.text, index, &line.text, html))
        };
        blocks.iter().filter_map(notice).collect()
    }

    /// Each line that has a false claim, with the claims and their clusters.
    fn false_lines(&self) -> BTreeMap<Line<'_>, Vec<(&str, &FalseClaim)>> {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for cluster in self.standing.named().filter(|_| self.shows_claims()) {
            cluster.errors().for_each(|fault| lines.entry(line_of(fault)).or_default().push((cluster.name, fault)));
        }
        lines
    }
}

fn line_of(fault: &FalseClaim) -> Line<'_> {
    (fault.file.as_deref(), fault.line)
}

fn words(fault: &FalseClaim) -> String {
    let help = fault.help.as_deref().map(|help| format!(" <span class=\"claim-help\">· {}</span>", with_code(help)));
    with_code(&fault.message) + &help.unwrap_or_default()
}

/// The colon keeps it different from the anchor of any heading.
fn id(number: usize) -> String {
    format!("claim:{}", number + 1)
}

fn link(number: usize) -> String {
    format!(" · <a href=\"#{}\">Show the place</a>", id(number))
}
