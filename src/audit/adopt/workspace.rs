//! The files and job ids that a page's steps would have made so far.

use std::collections::BTreeMap;

use super::obstacle::Obstacle;

/// What would keep a file from passing if it were run.
pub type Content = Vec<Obstacle>;

#[derive(Clone, Default)]
pub struct Workspace {
    /// Files and directories, by their path from the home.
    pub files: BTreeMap<String, Content>,
    /// The parts of the path from the home to the current directory.
    pub directory: Vec<String>,
    /// The job ids that the page's own submissions show.
    pub ids: Vec<String>,
    /// The files that commands have read or run.
    pub used: Vec<String>,
}

impl Workspace {
    pub fn create(&mut self, name: &str, content: Content) {
        if let Some(path) = self.resolve(name) {
            self.files.insert(path, content);
        }
    }

    /// `None` for a path that may lead out of the home.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let from_home = ["~", "$HOME", "${HOME}"].iter().find_map(|home| name.strip_prefix(home));
        let from_home = from_home.filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let rest = from_home.or_else(|| ["$PWD/", "${PWD}/"].iter().find_map(|here| name.strip_prefix(here)));
        if rest.is_none() && name.starts_with(['/', '~']) || rest.unwrap_or(name).contains(['$', '`']) {
            return None;
        }
        let mut parts = if from_home.is_some() { Vec::new() } else { self.directory.clone() };
        for part in rest.unwrap_or(name).split('/').filter(|part| !["", "."].contains(part)) {
            if part == ".." { drop(parts.pop()?) } else { parts.push(part.to_owned()) }
        }
        Some(parts.join("/"))
    }
}
