//! Counts the terms of pages, and gives each term a weight on each page.

use compact_str::CompactString;

use super::terms::each_term;
use super::vocabulary::Vocabulary;
use crate::site::text::Section;

/// Every weight is below this. A *posting* is a page's number times this, plus a term's weight on that page.
pub const WEIGHTS: u32 = 32;
/// What a term's weight gains by standing in a short heading, and in the page's title.
pub const IN_HEADING: u32 = 6;
pub const IN_TITLE: u32 = 14;

/// A term and its postings.
pub type Entry = (CompactString, Vec<u32>);

/// The terms of the pages that one thread has read.
#[derive(Default)]
pub struct Counter {
    vocabulary: Vocabulary,
    /// How each term, by its number, occurs on the page that is being read.
    occurrences: Vec<Occurrences>,
    /// The numbers of the terms on that page.
    found: Vec<u32>,
    /// Each page's number and terms. A term is stored as its number times [`WEIGHTS`], plus its weight.
    pub pages: Vec<(u32, Vec<u32>)>,
}

#[derive(Clone, Copy, Default)]
struct Occurrences {
    /// Two for each use in prose, and one for each code block that has the term. So a page that explains a command
    /// outranks one whose scripts only repeat it.
    points: u16,
    /// The number of the last code block that had the term, from 1.
    block: u16,
    /// What its best heading adds to its weight.
    of_heading: u8,
    in_title: bool,
    is_found: bool,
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
        let weighted = |term: u32| term * WEIGHTS + std::mem::take(&mut self.occurrences[term as usize]).weight(bytes);
        self.pages.push((page, self.found.drain(..).map(weighted).collect()));
    }

    /// Calls `occur` for each term of `text`.
    fn note(&mut self, text: &str, occur: impl Fn(&mut Occurrences)) {
        let text = text.to_lowercase();
        each_term(&text, |place| {
            let number = self.vocabulary.number(&text, place);
            if number as usize == self.occurrences.len() {
                self.occurrences.push(Occurrences::default());
            }
            let occurrences = &mut self.occurrences[number as usize];
            if !std::mem::replace(&mut occurrences.is_found, true) {
                self.found.push(number);
            }
            occur(occurrences);
        });
    }

    pub fn into_entries(self) -> Vec<Entry> {
        let mut counts = vec![0; self.vocabulary.terms.len()];
        for term in self.pages.iter().flat_map(|(_, terms)| terms) {
            counts[(term / WEIGHTS) as usize] += 1;
        }
        let mut entries: Vec<Entry> =
            self.vocabulary.terms.into_iter().zip(counts.into_iter().map(Vec::with_capacity)).collect();
        for (page, terms) in self.pages {
            for term in terms {
                entries[(term / WEIGHTS) as usize].1.push(page * WEIGHTS + term % WEIGHTS);
            }
        }
        entries
    }
}
