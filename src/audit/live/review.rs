//! The pages that only a person can judge, and that are due for it.

use std::collections::HashSet;

use jiff::civil::Date;

use crate::audit::page::Page;
use crate::config::{Config, Duration, stated};
use crate::record::{ClaimKind, PageClaims};

const TWO_YEARS: Duration = Duration(std::time::Duration::from_hours(730 * 24));

pub fn review_after(config: &Config) -> Duration {
    config.settings.audit.review_after.unwrap_or(TWO_YEARS)
}

/// `unchanged` are the pages that have not changed within [`review_after`]. A `review` date comes before that.
pub fn reason(config: &Config, page: &Page, claims: &PageClaims, unchanged: &HashSet<String>) -> Option<String> {
    if let Some(text) = stated(&page.source, &["review"]).first() {
        return match text.parse::<Date>() {
            Ok(date) => (date <= jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date())
                .then(|| format!("its review was due on {date}")),
            Err(_) => Some(format!("its `review` is `{text}`, and should be a date such as 2030-01-31")),
        };
    }
    let has_proof = !page.steps().is_empty() || claims.held.keys().any(|kind| *kind != ClaimKind::Link);
    (!has_proof && unchanged.contains(&page.source.path))
        .then(|| format!("it has not changed for {}, and has no claim that holds", review_after(config)))
}
