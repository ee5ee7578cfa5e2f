//! Finds the guides and the audited pages of another builder's site, and the URL that the builder gives each.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::health::{Audited, ReadPage};
use crate::markdown::Summary;
use crate::page::Source;
use crate::site::page::{Facts, Page, stem, title_of_name};
use crate::site::url;

/// The program that builds the site.
pub struct Builder<'a> {
    /// The directory of its pages, from the project root.
    pub source: &'a str,
    /// The directory that it writes the site to. `None` until it knows which steps it shows.
    pub site: Option<&'a Path>,
    /// The numbers of the steps that it leaves out, by the path of their page from `source`.
    pub hidden: &'a BTreeMap<String, Vec<usize>>,
    /// The site's name, if runbook cannot read it from the builder's settings.
    pub title: Option<&'a str>,
    /// The URLs that it has told, from the top of the site, by the path of their page from `source`.
    pub urls: &'a BTreeMap<String, String>,
    /// What follows the name of any other page in its URL.
    pub ending: &'a str,
    /// True if it takes every link in a page to start at the page's source file, and rewrites the link itself.
    pub links_from_source: bool,
}

pub struct HostedPage {
    pub page: Page,
    pub read: ReadPage,
}

type FrontMatter = serde_json::Map<String, serde_json::Value>;

/// Those of a Sphinx or MkDocs site. Their badges and downloads lie below `files_route`.
pub fn of_builder(
    config: &Config,
    audits: &Audited,
    builder: &Builder,
    files_route: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<HostedPage>> {
    let located = |path: String| (path[builder.source.len()..].trim_start_matches('/').to_owned(), path);
    let pages = config.pages_in(builder.source)?.into_iter().map(located).collect();
    let told = |location: &str, _: &FrontMatter| match builder.urls.get(location) {
        Some(url) => url::decode(url.trim_start_matches("./")).to_string(),
        None => route(config, location, builder.ending),
    };
    Ok(read_all(config, audits, pages, files_route, warnings, told))
}

/// Those of the whole project, at the URLs that Hugo, Jekyll and Docusaurus give them by default.
pub fn of_project(
    config: &Config,
    audits: &Audited,
    files_route: &str,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<HostedPage>> {
    let directories = config.directories();
    let located = |path: String| {
        let within =
            directories.iter().find_map(|directory| Some([&directory.route, directory.within(&path)?].concat()));
        let of_sphinx = config.sphinx.as_ref().and_then(|sphinx| sphinx.within(&path)).map(str::to_owned);
        (of_sphinx.or(within).unwrap_or_else(|| path.clone()), path)
    };
    let has_files = config.sphinx.is_some() || config.root.join("_config.yml").exists();
    let ending = if config.settings.directory_urls.unwrap_or(!has_files) { "/" } else { ".html" };
    let top = if config.docusaurus.is_some() { "docs/" } else { "" };
    let stated_route = |location: &str, front_matter: &FrontMatter| {
        let stated = |name: &str| front_matter.get(name)?.as_str();
        match (stated("permalink").or(stated("url")).filter(|url| !url::is_external(url)), stated("slug")) {
            (Some(whole), _) => whole.trim_start_matches('/').to_owned(),
            (_, Some(slug)) if slug.starts_with('/') => format!("{top}{}", slug.trim_start_matches('/')),
            (_, Some(slug)) => format!("{top}{}{slug}{ending}", url::directory(location)),
            _ => format!("{top}{}", route(config, location, ending)),
        }
    };
    Ok(read_all(
        config,
        audits,
        config.pages()?.into_iter().map(located).collect(),
        files_route,
        warnings,
        stated_route,
    ))
}

fn route(config: &Config, location: &str, ending: &str) -> String {
    let name = match stem(location) {
        "_index" | "README" if config.sphinx.is_none() => "index",
        name => name,
    };
    if name == "index" && ending == "/" {
        url::directory(location).to_owned()
    } else {
        [url::directory(location), name, ending].concat()
    }
}

/// `pages` are locations and paths.
fn read_all(
    config: &Config,
    audits: &Audited,
    pages: Vec<(String, String)>,
    files_route: &str,
    warnings: &mut Vec<Diagnostic>,
    route: impl Fn(&str, &FrontMatter) -> String + Sync,
) -> Vec<HostedPage> {
    let read = |(location, path): (String, String)| {
        // The site's own builder reports a page that cannot be read.
        let read = match ReadPage::with_results(config, audits, &Source::read(&config.root, &path).ok()?) {
            Ok(read) => read?,
            Err(error) => return Some(Err(error)),
        };
        let (is_guide, is_audited) = (!read.guide.steps.is_empty() || read.error.is_some(), audits.has(&path));
        if !is_guide && !is_audited && read.guide.skipped.is_empty() {
            return None;
        }
        let Summary { title, front_matter } = read.parsed.summary(&config.dialect);
        let title = title.unwrap_or_else(|| title_of_name(stem(&location)));
        let (route, facts) =
            (route(&location, &front_matter), Facts { title, is_guide, is_audited, ..Facts::default() });
        let page = Page { path, location, url: url::encode(&route), route, files_route: files_route.to_owned(), facts };
        Some(Ok(HostedPage { page, read }))
    };
    let read: Vec<Result<HostedPage>> = pages.into_par_iter().filter_map(read).collect();
    let errors =
        read.iter().filter_map(|page| page.as_ref().map_or_else(Some, |page| page.read.error.as_ref()).cloned());
    warnings.extend(errors.map(|error| Diagnostic { severity: Severity::Warning, ..error }));
    let pages = Vec::from_iter(read.into_iter().flatten());
    warnings.extend(pages.iter().flat_map(|page| page.read.warnings.clone()));
    pages
}
