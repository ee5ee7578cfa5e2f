//! Reads `mkdocs.yml` with the files that it inherits and its `!ENV` values, and makes messages that point into it.

use std::path::{Path, PathBuf};

use super::zensical;
use crate::config::stays_in;
use crate::diagnostic::{Diagnostic, Place, Result, Subject};
use crate::markdown::Source;
use crate::markdown::yaml::{self, Value, Yaml};

const MOST_FILES: usize = 16;

pub struct File {
    pub root: PathBuf,
    pub warnings: Vec<Diagnostic>,
    /// The files that were read. Each YAML value holds the index of its file in this list.
    sources: Vec<Source>,
}

/// A plugin or a Markdown extension.
pub struct Component<'y> {
    pub name: &'y str,
    pub key: &'y Yaml,
    pub options: &'y Yaml,
}

impl File {
    pub fn read(root: &Path, name: &str) -> Result<(Self, Yaml)> {
        let mut file = Self { root: root.to_owned(), warnings: Vec::new(), sources: Vec::new() };
        let yaml = file.inheriting(name)?;
        Ok((file, yaml))
    }

    /// Reads a YAML file, given from the project root.
    pub fn load(&mut self, path: &str) -> Result<Yaml> {
        let source = Source::read(&self.root, path)?;
        let mut yaml = match path {
            zensical::FILE_NAME => zensical::parse(&source)?,
            _ => Yaml::parse(&source, 0..source.text.len(), self.sources.len())?,
        };
        self.sources.push(source);
        fill_from_environment(&mut yaml);
        Ok(yaml)
    }

    fn inheriting(&mut self, path: &str) -> Result<Yaml> {
        let yaml = self.load(path)?;
        if !matches!(yaml.value, Value::Map(_) | Value::Null) {
            return Err(self.error(&yaml, "these are no settings").help("write lines such as `site_name: User guide`"));
        }
        let Some((inherit, name)) = yaml.get("INHERIT").and_then(|value| Some((value, value.text()?))) else {
            return Ok(yaml);
        };
        let parent = Path::new(path).with_file_name(name).to_string_lossy().into_owned();
        if !self.holds(&parent) {
            self.lacks(inherit, &format!("`INHERIT` is not followed: the project has no file {name}"));
            return Ok(yaml);
        }
        if self.sources.len() == MOST_FILES {
            return Err(
                self.error(inherit, &format!("`INHERIT` forms a cycle, or passes the limit of {MOST_FILES} files"))
            );
        }
        Ok(merged(self.inheriting(&parent)?, yaml))
    }

    /// Returns whether `path` exists and is in the project.
    pub fn holds(&self, path: &str) -> bool {
        stays_in(&self.root, &self.root.join(path))
    }

    pub fn error(&self, value: &Yaml, message: &str) -> Diagnostic {
        Diagnostic::error(message).at(self.place(value))
    }

    /// Warns that `value` is not supported. The same message is given only once.
    pub fn name(&mut self, value: &Yaml, message: &str) {
        self.warn(value, message, Subject::Unrendered);
    }

    /// Warns of a file that MkDocs would miss too.
    pub fn lacks(&mut self, value: &Yaml, message: &str) {
        self.warn(value, message, Subject::Other);
    }

    fn warn(&mut self, value: &Yaml, message: &str, subject: Subject) {
        if self.warnings.iter().all(|warning| warning.message != message) {
            self.warnings.push(Diagnostic::warning(message).at(self.place(value)).about(subject));
        }
    }

    fn place(&self, value: &Yaml) -> Place {
        self.sources[value.file].place(value.span.clone())
    }
}

/// Reads a list in either form, `[a, {b: options}]` or `{a: {}, b: options}`. It skips those with `enabled: false`.
pub fn components(list: Option<&Yaml>) -> impl Iterator<Item = Component<'_>> {
    let pairs = list.into_iter().flat_map(Yaml::items).flat_map(|item| {
        let bare = item.text().map(|_| (item, item));
        item.entries().iter().map(|(key, options)| (key, options)).chain(bare)
    });
    let enabled = pairs.filter(|(_, options)| options.flag_at("enabled") != Some(false));
    enabled.filter_map(|(key, options)| Some(Component { name: key.text()?, key, options }))
}

/// Merges two maps key by key. Any other value of the child replaces the parent's.
fn merged(parent: Yaml, mut child: Yaml) -> Yaml {
    if let (Value::Map(mut entries), Value::Map(own)) = (parent.value, &mut child.value) {
        for (key, value) in own.drain(..) {
            match entries.iter_mut().rfind(|(known, _)| known.text() == key.text()) {
                Some((_, old)) => *old = merged(std::mem::take(old), value),
                None => entries.push((key, value)),
            }
        }
        *own = entries;
    }
    child
}

/// Replaces each `!ENV NAME` or `!ENV [NAME, OTHER, default]` with the value of the environment variable.
fn fill_from_environment(yaml: &mut Yaml) {
    if yaml.tag.as_deref() == Some("!ENV") {
        let (names, default) = match yaml.items() {
            [names @ .., default] if !names.is_empty() => (names, default.value.clone()),
            names => (names, Value::Null),
        };
        let set = names.iter().find_map(|name| std::env::var(name.text()?).ok());
        yaml.value = set.map_or(default, |text| yaml::plain(&text));
    }
    match &mut yaml.value {
        Value::List(items) => items.iter_mut().for_each(fill_from_environment),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| fill_from_environment(value)),
        _ => {}
    }
}
