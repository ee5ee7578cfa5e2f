//! Builds the whole site. Each page is written as soon as it is rendered, and only its anchors and links stay in
//! memory.
//!
//! The work is done in *chunks* of about ten pages. A chunk goes through each stage together, because one stage's code
//! fits the processor's cache and that of all stages does not.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator, ParallelSlice};

use super::anchors::Anchors;
use super::article::Rendered;
use super::evidence::KnownTracks;
use super::links::AnchorLink;
use super::output::Output;
use super::search::{Index, texts};
use super::text::PageText;
use super::theme::DIAGRAM_ASSETS;
use super::{Attachment, Site, lock, sourceless, url};
use crate::diagnostic::{Diagnostic, Result, Severity};

/// A group is the pages that share a file of search texts. With more in a chunk, the pages overflow the cache.
const GROUPS_IN_A_CHUNK: usize = 2;

pub struct Built {
    pub pages: usize,
    /// How many pages have an error. If any has, nothing was written.
    pub failed_pages: usize,
    /// In the order of the pages.
    pub findings: Vec<Diagnostic>,
}

/// A page that has been rendered.
pub struct Made {
    pub number: usize,
    pub rendered: Rendered,
    pub text: PageText,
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
        let has_diagrams = AtomicBool::new(false);
        let tracks = Mutex::new(KnownTracks::new());
        let built = self.each_chunk(|pages| {
            let known =
                |page: &Made| Some((self.catalog.pages[page.number].path.clone(), page.rendered.tracks.clone()?));
            let known = Vec::from_iter(pages.iter().filter_map(known));
            lock(&tracks).extend(known);
            has_diagrams.fetch_or(pages.iter().any(|page| page.rendered.has_diagrams), Ordering::Relaxed);
            pages.iter().for_each(|page| self.add_to_index(&index, page.number, &page.rendered, &page.text));
            let search_texts = self.search_texts(&groups, pages);
            for (page, html) in pages.iter().zip(self.frame_all(pages)?) {
                output.write(&url::file(&self.catalog.pages[page.number].route), &html)?;
            }
            let mut files = pages.iter().flat_map(|page| &page.rendered.attachments).chain(&search_texts);
            files.try_for_each(
                |(path, content)| if self.catalog.has(path) { Ok(()) } else { output.write(path, content) },
            )
        })?;
        if built.failed_pages == 0 {
            // The first file for a path stays, so a project's own `404.html` or `llms.txt` is written before the
            // generated one.
            let files =
                (0..self.catalog.files.len()).into_par_iter().filter_map(|number| self.catalog.published(number));
            let edited = self.copies_without_values();
            files.try_for_each(|file| match edited.get(&file.path) {
                Some(source) => output.write(&file.location, source.text.as_bytes()),
                None => output.copy(&file.location, &self.config.root.join(&file.path)),
            })?;
            let write_index = || index.finish(&groups, |(path, content)| output.write(&path, &content));
            let write_the_rest = || {
                self.write_generated(&output, &lock(&tracks))?;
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
        self.each_chunk(|pages| self.frame_all(pages).map(drop)).map(|built| built.findings)
    }

    /// The files of search texts for `pages`, which are whole `groups`.
    fn search_texts(&self, groups: &[Range<usize>], pages: &[Made]) -> Vec<Attachment> {
        let group = |page: &Made| groups.partition_point(|group| group.end <= page.number);
        let file = |pages: &[Made]| {
            let entries = Vec::from_iter(pages.iter().map(|page| self.search_text(page.number, &page.text)));
            texts::file(group(&pages[0]), &entries)
        };
        pages.chunk_by(|left, right| group(left) == group(right)).map(file).collect()
    }

    fn frame_all(&self, pages: &[Made]) -> Result<Vec<Vec<u8>>> {
        pages.iter().map(|page| self.page_html(page.number, &page.rendered)).collect()
    }

    /// Renders every page, and then checks the links between them all. `take` gets those pages of each chunk that could
    /// be rendered.
    pub(super) fn each_chunk(&self, take: impl Fn(&[Made]) -> Result<()> + Sync) -> Result<Built> {
        let render = |groups: &[Range<usize>]| {
            let numbers = groups[0].start..groups[groups.len() - 1].end;
            let (mut made, mut remains) = (Vec::new(), Vec::from_iter(numbers.clone().map(|_| Remains::default())));
            for (number, rendered) in numbers.clone().zip(self.render_all(numbers.clone())) {
                match rendered {
                    Ok(rendered) => made.push(Made { number, text: PageText::read(&rendered.html), rendered }),
                    Err(error) => remains[number - numbers.start].findings.push(error),
                }
            }
            take(&made)?;
            for Made { number, rendered, mut text } in made {
                text.anchors.sort_unstable();
                remains[number - numbers.start] =
                    Remains { anchors: Some(text.anchors), links: rendered.anchor_links, findings: rendered.warnings };
            }
            Ok(remains)
        };
        let groups = texts::groups(&self.catalog.pages);
        // If a thread took many chunks at once, it would still have work when the others are done.
        let chunks = groups.par_chunks(GROUPS_IN_A_CHUNK).with_max_len(1);
        let chunks: Vec<Vec<Remains>> = chunks.map(render).collect::<Result<_>>()?;
        let pages = Vec::from_iter(chunks.into_iter().flatten());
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

    fn write_generated(&self, output: &Output, tracks: &KnownTracks) -> Result<()> {
        for (route, destination) in &self.catalog.redirects {
            output.write(&url::file(route), sourceless::redirect(route, destination).as_bytes())?;
        }
        if let Some(status) = self.status() {
            status.write(tracks, |file| {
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
