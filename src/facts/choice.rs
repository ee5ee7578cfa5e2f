//! What a `table` directive asks for.

use globset::{GlobBuilder, GlobMatcher};

use super::field::{Field, spaced};
use super::listing::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Partitions,
    Nodes,
    Gpus,
    Qos,
    Software,
}

const TOPICS: [(Topic, &str, &str); 5] = [
    (Topic::Partitions, "partitions", "partition"),
    (Topic::Nodes, "nodes", "kind of node"),
    (Topic::Gpus, "gpus", "GPU"),
    (Topic::Qos, "qos", "QOS"),
    (Topic::Software, "software", "package"),
];

impl Topic {
    pub fn names() -> impl Iterator<Item = &'static str> {
        TOPICS.iter().map(|(_, name, _)| *name)
    }

    /// PBS calls its partitions queues.
    pub fn named(name: &str) -> Option<Self> {
        let name = if name.eq_ignore_ascii_case("queues") { "partitions" } else { name };
        TOPICS.iter().find(|(_, known, _)| name.eq_ignore_ascii_case(known)).map(|(topic, ..)| *topic)
    }

    pub fn name(self) -> &'static str {
        TOPICS.iter().find(|(topic, ..)| *topic == self).map_or("", |(_, name, _)| name)
    }

    /// What one row is about.
    pub fn noun(self) -> &'static str {
        TOPICS.iter().find(|(topic, ..)| *topic == self).map_or("", |(.., noun)| noun)
    }

    /// Rows of nodes and of GPUs have no name that the cluster knows. They are known by their figures.
    pub fn has_names(self) -> bool {
        !matches!(self, Self::Nodes | Self::Gpus)
    }
}

#[derive(Clone, Debug)]
pub struct Choice {
    pub topic: Topic,
    matches: Vec<GlobMatcher>,
    excepts: Vec<GlobMatcher>,
    /// No row is added.
    pub is_listed: bool,
    /// Headings, with the field that each holds. `None` leaves the column to its author.
    pub columns: Vec<(String, Option<Field>)>,
}

impl Choice {
    pub fn new(topic: Topic) -> Self {
        Self { topic, matches: Vec::new(), excepts: Vec::new(), is_listed: false, columns: Vec::new() }
    }

    /// `Ok(false)` if `name` is not an option of a table. The error says what is wrong with its value.
    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<bool, String> {
        match (name, value) {
            ("listed", None) => self.is_listed = true,
            ("listed", Some(_)) => return Err("`listed` takes no value".to_owned()),
            ("match" | "except" | "column", None | Some("")) => return Err(format!("`{name}` needs a value")),
            ("match", Some(list)) => self.matches.extend(patterns(list)?),
            ("except", Some(list)) => self.excepts.extend(patterns(list)?),
            ("column", Some(pair)) => {
                let (heading, field) = pair.split_once("=>").ok_or("the form is column='HEADING=>FIELD'")?;
                let known = Field::named(field.trim());
                if known.is_none() && field.trim() != "keep" {
                    let names = Vec::from_iter(Field::names()).join(", ");
                    return Err(format!("`{field}` is no field; write `keep`, or one of {names}"));
                }
                self.columns.push((heading.trim().to_owned(), known));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What `column=` says of a heading.
    pub(super) fn column(&self, heading: &str) -> Option<Option<Field>> {
        self.columns.iter().rfind(|(named, _)| is_same_heading(named, heading)).map(|(_, field)| *field)
    }

    /// Whether the options choose a row with these names.
    pub fn takes<'n>(&self, names: impl Iterator<Item = &'n String> + Clone) -> bool {
        let fits = |patterns: &[GlobMatcher]| patterns.iter().any(|glob| names.clone().any(|name| glob.is_match(name)));
        (self.matches.is_empty() || fits(&self.matches)) && !fits(&self.excepts)
    }

    /// A restricted row is added only if `match=` asks for it.
    pub(super) fn adds(&self, subject: &Subject) -> bool {
        !self.is_listed && (!subject.is_restricted || !self.matches.is_empty())
    }
}

pub fn is_same_heading(one: &str, other: &str) -> bool {
    spaced(one) == spaced(other)
}

fn patterns(list: &str) -> Result<Vec<GlobMatcher>, String> {
    let pattern = |text: &str| {
        let glob = GlobBuilder::new(text.trim()).case_insensitive(true).build();
        glob.map(|glob| glob.compile_matcher()).map_err(|cause| format!("`{text}` is no pattern: {}", cause.kind()))
    };
    list.split(',').map(pattern).collect()
}

impl PartialEq for Choice {
    fn eq(&self, other: &Self) -> bool {
        let globs = |choice: &Self| {
            [&choice.matches, &choice.excepts].map(|globs| Vec::from_iter(globs.iter().map(|glob| glob.glob().clone())))
        };
        (self.topic, self.is_listed, &self.columns) == (other.topic, other.is_listed, &other.columns)
            && globs(self) == globs(other)
    }
}

impl Eq for Choice {}
