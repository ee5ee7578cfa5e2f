//! A guide's standing as a small image, for other sites and READMEs.
//!
//! An image cannot age, so it states its date.

use jiff::Timestamp;

use super::claim::Claim;
use super::view::GuideView;
use crate::render::escaped;
use crate::site::page::Page;

const DIRECTORY: &str = "badges/";

pub fn path(page: &Page) -> String {
    format!("{}{DIRECTORY}{}.svg", page.files_route, page.name())
}

impl GuideView<'_> {
    /// A failure or changed output on any cluster comes first.
    pub(super) fn badge(&self) -> String {
        let date = |time: Timestamp| time.strftime(" %Y-%m-%d").to_string();
        if let Some(proof) = self.proof_across_clusters() {
            let place = match proof.clusters[..] {
                [only] => only.record.cluster.clone(),
                _ => format!("{} clusters", proof.clusters.len()),
            };
            return svg(&place, proof.claim(), &date(proof.time()));
        }
        let Some(view) = self.objecting().chain(&self.clusters).next() else {
            return svg("guide", Claim::UNVERIFIED, "");
        };
        svg(&view.record.cluster, Claim::of_guide(view.standing.state), &date(view.standing.as_of))
    }
}

fn svg(cluster: &str, claim: Claim, date: &str) -> String {
    let colour = match claim.name {
        "pass" => "#1a7f37",
        "partial" => "#0b7285",
        "fail" => "#cf222e",
        "stale" | "drift" | "flaky" | "unavailable" => "#9a6700",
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
