//! Replaces the shortcodes for emoji (`:rocket:`), icons (`:material-server:`) and keys (`++ctrl+c++`).

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::rewrite::{Replacement, Scope, rewrite, wrapped};
use crate::bytes::find_any;
use crate::diagnostic::{Diagnostic, Subject};
use crate::markdown::document::Document;
use crate::markdown::limits::MOST_WARNINGS;
use crate::markdown::marker::capitalised;
use crate::markdown::node::{Element, Node};

const ICON_SETS: [&str; 4] = ["material-", "octicons-", "fontawesome-", "simple-"];
const FONT_AWESOME_ALIASES: &str = include_str!("fontawesome-aliases.txt");

pub fn replace(document: &mut Document, own_icons: &BTreeMap<String, PathBuf>) {
    let mut unknown = BTreeSet::new();
    rewrite(&mut document.nodes, Scope::Everywhere, |text, from| {
        let from = from + find_any(&text.as_bytes()[from..], *b":")?;
        memchr::memchr_iter(b':', &text.as_bytes()[from..]).find_map(|colon| {
            let (before, rest) = (&text[..from + colon], &text[from + colon + 1..]);
            let name = &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_+-".contains(c))?];
            rest[name.len()..].strip_prefix(':')?;
            let own = || std::fs::read_to_string(own_icons.get(name)?).ok();
            let nodes = if let Some(svg) = own().or_else(|| icon(name)) {
                vec![
                    Node::Open(Element::tag("span").with("class", "twemoji").with("aria-hidden", "true")),
                    Node::Markup(svg),
                    Node::Close,
                ]
            } else if ICON_SETS.iter().any(|set| name.starts_with(set)) {
                unknown.insert(format!(":{name}:"));
                // MkDocs shows a logo for these. runbook has none, and the name would mean nothing to a reader.
                name.starts_with("simple-").then(Vec::new)?
            } else {
                // Text such as `1:100:1` or `a:b:c` holds no emoji.
                let emoji = emojis::get_by_shortcode(name).filter(|_| !before.ends_with(char::is_alphanumeric))?;
                wrapped(Element::tag("span").with("class", "emoji"), emoji.as_str())
            };
            Some((before.len()..before.len() + name.len() + 2, nodes))
        })
    });
    for code in unknown.into_iter().take(MOST_WARNINGS) {
        let start = document.source.text.find(&code).unwrap_or(0);
        let warning = Diagnostic::warning(format!("runbook has no icon `{code}`"))
            .at(document.source.place(start..start + code.len()))
            .help("use one from Material Design Icons, Octicons or Font Awesome Free")
            .about(Subject::Unrendered);
        document.warnings.push(warning);
    }
}

fn icon(name: &str) -> Option<String> {
    let svg = match name.split_once('-')? {
        ("material", name) => material_design_icons_pack::get_icon(name)?.svg,
        ("octicons", name) => octicons_pack::get_icon(name)?.svg,
        ("fontawesome", name) => {
            let (style, name) = name.split_once('-')?;
            let find = |name: &str| fontawesome_free_pack::get_icon(&format!("{style}/{name}"));
            let mut aliases = FONT_AWESOME_ALIASES.split_ascii_whitespace();
            find(name).or_else(|| find(aliases.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?))?.svg
        }
        _ => return None,
    };
    Some(svg.to_owned())
}

pub fn replace_keys(nodes: &mut Vec<Node>) {
    rewrite(nodes, Scope::Everywhere, find_keys);
}

fn find_keys(text: &str, from: usize) -> Option<Replacement> {
    text[from..].match_indices("++").find_map(|(index, _)| {
        let start = from + index;
        // Text such as `C++/g++` names no key.
        let (keys, _) =
            text[start + 2..].split_once("++").filter(|_| !text[..start].ends_with(char::is_alphanumeric))?;
        let mut nodes = vec![Node::classed("span", "keys")];
        for key in keys.split('+') {
            if nodes.len() > 1 {
                nodes.extend(wrapped(Element::tag("span"), "+"));
            }
            let quoted = ['"', '\''].into_iter().find_map(|quote| key.strip_prefix(quote)?.strip_suffix(quote));
            let is_name = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
            nodes.extend(match quoted {
                Some(label) => wrapped(Element::tag("kbd"), label),
                None if is_name => {
                    wrapped(Element::tag("kbd").with("class", &format!("key-{}", key.to_lowercase())), &key_label(key))
                }
                None => return None,
            });
        }
        nodes.push(Node::Close);
        Some((start..start + keys.len() + 4, nodes))
    })
}

fn key_label(key: &str) -> String {
    let label = match key.to_lowercase().as_str() {
        "control" => "Ctrl",
        "command" => "Cmd",
        "delete" => "Del",
        "escape" => "Esc",
        "windows" => "Win",
        "plus" => "+",
        "minus" => "-",
        "comma" => ",",
        "period" => ".",
        "slash" => "/",
        "backslash" => "\\",
        "colon" => ":",
        "tilde" => "~",
        name => return name.trim_start_matches("arrow-").split('-').map(capitalised).collect::<Vec<_>>().join(" "),
    };
    label.to_owned()
}
