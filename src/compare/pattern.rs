//! One live line, with gaps where its values change from run to run.

use std::ops::Range;

use super::names::Kind;
use super::round::{is_round_figure, is_round_time};

/// What the page may show in place of a changing value. Where two gaps touch, the later kind here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// One word. [`super::names`] says whether the words of all lines fit together.
    Name(Kind),
    /// Like [`Self::Value`], but any two round figures must be equal.
    Figure,
    /// At least one word, and no more than the live value has. Two times of whole minutes must be equal, because they
    /// are limits.
    Value,
    /// Any text, or none.
    Anything,
}

enum Part {
    Text(String),
    /// The text is the live value.
    Gap(Gap, String),
}

pub struct Pattern {
    parts: Vec<Part>,
}

impl Pattern {
    pub fn new(line: &str, mut gaps: Vec<(Range<usize>, Gap)>) -> Self {
        gaps.retain(
            |(span, gap)| if *gap == Gap::Anything { !span.is_empty() } else { !line[span.clone()].trim().is_empty() },
        );
        gaps.sort_by_key(|(span, _)| span.start);
        gaps.dedup_by(|(next, next_gap), (span, gap)| {
            let touches = next.start <= span.end;
            if touches {
                (span.end, *gap) = (span.end.max(next.end), *gap.max(next_gap));
            }
            touches
        });
        let (mut parts, mut done) = (Vec::new(), 0);
        for (span, gap) in gaps {
            parts.extend([Part::Text(squeeze(&line[done..span.start])), Part::Gap(gap, squeeze(&line[span.clone()]))]);
            done = span.end;
        }
        parts.push(Part::Text(squeeze(&line[done..])));
        Self { parts }
    }

    /// The line without its changing values.
    pub fn rest(&self) -> String {
        self.parts.iter().map(|part| if let Part::Text(text) = part { text } else { "\0" }).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = (Kind, String)> {
        self.parts.iter().filter_map(|part| match part {
            Part::Gap(Gap::Name(kind), name) => Some((*kind, name.clone())),
            _ => None,
        })
    }

    /// If a line of the page matches, returns what it has in place of each of the [`Self::names`].
    pub fn matches(&self, shown: &str) -> Option<Vec<(Kind, String)>> {
        let shown = squeeze(shown);
        let after_space = |at: usize| at + usize::from(shown[at..].starts_with(' '));
        // For each part, every place in the page's line at which it can start.
        let (mut starts, mut reached) = (Vec::new(), vec![0]);
        for part in &self.parts {
            let first_only = if matches!(part, Part::Gap(Gap::Anything, _)) { 1 } else { reached.len() };
            let mut ends: Vec<usize> =
                reached[..first_only].iter().flat_map(|at| part.ends(&shown, after_space(*at))).collect();
            ends.sort_unstable();
            ends.dedup();
            ends.first()?;
            starts.push(std::mem::replace(&mut reached, ends));
        }
        let (mut end, mut names) = (reached.last().copied().filter(|end| *end == shown.len())?, Vec::new());
        for (part, starts) in self.parts.iter().zip(starts).rev() {
            let start = starts.into_iter().rfind(|at| part.ends(&shown, after_space(*at)).contains(&end))?;
            if let Part::Gap(Gap::Name(kind), _) = part {
                names.insert(0, (*kind, shown[after_space(start)..end].to_owned()));
            }
            end = start;
        }
        Some(names)
    }
}

impl Part {
    /// Every place in `shown` at which this part can end, if it starts `at` this one.
    fn ends(&self, shown: &str, at: usize) -> Vec<usize> {
        let rest = &shown[at..];
        match self {
            Self::Text(text) => Vec::from_iter(rest.starts_with(text).then_some(at + text.len())),
            Self::Gap(Gap::Anything, _) => (at..=shown.len()).filter(|end| shown.is_char_boundary(*end)).collect(),
            Self::Gap(gap, value) => {
                let is_round = if *gap == Gap::Figure { is_round_figure } else { is_round_time };
                let is_fixed = is_round(value);
                let fits = |end: &usize| {
                    let (text, after) = rest.split_at(*end);
                    // Only a whole word can be told from another, or be seen to be round.
                    let cuts_a_word = text.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
                    let is_whole = !cuts_a_word || !is_fixed && !matches!(gap, Gap::Name(_));
                    is_whole && (!is_fixed || text == value || !is_round(text))
                };
                ends_of_words(rest, value.split(' ').count()).filter(fits).map(|end| at + end).collect()
            }
        }
    }
}

fn ends_of_words(text: &str, most: usize) -> impl Iterator<Item = usize> {
    let limit = text.match_indices(' ').nth(most - 1).map_or(text.len(), |(space, _)| space);
    text[..limit].char_indices().map(|(start, c)| start + c.len_utf8())
}

/// Shortens each run of spaces to one, and each rule such as `------` to three characters. Both vary with the width of
/// a column.
fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        squeezed.extend((!squeezed.is_empty()).then_some(' '));
        for c in word.chars() {
            if !(c == '-' && squeezed.ends_with("---") || c == '=' && squeezed.ends_with("===")) {
                squeezed.push(c);
            }
        }
    }
    squeezed
}
