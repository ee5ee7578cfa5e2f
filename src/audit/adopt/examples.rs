//! The files of a `[[start]]` setting, if this machine can see them.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use walkdir::WalkDir;

use super::obstacle::{Content, Obstacle};
use super::risk;
use crate::config::{Config, Start};
use crate::example::Example;
use crate::names::last_part;
use crate::page::Source;
use crate::system;

const MOST_FILES: usize = 50_000;

pub struct Examples<'a> {
    pub setting: &'a Start,
    top: PathBuf,
    /// For the name of each file and directory, the directories that hold one.
    places: HashMap<String, BTreeSet<String>>,
}

impl<'a> Examples<'a> {
    pub fn read(config: &Config, setting: &'a Start) -> Self {
        let (top, mut places) = (config.root.join(&setting.copy), HashMap::<_, BTreeSet<_>>::new());
        let entries = WalkDir::new(&top).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git");
        for entry in entries.flatten().take(MOST_FILES) {
            let inside = system::with_slashes(entry.path().strip_prefix(&top).unwrap_or(entry.path()));
            let path = format!("{}/{inside}", setting.name());
            let (directory, name) = path.rsplit_once('/').unwrap_or_default();
            places.entry(name.to_owned()).or_default().insert(directory.to_owned());
        }
        places.entry(setting.name().to_owned()).or_default().insert(String::new());
        Self { setting, top, places }
    }

    /// Here and below, a path starts at the home.
    fn has(&self, path: &str) -> bool {
        let holds = |(directory, name)| self.places.get(name).is_some_and(|places| places.contains(directory));
        path.rsplit_once('/').map_or(path == self.setting.name(), holds)
    }

    pub fn has_one_named(&self, name: &str) -> bool {
        self.places.contains_key(name)
    }

    pub fn text(&self, path: &str) -> Option<String> {
        let (_, inside) = path.split_once('/').filter(|_| self.has(path))?;
        Some(Source::read(&self.top, inside).ok()?.text)
    }

    /// Only a shell script is looked into.
    pub fn content(&self, path: &str) -> Option<Content> {
        let is_script = |text: &String| text.starts_with("#!") || path.ends_with(".sh");
        let risks = self.text(path).filter(is_script).map(|text| risk::in_script(&Example::of_text(&text)));
        let unknown = Obstacle::UnknownProgram(last_part(path).to_owned());
        self.has(path).then(|| risks.into_iter().flatten().chain([unknown]).collect())
    }

    /// The one directory that has all these files. Of several, it is the one that `page` stands in or names.
    pub fn directory_with(&self, names: &[&str], page: &Source) -> Option<&str> {
        let names = Vec::from_iter(names.iter().map(|name| name.trim_start_matches("./").trim_end_matches('/')));
        let names = Vec::from_iter(names.into_iter().filter(|name| self.places.contains_key(last_part(name))));
        let places = self.places.get(names.first()?.split('/').next()?)?.iter();
        let mut places = Vec::from_iter(
            places.filter(|top| names.iter().all(|name| self.has(format!("{top}/{name}").trim_start_matches('/')))),
        );
        // The page may be the README of that very directory.
        let beside = page.path.rsplit_once('/').map(|(directory, _)| format!("{}/{directory}", self.setting.name()));
        if let Some(own) = places.iter().find(|top| Some(**top) == beside.as_ref()) {
            return Some(own);
        }
        for text in [&page.text, &page.path] {
            if places.len() > 1 && places.iter().any(|top| text.contains(last_part(top))) {
                places.retain(|top| text.contains(last_part(top)));
            }
        }
        if let [only] = places[..] { Some(only) } else { None }
    }
}
