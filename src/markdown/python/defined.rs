//! The links, abbreviations and footnotes that a page has defined.

use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Default)]
pub struct Definitions {
    /// The URL and title for each label.
    links: HashMap<String, (String, String)>,
    pub abbreviations: BTreeMap<String, String>,
    pub footnotes: HashSet<String>,
}

impl Definitions {
    pub fn add_link(&mut self, label: &str, url: &str, title: &str) {
        self.links.insert(normalised(label), (url.to_owned(), title.to_owned()));
    }

    pub fn link(&self, label: &str) -> Option<&(String, String)> {
        self.links.get(&normalised(label))
    }
}

fn normalised(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
