//! One live line, with gaps where its values change from run to run.

use std::ops::Range;

enum Part {
    Text(String),
    /// From one word to this many.
    Words(usize),
}

pub struct Pattern {
    parts: Vec<Part>,
}

impl Pattern {
    pub fn new(line: &str, mut gaps: Vec<Range<usize>>) -> Self {
        gaps.sort_by_key(|gap| gap.start);
        gaps.dedup_by(|next, gap| (next.start <= gap.end).then(|| gap.end = gap.end.max(next.end)).is_some());
        let (mut parts, mut done) = (Vec::new(), 0);
        for gap in gaps.into_iter().filter(|gap| !line[gap.clone()].trim().is_empty()) {
            parts.push(Part::Text(squeeze(&line[done..gap.start])));
            parts.push(Part::Words(line[gap.clone()].split_whitespace().count()));
            done = gap.end;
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
            };
            reached.sort_unstable();
            reached.dedup();
        }
        reached.contains(&shown.len())
    }
}

fn ends_of_words(text: &str, most: usize) -> impl Iterator<Item = usize> {
    let limit = text.match_indices(' ').nth(most - 1).map_or(text.len(), |(space, _)| space);
    text[..limit].char_indices().map(|(start, c)| start + c.len_utf8())
}

/// One space between words, and rules such as `------` of one length, since both follow the width of a column.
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
