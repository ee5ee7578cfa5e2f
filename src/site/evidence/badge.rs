//! A guide's standing as a small image, for other sites and READMEs.
//!
//! An image cannot age, so it states its date.

use super::GuideView;
use super::claim::Claim;
use crate::render::escaped;
use crate::site::page::Page;

const FOLDER: &str = "badges/";

pub fn path(page: &Page) -> String {
    format!("{FOLDER}{}.svg", page.name())
}

impl GuideView<'_> {
    pub(super) fn badge(&self) -> String {
        let Some(view) = self.clusters.first() else { return svg("guide", Claim::UNVERIFIED, "") };
        svg(
            &view.record.cluster,
            Claim::of_guide(&view.standing),
            &view.standing.time.strftime(" %Y-%m-%d").to_string(),
        )
    }
}

fn svg(cluster: &str, claim: Claim, date: &str) -> String {
    let colour = match claim.name {
        "pass" => "#1a7f37",
        "partial" => "#0b7285",
        "fail" => "#cf222e",
        "stale" | "drift" => "#9a6700",
        _ => "#69717d",
    };
    let message = claim.label.to_lowercase() + date;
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
