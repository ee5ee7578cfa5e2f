//! Which pages `check` and `audit` read: all, those named, or those changed since a git revision.

use std::path::Path;

use super::git::changed_since;
use super::select;
use crate::audit::{PassedOver, Scope};
use crate::config::Config;
use crate::diagnostic::Result;

#[derive(clap::Args)]
pub struct Pages {
    /// Files, directories or bare names [default: every page]
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Only the pages that have changed since this git revision
    #[arg(long, value_name = "REVISION")]
    since: Option<String>,
}

impl Pages {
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
            scope.pages.retain(|page| changed.contains(page) || includes_one_of(config, page, &changed, &all));
            scope.deleted = changed.into_iter().filter(|path| !config.root.join(path).exists()).collect();
        }
        Ok(scope)
    }
}

/// True if the page names a changed file that is no page itself, as it does to include it.
fn includes_one_of(config: &Config, page: &str, changed: &[String], pages: &[String]) -> bool {
    let mut files = changed.iter().filter(|path| pages.binary_search(path).is_err()).peekable();
    files.peek().is_some()
        && crate::page::Source::read(&config.root, page)
            .is_ok_and(|source| files.any(|path| source.text.contains(crate::names::last_part(path))))
}
