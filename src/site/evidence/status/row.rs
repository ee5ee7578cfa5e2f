//! One page, as the status page knows it.

use crate::health::Track;
use crate::render::escaped;
use crate::site::evidence::markup::on_cluster;
use crate::site::page::Page;

pub struct Row<'a> {
    pub page: &'a Page,
    /// This and `history_url` are as seen from the status page.
    pub url: String,
    pub history_url: Option<String>,
    pub has_metrics: bool,
    pub tracks: Vec<Track>,
}

impl Row<'_> {
    /// The row of a track. `rows` are sorted by path.
    pub fn of<'r>(rows: &'r [Self], track: &Track) -> &'r Self {
        &rows[rows.partition_point(|row| row.page.path < track.path)]
    }

    pub fn title(&self) -> String {
        escaped(&self.page.facts.title)
    }

    pub fn owners(&self) -> &[String] {
        self.tracks.first().map_or(&[], |track| &track.owners)
    }

    /// It opens the page on the track's cluster, at the step that failed.
    pub fn url_of(&self, track: &Track) -> String {
        let step = track.standing.as_ref().and_then(|standing| standing.failed_steps.first()).or(track.lost_step());
        format!("{}{}", self.url, on_cluster(&track.cluster, step.map(|step| step.id.as_str())))
    }
}
