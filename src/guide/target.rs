//! The table, the words or the picture on a page that a step keeps true. Readers see them, and not the step's output.

use std::ops::Range;

use super::Picture;
use super::directive::Directive;
use crate::diagnostic::Result;
use crate::facts::{Occurrence, occurrences};
use crate::page::{Below, Source};

#[derive(Clone, Debug)]
pub struct Target {
    /// The directive that stands above it.
    pub directive: Range<usize>,
    pub below: Below,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// The page may not have it yet.
    Table,
    /// As the page's source has them, and their place among [`Target::texts`].
    Words(String, Occurrence),
    Picture(Picture),
}

impl Target {
    pub(super) fn table(directive: &Directive, below: Below) -> Self {
        Self { directive: directive.span.clone(), below, form: Form::Table }
    }

    /// The words of a `fact` directive, in the paragraph or the table below it.
    pub(super) fn words(source: &Source, directive: &Directive, below: Below) -> Result<Self> {
        let words = directive.subject.clone().unwrap_or_default();
        let mut target = Self::table(directive, below);
        let found = occurrences(&target.texts(source), &words);
        let error = |message: String, help: &str| Err(directive.error(source, &words, message).help(help));
        let place = match (directive.value("nth").map(str::parse::<usize>), &found[..]) {
            (_, []) => {
                let help =
                    "put the directive right above its paragraph or table, and give it the words as they are there";
                return error(format!("the text below this `fact` lacks the words `{words}`"), help);
            }
            (None, [only]) => only,
            (Some(Ok(nth @ 1..)), _) if nth <= found.len() => &found[nth - 1],
            _ => {
                let times = if found.len() == 1 { "once".to_owned() } else { format!("{} times", found.len()) };
                return error(
                    format!("the text below has `{words}` {times}"),
                    "say which is meant: `nth=1` is the first",
                );
            }
        };
        target.form = Form::Words(words, place.clone());
        Ok(target)
    }

    pub fn picture(&self) -> Option<&Picture> {
        if let Form::Picture(picture) = &self.form { Some(picture) } else { None }
    }

    /// The paragraph, or the cells of the table row by row, with their mark-up.
    pub fn texts<'a>(&'a self, source: &'a Source) -> Vec<&'a str> {
        let cells =
            self.below.table.iter().flat_map(|table| table.rows.iter().flatten()).map(|cell| cell.text.as_str());
        cells.chain(self.below.paragraph.clone().map(|span| &source.text[span])).collect()
    }

    /// The cells that a reader sees. Words are one cell, and so is a picture.
    pub fn rows(&self) -> Vec<Vec<String>> {
        match (&self.form, &self.below.table) {
            (Form::Words(words, _), _) => vec![vec![self.below.plain(words)]],
            (Form::Picture(picture), _) => picture.digest.iter().map(|digest| vec![picture.line(digest)]).collect(),
            (Form::Table, table) => {
                let rows = table.iter().flat_map(|table| &table.rows);
                rows.map(|row| row.iter().map(|cell| cell.plain()).collect()).collect()
            }
        }
    }

    /// The same, for a diff.
    pub fn lines(&self) -> Vec<String> {
        self.rows().iter().map(|row| row.join(" | ")).collect()
    }

    /// Where its paragraph or table starts. Several facts may share one.
    pub fn start(&self) -> Option<usize> {
        let of_table = self.below.table.as_ref().map(|table| table.span.start);
        match self.form {
            Form::Table => of_table,
            Form::Words(..) => of_table.or(self.below.paragraph.as_ref().map(|span| span.start)),
            Form::Picture(_) => None,
        }
    }
}
