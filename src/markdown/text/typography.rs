//! Curly quotes, dashes and symbols for what was typed in ASCII.

use super::rewrite::{Scope, rewrite};
use crate::markdown::node::Node;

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
