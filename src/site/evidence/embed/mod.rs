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
use crate::site::{Attachment, url};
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
    /// The directory that it writes the site to. `None` until it knows which steps it shows.
    pub site: Option<&'a Path>,
    /// The numbers of the steps that it leaves out, by the path of their page from `source`.
    pub hidden: &'a BTreeMap<String, Vec<usize>>,
    /// What follows a page's name in its URL.
    pub ending: &'a str,
    /// True if it takes every link in a page to start at the page's source file, and rewrites the link itself.
    pub links_from_source: bool,
}

/// The evidence for each guide, by its path from the source directory. If the builder names its site, the status page
/// and the downloads are written into that.
pub fn embed(config: &Config, builder: &Builder, warnings: &mut Vec<Diagnostic>) -> Result<BTreeMap<String, Embedded>> {
    let (route, directory) = (format!("{DIRECTORY}/"), builder.site.map(|site| site.join(DIRECTORY)));
    let mut guides = guides::in_directory(config, builder.source, builder.ending, &route, warnings)?;
    let directory = directory.filter(|directory| !guides.is_empty() || directory.exists());
    let output = directory.as_deref().map(Output::open).transpose()?;
    if let Some(output) = &output {
        status_directory::write(config, guides.iter().map(|guide| &guide.page), &route, output)?;
    }
    for guide in guides.iter_mut().filter(|_| builder.links_from_source) {
        guide.page.url = url::encode(&guide.page.location);
    }
    let pages = each_view(config, &guides, warnings, |guide, view| {
        let hidden = builder.hidden.get(&guide.page.location).map_or(&[][..], Vec::as_slice);
        let view = GuideView { hidden, ..view };
        let embedded = (!guide.guide.steps.is_empty()).then(|| embedded(guide, &view, &route));
        if let Some(output) = &output {
            write_files(if embedded.is_some() { view.attachments() } else { badge(&view) }, &route, output)?;
        }
        Ok(embedded.map(|embedded| (guide.page.location.clone(), embedded)))
    })?;
    if let Some(output) = output {
        output.write("evidence.css", assets::style_sheet().as_bytes())?;
        output.write("evidence.js", assets::script().as_bytes())?;
        output.commit()?;
    }
    Ok(pages.into_iter().flatten().collect())
}

fn embedded(guide: &HostedGuide, view: &GuideView, route: &str) -> Embedded {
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
    Embedded { summary, blocks: view.marked_blocks(&guide.blocks) }
}

/// Writes the status page and the badges into `directory`, and returns the number of guides.
/// The links to the guides are right if the site serves that directory at its top level.
pub fn write_status(config: &Config, directory: &Path, warnings: &mut Vec<Diagnostic>) -> Result<usize> {
    let absolute = std::path::absolute(directory).map_err(|cause| Diagnostic::io("write", directory, &cause))?;
    let route = format!("{}/", absolute.file_name().unwrap_or_default().to_string_lossy());
    let guides = guides::of_project(config, &route, warnings)?;
    let output = Output::open(directory)?;
    status_directory::write(config, guides.iter().map(|guide| &guide.page), &route, &output)?;
    // Nothing would link to the downloads.
    each_view(config, &guides, warnings, |_, view| write_files(badge(&view), &route, &output))?;
    output.commit()?;
    Ok(guides.len())
}

fn each_view<T: Send>(
    config: &Config,
    guides: &[HostedGuide],
    warnings: &mut Vec<Diagnostic>,
    take: impl Fn(&HostedGuide, GuideView) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let of_guide = |hosted: &HostedGuide| {
        let (records, warnings) = records(config, &hosted.guide);
        Ok((take(hosted, GuideView::new(config, &hosted.page, &hosted.guide, &records, &hosted.blocks))?, warnings))
    };
    let (taken, of_records): (Vec<_>, Vec<_>) =
        guides.par_iter().map(of_guide).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    warnings.extend(of_records.into_iter().flatten());
    Ok(taken)
}

fn badge(view: &GuideView) -> Vec<Attachment> {
    vec![(super::badge::path(view.page), view.badge().into_bytes())]
}

/// The paths of `files` start at the top of the site, and `output` is served at `route`.
fn write_files(files: Vec<Attachment>, route: &str, output: &Output) -> Result<()> {
    files.iter().try_for_each(|(path, content)| output.write(path.strip_prefix(route).unwrap_or(path), content))
}
