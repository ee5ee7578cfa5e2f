//! Gives every heading an id, the one that the page had on GitHub or under MkDocs.

use std::collections::{HashMap, HashSet};

use super::node::{self, Element, Kind, Node};

pub fn assign_ids(nodes: &mut [Node]) {
    let stated = nodes
        .iter()
        .filter_map(|node| if let Node::Open(element) = node { element.attributes.get("id") } else { None });
    let mut taken: HashSet<String> = stated.map(str::to_owned).collect();
    let mut repeats: HashMap<String, usize> = HashMap::new();
    for index in 0..nodes.len() {
        if !matches!(&nodes[index], Node::Open(Element { kind: Kind::Heading(_), attributes, .. }) if attributes.get("id").is_none())
        {
            continue;
        }
        let slug = github(&node::plain_text(node::children(&nodes[index..])));
        let mut id = slug.clone();
        while id.is_empty() || !taken.insert(id.clone()) {
            let count = repeats.entry(slug.clone()).or_default();
            *count += 1;
            id = format!("{slug}-{count}");
        }
        if let Node::Open(heading) = &mut nodes[index] {
            heading.attributes.set("id", &id);
        }
    }
}

fn github(title: &str) -> String {
    let kept = title.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.map(|c| if c == ' ' { '-' } else { c }).flat_map(char::to_lowercase).collect()
}
