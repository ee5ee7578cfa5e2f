//! The old clusters, hosts and paths that the `retired` setting lists.

use regex::Regex;

use super::claim::{Claim, Outcome};
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::code::Code;
use crate::audit::page::Form;
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::page::MOST_WARNINGS;
use crate::record::ClaimKind;

/// Each name as it is stated, its successor, and what finds it. The longest comes first.
pub struct Retired<'a>(Vec<(&'a str, &'a str, Regex)>);

impl<'a> Retired<'a> {
    pub fn of(config: &'a Config) -> Self {
        let entry = |(name, successor): (&'a String, &'a String)| {
            let name = name.trim().trim_end_matches('/');
            let case = if name.starts_with('/') { "" } else { "(?i)" };
            let pattern = Regex::new(&format!("{case}{}", regex::escape(name))).ok().filter(|_| !name.is_empty())?;
            Some((name, successor.as_str(), pattern))
        };
        let mut entries = Vec::from_iter(config.settings.audit.retired.iter().filter_map(entry));
        entries.sort_by_key(|(name, ..)| std::cmp::Reverse(name.len()));
        Self(entries)
    }

    /// A retired name is wrong on a page about any cluster. Only what tells of the past may have it.
    pub fn judge(&self, sheet: &mut Sheet, ties: &PageTies) {
        let (page, mut taken) = (sheet.page, Vec::<std::ops::Range<usize>>::new());
        let text = &page.source.text;
        for (name, successor, pattern) in self.0.iter().filter(|(.., pattern)| pattern.is_match(text)) {
            let blocks = page.listings.iter().chain(&page.snippets).filter(|listing| listing.form != Form::Inline);
            let lines =
                blocks.flat_map(|listing| listing.fence.lines.iter().map(move |line| (&line.span, Some(listing))));
            for (span, listing) in page.prose.iter().map(|span| (span, None)).chain(lines) {
                for found in pattern.find_iter(text.get(span.clone()).unwrap_or_default()) {
                    let own = span.start + found.start()..span.start + found.end();
                    if !is_whole(text, &own)
                        || taken.len() >= MOST_WARNINGS
                        || taken.iter().any(|other| other.contains(&own.start))
                    {
                        continue;
                    }
                    taken.push(own.clone());
                    let kind = if name.starts_with('/') { ClaimKind::Path } else { ClaimKind::Name };
                    let claim = Claim::new(kind, &own, format!("retired {name}"));
                    let (section, sentence) =
                        listing.map_or_else(|| page.sentence_at(own.start), |listing| (listing.section, ""));
                    if ties.is_history(section, sentence) {
                        sheet.pass_over(claim, Reason::History);
                        continue;
                    }
                    let error = Diagnostic::error(format!("`{name}` has been retired"));
                    let help = if successor.is_empty() {
                        "it has no successor".to_owned()
                    } else {
                        format!("use `{successor}`")
                    };
                    sheet.found.push(page.finding(Code::RetiredName, &own, error.help(help)));
                    sheet.claims.push((claim, Outcome::False(true)));
                }
            }
        }
    }
}

/// `/work` is not in `/workshop` or `/data/work`, and the name in the target of a link is only a file's.
fn is_whole(text: &str, span: &std::ops::Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_target = word.rsplit_once("](").is_some_and(|(_, target)| !target.contains(')') && !target.ends_with("//"));
    !before.ends_with(is_in_name) && !after.starts_with(is_in_name) && !is_target
}
