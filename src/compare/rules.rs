//! What a step's options say about comparing its output.

use jiff::Timestamp;
use regex::Regex;

use super::names::Names;

#[derive(Clone, Copy, Default)]
pub struct Rules<'a> {
    pub unordered: bool,
    pub exact: bool,
    /// The command starts something in the background.
    pub backgrounds: bool,
    /// The step's `volatile` patterns.
    pub volatile: &'a [Regex],
    /// This run's hosts, user and job ids.
    pub names: Option<&'a Names>,
    pub now: Timestamp,
}
