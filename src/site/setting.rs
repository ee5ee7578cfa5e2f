//! Finds a setting in its file again, so that a warning can point at it. Settings do not keep their places, because few
//! ever need one.

use super::url;
use crate::config::{Config, FILE_NAME};
use crate::diagnostic::Diagnostic;
use crate::markdown::Source;

/// A setting's link to a place in a page. It can be checked only when that page has been rendered.
pub struct SettingLink {
    pub written: String,
    pub page: usize,
    pub anchor: String,
}

impl SettingLink {
    /// `None` if `written` leads to the top of the page.
    pub fn new(written: &str, page: usize) -> Option<Self> {
        Some(Self { written: written.to_owned(), page, anchor: url::anchor(written)? })
    }
}

pub enum Written<'a> {
    Key(&'a str),
    Value(&'a str),
}

pub fn warning(config: &Config, message: String, written: &Written) -> Diagnostic {
    let (Written::Key(text) | Written::Value(text)) = *written;
    let find = |source: Source| {
        let is_whole = |&at: &usize| {
            let after = &source.text[at + text.len()..];
            let is_key = after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=']);
            source.text[..at].ends_with([' ', '"', '\'', '\n', '['])
                && after.chars().next().is_none_or(|next| next.is_whitespace() || "\"':,]}".contains(next))
                && is_key == matches!(written, Written::Key(_))
        };
        let at = source.text.match_indices(text).map(|(at, _)| at).find(is_whole)?;
        Some(source.place(at..at + text.len()))
    };
    let files = [FILE_NAME].into_iter().chain(config.mkdocs_file());
    let place = files.filter_map(|name| Source::read(&config.root, name).ok()).find_map(find);
    Diagnostic { place: place.map(Box::new), ..Diagnostic::warning(message) }
}
