//! Finds a description and a home page in a modulefile's `whatis` lines.

use crate::names::is_in;

/// EasyBuild's descriptions run to pages. A table has room for a few lines.
const LONGEST_DESCRIPTION: usize = 240;
/// The keys of lines that say something else, in lower case and without spaces.
const OTHER_KEYS: &str = "name version category keyword keywords url homepage website target extensions license \
    licence compiler configureoptions compatiblemodules";

/// The first value of one of the `keys`, which are in lower case.
fn value<'a>(lines: &[&'a str], keys: &str) -> Option<&'a str> {
    lines.iter().find_map(|line| {
        let (key, value) = line.split_once(':')?;
        is_in(keys, &key.replace(' ', "").to_lowercase()).then(|| value.trim()).filter(|value| !value.is_empty())
    })
}

/// The line that says `Description:`, or else the first that has no known key.
pub fn description<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let is_prose = |line: &&str| {
        !line.trim().is_empty() && !line.trim_end().ends_with(':') && value(&[line], OTHER_KEYS).is_none()
    };
    value(lines, "description shortdescription").or_else(|| lines.iter().copied().find(is_prose))
}

pub fn home_page<'a>(lines: &[&'a str]) -> Option<&'a str> {
    let urls = lines.iter().filter_map(|line| value(&[line], "url homepage website")?.split_whitespace().next());
    urls.into_iter().find(|url| is_web_address(url))
}

/// Whether `url` can be a link as it stands, in any markup.
pub fn is_web_address(url: &str) -> bool {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")).unwrap_or_default();
    !rest.is_empty() && rest.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._~:/?#@!&+,;=%".contains(letter))
}

/// Puts `text` on one line, and cuts a long one after a sentence or a word.
pub fn shortened(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let start = &line[..line.floor_char_boundary(LONGEST_DESCRIPTION)];
    match (start.rfind(". ").filter(|end| *end > LONGEST_DESCRIPTION / 4), start.rsplit_once(' ')) {
        _ if start == line => line,
        (Some(end), _) => start[..=end].to_owned(),
        (None, words) => format!("{} …", words.map_or(start, |(words, _)| words)),
    }
}
