//! Answers one URL at a time, for `serve`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::catalog::Target;
use super::search::{self, Index, texts};
use super::text::PageText;
use super::{Site, lock, sourceless, url};
use crate::diagnostic::{Diagnostic, Result, Severity};

pub enum Answer {
    /// A page, and the warnings about it.
    Page(Vec<u8>, Vec<Diagnostic>),
    Content(Vec<u8>),
    File(PathBuf),
    /// The URL names a page but lacks its final `/`.
    Directory,
    NotFound(Vec<u8>),
}

impl Site {
    /// Returns what is at `url`, the path of a request. The path is only looked up and never joined to a directory, so
    /// it cannot lead out of the site.
    pub fn answer(&self, url: &str) -> Result<Answer> {
        let path = url::decode(url);
        // A page may link to a file by the path that it has on the published site, which starts with that of
        // `base_url`.
        let base = url::base_path(self.config.settings.base_url.as_deref().unwrap_or_default());
        for route in [path.strip_prefix('/'), path.strip_prefix(&base)].into_iter().flatten() {
            if let Some(answer) = self.answer_route(route)? {
                return Ok(answer);
            }
        }
        Ok(Answer::NotFound(self.not_found_html("/")?))
    }

    fn answer_route(&self, route: &str) -> Result<Option<Answer>> {
        let catalog = &self.catalog;
        let page = |html| Answer::Page(html, Vec::new());
        Ok(match catalog.at_route(route) {
            Some(Target::Page(number)) => {
                let rendered = self.render(number)?;
                // What would stop a build is shown in place of the page.
                if let Some(error) = rendered.warnings.iter().find(|finding| finding.severity == Severity::Error) {
                    return Err(error.clone());
                }
                Some(Answer::Page(self.page_html(number, &rendered)?, rendered.warnings))
            }
            Some(Target::File(number)) => {
                let file = catalog.published(number).filter(|file| self.is_own(&self.config.root.join(&file.path)));
                file.map(|file| match self.copies_without_values().remove(&file.path) {
                    Some(source) => Answer::Content(source.text.into_bytes()),
                    None => Answer::File(self.config.root.join(&file.path)),
                })
            }
            None if let Some((from, to)) = catalog.redirect(route) => Some(page(sourceless::redirect(from, to).into())),
            None if let Some(file) = self.status().map(|status| status.file(route)).transpose()?.flatten() => {
                let (_, content) = self.status_file(file)?;
                Some(if route.ends_with(".xml") { Answer::Content(content) } else { page(content) })
            }
            None if url::file(route) == "index.html" => Some(page(self.front_html()?)),
            None if catalog.has(&format!("{route}/")) => Some(Answer::Directory),
            None => self.generated(route)?.map(Answer::Content),
        })
    }

    /// Returns whether `file` is still inside the project. It may have become a symbolic link since the directories
    /// were listed.
    fn is_own(&self, file: &Path) -> bool {
        let mut directories =
            self.config.directories().into_iter().map(|directory| directory.path).chain([String::new()]);
        directories.any(|directory| crate::config::stays_in(&self.config.root.join(directory), file))
    }

    fn generated(&self, route: &str) -> Result<Option<Vec<u8>>> {
        if let Some(file) = texts::file_number(route) {
            // A page that cannot be rendered is in no result, and must not keep its neighbours from being shown.
            let text = |page| self.render(page).map(|rendered| PageText::read(&rendered.html)).unwrap_or_default();
            let Some(pages) = texts::groups(&self.catalog.pages).into_iter().nth(file) else { return Ok(None) };
            let read = Vec::from_iter(pages.map(|page| (page, text(page))));
            let entries = Vec::from_iter(read.iter().map(|(page, text)| self.search_text(*page, text)));
            return Ok(Some(texts::file(file, &entries).1));
        }
        if let Some(number) = self.catalog.owner(route) {
            let mut attachments = self.render(number)?.attachments.into_iter();
            return Ok(attachments.find(|(path, _)| path == route).map(|(_, content)| content));
        }
        Ok(match route {
            "sitemap.xml" => Some(self.sitemap().into()),
            "llms.txt" => Some(self.llms_txt().into()),
            _ if route.starts_with(search::DIRECTORY) => self.search_file(route)?,
            _ => self.theme.assets().find(|(path, _)| *path == route).map(|(_, content)| content.into()),
        })
    }

    /// Returns a file of the search index. The index needs every page, so it is made only when a reader searches.
    fn search_file(&self, route: &str) -> Result<Option<Vec<u8>>> {
        let mut cached = lock(&self.served_index);
        if cached.is_none() {
            let index = Index::new(self.catalog.pages.len());
            self.each_chunk(|pages| {
                pages.iter().for_each(|page| self.add_to_index(&index, page.number, &page.rendered, &page.text));
                Ok(())
            })?;
            let files = Mutex::new(HashMap::new());
            index.finish(&texts::groups(&self.catalog.pages), |(path, content)| {
                lock(&files).insert(path, content);
                Ok(())
            })?;
            *cached = Some(std::mem::take(&mut *lock(&files)));
        }
        Ok(cached.as_ref().and_then(|files| files.get(route).cloned()))
    }
}
