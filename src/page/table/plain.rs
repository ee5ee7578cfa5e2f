//! What a reader sees of the mark-up in a cell.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Both kinds of mark-up have these. Stars and daggers after a word mark a footnote.
const SHARED: &str = r"(?<mark>(?:\\\*)+(?<after>\s|$))|\\(?<escaped>[[:punct:]†‡•‣⁃])|[`*\[\]†‡]";

static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    let hidden = r"<!--.*?-->|\{/\*.*?\*/\}|\{:[^{}]*\}|\{ *[.#][^{}]*\}|</?(?:code|a)(?: [^<>]*)?>";
    let link = r"\]\([^)]*\)|\]\[[^\]]*\]|\[\^[^\]]*\]";
    let code = r"\{\w+\}`(?<role>[^`]*)`|``(?<literal>.+?)``|`(?<code>[^`]+)`";
    let space = r"(?<space><sup>.*?</sup>|</?[A-Za-z_#][^<>]*>|\\(?:\s|$))";
    Regex::new(&format!(r"{hidden}|{link}|{code}|{space}|&(?<entity>#[0-9]+;?|#?\w+;)|{SHARED}")).unwrap()
});

static RST: LazyLock<Regex> = LazyLock::new(|| {
    let hidden = r"\[[#0-9*]\w*\]_|(?:\s<(?:\\.|[^<>\\])*>)?`_*|:\w+:`|\\(?:\s|$)";
    Regex::new(&format!(r"``(?<literal>.+?)``|{hidden}|(?<space><br ?/?>)|{SHARED}|\\(?<letter>\w)")).unwrap()
});

pub fn of(text: &str, is_rst: bool) -> String {
    let shown = |found: &Captures| {
        let group = |name| found.name(name).map(|group| group.as_str());
        if let Some(mark) = found.name("mark") {
            let follows_word = text[..mark.start()].ends_with(|c: char| !c.is_whitespace());
            if follows_word { found["after"].to_owned() } else { mark.as_str().replace('\\', "") }
        } else if let Some(name) = group("entity") {
            entity(name.trim_end_matches(';')).map_or_else(|| found[0].to_owned(), String::from)
        } else if let Some(role) = group("role") {
            role.split(" <").next().unwrap_or(role).to_owned()
        } else if group("space").is_some() {
            " ".to_owned()
        } else {
            ["literal", "code", "escaped", "letter"].into_iter().find_map(group).unwrap_or_default().to_owned()
        }
    };
    let shown = if is_rst { &RST } else { &MARKDOWN }.replace_all(text, shown).replace('\u{2060}', "");
    shown.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn entity(name: &str) -> Option<char> {
    let Some(number) = name.strip_prefix('#') else {
        let names = "amp lt gt quot apos nbsp thinsp times ndash mdash le ge".split(' ');
        return names.zip("&<>\"'  ×–—≤≥".chars()).find(|(known, _)| *known == name).map(|(_, sign)| sign);
    };
    let code = number.strip_prefix(['x', 'X']).map_or_else(|| number.parse(), |digits| u32::from_str_radix(digits, 16));
    char::from_u32(code.ok()?)
}
