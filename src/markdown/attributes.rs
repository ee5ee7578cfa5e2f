//! HTML attributes, and the `{ #id .class key="value" }` lists that set them.

use compact_str::CompactString;

use super::limits::MOST_ATTRIBUTES;
use crate::names::is_in;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes(Vec<(CompactString, CompactString)>);

impl Attributes {
    /// Reads what stands between the braces.
    pub fn parse(list: &str) -> Self {
        let mut attributes = Self::default();
        let mut rest = list.strip_prefix(':').unwrap_or(list).trim_start();
        while !rest.is_empty() && attributes.0.len() < MOST_ATTRIBUTES {
            let (word, after) = rest.split_at(rest.find([' ', '\t', '=']).unwrap_or(rest.len()));
            rest = after;
            if let Some(value) = after.strip_prefix('=') {
                let (value, after) = split_value(value);
                attributes.set(word, value);
                rest = after;
            } else if let Some(class) = word.strip_prefix('.') {
                attributes.add_class(class);
            } else if let Some(id) = word.strip_prefix('#') {
                attributes.set("id", id);
            } else {
                attributes.set(word, word);
            }
            rest = rest.trim_start();
        }
        attributes
    }

    /// Returns the attribute list at the start of `text`, and the text after it.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        let (list, rest) = text.strip_prefix('{')?.split_once('}')?;
        let holds_something = !list.trim_start_matches(':').trim().is_empty() && !list.contains('\n');
        holds_something.then(|| (Self::parse(list), rest))
    }

    /// Returns the text before the attribute list at the end of `text`, and that list.
    pub fn trailing(text: &str) -> Option<(&str, Self)> {
        let text = text.trim_end_matches(' ');
        let brace = text.strip_suffix('}')?.rfind('{')?;
        let (attributes, rest) = Self::leading(&text[brace..])?;
        rest.is_empty().then(|| (&text[..brace], attributes))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    /// Sets an attribute. A character that could end its name, and so the tag, becomes an underscore.
    pub fn set(&mut self, name: &str, value: &str) {
        let is_unsafe = |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | ':' | '.');
        let name =
            if name.contains(is_unsafe) { name.replace(is_unsafe, "_").into() } else { CompactString::new(name) };
        match self.0.iter_mut().find(|(known, _)| *known == name) {
            Some((_, old)) => *old = value.into(),
            None if name.is_empty() => {}
            None => self.0.push((name, value.into())),
        }
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        let index = self.0.iter().position(|(known, _)| known == name)?;
        Some(self.0.remove(index).1.into())
    }

    pub fn add_class(&mut self, class: &str) {
        match self.0.iter_mut().find(|(name, _)| name == "class") {
            Some((_, classes)) => classes.extend([" ", class]),
            None => self.set("class", class),
        }
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.get("class").is_some_and(|classes| is_in(classes, class))
    }

    /// Adds the classes of `other` to these. Any other attribute of `other` replaces the one here.
    pub fn merge(&mut self, other: &Self) {
        for (name, value) in other.iter() {
            if name == "class" { self.add_class(value) } else { self.set(name, value) }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }
}

/// Returns the quoted or bare value that `text` starts with, and what follows it.
pub fn split_value(text: &str) -> (&str, &str) {
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.split_once(quote));
    quoted.unwrap_or_else(|| text.split_at(text.find([' ', '\t']).unwrap_or(text.len())))
}
