//! Builds the whole site. Each page is written as soon as it is rendered, and only its anchors and links stay in
//! memory.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use super::anchors::Anchors;
use super::article::Rendered;
use super::links::AnchorLink;
use super::output::Output;
use super::search::{Index, texts};
use super::text::PageText;
use super::theme::DIAGRAM_ASSETS;
use super::{Site, sourceless, url};
use crate::diagnostic::{Diagnostic, Result, Severity};

pub struct Built {
    pub pages: usize,
    /// How many pages have an error. If any has, nothing was written.
    pub failed_pages: usize,
    /// In the order of the pages.
    pub findings: Vec<Diagnostic>,
}

/// What is kept of a page after its HTML has been written.
#[derive(Default)]
struct Remains {
    /// The page's ids, sorted. It is `None` if the page could not be rendered.
    anchors: Option<Vec<String>>,
    links: Vec<AnchorLink>,
    findings: Vec<Diagnostic>,
}

impl Site {
    /// Writes the site into `directory`. An error in a page is among the findings. `Err` means that the theme or the
    /// output directory has a problem.
    pub fn build(&self, directory: &Path) -> Result<Built> {
        self.refuse_among_sources(directory)?;
        let (output, index) = (Output::open(directory)?, Index::new(self.catalog.pages.len()));
        let groups = texts::groups(&self.catalog.pages);
        let gathering = texts::Gathering::new(groups.clone());
        let has_diagrams = AtomicBool::new(false);
        let built = self.each_page(|number, rendered, text| {
            has_diagrams.fetch_or(rendered.has_diagrams, Ordering::Relaxed);
            output.write(&url::file(&self.catalog.pages[number].route), &self.page_html(number, rendered)?)?;
            self.add_to_index(&index, number, rendered, text);
            let search_text = gathering.add(number, self.search_text(number, text));
            let mut files = rendered.attachments.iter().chain(&search_text);
            files.try_for_each(
                |(path, content)| if self.catalog.has(path) { Ok(()) } else { output.write(path, content) },
            )
        })?;
        if built.failed_pages == 0 {
            // The first file for a path stays, so a project's own `404.html` or `llms.txt` is written before the
            // generated one.
            let files =
                (0..self.catalog.files.len()).into_par_iter().filter_map(|number| self.catalog.published(number));
            files.try_for_each(|file| output.copy(&file.location, &self.config.root.join(&file.path)))?;
            let write_index = || index.finish(&groups, |(path, content)| output.write(&path, &content));
            let write_the_rest = || {
                self.write_generated(&output)?;
                let is_used =
                    |(path, _): &(&str, _)| has_diagrams.load(Ordering::Relaxed) || !path.starts_with(DIAGRAM_ASSETS);
                self.theme.assets().filter(is_used).try_for_each(|(path, content)| output.write(path, content))
            };
            let (of_index, of_the_rest) = rayon::join(write_index, write_the_rest);
            of_index.and(of_the_rest)?;
            output.commit()?;
        }
        Ok(built)
    }

    /// Returns what a build would report, and writes nothing.
    pub fn findings(&self) -> Result<Vec<Diagnostic>> {
        self.each_page(|number, rendered, _| self.page_html(number, rendered).map(drop)).map(|built| built.findings)
    }

    /// Renders every page, hands it to `take`, and then checks the links between them all.
    pub(super) fn each_page(&self, take: impl Fn(usize, &Rendered, &PageText) -> Result<()> + Sync) -> Result<Built> {
        let render = |number| match self.render(number) {
            Ok(rendered) => {
                let mut text = PageText::read(&rendered.html);
                take(number, &rendered, &text)?;
                text.anchors.sort_unstable();
                Ok(Remains { anchors: Some(text.anchors), links: rendered.anchor_links, findings: rendered.warnings })
            }
            Err(error) => Ok(Remains { findings: vec![error], ..Remains::default() }),
        };
        let pages: Vec<Remains> = (0..self.catalog.pages.len()).into_par_iter().map(render).collect::<Result<_>>()?;
        let anchors = Anchors { site: self, by_page: pages.iter().map(|page| page.anchors.as_deref()).collect() };
        let mut findings = anchors.check_settings();
        for (page, remains) in self.catalog.pages.iter().zip(&pages) {
            let start = findings.len();
            findings.extend(remains.findings.iter().cloned());
            findings.extend(anchors.check_page(page, &remains.links));
            findings[start..].sort_by_key(|finding| finding.place.as_ref().map(|place| place.line));
        }
        let has_failed = |page: &&Remains| page.findings.iter().any(|finding| finding.severity == Severity::Error);
        Ok(Built { pages: pages.len(), failed_pages: pages.iter().filter(has_failed).count(), findings })
    }

    fn write_generated(&self, output: &Output) -> Result<()> {
        for (route, destination) in &self.catalog.redirects {
            output.write(&url::file(route), sourceless::redirect(route, destination).as_bytes())?;
        }
        if let Some(status) = self.status() {
            status.write(|file| {
                self.status_file(file).and_then(|(route, content)| output.write(&url::file(&route), &content))
            })?;
        }
        if !self.catalog.has("") {
            output.write("index.html", &self.front_html()?)?;
        }
        let base = url::base_path(self.config.settings.base_url.as_deref().unwrap_or_default());
        output.write("404.html", &self.not_found_html(&base)?)?;
        output.write("sitemap.xml", self.sitemap().as_bytes())?;
        output.write("llms.txt", self.llms_txt().as_bytes())
    }

    fn refuse_among_sources(&self, directory: &Path) -> Result<()> {
        let Ok(real) = directory.canonicalize() else { return Ok(()) };
        let sources = self.config.directories().into_iter().map(|source| self.config.root.join(source.path));
        let holds_page = self
            .catalog
            .pages
            .iter()
            .any(|page| Path::new(&page.path).starts_with(real.strip_prefix(&self.config.root).unwrap_or(&real)));
        if holds_page || sources.filter_map(|source| source.canonicalize().ok()).any(|source| source.starts_with(&real))
        {
            return Err(Diagnostic::error(format!("{} holds the site's own sources", directory.display()))
                .help("choose another directory with `--out`"));
        }
        Ok(())
    }
}
