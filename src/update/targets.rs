//! The edits that write a page's tables and facts.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Result;
use crate::facts::{Occurrence, occurrences};
use crate::guide::{Form, Guide, Step, Target};
use crate::page::{Edit, Row, Source};
use crate::update::rewrite::{Content, Rewrite};

/// A fact's words in its directive, and the option that says which of several are meant.
static WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?is):\s*fact\s+((?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'])+)"#).unwrap());
static NTH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?is)"(?:[^"\\]|\\.)*"|'[^']*'|(\s+nth=\S*\d["']?)"#).unwrap());

/// `rewrites` are about steps of `guide`.
pub fn edits(source: &Source, guide: &Guide, rewrites: &[(&Step, &Rewrite)]) -> Result<Vec<Edit>> {
    let (mut edits, mut new_words) = (Vec::new(), BTreeMap::new());
    for (step, rewrite) in rewrites {
        match &rewrite.target {
            Some((index, Content::Rows { rows, .. })) => {
                edits.extend(step.targets[*index].below.table_edits(source, rows)?)
            }
            Some((index, Content::Words(words))) => drop(new_words.insert(step.targets[*index].directive.start, words)),
            Some((_, Content::Picture(_))) | None => {}
        }
    }
    let mut together = BTreeMap::<_, Vec<Fact>>::new();
    for target in guide.steps.iter().flat_map(|step| &step.targets) {
        if let Form::Words(words, place) = &target.form {
            let new = new_words.get(&target.directive.start).map(|new| new.as_str());
            together.entry(target.start()).or_default().push(Fact { target, words, place: place.clone(), new });
        }
    }
    for facts in together.into_values().filter(|facts| facts.iter().any(|fact| fact.new.is_some())) {
        edits.extend(of_facts(source, facts)?);
    }
    Ok(edits)
}

struct Fact<'a> {
    target: &'a Target,
    words: &'a str,
    place: Occurrence,
    new: Option<&'a str>,
}

/// The facts of one paragraph or table. New words may be the same as others there, so each directive is checked.
fn of_facts(source: &Source, mut facts: Vec<Fact>) -> Result<Vec<Edit>> {
    facts.sort_by_key(|fact| (fact.place.text, fact.place.bytes.start));
    let (below, old) = (&facts[0].target.below, facts[0].target.texts(source));
    let mut texts = Vec::from_iter(old.iter().map(|text| (*text).to_owned()));
    let mut edits = Vec::new();
    for fact in &mut facts {
        let (text, bytes) = (&mut texts[fact.place.text], fact.place.bytes.clone());
        let start = bytes.start + text.len() - old[fact.place.text].len();
        fact.place.bytes = start..start + fact.new.map_or(bytes.len(), str::len);
        let Some(new) = fact.new else { continue };
        text.replace_range(start..start + bytes.len(), new);
        edits.extend(
            below.paragraph.as_ref().map(|span| (span.start + bytes.start..span.start + bytes.end, new.to_owned())),
        );
    }
    for fact in &facts {
        let found = occurrences(&texts, fact.new.unwrap_or(fact.words));
        let nth = found.iter().position(|place| *place == fact.place).filter(|_| found.len() > 1);
        edits.extend(of_directive(source, &fact.target.directive, fact.new, nth.map(|index| index + 1)));
    }
    if let Some(table) = &below.table {
        let mut texts = texts.into_iter();
        let row = |(from, cells): (usize, &Vec<_>)| Row {
            from: Some(from),
            cells: texts.by_ref().take(cells.len()).collect(),
        };
        edits.extend(below.table_edits(source, &Vec::from_iter(table.rows.iter().enumerate().map(row)))?);
    }
    Ok(edits)
}

/// Where a `fact` directive has its words, and its `nth=`. A missing `nth=` would go right after the words.
pub fn spans_in(source: &Source, directive: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let placed = |bytes: Range<usize>| directive.start + bytes.start..directive.start + bytes.end;
    let text = &source.text[directive.clone()];
    let words = WORDS.captures(text)?.get(1)?.range();
    let nth = NTH.captures_iter(text).find_map(|found| found.get(1));
    Some([placed(words.clone()), placed(nth.map_or(words.end..words.end, |nth| nth.range()))])
}

fn of_directive(source: &Source, directive: &Range<usize>, new: Option<&str>, nth: Option<usize>) -> Vec<Edit> {
    let Some([words, option]) = spans_in(source, directive) else { return Vec::new() };
    // In a cell, a bar must keep its single backslash. Before a bar, that is no escape to a shell.
    let escaped = |new: &str| new.replace('\\', r"\\").replace(r"\\|", r"\|").replace('"', "\\\"");
    let quoted = new.map(|new| (words, format!("\"{}\"", escaped(new))));
    let nth = nth.map(|nth| format!(" nth={nth}")).unwrap_or_default();
    quoted.into_iter().chain((source.text[option.clone()].trim() != nth.trim()).then_some((option, nth))).collect()
}
