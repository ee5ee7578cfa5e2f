//! Settings that name pages: each is a file, a directory or a glob, from the project root.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Config, FILE_NAME};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::markdown::Source;

/// Where `word` first stands in the settings, as a whole string if it is one.
pub fn place_in_settings(config: &Config, word: &str) -> Place {
    let source = Source::read(&config.root, FILE_NAME).unwrap_or_else(|_| Source::new(FILE_NAME, ""));
    let quoted = ['"', '\''].iter().find_map(|quote| source.text.find(&format!("{quote}{word}{quote}")));
    let start = quoted.map(|at| at + 1).or_else(|| source.text.find(word)).unwrap_or_default();
    source.place(start..start + word.len())
}

pub fn page_patterns<'a>(config: &Config, patterns: impl IntoIterator<Item = &'a String>) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let bare = pattern.trim_start_matches("./").trim_end_matches('/');
        let bare = if ["", "."].contains(&bare) && !pattern.is_empty() { "*" } else { bare };
        for glob in [bare, &format!("{bare}/**")] {
            let glob = GlobBuilder::new(glob).literal_separator(true).build();
            set.add(glob.map_err(|cause| Diagnostic::error(cause.to_string()).at(place_in_settings(config, pattern)))?);
        }
    }
    set.build().map_err(|cause| Diagnostic::error(cause.to_string()))
}
