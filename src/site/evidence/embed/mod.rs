//! Evidence for a site that another program builds: HTML for its pages, and a status page in a directory of its own.

mod assets;
mod blocks;
mod pages;
mod status_directory;

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::Serialize;

use super::placing::Notice;
use super::view::PageView;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::health::Audited;
use crate::site::output::Output;
use crate::site::{Attachment, url};
use crate::software::Stocks;
use blocks::{Marked, PART, PART_END};
pub use pages::Builder;
use pages::HostedPage;

/// The directory of the built site into which the extensions write the status page.
const DIRECTORY: &str = "guide-status";

/// What an extension adds to one page.
#[derive(Serialize)]
pub struct Embedded {
    /// It goes below the title, and loads the styles.
    summary: String,
    blocks: Vec<Marked>,
    /// The extension hands these back with the page's HTML, to be placed.
    notices: Vec<Notice>,
}

/// The evidence for each page that has any, by its path from the source directory. If the builder names its site, the
/// status page and the downloads are written into that.
pub fn embed(config: &Config, builder: &Builder, warnings: &mut Vec<Diagnostic>) -> Result<BTreeMap<String, Embedded>> {
    let (route, directory) = (format!("{DIRECTORY}/"), builder.site.map(|site| site.join(DIRECTORY)));
    let audits = read_audits(config, warnings);
    let (stocks, of_stocks) = Stocks::new(&config.root).all();
    warnings.extend(of_stocks);
    let mut pages = pages::of_builder(config, &audits, builder, &route, warnings)?;
    let directory = directory.filter(|directory| !pages.is_empty() || directory.exists());
    let output = directory.as_deref().map(Output::open).transpose()?;
    if let Some(output) = &output {
        status_directory::write(config, builder.title, &audits, &pages, &route, output)?;
    }
    for hosted in pages.iter_mut().filter(|_| builder.links_from_source) {
        hosted.page.url = url::encode(&hosted.page.location);
    }
    let of_page = |hosted: &HostedPage| {
        let hidden = builder.hidden.get(&hosted.page.location).map_or(&[][..], Vec::as_slice);
        let view = PageView { hidden, ..view(config, &audits, hosted, &route) };
        if let Some(output) = &output {
            write_files(view.attachments(&stocks), &route, output)?;
        }
        Ok(embedded(hosted, &view, &route).map(|embedded| (hosted.page.location.clone(), embedded)))
    };
    let embedded = pages.par_iter().map(of_page).collect::<Result<Vec<_>>>()?;
    if let Some(output) = output {
        output.write("evidence.css", assets::style_sheet().as_bytes())?;
        output.write("evidence.js", assets::script().as_bytes())?;
        output.commit()?;
    }
    Ok(embedded.into_iter().flatten().collect())
}

fn embedded(hosted: &HostedPage, view: &PageView, route: &str) -> Option<Embedded> {
    let (parsed, summary) = (&hosted.read.parsed, view.summary());
    let mut notices = view.notices(&parsed.source, &parsed.blocks);
    if summary.is_none() && notices.is_empty() {
        return None;
    }
    let apart = |html: &str| format!("<div class=\"runbook-evidence\">{PART}{html}{PART_END}</div>");
    for notice in &mut notices {
        notice.html = apart(&notice.html);
        if !notice.above.is_empty() {
            notice.above = format!("<div class=\"runbook-evidence\">{}</div>", notice.above);
        }
    }
    let link = |name: &str| url::relative(&hosted.page.url, &format!("{route}{name}"));
    let with_link = |summary: String| {
        let status = format!("<a class=\"status-link\" href=\"{}\">All pages</a></div>", link("index.html"));
        apart(&[summary.strip_suffix("</div>").unwrap_or(&summary), &status].concat())
    };
    let summary = format!(
        "<link rel=\"stylesheet\" href=\"{}\"><script defer src=\"{}\"></script>{}",
        link("evidence.css"),
        link("evidence.js"),
        summary.map(with_link).unwrap_or_default(),
    );
    Some(Embedded { summary, blocks: view.marked_blocks(&parsed.blocks), notices })
}

/// Writes the status page and the badges into `directory`, and returns the number of pages that they are about.
/// The links to the pages are right if the site serves that directory at its top level.
pub fn write_status(config: &Config, directory: &Path, warnings: &mut Vec<Diagnostic>) -> Result<usize> {
    let absolute = std::path::absolute(directory).map_err(|cause| Diagnostic::io("write", directory, &cause))?;
    let route = format!("{}/", absolute.file_name().unwrap_or_default().to_string_lossy());
    let audits = read_audits(config, warnings);
    let pages = pages::of_project(config, &audits, &route, warnings)?;
    let output = Output::open(directory)?;
    status_directory::write(config, None, &audits, &pages, &route, &output)?;
    // Nothing would link to the downloads.
    let badges: Vec<Attachment> =
        pages.par_iter().filter_map(|hosted| view(config, &audits, hosted, &route).badge()).collect();
    let count = badges.len();
    write_files(badges, &route, &output)?;
    output.commit()?;
    Ok(count)
}

fn read_audits(config: &Config, warnings: &mut Vec<Diagnostic>) -> Audited {
    let (audits, of_audits) = Audited::read(config);
    warnings.extend(of_audits);
    audits
}

fn view<'a>(config: &'a Config, audits: &'a Audited, hosted: &'a HostedPage, route: &'a str) -> PageView<'a> {
    let HostedPage { page, read } = hosted;
    PageView::new(config, page, &read.guide, read.standing(config, audits), &read.parsed.blocks, Some(route))
}

/// The paths of `files` start at the top of the site, and `output` is served at `route`.
fn write_files(files: Vec<Attachment>, route: &str, output: &Output) -> Result<()> {
    files.iter().try_for_each(|(path, content)| output.write(path.strip_prefix(route).unwrap_or(path), content))
}
