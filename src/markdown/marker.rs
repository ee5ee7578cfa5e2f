//! The lines that open an admonition (`!!!`), folding details (`???`) or a tab (`===`).

use super::node::{Element, Kind, Node};

#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    form: Form,
    classes: String,
    /// The title is Markdown. An admonition with an empty title shows no title bar.
    title: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Admonition,
    Details { open: bool },
    Tab { new_set: bool, selected: bool },
}

impl Marker {
    /// Reads a marker. `line` has no indentation and no line end.
    pub fn parse(line: &str) -> Option<Self> {
        let (sign, rest) = line.trim_end().split_at_checked(3)?;
        let (flags, rest) = rest.split_at(rest.len() - rest.trim_start_matches(['+', '!']).len());
        let form = match (sign, flags) {
            ("!!!", "") => Form::Admonition,
            ("???", "" | "+") => Form::Details { open: flags == "+" },
            ("===", "" | "+" | "!" | "+!" | "!+") => {
                Form::Tab { new_set: flags.contains('!'), selected: flags.contains('+') }
            }
            _ => return None,
        };
        let (classes, title) = match rest.split_once('"') {
            Some((classes, title)) if classes.ends_with(' ') => (classes, Some(title.strip_suffix('"')?)),
            Some(_) => return None,
            None => (rest, None),
        };
        let words: Vec<&str> = classes.split_whitespace().collect();
        let well_formed = match form {
            Form::Admonition => !words.is_empty(),
            Form::Details { .. } => !words.is_empty() || title.is_some(),
            Form::Tab { .. } => words.is_empty() && title.is_some(),
        };
        if !well_formed || !classes.chars().all(|c| c.is_alphanumeric() || " _-".contains(c)) {
            return None;
        }
        let title = title.map_or_else(|| capitalised(words[0]), str::to_owned);
        Some(Self { form, classes: words.join(" ").to_lowercase(), title })
    }

    /// Makes the admonition that GitHub's `> [!NOTE]` stands for.
    pub fn alert(class: &str) -> Self {
        Self { form: Form::Admonition, classes: class.to_owned(), title: capitalised(class) }
    }

    /// Returns `None` if this is no tab. For a tab, returns whether it may join the set of tabs just before it.
    pub fn joins_tabs(&self) -> Option<bool> {
        if let Form::Tab { new_set, .. } = self.form { Some(!new_set) } else { None }
    }

    /// Opens the admonition, details or tab, and calls `inline` to parse its title. The caller adds the content and one
    /// `Close`.
    pub fn open<'a>(&self, nodes: &mut Vec<Node<'a>>, offset: usize, inline: impl FnOnce(&str, &mut Vec<Node<'a>>)) {
        match self.form {
            Form::Admonition => {
                nodes.push(Node::classed("div", &format!("admonition {}", self.classes)));
                if self.title.is_empty() {
                    return;
                }
                nodes.push(Node::classed("p", "admonition-title"));
            }
            Form::Details { open } => {
                let mut details = Element::tag("details");
                if !self.classes.is_empty() {
                    details.attributes.add_class(&self.classes);
                }
                nodes.extend([Node::Open(if open { details.with("open", "") } else { details }), Node::tag("summary")]);
            }
            Form::Tab { selected, .. } => {
                let kinds = [Kind::Tab { title: self.title.clone(), selected }, Kind::TabLabel];
                nodes.extend(kinds.map(|kind| Node::Open(Element::new(kind, offset))));
            }
        }
        // A comment node needs its exact place in the page, which a title does not have. So `<!--` stays text here.
        inline(&self.title.replace("<!--", "&lt;!--"), nodes);
        nodes.push(Node::Close);
    }
}

pub fn capitalised(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters.flat_map(char::to_lowercase)).collect()
}
