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
    /// The terms of the page that is being read, and how each occurs on it.
    on_page: Vec<Occurrences>,
    /// How many terms all earlier pages had. A term's `last_met` counts on from this, so it need not be reset.
    earlier: u32,
    /// Each page's number and terms. A term is stored as its number times [`WEIGHTS`], plus its weight.
    pub pages: Vec<(u32, Vec<u32>)>,
}

#[derive(Clone, Copy, Default)]
struct Occurrences {
    number: u32,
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
        self.earlier += self.on_page.len() as u32;
        self.pages
            .push((page, self.on_page.drain(..).map(|term| term.number * WEIGHTS + term.weight(bytes)).collect()));
    }

    /// Calls `occur` for each term of `text`.
    fn note(&mut self, text: &str, occur: impl Fn(&mut Occurrences)) {
        let text = text.to_lowercase();
        each_term(&text, |place| {
            self.vocabulary.with(&text, place, |known| {
                if known.last_met <= self.earlier {
                    self.on_page.push(Occurrences { number: known.number, ..Occurrences::default() });
                    known.last_met = self.earlier + self.on_page.len() as u32;
                }
                occur(&mut self.on_page[(known.last_met - self.earlier - 1) as usize]);
            });
        });
    }

    pub fn into_entries(self) -> Vec<Entry> {
        let terms = self.vocabulary.into_terms();
        let mut counts = vec![0_u32; terms.len()];
        for term in self.pages.iter().flat_map(|(_, terms)| terms) {
            counts[(term / WEIGHTS) as usize] += 1;
        }
        let postings = counts.into_iter().map(|count| Vec::with_capacity(count as usize));
        let mut entries: Vec<Entry> = terms.into_iter().zip(postings).collect();
        for (page, terms) in self.pages {
            for term in terms {
                entries[(term / WEIGHTS) as usize].1.push(page * WEIGHTS + term % WEIGHTS);
            }
        }
        entries
    }
}
