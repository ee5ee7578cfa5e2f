//! Gives headings and tabs the ids that they had on GitHub or under MkDocs.

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};
use unicode_normalization::UnicodeNormalization;

use super::node::{self, Element, Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slug {
    GitHub,
    /// Python-Markdown's ids, in which a run of spaces and separators becomes one separator.
    Python {
        separator: String,
        unicode: bool,
    },
    /// PyMdown's ids, in which each space becomes a separator.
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
        let is_kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
        match self {
            Self::GitHub => {
                let mut slug = String::with_capacity(title.len());
                slug.extend(title.chars().filter(is_kept).map(|c| if c == ' ' { '-' } else { c.to_ascii_lowercase() }));
                if slug.is_ascii() { slug } else { slug.to_lowercase() }
            }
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

    pub fn name_headings(&self, nodes: &mut [Node]) {
        let mut ids = Ids::stated_in(nodes);
        for index in 0..nodes.len() {
            let Node::Open(Element { kind: Kind::Heading(_), attributes, .. }) = &nodes[index] else { continue };
            if attributes.get("id").is_none() {
                let id = ids.unique(self.of(&node::plain_text(node::children(&nodes[index..]))), self);
                set_id(&mut nodes[index], &id);
            }
        }
    }

    /// Gives each tab an id made from its label. With `under_headings`, the id starts with that of the heading above.
    pub fn name_tabs(&self, nodes: &mut [Node], under_headings: bool) {
        let mut ids = Ids::stated_in(nodes);
        let mut lead = String::new();
        for index in 0..nodes.len() {
            match &nodes[index] {
                Node::Open(Element { kind: Kind::Heading(_), attributes, .. }) if under_headings => {
                    lead = format!("{}{}", attributes.get("id").unwrap_or_default(), self.separator());
                }
                Node::Open(Element { kind: Kind::Tab { .. }, .. }) => {
                    let label = node::plain_text(node::children(&nodes[index + 1..]));
                    let id = ids.unique(format!("{lead}{}", self.of(&label)), self);
                    set_id(&mut nodes[index], &id);
                }
                _ => {}
            }
        }
    }

    fn separator(&self) -> &str {
        match self {
            Self::GitHub => "-",
            Self::Python { separator, .. } | Self::PyMdown { separator, .. } => separator,
        }
    }

    /// Returns what the ids of a repeated `slug` start with, and the number that they count on from.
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

struct Ids {
    taken: FxHashSet<CompactString>,
    /// The last number given to each slug.
    repeats: FxHashMap<String, usize>,
}

impl Ids {
    fn stated_in(nodes: &[Node]) -> Self {
        let stated = nodes
            .iter()
            .filter_map(|node| if let Node::Open(element) = node { element.attributes.get("id") } else { None });
        Self { taken: stated.map(CompactString::new).collect(), repeats: FxHashMap::default() }
    }

    fn unique(&mut self, mut id: String, slug: &Slug) -> String {
        if id.is_empty() || self.taken.contains(id.as_str()) {
            let (stem, first) = slug.numbered(&id);
            let count = self.repeats.entry(id.clone()).or_insert(first);
            while id.is_empty() || self.taken.contains(id.as_str()) {
                *count += 1;
                id = format!("{stem}{count}");
            }
        }
        self.taken.insert(id.as_str().into());
        id
    }
}

fn set_id(node: &mut Node, id: &str) {
    if let Node::Open(element) = node {
        element.attributes.set("id", id);
    }
}
