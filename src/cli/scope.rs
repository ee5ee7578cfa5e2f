//! Which pages `check` and `audit` read: all, those named, or those changed since a git revision.

use std::path::Path;

use super::git::{base_of, changed_since, file_at};
use super::select;
use crate::audit::live::{Inventory, Recorded};
use crate::audit::{PassedOver, Scope};
use crate::config::{Config, is_page};
use crate::diagnostic::Result;
use crate::names::last_part;
use crate::page::{Parsed, Source};
use crate::record::Audits;

#[derive(clap::Args)]
pub struct Pages {
    /// Files, directories or bare names [default: every page]
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Only the pages that have changed since this git revision
    #[arg(long, value_name = "REVISION")]
    pub since: Option<String>,
}

impl Pages {
    /// It is empty without `--since`. Last night's audit is on the cluster's branch, until someone merges that.
    pub fn recorded(&self, config: &Config) -> Result<Recorded> {
        let Some(revision) = &self.since else { return Ok(Recorded::default()) };
        let inventory = |name: &str| {
            let path = format!("{}/{}", Audits::directory(name), Inventory::FILE_NAME);
            let on_branch = file_at(&config.root, &format!("origin/runbook/{name}"), &path);
            let own = || Audits::new(&config.root).read(name, Inventory::FILE_NAME).ok().flatten();
            Some((name.to_owned(), on_branch.and_then(|json| serde_json::from_str(&json).ok()).or_else(own)?))
        };
        let base = base_of(&config.root, revision)?;
        let old_lines = |path: String| {
            let text = file_at(&config.root, &base, &path).unwrap_or_default();
            (path, text.lines().map(|line| line.trim().to_owned()).collect())
        };
        let inventories = config.cluster_names().into_iter().filter_map(inventory).collect();
        let changed = changed_since(&config.root, revision)?.into_iter().filter(|path| !path.starts_with(".runbook/"));
        Ok(Recorded { inventories, old_lines: changed.map(old_lines).collect() })
    }

    /// A list of changed files may name deleted pages, and files that are no pages. If `forgives` is set, those are
    /// passed over.
    pub fn scope(&self, config: &Config, forgives: bool) -> Result<Scope> {
        if self.pages.is_empty() && self.since.is_none() {
            return Scope::whole_site(config);
        }
        let all = config.pages()?;
        let mut scope =
            Scope { pages: if self.pages.is_empty() { all.clone() } else { Vec::new() }, ..Scope::default() };
        for argument in &self.pages {
            let exists = Path::new(argument).exists() || config.root.join(argument).exists();
            let mut pass_over = |why: &str| {
                scope.passed_over.push(PassedOver { what: argument.clone(), count: 1, why: why.to_owned() })
            };
            // A path that is gone must not be taken for the end of another page's path.
            if forgives
                && !exists
                && argument.contains('/')
                && argument.contains('.')
                && !all.iter().any(|page| Path::new(page).ends_with(argument))
            {
                pass_over("there is no such file");
                continue;
            }
            match select::pages(config, std::slice::from_ref(argument)) {
                Ok(found)
                    if forgives && found.iter().any(|page| page.is_named && all.binary_search(&page.path).is_err()) =>
                {
                    pass_over("it is no page of the site");
                }
                Ok(found) => scope.pages.extend(found.into_iter().map(|page| page.path)),
                Err(error) if forgives && argument.contains('.') && error.message.starts_with("there is no") => {
                    pass_over("there is no such file");
                }
                Err(error) => return Err(error),
            }
        }
        scope.pages.sort();
        scope.pages.dedup();
        if let Some(revision) = &self.since {
            let changed = changed_since(&config.root, revision)?;
            scope.pages.retain(|page| is_touched(config, page, &changed));
            scope.deleted = changed.into_iter().filter(|path| !config.root.join(path).exists()).collect();
        }
        Ok(scope)
    }
}

/// True if the page has changed, or includes a file that has. It may name that in any way, as a step's `copy=` does.
pub fn is_touched(config: &Config, page: &str, changed: &[String]) -> bool {
    let names = |source: &Source, path: &String| {
        source.files().any(|file| file.path == *path)
            || !is_page(path) && !path.starts_with(".runbook/") && source.text.contains(last_part(path))
    };
    changed.iter().any(|path| path == page)
        || Parsed::read(config, page).is_ok_and(|parsed| changed.iter().any(|path| names(&parsed.source, path)))
}
