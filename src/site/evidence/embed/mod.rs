//! Evidence for a site that another program builds: HTML for its guides, and a status page in a directory of its own.

mod assets;
mod blocks;
mod guides;
mod status_directory;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use super::view::{GuideView, records};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::site::output::Output;
use crate::site::url;
use blocks::Marked;
use guides::HostedGuide;

/// The directory of the built site into which the extensions write the status page.
const DIRECTORY: &str = "guide-status";

/// What an extension adds to one page.
#[derive(Serialize)]
pub struct Embedded {
    summary: String,
    blocks: Vec<Marked>,
}

/// The program that builds the site.
pub struct Builder<'a> {
    /// The directory of its pages, from the project root.
    pub source: &'a str,
    /// The directory that it writes the site to.
    pub site: &'a Path,
    /// What follows a page's name in its URL.
    pub ending: &'a str,
    /// True if it takes every link in a page to start at the page's source file, and rewrites the link itself.
    pub links_from_source: bool,
}

/// The evidence for each guide, by its path from the source directory. The status page is written into the site.
pub fn embed(config: &Config, builder: &Builder, warnings: &mut Vec<Diagnostic>) -> Result<BTreeMap<String, Embedded>> {
    let (route, directory) = (format!("{DIRECTORY}/"), builder.site.join(DIRECTORY));
    let mut guides = guides::in_directory(config, builder.source, builder.ending, &route, warnings)?;
    if guides.is_empty() && !directory.exists() {
        return Ok(BTreeMap::new());
    }
    let output = Output::open(&directory)?;
    status_directory::write(config, guides.iter().map(|guide| &guide.page), &route, &output)?;
    for guide in guides.iter_mut().filter(|_| builder.links_from_source) {
        guide.page.url = url::encode(&guide.page.location);
    }
    let pages = write_files(config, &guides, &route, &output, warnings, |guide, view| {
        let link = |name: &str| url::relative(&guide.page.url, &format!("{route}{name}"));
        let status = format!("<a class=\"status-link\" href=\"{}\">All guides</a></div>", link("index.html"));
        let summary = view.summary();
        let summary = format!(
            "<link rel=\"stylesheet\" href=\"{}\"><script defer src=\"{}\"></script>\
             <div class=\"runbook-evidence\"><div class=\"runbook-part\">{}{status}</div></div>",
            link("evidence.css"),
            link("evidence.js"),
            summary.strip_suffix("</div>").unwrap_or(&summary),
        );
        Some(Embedded { summary, blocks: view.marked_blocks(&guide.blocks) })
    })?;
    output.write("evidence.css", assets::style_sheet().as_bytes())?;
    output.write("evidence.js", assets::script().as_bytes())?;
    output.commit()?;
    Ok(pages)
}

/// Writes the status page and the badges into `directory`, and returns the number of guides.
/// The links to the guides are right if the site serves that directory at its top level.
pub fn write_status(config: &Config, directory: &Path, warnings: &mut Vec<Diagnostic>) -> Result<usize> {
    let absolute = std::path::absolute(directory).map_err(|cause| Diagnostic::io("write", directory, &cause))?;
    let route = format!("{}/", absolute.file_name().unwrap_or_default().to_string_lossy());
    let guides = guides::of_project(config, &route, warnings)?;
    let output = Output::open(directory)?;
    status_directory::write(config, guides.iter().map(|guide| &guide.page), &route, &output)?;
    write_files(config, &guides, &route, &output, warnings, |_, _| None)?;
    output.commit()?;
    Ok(guides.len())
}

/// Writes each guide's badge. A guide gets its downloads only if `show` embeds it, because nothing else links to them.
fn write_files(
    config: &Config,
    guides: &[HostedGuide],
    route: &str,
    output: &Output,
    warnings: &mut Vec<Diagnostic>,
    show: impl Fn(&HostedGuide, &GuideView) -> Option<Embedded> + Sync,
) -> Result<BTreeMap<String, Embedded>> {
    let write_guide = |hosted: &HostedGuide| {
        let (records, warnings) = records(config, &hosted.guide);
        let view = GuideView::new(config, &hosted.page, &hosted.guide, &records, &hosted.blocks);
        let embedded = if hosted.guide.steps.is_empty() { None } else { show(hosted, &view) };
        let badge = || vec![(super::badge::path(&hosted.page), view.badge().into_bytes())];
        for (path, content) in if embedded.is_some() { view.attachments() } else { badge() } {
            output.write(path.strip_prefix(route).unwrap_or(&path), &content)?;
        }
        Ok((embedded.map(|embedded| (hosted.page.location.clone(), embedded)), warnings))
    };
    let (pages, of_records): (Vec<_>, Vec<_>) =
        guides.par_iter().map(write_guide).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    warnings.extend(of_records.into_iter().flatten());
    Ok(pages.into_iter().flatten().collect())
}
