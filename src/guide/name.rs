//! Finds the page that a name refers to, on the command line or in `after=`.

use std::path::Path;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::names::last_part;
use crate::system;

/// Finds the guide that the page at `from` calls `name`. A path relative to that page comes first, and then any page
/// with that name.
pub fn find(config: &Config, name: &str, from: &str) -> Result<String> {
    let beside = Path::new(from).with_file_name(name);
    match dunce::canonicalize(config.root.join(beside)).ok().filter(|file| file.is_file()) {
        Some(ref file) if let Ok(path) = file.strip_prefix(&config.root) => Ok(system::with_slashes(path)),
        _ => by_name(&config.pages()?, name),
    }
}

/// Finds the only page whose path ends in `name`. The file extension may be left out.
pub fn by_name(pages: &[String], name: &str) -> Result<String> {
    let is_named = |page: &&String| {
        ["", ".md", ".rst", ".mdx"].iter().any(|ending| Path::new(page).ends_with(format!("{name}{ending}")))
    };
    match pages.iter().filter(is_named).collect::<Vec<_>>()[..] {
        [page] => Ok(page.clone()),
        [] => {
            let names = pages.iter().map(|page| last_part(page));
            let help = match nearest(name, names) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "give its path, or the name of one of the project's pages".to_owned(),
            };
            Err(Diagnostic::error(format!("there is no guide `{name}`")).help(help))
        }
        ref several => {
            let paths: Vec<&str> = several.iter().map(|page| page.as_str()).collect();
            Err(Diagnostic::error(format!("several guides are named `{name}`"))
                .help(format!("use one of: {}", paths.join(", "))))
        }
    }
}
