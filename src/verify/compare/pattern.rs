//! One live line, with gaps where its values change from run to run.

use std::ops::Range;

enum Part {
    Text(String),
    /// A gap for at least one word, and at most this many.
    Words(usize),
    /// A time of whole minutes. If the page also shows whole minutes, it is a limit and must be equal. Otherwise it is
    /// a measurement that happens to be round.
    Round(String),
    /// What a guide's own `volatile` matched: any text, or none.
    Anything,
}

pub struct Pattern {
    parts: Vec<Part>,
}

impl Pattern {
    /// `values` are the spans that runbook knows to change, and `masked` those that the guide says do.
    pub fn new(line: &str, values: Vec<Range<usize>>, masked: Vec<Range<usize>>) -> Self {
        let values = values.into_iter().filter(|span| !line[span.clone()].trim().is_empty()).map(|span| (span, false));
        let mut gaps: Vec<_> =
            values.chain(masked.into_iter().filter(|span| !span.is_empty()).map(|span| (span, true))).collect();
        gaps.sort_by_key(|(span, _)| span.start);
        gaps.dedup_by(|(next, next_is_masked), (span, is_masked)| {
            let touches = next.start <= span.end;
            if touches {
                (span.end, *is_masked) = (span.end.max(next.end), *is_masked || *next_is_masked);
            }
            touches
        });
        let (mut parts, mut done) = (Vec::new(), 0);
        for (span, is_masked) in gaps {
            parts.push(Part::Text(squeeze(&line[done..span.start])));
            done = span.end;
            parts.push(match &line[span] {
                _ if is_masked => Part::Anything,
                time if is_round(time) => Part::Round(time.to_owned()),
                value => Part::Words(value.split_whitespace().count()),
            });
        }
        parts.push(Part::Text(squeeze(&line[done..])));
        Self { parts }
    }

    pub fn matches(&self, shown: &str) -> bool {
        let shown = squeeze(shown);
        // Every place in the page's line that the parts so far can reach.
        let mut reached = vec![0];
        for part in &self.parts {
            let starts = reached.iter().map(|at| at + usize::from(shown[*at..].starts_with(' ')));
            reached = match part {
                Part::Text(text) => {
                    starts.filter(|at| shown[*at..].starts_with(text)).map(|at| at + text.len()).collect()
                }
                Part::Words(most) => {
                    starts.flat_map(|at| ends_of_words(&shown[at..], *most).map(move |end| at + end)).collect()
                }
                Part::Round(time) => {
                    let ends = starts.flat_map(|at| ends_of_words(&shown[at..], 1).map(move |end| (at, at + end)));
                    ends.filter(|(at, end)| shown[*at..*end] == **time || !is_round(&shown[*at..*end]))
                        .map(|(_, end)| end)
                        .collect()
                }
                Part::Anything => starts
                    .min()
                    .into_iter()
                    .flat_map(|at| at..=shown.len())
                    .filter(|at| shown.is_char_boundary(*at))
                    .collect(),
            };
            reached.sort_unstable();
            reached.dedup();
        }
        reached.contains(&shown.len())
    }
}

fn is_round(time: &str) -> bool {
    let is_clock = time.matches(':').count() == 2 && time.chars().all(|c| c.is_ascii_digit() || c == ':' || c == '-');
    is_clock && time.ends_with(":00") && time.contains(|c| ('1'..='9').contains(&c))
        || ["infinite", "UNLIMITED"].contains(&time)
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
