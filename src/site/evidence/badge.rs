//! A page's heading as a small image, for other sites and READMEs.
//!
//! An image cannot age, so it states its date.

use super::view::PageView;
use crate::health::Heading;
use crate::render::escaped;
use crate::site::Attachment;
use crate::site::page::Page;

const DIRECTORY: &str = "badges/";

pub fn path(page: &Page) -> String {
    format!("{}{DIRECTORY}{}.svg", page.files_route, page.name())
}

impl PageView<'_> {
    /// `None` if the page is no guide, and no audit has a result for it.
    pub(super) fn badge(&self) -> Option<Attachment> {
        let image = match self.standing.overall() {
            Some((heading, clusters, time)) => {
                let place =
                    if let [only] = clusters[..] { only.to_owned() } else { format!("{} clusters", clusters.len()) };
                svg(&place, heading, &time.strftime(" %Y-%m-%d").to_string())
            }
            None if self.page.facts.is_guide => svg("guide", Heading::Unverified, ""),
            None => return None,
        };
        Some((path(self.page), image.into_bytes()))
    }
}

fn svg(cluster: &str, heading: Heading, date: &str) -> String {
    let colour = match heading {
        Heading::Verified => "#1a7f37",
        Heading::PartlyVerified => "#0b7285",
        Heading::Checked => "#1b55c4",
        Heading::Failed | Heading::OutOfDate => "#cf222e",
        Heading::Stale | Heading::Drifted | Heading::Flaky | Heading::Unavailable | Heading::Unanswered => "#9a6700",
        Heading::Skipped | Heading::Unverified => "#69717d",
    };
    let message = heading.label().to_lowercase() + date;
    // The text is fitted to this guess, whichever font the reader has.
    let [left, right] = [cluster, &message].map(|text| text.chars().count() * 13 / 2 + 14);
    let (cluster, width) = (escaped(cluster), left + right);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="20" role="img" aria-label="{cluster}: {message}">
<rect width="{width}" height="20" rx="3" fill="#3c4350"/><rect x="{left}" width="{right}" height="20" rx="3" fill="{colour}"/>
<rect x="{left}" width="4" height="20" fill="{colour}"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="7" y="14" textLength="{}">{cluster}</text><text x="{}" y="14" textLength="{}">{message}</text></g></svg>
"##,
        left - 14,
        left + 7,
        right - 14
    )
}
