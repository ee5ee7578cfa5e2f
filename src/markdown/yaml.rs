//! Reads YAML as MkDocs does, with tags, merge keys and repeated keys. Every value keeps its place in the file.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span};

use super::limits::NESTING;
use super::source::Source;
use crate::diagnostic::{Diagnostic, Result};

/// Aliases can multiply a small file without end, so the number of values is limited.
const MOST_VALUES: usize = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Yaml {
    pub value: Value,
    /// The tag as it was typed, such as `!ENV`.
    pub tag: Option<String>,
    pub span: Range<usize>,
    /// The number of the file that the value is from, since several files may be merged.
    pub file: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    /// A scalar without quotes, which may be a number or a truth value.
    Plain(String),
    Quoted(String),
    List(Vec<Yaml>),
    Map(Vec<(Yaml, Yaml)>),
}

impl Yaml {
    /// Parses the `range` of `source`, which is file number `file`.
    pub fn parse(source: &Source, range: Range<usize>, file: usize) -> Result<Self> {
        let start = range.start;
        if let Some(index) = no_break_space_after_key(&source.text[range.clone()]) {
            return Err(Diagnostic::error("this key is followed by a no-break space, which YAML reads as a letter")
                .at(source.place(start + index..start + index))
                .help("type an ordinary space after the colon"));
        }
        let events = Parser::new_from_str(&source.text[range]);
        let mut reader = Reader { source, start, file, events, anchors: HashMap::new(), count: 0 };
        Ok(reader.value(0)?.unwrap_or_default())
    }

    /// Returns any scalar as it was typed, so that the version `12.10` does not become `12.1`.
    pub fn text(&self) -> Option<&str> {
        if let Value::Plain(text) | Value::Quoted(text) = &self.value { Some(text) } else { None }
    }

    pub fn flag(&self) -> Option<bool> {
        let Value::Plain(text) = &self.value else { return None };
        match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    /// Returns the items of a list. A scalar counts as a list of one item.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> &[(Self, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// Returns the value of a key. If the key is repeated, the last one counts.
    pub fn get(&self, name: &str) -> Option<&Self> {
        self.entries().iter().rfind(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
    }

    pub fn text_at(&self, name: &str) -> Option<&str> {
        self.get(name)?.text()
    }

    /// The scalars in a list.
    pub fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(Self::text).map(str::to_owned).collect()
    }

    pub fn texts_at(&self, name: &str) -> Vec<String> {
        self.get(name).map(Self::texts).unwrap_or_default()
    }

    pub fn flag_at(&self, name: &str) -> Option<bool> {
        self.get(name)?.flag()
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Quoted(text) => text.as_str().into(),
            Value::Plain(text) => {
                let number = text.parse::<serde_json::Number>().ok().filter(|number| number.to_string() == *text);
                self.flag().map(Into::into).or(number.map(Into::into)).unwrap_or_else(|| text.as_str().into())
            }
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().filter_map(|(key, value)| Some((key.text()?, value.to_json()))).collect()
            }
        }
    }

    /// Returns how many values it holds, and how deep they go.
    fn extent(&self) -> (usize, usize) {
        let inner: Vec<&Self> = match &self.value {
            Value::List(items) => items.iter().collect(),
            _ => self.entries().iter().flat_map(|(key, value)| [key, value]).collect(),
        };
        let own = 1 + self.text().map_or(0, |text| text.len() / 64);
        inner.into_iter().map(Self::extent).fold((own, 0), |all, one| (all.0 + one.0, all.1.max(one.1 + 1)))
    }
}

struct Reader<'s, Events> {
    source: &'s Source,
    start: usize,
    file: usize,
    events: Events,
    anchors: HashMap<usize, Yaml>,
    count: usize,
}

impl<'s, Events: Iterator<Item = Result<(Event<'s>, Span), serde_saphyr::granit_parser::ScanError>>>
    Reader<'s, Events>
{
    /// Returns the next value, or `None` at the end of a list, a map or the document.
    fn value(&mut self, depth: usize) -> Result<Option<Yaml>> {
        let Some((event, span)) = self.event()? else { return Ok(None) };
        let (tag, anchor) = (event.tag().map(|tag| tag.original()), event.anchor_id());
        let (count, more_depth) = event.alias_id().and_then(|id| self.anchors.get(&id)).map_or((1, 0), Yaml::extent);
        self.count += if event.is_node() { count } else { 0 };
        if depth + more_depth > NESTING || self.count > MOST_VALUES {
            let message = format!("this YAML passes the limit of {NESTING} levels or {MOST_VALUES} values");
            return Err(Diagnostic::error(message).at(self.source.place(span)));
        }
        let value = match event {
            Event::Alias { anchor_id, .. } => {
                return Ok(Some(self.anchors.get(&anchor_id).cloned().unwrap_or_default()));
            }
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => plain(&value),
            Event::Scalar { value, .. } => Value::Quoted(value.into_owned()),
            Event::SequenceStart { .. } => {
                Value::List(std::iter::from_fn(|| self.value(depth + 1).transpose()).collect::<Result<_>>()?)
            }
            Event::MappingStart { .. } => self.map(depth + 1)?,
            _ => return Ok(None),
        };
        let yaml = Yaml { value, tag, span, file: self.file };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, yaml.clone());
        }
        Ok(Some(yaml))
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        while let Some(key) = self.value(depth)? {
            let value = self.value(depth)?.unwrap_or_default();
            if key.text() == Some("<<") {
                merged.extend(value.items().iter().rev().flat_map(Yaml::entries).cloned());
            } else {
                own.push((key, value));
            }
        }
        merged.append(&mut own);
        Ok(Value::Map(merged))
    }

    /// Returns the next event that is a value or ends one.
    fn event(&mut self) -> Result<Option<(Event<'s>, Range<usize>)>> {
        for next in self.events.by_ref() {
            let (event, span) = next.map_err(|error| {
                let offset = self.start + error.marker().byte_offset().unwrap_or(0);
                Diagnostic::error(format!("this is no valid YAML: {}", error.info()))
                    .at(self.source.place(offset..offset))
                    .help("check the indentation, and put quotes around a value that holds `: `")
            })?;
            if event.is_node()
                || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::DocumentEnd { .. })
            {
                let span = span.byte_range().unwrap_or_default();
                return Ok(Some((event, self.start + span.start..self.start + span.end)));
            }
        }
        Ok(None)
    }
}

fn no_break_space_after_key(yaml: &str) -> Option<usize> {
    yaml.match_indices(":\u{a0}").map(|(colon, _)| colon).find(|colon| {
        let before =
            yaml[..*colon].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').trim_end_matches([' ', '-']);
        before.is_empty() || before.ends_with('\n')
    })
}

/// Returns the value of an unquoted scalar.
pub fn plain(text: &str) -> Value {
    if matches!(text, "" | "~" | "null" | "Null" | "NULL") { Value::Null } else { Value::Plain(text.to_owned()) }
}
