//! The words that a `fact` ties to a cluster: where they stand, and whether others mean the same.

use std::ops::Range;

use super::units;

/// A place among several texts, which are a paragraph or the cells of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub text: usize,
    pub bytes: Range<usize>,
}

/// `30 minutes` is not in `130 minutes`, nor `5` in `2.5`. A line may break between the words. Comments do not count.
pub fn occurrences(texts: &[impl AsRef<str>], words: &str) -> Vec<Occurrence> {
    let words = Vec::from_iter(words.split_whitespace());
    let Some(first) = words.first() else { return Vec::new() };
    let mut found = Vec::new();
    for (number, text) in texts.iter().map(AsRef::as_ref).enumerate() {
        let whole = |(start, _): (usize, &str)| {
            let mut rest = &text[start + first.len()..];
            for word in &words[1..] {
                let mut next = rest.trim_start();
                if rest[..rest.len() - next.len()].contains(['\n', '\r']) {
                    next = next.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
                }
                rest = next.strip_prefix(word).filter(|_| next.len() < rest.len())?;
            }
            let is_apart = !goes_on(text[..start].chars().rev()) && !goes_on(rest.chars());
            (is_apart && !is_in_comment(&text[..start])).then(|| start..text.len() - rest.len())
        };
        found.extend(text.match_indices(first).filter_map(whole).map(|bytes| Occurrence { text: number, bytes }));
    }
    found
}

fn goes_on(mut beside: impl Iterator<Item = char>) -> bool {
    match beside.next() {
        Some('.' | ',' | ':') => beside.next().is_some_and(|next| next.is_ascii_digit()),
        next => next.is_some_and(char::is_alphanumeric),
    }
}

fn is_in_comment(before: &str) -> bool {
    [("<!--", "-->"), ("{/*", "*/}")].iter().any(|(open, close)| before.rfind(open) > before.rfind(close))
}

/// Whether a command's output says what the page says, perhaps in other units.
pub fn same_words(page: &str, output: &str) -> bool {
    let is_figure = |text: &str| text.split_whitespace().count() <= 2;
    let [sizes, times] = [units::mebibytes, units::seconds].map(|read| {
        let [one, other] = [page, output].map(|text| if is_figure(text) { read(text, "") } else { Vec::new() });
        !one.is_empty() && one == other
    });
    let has_size = [page, output].iter().all(|text| text.trim_end_matches(['B', 'b', 'i']).ends_with(['M', 'G', 'T']));
    let number = |text: &str| text.replace(',', "").parse::<u64>().ok();
    page.split_whitespace().eq(output.split_whitespace())
        || if has_size { sizes } else { times }
        || number(page).is_some_and(|count| Some(count) == number(output))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_whole_and_across_lines() {
        let text = "> 130 minutes, 1.30 minutes, <!-- 30 minutes --> or 30\n> minutes.";
        let found = occurrences(&[text], "30 minutes");
        assert_eq!(Vec::from_iter(found.into_iter().map(|found| &text[found.bytes])), ["30\n> minutes"]);
    }

    #[test]
    fn other_units_mean_the_same() {
        for (page, output) in [("1 TB", "1024G"), ("2 days", "48:00:00"), ("1,000", "1000"), ("a  b", "a b")] {
            assert!(same_words(page, output), "{page}");
        }
        for (page, output) in
            [("1 TB", "1000G"), ("60 m", "1 M"), ("1.10", "1.1"), ("5 GB soft", "5 GB hard"), ("5 GB", "5 GB/s")]
        {
            assert!(!same_words(page, output), "{page}");
        }
    }
}
