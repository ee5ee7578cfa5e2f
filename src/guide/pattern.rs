//! Compiles the regular expressions in a step's options.

use regex::{Regex, RegexBuilder};

/// A user's regular expression, in which `^` and `$` are the ends of a line.
pub(super) fn pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{text}` is not a regular expression: {cause}")
    })
}
