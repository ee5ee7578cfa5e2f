//! The regular expressions that find values in a line, with names for the parts that they share.

use std::ops::Range;

use regex::Regex;

const PARTS: [(&str, &str); 6] = [
    ("NUMBER", r"[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?"),
    ("MONTH", "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"),
    ("DAY", "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?"),
    ("CLOCK", r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[AP]M\b)?"),
    ("ZONE", r"(?: +(?:UTC|[A-Z]{1,3}T)\b| ?[-+][0-9]{2}:?[0-9]{2}|Z)?"),
    (r"\b", r"(?-u:\b)"),
];

pub fn compile(patterns: &[&str]) -> Vec<Regex> {
    let fill =
        |pattern: &str| PARTS.iter().fold(pattern.to_owned(), |pattern, (name, part)| pattern.replace(name, part));
    patterns.iter().map(|pattern| Regex::new(&fill(pattern)).unwrap()).collect()
}

/// The span of each match. If the pattern has groups, it is that of the first which took part.
pub fn found<'a>(pattern: &'a Regex, line: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    pattern
        .captures_iter(line)
        .filter_map(|groups| Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range()))
}

/// Whether the span is part of a name, as in `python/3.9s` or `model-7C`, and so is not a measurement.
pub fn is_in_a_name(line: &str, span: &Range<usize>) -> bool {
    line[..span.start].strip_suffix(['/', '-', '.']).is_some_and(|before| before.ends_with(char::is_alphanumeric))
}
