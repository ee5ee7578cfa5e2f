//! The images that a page shows, and the pages in its `toctree`.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::index::name_of;
use super::place::{Place, is_path, target_of};
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::page::MOST_WARNINGS;

pub fn missing(place: &Place) -> Vec<Finding> {
    static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\.\. +(?:\|[^|\r\n]+\| +)?(?:image|figure)::|[`:]\{(?:image|figure)\}) +([^\r\n|]*[^\s|])")
            .unwrap()
    });
    static TREE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)^([ \t]*)(?:(\.\. +toctree::)|[`:]{3,}\{toctree\}).*").unwrap());
    let images = IMAGE.captures_iter(place.text).filter_map(|groups| file(place, &groups.get(1)?.range(), &groups[1]));
    let trees = TREE.captures_iter(place.text).flat_map(|groups| {
        let start = groups.get(0).map_or(0, |all| all.end());
        entries(place.text, start, groups.get(2).map(|_| groups[1].len()))
    });
    images.chain(trees.filter_map(|span| entry(place, &span))).take(MOST_WARNINGS).collect()
}

pub fn file(place: &Place, span: &Range<usize>, written: &str) -> Option<Finding> {
    let path = written.split(['#', '?']).next().filter(|path| is_path(path))?;
    // docutils takes the spaces out of an image's path, unless they are escaped.
    let forms =
        [path.replace('\\', ""), path.replace(' ', ""), percent_decode_str(path).decode_utf8_lossy().into_owned()];
    if forms.iter().flat_map(|path| place.resolved(path, span.start)).any(|path| place.index.may_have_file(&path)) {
        return None;
    }
    let help = "give the path of a file from this page's directory, or from the source directory with a `/` before it";
    Some(place.page.finding(
        Code::BrokenLink,
        span,
        Diagnostic::error(format!("there is no file `{written}`")).help(help),
    ))
}

/// The lines of the directive whose content begins at `start`. Only one in reStructuredText has an `indent`.
fn entries(text: &str, start: usize, indent: Option<usize>) -> Vec<Range<usize>> {
    let (mut at, mut spans) = (start, Vec::new());
    for line in text[start..].split_inclusive(['\n', '\r']) {
        let (own, entry) = (line.len() - line.trim_start().len(), line.trim());
        let is_end = indent.map_or(entry.starts_with("```") || entry.starts_with(":::"), |indent| own <= indent);
        if !entry.is_empty() && is_end {
            break;
        }
        spans.extend((!entry.is_empty()).then(|| at + own..at + own + entry.len()));
        at += line.len();
    }
    spans
}

fn entry(place: &Place, span: &Range<usize>) -> Option<Finding> {
    let line = &place.text[span.clone()];
    let is_entry = |target: &&str| is_path(target) && !target.contains(['?', '[']) && !line.starts_with([':', '-']);
    let written = Some(target_of(line)).filter(is_entry).filter(|target| *target != "self")?;
    let names = place.resolved(written, span.start);
    let is_there = |name: &str| place.index.may_have_page(name) || place.index.may_have_page(name_of(name));
    (!names.iter().any(|name| is_there(name)) && !is_there(written)).then(|| place.no_page(span, written, &names[0]))
}
