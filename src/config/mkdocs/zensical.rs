//! Reads `zensical.toml` as the `mkdocs.yml` that says the same.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Source;
use crate::markdown::yaml::{Value, Yaml};

pub const FILE_NAME: &str = "zensical.toml";

/// Zensical turns these on unless the file names its own.
const EXTENSIONS: &str = "abbr admonition attr_list def_list footnotes md_in_html toc pymdownx.arithmatex \
    pymdownx.betterem pymdownx.caret pymdownx.details pymdownx.emoji pymdownx.highlight pymdownx.inlinehilite \
    pymdownx.keys pymdownx.magiclink pymdownx.mark pymdownx.smartsymbols pymdownx.superfences pymdownx.tabbed \
    pymdownx.tasklist pymdownx.tilde";
/// In TOML, `[pymdownx.tabbed]` is a table within the table `pymdownx`.
const PACKAGES: [&str; 4] = ["pymdownx", "pymdownx.blocks", "zensical", "zensical.extensions"];

pub fn parse(source: &Source) -> Result<Yaml> {
    let table = DeTable::parse(&source.text).map_err(|error| {
        Diagnostic::error(error.message().trim_end().to_owned()).at(source.place(error.span().unwrap_or(0..0)))
    })?;
    let whole = node(Value::Map(entries(table.get_ref())), 0..0);
    let mut settings = whole.get("project").unwrap_or(&whole).entries().to_vec();
    let text = |text: &str| node(Value::Quoted(text.to_owned()), 0..0);
    match settings.iter_mut().find(|(key, _)| key.text() == Some("markdown_extensions")) {
        Some((_, Yaml { value: Value::Map(extensions), .. })) => *extensions = flattened("", extensions),
        Some(_) => {}
        None => {
            let names = EXTENSIONS.split_whitespace().map(text).collect();
            settings.push((text("markdown_extensions"), node(Value::List(names), 0..0)));
        }
    }
    Ok(node(Value::Map(settings), 0..0))
}

fn flattened(package: &str, extensions: &[(Yaml, Yaml)]) -> Vec<(Yaml, Yaml)> {
    let flatten = |(key, options): &(Yaml, Yaml)| match [package, key.text().unwrap_or_default()].concat() {
        name if PACKAGES.contains(&&*name) => flattened(&format!("{name}."), options.entries()),
        name => vec![(node(Value::Quoted(name), key.span.clone()), options.clone())],
    };
    extensions.iter().flat_map(flatten).collect()
}

fn entries(table: &DeTable) -> Vec<(Yaml, Yaml)> {
    table.iter().map(|(key, value)| (node(Value::Quoted(key.get_ref().to_string()), key.span()), yaml(value))).collect()
}

fn yaml(toml: &Spanned<DeValue>) -> Yaml {
    let value = match toml.get_ref() {
        DeValue::String(text) => Value::Quoted(text.to_string()),
        DeValue::Integer(number) => Value::Plain(number.to_string()),
        DeValue::Float(number) => Value::Plain(number.to_string()),
        DeValue::Boolean(flag) => Value::Plain(flag.to_string()),
        DeValue::Datetime(time) => Value::Plain(time.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(yaml).collect()),
        DeValue::Table(table) => Value::Map(entries(table)),
    };
    node(value, toml.span())
}

fn node(value: Value, span: Range<usize>) -> Yaml {
    Yaml { value, span, ..Yaml::default() }
}
