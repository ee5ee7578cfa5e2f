//! Explains each use of an abbreviation that the page, or a glossary appended to it, defines.

use std::collections::BTreeMap;

use super::rewrite::{Scope, is_word, rewrite, wrapped};
use crate::markdown::node::{Element, Node};

pub fn explain(nodes: &mut Vec<Node>, abbreviations: &BTreeMap<String, String>) {
    if abbreviations.is_empty() {
        return;
    }
    // The reverse order tries `MPI-IO` before `MPI`.
    let mut by_first_byte = vec![Vec::new(); 256];
    for (word, meaning) in abbreviations.iter().rev().filter(|(word, meaning)| !word.is_empty() && !meaning.is_empty())
    {
        by_first_byte[usize::from(word.as_bytes()[0])].push((word.as_str(), meaning));
    }
    rewrite(nodes, Scope::Everywhere, |text, from| {
        text.as_bytes().iter().enumerate().skip(from).find_map(|(start, byte)| {
            let (word, meaning) = by_first_byte[usize::from(*byte)].iter().find(|(word, _)| {
                text[start..]
                    .strip_prefix(word)
                    .is_some_and(|after| !after.starts_with(is_word) && !text[..start].ends_with(is_word))
            })?;
            Some((start..start + word.len(), wrapped(Element::tag("abbr").with("title", meaning), word)))
        })
    });
}
