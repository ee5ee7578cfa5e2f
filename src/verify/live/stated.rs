//! Holds a page's tables and facts against the cluster's description, or against a step's output.

use super::{Attempt, Live};
use crate::facts::{self, Choice, Comparison, SubjectPath};
use crate::guide::{Form, Step, Target};
use crate::page::{Piece, Row};
use crate::record::Extent;
use crate::verify::Stop;
use crate::verify::compare::{self, Rules};
use crate::verify::outcome::{Content, Rewrite};

/// A longer output is no fact.
const LONGEST_FACT: usize = 200;

impl Live<'_> {
    /// A page holds the figures of one cluster. On another there is nothing that a pass could prove.
    pub(super) fn check_primary(&self, step: &Step) -> Result<(), Stop> {
        match &self.access.config.settings.primary {
            Some(primary) if !self.is_shown_cluster(step) => {
                Err(Stop::Skip(format!("is about {primary}, the `primary` cluster")))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn read_table(&self, attempt: &mut Attempt, choice: &Choice, target: &Target) -> Result<(), Stop> {
        let listing = facts::listing_of(self.access.resources()?, choice).map_err(Stop::Unavailable)?;
        if listing.divisions.iter().all(Vec::is_empty) {
            return Err(Stop::Unavailable(format!("the cluster lists no {} for this table", choice.topic.noun())));
        }
        let revision = facts::revise(&target.below, &listing, choice).map_err(Stop::Fail)?;
        let rewrite = Rewrite::of_rows(0, target, revision.rows, revision.removed);
        self.note_reading(attempt, &revision.evidence.join("\n"), rewrite);
        attempt.evidence.iter_mut().for_each(|evidence| evidence.warnings.clone_from(&revision.warnings));
        Ok(())
    }

    pub(super) fn read_fact(&self, attempt: &mut Attempt, path: &SubjectPath, target: &Target) -> Result<(), Stop> {
        let subjects = path.subjects(self.access.resources()?).map_err(Stop::Unavailable)?;
        let value = path.value_among(&subjects).map_err(Stop::Fail)?;
        let Form::Words(words, _) = &target.form else { return Ok(()) };
        let new = (value.compare(&target.below.plain(words), "") != Comparison::Agrees)
            .then(|| facts::restyled_words(value, words, &target.below));
        self.note_reading(attempt, &value.plain(), new.map(|new| Rewrite::of_words(target, new)));
        Ok(())
    }

    fn note_reading(&self, attempt: &mut Attempt, said: &str, rewrite: Option<Rewrite>) {
        attempt.outputs.push(self.redactor.clean(said));
        attempt.stated.extend(rewrite);
        attempt.evidence.iter_mut().for_each(|evidence| evidence.extent = Extent::Compared);
        attempt.seen.readings += 1;
    }

    /// What `--update` would write for the step's `outputs`. The error says why they cannot fill its targets.
    pub(super) fn fill_targets(&self, attempt: &Attempt, outputs: &[String]) -> Result<Vec<Rewrite>, String> {
        let (step, output) = (attempt.task.step, outputs.concat());
        let mut rewrites = Vec::new();
        for (index, target) in step.targets.iter().enumerate() {
            rewrites.extend(match &target.form {
                Form::Words(words, _) => of_fact(target, words, output.trim())?,
                Form::Table => self.of_table(attempt, (index, target), facts::rows_in(&output)?),
                Form::Picture(_) => None,
            });
        }
        rewrites.extend(attempt.pictures.rewrites(step, !rewrites.is_empty())?);
        Ok(rewrites)
    }

    /// Measurements and names may differ, as in any output. The page's headings are its author's, if there are as many.
    fn of_table(
        &self,
        attempt: &Attempt,
        (index, target): (usize, &Target),
        live: Vec<Vec<String>>,
    ) -> Option<Rewrite> {
        let (options, shown) = (&attempt.task.step.options, target.rows());
        let is_as_wide = shown.first().is_some_and(|headings| headings.len() == live[0].len());
        let line = |row: &Vec<String>| {
            let word = |cell: &String| if cell.is_empty() { "-".to_owned() } else { cell.split_whitespace().collect() };
            Vec::from_iter(row.iter().map(word)).join(" ")
        };
        let lines =
            [&shown, &live].map(|rows| Vec::from_iter(live.iter().take(1).chain(rows.iter().skip(1)).map(line)));
        let [page, new] = lines.each_ref().map(|lines| Vec::from_iter(lines.iter().map(String::as_str)));
        let names = self.changing_names(attempt);
        let rules = Rules {
            unordered: options.unordered,
            exact: options.exact,
            volatile: &options.volatile,
            names: Some(&names),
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
    fn of_rows(index: usize, target: &Target, rows: Vec<Row>, removed: Vec<String>) -> Option<Self> {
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
