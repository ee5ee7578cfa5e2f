//! The signs with which a line of reStructuredText starts a list item, a title or a table.

use std::sync::LazyLock;

use regex::Regex;

use crate::page::scan::line::{self, Line};

/// A title that comes later than this is no longer the name of its page.
const LINES_BEFORE_TITLE: usize = 200;

/// Items of one kind that follow each other make one list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    Bullets(char),
    Numbers,
    Fields,
    Options,
    Definitions,
}

/// The list item that the first of `lines` starts, and the length of its marker.
pub fn item(lines: &[Line]) -> Option<(List, usize)> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let number = "(?:[0-9]+|[a-zA-Z#]|[ivxlcdm]+|[IVXLCDM]+)";
        Regex::new(&format!(r"^(?:\({number}\)|{number}[.)])(?:[ \t]|$)")).unwrap()
    });
    static OPTION: LazyLock<Regex> = LazyLock::new(|| {
        let argument = "(?:[a-zA-Z][a-zA-Z0-9_-]*|<[^<>]+>)";
        let option =
            format!("(?:[-+][a-zA-Z0-9](?: ?{argument})?|(?:--|/)[a-zA-Z0-9][a-zA-Z0-9_-]*(?:[ =]{argument})?)");
        Regex::new(&format!("^{option}(?:, {option})*(?:  |\t|$)")).unwrap()
    });
    let text = lines[0].text();
    let first = text.chars().next()?;
    if "-+*•‣⁃".contains(first) && ends_word(&text[first.len_utf8()..]) {
        return Some((List::Bullets(first), first.len_utf8()));
    }
    if let Some((name, _)) = field(text) {
        return Some((List::Fields, name.len() + 2));
    }
    // `A. Smith wrote` is a paragraph if its next line is neither indented nor another item.
    if text.bytes().take(12).any(|byte| matches!(byte, b'.' | b')'))
        && let Some(number) = NUMBER.find(text)
        && lines.get(1).is_none_or(|next| next.is_blank() || next.indent > 0 || NUMBER.is_match(next.text()))
    {
        return Some((List::Numbers, number.end()));
    }
    let option = "-+/".contains(first).then(|| OPTION.find(text))??;
    let is_described = option.end() < text.len() || lines.get(1).is_some_and(|next| next.indent > 0);
    is_described.then_some((List::Options, option.end()))
}

/// The name and the value of `:name: value`.
pub fn field(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(':').filter(|rest| !rest.starts_with([':', ' ']))?;
    let (end, _) =
        rest.match_indices(':').find(|(at, _)| ends_word(&rest[at + 1..]) || rest[at + 1..].starts_with('`'))?;
    let (name, value) = (&rest[..end], &rest[end + 1..]);
    (!name.ends_with(' ') && ends_word(value)).then_some((name, value.trim()))
}

/// Whether `text` starts with `sign` as a word of its own.
pub fn starts_with(text: &str, sign: &str) -> bool {
    text.strip_prefix(sign).is_some_and(ends_word)
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t'])
}

/// The character of a line that only repeats one, as below a title.
pub fn adornment(line: &Line) -> Option<char> {
    let text = line.text();
    text.chars()
        .next()
        .filter(|&sign| line.indent == 0 && sign.is_ascii_punctuation() && text.chars().all(|c| c == sign))
}

/// The style of the title that `lines` start with, and how many lines it takes.
pub fn title(lines: &[Line]) -> Option<((char, bool), usize)> {
    let covers = |rule: &Line, title: &Line| rule.text().len() >= title.text().chars().count().min(4);
    match lines {
        [over, title, under, ..]
            if let Some(sign) = adornment(over)
                && !title.is_blank()
                && under.text() == over.text()
                && covers(over, title) =>
        {
            Some(((sign, true), 3))
        }
        [title, under, ..] if covers(under, title) => Some(((adornment(under)?, false), 2)),
        _ => None,
    }
}

pub fn is_grid_border(text: &str) -> bool {
    text.len() >= 5 && text.starts_with("+-") && text.ends_with("-+") && text.bytes().all(|byte| b"+-".contains(&byte))
}

/// How many lines the simple table takes that `lines` start with.
pub fn simple_table(lines: &[Line]) -> Option<usize> {
    let is_border = |line: &Line| {
        line.indent == 0 && line.text().starts_with('=') && line.text().bytes().all(|byte| b"= ".contains(&byte))
    };
    if !is_border(&lines[0]) || !lines[0].text().contains(' ') {
        return None;
    }
    let mut borders = (1..lines.len()).filter(|&index| is_border(&lines[index]));
    let first = borders.next()?;
    let is_last = lines.get(first + 1).is_none_or(Line::is_blank);
    Some(if is_last { first } else { borders.next().unwrap_or(first) } + 1)
}

/// Whether a paragraph with this last line announces a literal block.
pub fn announces_code(text: &str) -> bool {
    text.strip_suffix("::").is_some_and(|before| (before.len() - before.trim_end_matches('\\').len()) % 2 == 0)
}

/// The text of a page's first title.
pub fn first_title(page: &str) -> Option<String> {
    let lines: Vec<Line> = line::lines(page, 0, 8).take(LINES_BEFORE_TITLE).collect();
    let at = |index: usize| title(&lines[index..]).map(|(_, length)| lines[index + length - 2].text());
    (0..lines.len()).filter_map(at).find(|title| !title.is_empty()).map(|title| title.replace('`', ""))
}
