//! Gives every heading an id, the one that the page had on GitHub or under MkDocs.

use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use super::node::{self, Element, Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slug {
    GitHub,
    /// Python-Markdown's, where a run of spaces and separators becomes one separator.
    Python {
        separator: String,
        unicode: bool,
    },
    /// PyMdown's, where each space does.
    PyMdown {
        separator: String,
        lower_case: bool,
    },
}

impl Default for Slug {
    fn default() -> Self {
        Self::Python { separator: "-".to_owned(), unicode: false }
    }
}

impl Slug {
    pub fn of(&self, title: &str) -> String {
        let is_kept = |c: &char| c.is_alphanumeric() || " -_".contains(*c);
        match self {
            Self::GitHub => title.chars().filter(is_kept).collect::<String>().to_lowercase().replace(' ', "-"),
            Self::PyMdown { separator, lower_case } => {
                let slug = title.nfc().filter(is_kept).collect::<String>().replace(' ', separator);
                if *lower_case { slug.to_lowercase() } else { slug }
            }
            Self::Python { separator, unicode } => {
                let letters: String =
                    if *unicode { title.to_owned() } else { title.nfkd().filter(char::is_ascii).collect() };
                let letters: String = letters.chars().filter(|c| is_kept(c) || c.is_whitespace()).collect();
                let mut slug = String::new();
                for character in letters.trim().to_lowercase().chars() {
                    if !character.is_whitespace() && !separator.contains(character) {
                        slug.push(character);
                    } else if !slug.ends_with(separator.as_str()) {
                        slug.push_str(separator);
                    }
                }
                slug
            }
        }
    }

    pub fn assign_ids(&self, nodes: &mut [Node]) {
        let stated = nodes
            .iter()
            .filter_map(|node| if let Node::Open(element) = node { element.attributes.get("id") } else { None });
        let mut taken: HashSet<String> = stated.map(str::to_owned).collect();
        let mut repeats: HashMap<String, usize> = HashMap::new();
        for index in 0..nodes.len() {
            let Node::Open(Element { kind: Kind::Heading(_), attributes, .. }) = &nodes[index] else { continue };
            if attributes.get("id").is_some() {
                continue;
            }
            let mut id = self.of(&node::plain_text(node::children(&nodes[index..])));
            if id.is_empty() || taken.contains(&id) {
                let (stem, first) = self.numbered(&id);
                let count = repeats.entry(id.clone()).or_insert(first);
                while id.is_empty() || taken.contains(&id) {
                    *count += 1;
                    id = format!("{stem}{count}");
                }
            }
            if let Node::Open(heading) = &mut nodes[index] {
                heading.attributes.set("id", &id);
            }
            taken.insert(id);
        }
    }

    /// What the ids of a repeated `slug` start with, and the number that they count on from.
    fn numbered(&self, slug: &str) -> (String, usize) {
        if *self == Self::GitHub {
            return (format!("{slug}-"), 0);
        }
        let counted =
            slug.rsplit_once('_').and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()? as usize)));
        let (stem, number) = counted.unwrap_or((slug, 0));
        (format!("{stem}_"), number)
    }
}
