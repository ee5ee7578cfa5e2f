//! What a step's options say about comparing its output.

use regex::Regex;

#[derive(Clone, Copy, Default)]
pub struct Rules<'a> {
    pub unordered: bool,
    pub exact: bool,
    /// The command starts something in the background.
    pub backgrounds: bool,
    /// The step's `volatile` patterns.
    pub volatile: &'a [Regex],
    /// This run's hosts, user and job ids.
    pub words: &'a [String],
}
