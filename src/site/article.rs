//! Renders one page's source as an article, which is the page without the theme around it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::evidence::{self, PageView};
use super::links::{AnchorLink, Links};
use super::search::{Index, texts};
use super::text::PageText;
use super::{Attachment, Site, tags, values};
use crate::config::{Owners, is_page};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::guide::Guide;
use crate::health::{self, PageStanding, Today, Track};
use crate::markdown::{Document, Listing, Source};
use crate::page::{Format, Parsed, digest_of};
use crate::render::{self, Heading, Hooks};

#[derive(Default)]
pub struct Rendered {
    pub html: String,
    pub headings: Vec<Heading>,
    pub has_diagrams: bool,
    pub has_software: bool,
    pub front_matter: serde_json::Map<String, serde_json::Value>,
    /// The placeholders that this page's steps declare, besides those in the settings.
    pub placeholders: Vec<String>,
    pub attachments: Vec<Attachment>,
    /// For the status page, if the page is audited and has no steps.
    pub tracks: Option<Vec<Track>>,
    pub linked_pages: Vec<usize>,
    pub anchor_links: Vec<AnchorLink>,
    pub warnings: Vec<Diagnostic>,
}

impl Rendered {
    pub fn of(html: String) -> Self {
        Self { html, ..Self::default() }
    }
}

/// Whether the list `hide` in a page's front matter names this `part` of the page.
pub fn hides(front_matter: &serde_json::Map<String, serde_json::Value>, part: &str) -> bool {
    front_matter.get("hide").and_then(serde_json::Value::as_array).into_iter().flatten().any(|hidden| hidden == part)
}

struct PageHooks<'a> {
    links: Links<'a>,
    view: &'a PageView<'a>,
}

impl Hooks for PageHooks<'_> {
    fn fence(&mut self, listing: &Listing, html: &mut String) -> bool {
        self.view.write_fence(listing, html)
    }

    fn link(&mut self, target: &str, offset: usize) -> Option<String> {
        self.links.resolve(target, offset)
    }

    fn autoref(&mut self, id: &str, offset: usize) -> Option<String> {
        self.links.autoref(id, offset)
    }
}

impl Site {
    /// Returns a page's title. A page that states none gets its title from the navigation.
    pub(super) fn page_title(&self, number: usize) -> &str {
        let facts = &self.catalog.pages[number].facts;
        let entry = if facts.is_titled { None } else { self.navigation.trail(number).pop() };
        entry.map_or(&facts.title, |entry| self.navigation.title(&self.catalog, entry))
    }

    pub(super) fn render(&self, number: usize) -> Result<Rendered> {
        Ok(self.article(number, Document::parse(&self.source(number)?, &self.config.dialect)?))
    }

    /// Does the same as [`Self::render`] for several pages, stage by stage.
    pub(super) fn render_all(&self, numbers: Range<usize>) -> Vec<Result<Rendered>> {
        let sources = Vec::from_iter(numbers.clone().map(|number| self.source(number)));
        let documents = Vec::from_iter(
            sources.iter().map(|source| Document::parse(source.as_ref().map_err(Clone::clone)?, &self.config.dialect)),
        );
        numbers.zip(documents).map(|(number, document)| Ok(self.article(number, document?))).collect()
    }

    fn source(&self, number: usize) -> Result<Source> {
        let source = Source::read(&self.config.root, &self.catalog.pages[number].path)?;
        Ok(self.config.dialect.with_included(values::for_plain_markdown(&self.config, source)?))
    }

    /// The files that the site only copies, if they hold directives with values. Each is without them, by its path.
    pub(super) fn copies_without_values(&self) -> BTreeMap<String, Source> {
        let paths = self.catalog.files.iter().map(|file| file.path.as_str()).filter(|path| is_page(path));
        values::without_values(&self.config, paths)
    }

    fn article(&self, number: usize, mut document: Document) -> Rendered {
        let (page, source) = (&self.catalog.pages[number], document.source);
        let blocks = if Guide::may_be_in(&source.text) { document.blocks() } else { Vec::new() };
        let guide = if blocks.is_empty() { Ok(Guide::default()) } else { Guide::parse(&self.config, source, &blocks) };
        // If a directive is bad, nothing in the guide runs. So no step has a verdict, but a failure stays on show.
        let mut warnings = Vec::from_iter(
            guide.as_ref().err().map(|error| Diagnostic { severity: Severity::Warning, ..error.clone() }),
        );
        let guide = guide.unwrap_or_else(|_| Guide::unreadable(&page.path));
        let (records, of_records) = health::records(&self.config, &guide);
        warnings.extend(of_records);
        let digest = if page.facts.is_audited { self.digest(&document) } else { String::new() };
        let today = Today { source, blocks: &blocks, guide: &guide, digest: &digest };
        let standing = PageStanding::of(&self.config, today, &records, &self.audits, self.config.oldest_fresh());
        let view = PageView::new(&self.config, page, &guide, standing, &blocks, self.catalog.status.as_deref());

        let of_tags = self.config.settings.mkdocs_tags.as_ref();
        if let Some(settings) = of_tags {
            tags::insert_indexes(settings, &self.catalog, page, &mut document);
        }
        let mut hooks = PageHooks { links: Links::new(self, number, source), view: &view };
        let render::Article { mut html, headings, has_diagrams, warnings: of_article } =
            render::article(&document, &mut hooks);
        if !html.contains("<h1") {
            html.insert_str(0, &format!("<h1>{}</h1>\n", render::escaped(self.page_title(number))));
        }
        let below_title = html.find("</h1>").map_or(0, |at| at + "</h1>".len());
        if let Some(summary) = view.summary() {
            html.insert_str(below_title, &summary);
        }
        if let Some(settings) = of_tags.filter(|_| !hides(&document.front_matter, "tags")) {
            html.insert_str(below_title, &tags::labels(settings, &self.catalog, page));
        }
        for warning in of_article.into_iter().chain(hooks.links.warnings) {
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
        let is_plain = page.facts.is_audited && !page.facts.is_guide;
        Rendered {
            html: evidence::place(html, &view.notices(source, &blocks)),
            headings,
            has_diagrams,
            has_software: view.has_software(),
            front_matter: document.front_matter.clone(),
            placeholders: view.placeholders(),
            attachments: view.attachments(&self.stocks),
            tracks: is_plain
                .then(|| Track::of_plain_page(&self.config, &page.path, &self.owners_of(source), &view.standing)),
            linked_pages: hooks.links.linked_pages,
            anchor_links: hooks.links.anchor_links,
            warnings,
        }
    }

    /// A page in MyST or MDX is shown as plain Markdown, but an audit has read it in its own format.
    fn digest(&self, document: &Document) -> String {
        let path = &document.source.path;
        match Format::of(&self.config, path) {
            Format::Markdown => digest_of(document),
            _ => Parsed::read(&self.config, path).map(|page| page.digest).unwrap_or_default(),
        }
    }

    /// A fault in CODEOWNERS must not keep the site from being built. `verify` and `status` report it.
    fn owners_of(&self, source: &Source) -> Vec<String> {
        self.owners.get_or_init(|| Owners::read(&self.config).unwrap_or_default()).of(source)
    }

    pub(super) fn add_to_index(&self, index: &Index, number: usize, rendered: &Rendered, text: &PageText) {
        if rendered.front_matter.get("search").and_then(|search| search.get("exclude")?.as_bool()) != Some(true) {
            index.add(number, self.page_title(number), &text.sections, &rendered.linked_pages);
        }
    }

    /// What search quotes this page from.
    pub(super) fn search_text<'a>(&'a self, number: usize, text: &'a PageText) -> texts::Entry<'a> {
        let page = &self.catalog.pages[number];
        let mut trail = self.navigation.trail(number);
        trail.pop();
        let trail = trail.iter().map(|&entry| self.navigation.title(&self.catalog, entry)).collect();
        texts::Entry { url: &page.url, title: self.page_title(number), trail, sections: &text.sections }
    }
}
