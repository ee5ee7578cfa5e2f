//! Replaces what was typed in ASCII with curly quotes, dashes and symbols.

use super::rewrite::{Scope, is_word, rewrite, wrapped};
use crate::markdown::node::{Element, Node};

pub fn replace_symbols(nodes: &mut Vec<Node>, symbols: &[(&'static str, &'static str)]) {
    if symbols.is_empty() {
        return;
    }
    let mut may_start = [false; 256];
    for (typed, _) in symbols {
        may_start[usize::from(typed.as_bytes()[0])] = true;
    }
    rewrite(nodes, Scope::Everywhere, |text, from| {
        (from..text.len()).filter(|start| may_start[usize::from(text.as_bytes()[*start])]).find_map(|start| {
            let (typed, symbol) = symbols.iter().find(|(typed, _)| text[start..].starts_with(typed))?;
            let end = start + typed.len();
            // `1/2` is a fraction, but not in `11/24`.
            let is_in_word =
                text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
            (!is_in_word || !typed.starts_with(char::is_alphanumeric))
                .then(|| (start..end, vec![Node::Text((*symbol).into())]))
        })
    });
}

pub fn raise_ordinals(nodes: &mut Vec<Node>) {
    rewrite(nodes, Scope::OutsideLinks, |text, from| {
        text[from..].match_indices(|c: char| c.is_ascii_digit()).find_map(|(index, digit)| {
            let start = from + index + 1;
            let suffix = match digit {
                _ if text[..start - 1].ends_with('1') => "th",
                "1" => "st",
                "2" => "nd",
                "3" => "rd",
                _ => "th",
            };
            let after = text[start..].strip_prefix(suffix)?;
            let before = text[..start].trim_end_matches(|c: char| c.is_ascii_digit());
            (!before.ends_with(is_word) && !after.starts_with(is_word))
                .then(|| (start..start + 2, wrapped(Element::tag("sup"), suffix)))
        })
    });
}

pub fn curl_quotes(nodes: &mut [Node]) {
    let mut previous = ' ';
    for node in nodes {
        match node {
            Node::Text(text) if text.contains(['\'', '"']) => {
                let curl = |character| {
                    let opens = previous.is_whitespace() || "([{–—“‘".contains(previous);
                    previous = match (character, opens) {
                        ('\'', true) => '‘',
                        ('\'', false) => '’',
                        ('"', true) => '“',
                        ('"', false) => '”',
                        _ => character,
                    };
                    previous
                };
                *text = text.chars().map(curl).collect();
            }
            Node::Text(text) | Node::Literal(text) => previous = text.chars().next_back().unwrap_or(previous),
            Node::Open(element) if !element.is_inline() => previous = ' ',
            _ => {}
        }
    }
}
