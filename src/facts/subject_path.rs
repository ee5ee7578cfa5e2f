//! The `from=` of a fact, such as `partitions/debug/time-limit`.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::choice::{Choice, Topic};
use super::field::Field;
use super::hardware::{listing_of, of_nodes, visible_nodes};
use super::listing::Subject;
use super::value::{Value, model_of};
use crate::diagnostic::nearest;
use crate::scheduler::{Nodes, Resources};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubjectPath {
    pub topic: Topic,
    pub name: String,
    pub field: Field,
}

impl FromStr for SubjectPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || "the form is from=TOPIC/NAME/FIELD, as in `from=partitions/debug/time-limit`".to_owned();
        let (topic, rest) = text.split_once('/').ok_or_else(form)?;
        let (name, field) = rest.rsplit_once('/').filter(|(name, _)| !name.is_empty()).ok_or_else(form)?;
        let unknown = |word: &str, known: Vec<&str>| match nearest(word, known.iter().copied()) {
            Some(meant) => format!("`from=` knows no `{word}`; did you mean `{meant}`?"),
            None => format!("`from=` knows no `{word}`; it takes {}", known.join(", ")),
        };
        Ok(Self {
            topic: Topic::named(topic).ok_or_else(|| unknown(topic, Topic::names().collect()))?,
            name: name.to_owned(),
            field: Field::named(field).ok_or_else(|| unknown(field, Field::names().collect()))?,
        })
    }
}

impl Display for SubjectPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}/{}", self.topic.name(), self.name, self.field.name())
    }
}

impl SubjectPath {
    /// The subjects among which to look. Nodes are those with a feature, a partition or a GPU of that name, or `all`.
    pub fn subjects(&self, resources: &Resources) -> Result<Vec<Subject>, String> {
        let listing = listing_of(resources, &Choice::new(self.topic))?;
        if self.topic.has_names() {
            return Ok(listing.divisions.concat());
        }
        let is_type = |name: &String| {
            self.name == "all" || *name == self.name || model_of(name) == Some(self.name.to_lowercase())
        };
        let mut nodes = visible_nodes(resources);
        if self.topic == Topic::Gpus {
            nodes.iter_mut().for_each(|nodes| nodes.gpus.retain(|name, _| is_type(name)));
        }
        let is_meant = |nodes: &&Nodes| {
            nodes.gpus.keys().any(is_type)
                || self.topic == Topic::Nodes
                    && (self.name == "all"
                        || nodes.features.contains(&self.name)
                        || nodes.partitions.contains(&self.name))
        };
        let meant = Vec::from_iter(nodes.iter().filter(is_meant));
        Ok(Vec::from_iter((!meant.is_empty()).then(|| Subject { name: self.name.clone(), ..of_nodes(&meant) })))
    }

    /// The error says what the cluster lacks.
    pub fn value_among<'s>(&self, subjects: &'s [Subject]) -> Result<&'s Value, String> {
        let named =
            |is_same: fn(&str, &str) -> bool| subjects.iter().find(|subject| is_same(&subject.name, &self.name));
        let (noun, name) = (self.topic.noun(), &self.name);
        let subject = named(|one, other| one == other).or_else(|| named(str::eq_ignore_ascii_case));
        let subject = subject.ok_or_else(|| format!("the cluster has no {noun} `{name}`"))?;
        let field = self.field.name();
        subject.values.get(&self.field).ok_or_else(|| format!("the cluster tells no `{field}` of the {noun} `{name}`"))
    }
}
