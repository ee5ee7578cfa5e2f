//! Counts the terms of pages, and gives each term a weight on each page.

use std::mem::take;

use super::batch::{Batch, PageTerms, WEIGHTS};
use super::terms::Folded;
use super::vocabulary::Vocabulary;
use crate::site::text::Section;

/// What a term's weight gains by standing in a short heading, and in the page's title.
pub const IN_HEADING: u32 = 6;
pub const IN_TITLE: u32 = 14;

/// A batch ends once it has this many terms. Its vocabulary then still fits the processor's cache.
const BATCH_TERMS: usize = 12_000;

/// The terms of the pages that one thread has read.
#[derive(Default)]
pub struct Counter {
    vocabulary: Vocabulary,
    /// The piece of text that is being read.
    piece: Folded,
    /// How each term of the vocabulary occurs on the page that is being read.
    occurrences: Vec<Occurrences>,
    /// The numbers of that page's terms.
    on_page: Vec<u32>,
    /// The pages that are in no batch yet.
    pages: Vec<PageTerms>,
    batches: Vec<Batch>,
}

#[derive(Clone, Copy, Default)]
struct Occurrences {
    is_on_page: bool,
    /// Two for each use in prose, and one for each code block that has the term. So a page that explains a command
    /// outranks one whose scripts only repeat it.
    points: u16,
    /// The number of the last code block that had the term, from 1.
    block: u16,
    /// What its best heading adds to its weight.
    of_heading: u8,
    in_title: bool,
}

impl Occurrences {
    /// Each further use adds less than the one before, and a long page needs more uses than a short one.
    fn weight(self, page_bytes: usize) -> u32 {
        let (points, half_way) = (f32::from(self.points), 4.0 + page_bytes as f32 / 10_000.0);
        let of_uses = (10.0 * points / (points + half_way)) as u32;
        1 + of_uses + u32::from(self.of_heading) + IN_TITLE * u32::from(self.in_title)
    }
}

impl Counter {
    pub fn add(&mut self, page: u32, title: &str, sections: &[Section]) {
        self.note(title, |term| term.in_title = true);
        let in_prose = |term: &mut Occurrences| term.points = term.points.saturating_add(2);
        let mut block = 0_u16;
        for section in sections {
            // A long heading says less about each of its words.
            let gain = if section.heading.split_whitespace().count() <= 3 { IN_HEADING } else { IN_HEADING / 3 };
            self.note(&section.heading, |term| term.of_heading = term.of_heading.max(gain as u8));
            let mut read = 0;
            for code in &section.code {
                self.note(&section.text[read..code.start], in_prose);
                block = block.saturating_add(1);
                self.note(&section.text[code.clone()], |term| {
                    term.points = term.points.saturating_add(u16::from(term.block != block));
                    term.block = block;
                });
                read = code.end;
            }
            self.note(&section.text[read..], in_prose);
        }
        let bytes = sections.iter().map(|section| section.text.len()).sum();
        let weighed = |number: u32| number * WEIGHTS + take(&mut self.occurrences[number as usize]).weight(bytes);
        self.pages.push((page, self.on_page.drain(..).map(weighed).collect()));
        if self.vocabulary.terms.len() >= BATCH_TERMS {
            self.end_batch();
        }
    }

    /// Calls `occur` for each term of `text`.
    fn note(&mut self, text: &str, occur: impl Fn(&mut Occurrences)) {
        self.piece.set(text);
        self.piece.each_term(
            #[inline(always)]
            |place| {
                let number = self.vocabulary.number(&self.piece, place);
                if number as usize == self.occurrences.len() {
                    self.occurrences.push(Occurrences::default());
                }
                let term = &mut self.occurrences[number as usize];
                // No processor can predict whether a term is new to the page, so this does without an `if`.
                let length = self.on_page.len() + usize::from(!term.is_on_page);
                self.on_page.push(number);
                self.on_page.truncate(length);
                term.is_on_page = true;
                occur(term);
            },
        );
    }

    fn end_batch(&mut self) {
        self.batches.push(Batch::new(&self.vocabulary.terms, &take(&mut self.pages)));
        self.vocabulary.clear();
    }

    pub fn into_batches(mut self) -> Vec<Batch> {
        self.end_batch();
        self.batches
    }
}
