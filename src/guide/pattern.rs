//! Compiles the regular expressions in a step's options.

use regex::{Regex, RegexBuilder};

/// Compiles a user's regular expression. `^` and `$` match at the start and the end of each line.
pub(super) fn pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).build().map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("`{text}` is not a regular expression: {cause}")
    })
}
