//! The site one file at a time, for `serve`: what is at a URL, and what a change on disk means.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::catalog::Target;
use super::page::Facts;
use super::search::{self, Index};
use super::text::PageText;
use super::{Site, lock, sourceless, theme, url};
use crate::config::{BUILT_FILES, is_hidden};
use crate::diagnostic::{Diagnostic, Result};
use crate::names::last_part;

pub type SearchFiles = HashMap<String, Vec<u8>>;

pub enum Answer {
    /// A page, and the warnings about it.
    Page(Vec<u8>, Vec<Diagnostic>),
    Content(Vec<u8>),
    File(PathBuf),
    /// The route lacks its final `/`.
    Folder,
    NotFound(Vec<u8>),
}

/// What a change on disk calls for, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Nothing,
    /// Browsers should load their pages again.
    Refresh,
    /// The site must be loaded anew.
    Reload,
}

impl Site {
    /// `url` is the path of a request. It is only ever looked up, never joined to a folder.
    pub fn answer(&self, url: &str) -> Result<Answer> {
        let path = url::decode(url);
        // A page may name its files by the path that the published site has.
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
                Some(Answer::Page(self.page_html(number, &rendered)?, rendered.warnings))
            }
            Some(Target::File(number)) => {
                let file = catalog.published(number).map(|file| self.config.root.join(&file.path));
                file.filter(|file| self.is_own(file)).map(Answer::File)
            }
            None if let Some((from, to)) = catalog.redirect(route) => Some(page(sourceless::redirect(from, to).into())),
            None if catalog.is_status(route) => Some(page(self.status_html(route)?)),
            None if url::file(route) == "index.html" => Some(page(self.front_html()?)),
            None if catalog.has(&format!("{route}/")) => Some(Answer::Folder),
            None => self.generated(route)?.map(Answer::Content),
        })
    }

    /// A file may have become a link since the folders were listed.
    fn is_own(&self, file: &Path) -> bool {
        let mut folders = self.config.folders().into_iter().map(|folder| folder.path).chain([String::new()]);
        folders.any(|folder| crate::config::stays_in(&self.config.root.join(folder), file))
    }

    fn generated(&self, route: &str) -> Result<Option<Vec<u8>>> {
        if let Some(number) = search::page_number(route).filter(|&number| number < self.catalog.pages.len()) {
            return Ok(Some(self.search_text(number, &PageText::read(&self.render(number)?.html)).1));
        }
        if let Some(number) = self.catalog.owner(route) {
            let mut attachments = self.render(number)?.attachments.into_iter();
            return Ok(attachments.find(|(path, _)| path == route).map(|(_, content)| content));
        }
        Ok(match route {
            "sitemap.xml" => Some(self.sitemap().into()),
            "llms.txt" => Some(self.llms_txt().into()),
            _ if route.starts_with(search::FOLDER) => self.search_file(route)?,
            _ => self.theme.assets().find(|(path, _)| *path == route).map(|(_, content)| content.into()),
        })
    }

    /// The index takes every page, so it is made only when a reader searches.
    fn search_file(&self, route: &str) -> Result<Option<Vec<u8>>> {
        let mut cached = lock(&self.served_index);
        if cached.is_none() {
            let index = Index::new();
            self.each_page(|number, rendered, text| {
                self.add_to_index(&index, number, rendered, text);
                Ok(())
            })?;
            *cached = Some(index.into_files().into_iter().collect());
        }
        Ok(cached.as_ref().and_then(|files| files.get(route).cloned()))
    }

    /// Takes note that something happened to `file`. Editors write, rename and remove in all orders, so only what
    /// is there now counts. An edit of a page's text costs the reading of that one page.
    pub fn notice(&mut self, file: &Path) -> Change {
        let path = file.strip_prefix(&self.config.root).unwrap_or(file).to_string_lossy();
        let (first, name) = (path.split('/').next().unwrap_or_default(), last_part(&path));
        let is_source =
            self.config.folders().iter().any(|folder| folder.within(&path).is_some() || folder.path == path);
        let change = match self.catalog.at_path(&path) {
            Some(_) if !file.is_file() || file.is_symlink() => Change::Reload,
            Some(Target::Page(number)) => self.reread(number),
            _ if first == theme::FOLDER || path == ".runbook" || is_settings(name) => Change::Reload,
            Some(Target::File(number)) if self.catalog.published(number).is_some() => Change::Refresh,
            Some(Target::File(_)) => Change::Nothing,
            None if first == ".runbook" && (name.ends_with(".json") || name.ends_with(".jsonl") || file.is_dir()) => {
                Change::Refresh
            }
            None if is_hidden(name) || file.join(BUILT_FILES).exists() => Change::Nothing,
            None if self.catalog.folders.iter().any(|folder| folder == file) => {
                if file.is_dir() {
                    Change::Nothing
                } else {
                    Change::Reload
                }
            }
            None if !file.exists() => Change::Nothing,
            // Beside the sources lie the targets of symbolic links, and sources that are yet to be made.
            None if is_source || file.is_dir() || crate::config::is_markdown(name) => Change::Reload,
            None if self.may_include_any_file() => Change::Refresh,
            None => Change::Nothing,
        };
        if change == Change::Refresh {
            // Freeing a large index would hold up the page that the reader is waiting for.
            let outdated = (self.autorefs.take(), lock(&self.served_index).take());
            rayon::spawn(move || drop(outdated));
        }
        change
    }

    fn reread(&mut self, number: usize) -> Change {
        let facts = Facts::read(&self.config, &self.catalog.pages[number]);
        let page = &mut self.catalog.pages[number];
        let names_site = url::file(&page.route) == "index.html" && facts.title != page.facts.title;
        let reshapes = names_site || facts.weight != page.facts.weight || facts.is_guide != page.facts.is_guide;
        page.facts = facts;
        if reshapes { Change::Reload } else { Change::Refresh }
    }

    /// MkDocs pages may.
    pub fn may_include_any_file(&self) -> bool {
        self.config.mkdocs_file().is_some()
    }

    /// The folders whose own entries the site is made from.
    pub fn source_folders(&self) -> &[PathBuf] {
        &self.catalog.folders
    }
}

/// MkDocs' settings may inherit from any other YAML file.
fn is_settings(name: &str) -> bool {
    name == crate::config::FILE_NAME || name.ends_with(".yml") || name.ends_with(".yaml")
}
