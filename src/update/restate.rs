//! What `--update` would write into a table or a fact. Nothing here asks a cluster or touches a file.

use super::rewrite::{Content, Rewrite};
use crate::compare::{self, Names, Rules};
use crate::facts::{self, Value};
use crate::guide::{Form, Options, Step, Target};
use crate::page::{Piece, Row};

/// A longer output is no fact.
const LONGEST_FACT: usize = 200;

/// For all that the step has printed. The error says why that cannot fill its table or its fact.
pub fn from_output(step: &Step, output: &str, names: &Names) -> Result<Vec<Rewrite>, String> {
    let mut rewrites = Vec::new();
    for (index, target) in step.targets.iter().enumerate() {
        rewrites.extend(match &target.form {
            Form::Words(words, _) => of_fact(target, words, output.trim())?,
            Form::Table => of_table((index, target), &facts::rows_in(output)?, &step.options, names),
            Form::Picture(_) => None,
        });
    }
    Ok(rewrites)
}

/// For a fact that is tied to the cluster's `value`.
pub fn from_value(target: &Target, value: &Value) -> Result<Option<Rewrite>, String> {
    let Form::Words(words, _) = &target.form else { return Ok(None) };
    Ok(facts::restyled_words(value, words, &target.below)?.map(|new| Rewrite::of_words(target, new)))
}

/// Measurements and names may differ, as in any output. The page's headings are its author's, if there are as many.
fn of_table(
    (index, target): (usize, &Target),
    live: &[Vec<String>],
    options: &Options,
    names: &Names,
) -> Option<Rewrite> {
    let shown = target.rows();
    let is_as_wide = shown.first().is_some_and(|headings| headings.len() == live[0].len());
    let line = |row: &Vec<String>| {
        let word = |cell: &String| if cell.is_empty() { "-".to_owned() } else { cell.split_whitespace().collect() };
        Vec::from_iter(row.iter().map(word)).join(" ")
    };
    let lines = [&shown[..], live].map(|rows| Vec::from_iter(live.iter().take(1).chain(rows.iter().skip(1)).map(line)));
    let [page, new] = lines.each_ref().map(|lines| Vec::from_iter(lines.iter().map(String::as_str)));
    let rules = Rules {
        unordered: options.unordered,
        exact: options.exact,
        volatile: &options.volatile,
        names: Some(names),
        now: jiff::Timestamp::now(),
        ..Rules::default()
    };
    if is_as_wide && shown.len() > 1 && (options.sample || compare::agrees(&page, &new, rules)) {
        return None;
    }
    let old = target.below.table.iter().flat_map(|table| &table.rows).filter(|_| is_as_wide);
    let mut old = old.enumerate();
    let row = |(number, cells): (usize, &Vec<String>)| {
        let old = old.next();
        let cell = |(column, text): (usize, &String)| match old.and_then(|(_, cells)| cells.get(column)) {
            Some(old) if number == 0 || old.plain() == *text => old.text.clone(),
            _ => target.below.markup(&[Piece::Text(text.clone())]),
        };
        Row { from: old.map(|(from, _)| from), cells: cells.iter().enumerate().map(cell).collect() }
    };
    Rewrite::of_rows(index, target, live.iter().enumerate().map(row).collect(), Vec::new())
}

fn of_fact(target: &Target, words: &str, output: &str) -> Result<Option<Rewrite>, String> {
    match output.lines().count() {
        0 => Err("the command of this `fact` printed nothing".to_owned()),
        1 if output.len() <= LONGEST_FACT => {
            let new = || Rewrite::of_words(target, target.below.markup(&[Piece::Text(output.to_owned())]));
            Ok((!facts::same_words(&target.below.plain(words), output)).then(new))
        }
        _ => Err(format!("the command of a `fact` must print one line of at most {LONGEST_FACT} characters")),
    }
}

impl Rewrite {
    /// `None` if the table has just these rows.
    pub fn of_rows(index: usize, target: &Target, rows: Vec<Row>, removed: Vec<String>) -> Option<Self> {
        let old = target.below.table.iter().flat_map(|table| &table.rows);
        if old.flatten().map(|cell| &cell.text).eq(rows.iter().flat_map(|row| &row.cells)) {
            return None;
        }
        let line = |row: &Row| Vec::from_iter(row.cells.iter().map(|cell| target.below.plain(cell))).join(" | ");
        let live = rows.iter().map(line).collect();
        Some(Self {
            shown: target.lines(),
            live,
            target: Some((index, Content::Rows { rows, removed })),
            ..Self::default()
        })
    }

    fn of_words(target: &Target, words: String) -> Self {
        let live = vec![target.below.plain(&words)];
        Self { shown: target.lines(), live, target: Some((0, Content::Words(words))), ..Self::default() }
    }
}
