//! The names that a page defines. Too many do no harm, so they are read from all of its text.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use percent_encoding::percent_decode_str;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::nearest;

#[derive(Debug, Default)]
pub struct Names {
    /// What `ref` can name, from any page.
    pub labels: BTreeSet<String>,
    pub titles: BTreeSet<String>,
    /// The names of links, and of places that only this page can name.
    pub targets: BTreeSet<String>,
    /// The ids that raw HTML gives, decoded as a link to them is.
    ids: BTreeSet<String>,
    /// The page shows a file of raw HTML, which may have any id.
    pub has_unknown_ids: bool,
    anchors: OnceLock<BTreeSet<String>>,
}

/// The known name that `wrong` is a misspelling of. A site may have thousands of names, and of wrong links.
pub fn similar<'n>(wrong: &str, known: impl IntoIterator<Item = &'n String>) -> Option<&'n str> {
    const MOST_COMPARED: usize = 100;
    let (start, end) = (wrong.as_bytes().first_chunk::<2>(), wrong.as_bytes().last_chunk::<2>());
    let is_close = |name: &&String| {
        name.len().abs_diff(wrong.len()) <= 3
            && (name.as_bytes().first_chunk() == start || name.as_bytes().last_chunk() == end)
    };
    nearest(wrong, known.into_iter().filter(is_close).take(MOST_COMPARED).map(String::as_str))
}

/// Sphinx compares names without their case, and with any white space as one space.
pub fn normal(name: &str) -> String {
    Vec::from_iter(name.split_whitespace()).join(" ").replace('\\', "").to_lowercase()
}

impl Names {
    pub fn of(text: &str) -> Self {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let forms = [
                r"\.\. +_`([^`]+)`:",
                r"\.\. +_((?:[^:\\\r\n]|\\.|:[^\s])+):",
                r"\(([^()\r\n]+)\)=",
                r"(?mR)^[ \t]*:?(?:name|label): +(.+)",
                r"\{[^{}\r\n]*#([^\s{}]+)[^{}\r\n]*\}",
            ];
            Regex::new(&forms.join("|")).unwrap()
        });
        static TARGET: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^|[\s(])_`([^`]+)`|`([^`<]+)<[^`<>]+>`_|\.\. +\[#?([^\]\s]+)\]|contents:: +([^\r\n]+)")
                .unwrap()
        });
        static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\s(?:id|name) *= *["']?([^"'<>\r\n]+)"#).unwrap());
        static RAW_FILE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"raw(?:::|\}) +html\s+:(?:file|url):").unwrap());
        let all = |pattern: &Regex| -> Vec<&str> {
            pattern
                .captures_iter(text)
                .filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
                .collect()
        };
        let normals = |names: Vec<&str>| names.into_iter().map(|name| normal(name.trim_matches(['"', '\'']))).collect();
        Self {
            labels: normals(all(&LABEL)),
            targets: normals(all(&TARGET)),
            titles: titles(text).flat_map(|title| [normal(title), normal(&shown(title))]).collect(),
            ids: all(&ID).into_iter().map(|id| percent_decode_str(id).decode_utf8_lossy().into_owned()).collect(),
            has_unknown_ids: RAW_FILE.is_match(text),
            anchors: OnceLock::new(),
        }
    }

    /// What a URL can name after its `#`.
    pub fn anchors(&self) -> &BTreeSet<String> {
        let named = self.labels.iter().chain(&self.titles).chain(&self.targets).map(|name| id_of(name));
        self.anchors.get_or_init(|| named.chain(self.ids.iter().cloned()).collect())
    }

    /// What MyST also takes after a `#`, in a link to a page's source.
    pub fn slugs(&self) -> impl Iterator<Item = String> {
        let slug =
            |title: &String| title.replace(|c: char| !c.is_alphanumeric() && !"_- ".contains(c), "").replace(' ', "-");
        self.titles.iter().map(slug).chain(self.labels.iter().cloned())
    }
}

fn titles(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split(['\n', '\r']).map(str::trim);
    let is_rule = |line: &str| {
        line.len() > 1 && line.starts_with(|c: char| c.is_ascii_punctuation() && line.chars().all(|next| next == c))
    };
    let filled = lines.clone().filter(|line| !line.is_empty());
    let underlined = filled.clone().zip(filled.skip(1)).filter(move |(_, next)| is_rule(next)).map(|(title, _)| title);
    underlined.chain(lines.filter(|line| line.starts_with('#')).map(|line| line.trim_matches('#')))
}

/// A title without its mark-up.
fn shown(title: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\]\([^()]*\)| ?<[^<>]*>`_*|<[^<>]*>|:[a-z]+:`|\{[^{}]*\}|`_*|[*\[]").unwrap());
    MARKUP.replace_all(title, "").into_owned()
}

/// The id that docutils makes of a name.
fn id_of(name: &str) -> String {
    let spelt = [('ø', "o"), ('æ', "ae"), ('œ', "oe"), ('ß', "sz"), ('ł', "l"), ('đ', "d")];
    let name = spelt.iter().fold(name.to_owned(), |name, (letter, plain)| name.replace(*letter, plain));
    let ascii: String = name.nfkd().filter(char::is_ascii).collect();
    let words = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_owned()
}
