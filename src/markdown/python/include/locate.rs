//! Finds the lines that includes have brought in the files that they came from.
//!
//! Snippets, the include plugin and Jinja all hand over plain text. Matching that text with the files serves all three.

use std::collections::HashMap;

use crate::markdown::python::mapped::{self, Mapped};
use crate::markdown::source::{Source, without_line_end};

/// How many equal lines are tried as the start of a stretch.
const MOST_STARTS: usize = 100;

/// `typed` is the text of `source`, with line feeds. No line of a file is given to two places.
pub fn locate(text: Mapped, source: &Source, typed: &str) -> Mapped {
    if source.included().len() == 0 {
        return text;
    }
    let own = source.own_text().len();
    let mut known = Vec::from_iter(mapped::lines(&typed[own..]).map(|(start, line)| Some((own + start, line))));
    let mut starts: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, line)) in known.iter().flatten().enumerate().filter(|(_, (_, line))| !line.trim().is_empty()) {
        starts.entry(line.trim()).or_default().push(index);
    }
    let lines = Vec::from_iter(mapped::lines(text.as_str()));
    let is_brought = |(start, line): &(usize, &str)| !text.is_own(start + indent(line).min(line.len() - 1));
    let (mut located, mut done) = (Mapped::default(), 0);
    while let Some(&(start, line)) = lines.get(done) {
        let length_from = |first: &usize| {
            let end = known[*first].map_or(0, |(offset, _)| source.end_of_file(offset));
            let fits = |(brought, own): &(&(usize, &str), &Option<(usize, &str)>)| {
                is_brought(brought) && own.is_some_and(|(offset, own)| offset < end && gives(own, brought.1))
            };
            (lines[done..].iter().zip(&known[*first..]).take_while(fits).count(), std::cmp::Reverse(*first))
        };
        let candidates = starts.get(line.trim()).into_iter().flatten().filter(|first| known[**first].is_some());
        // One line alone may be equal by chance.
        let Some((length @ 2.., std::cmp::Reverse(first))) = candidates.take(MOST_STARTS).map(length_from).max() else {
            located.copy(&text, start..start + line.len());
            done += 1;
            continue;
        };
        for ((_, line), own) in lines[done..done + length].iter().zip(&mut known[first..]) {
            own.take().into_iter().for_each(|(offset, own)| place(&mut located, line, own, offset));
        }
        done += length;
    }
    located
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// Whether a file's line may have become the `brought` one. Jinja may have filled it in.
fn gives(own: &str, brought: &str) -> bool {
    let (own, brought) = (own.trim(), brought.trim());
    own == brought || !own.contains("{%") && own.split_once("{{").is_some_and(|(lead, _)| brought.starts_with(lead))
}

/// Adds `line`, which comes from the line `own` at `offset`. An include may have changed its indentation.
fn place(located: &mut Mapped, line: &str, own: &str, offset: usize) {
    let (code, own) = (without_line_end(line), without_line_end(own));
    let shared = indent(code).min(indent(own));
    let (added, rest) = code.split_at(indent(code) - shared);
    let start = offset + indent(own) - shared;
    located.insert(added, offset..offset);
    if rest.trim() == own.trim() {
        let length = rest.trim_end().len();
        located.insert_copy(&rest[..length], start);
        located.insert(&rest[length..], start + length..start + length);
    } else {
        located.insert(rest, offset..offset + own.len());
    }
    located.insert(&line[code.len()..], offset + own.len()..offset + own.len());
}
