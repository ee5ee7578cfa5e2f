//! The part of a file that the options of `include` and `literalinclude` select.

use std::ops::Range;

use super::directives::Head;
use super::line::{self, Line, least_indent};
use crate::page::FenceLine;
use crate::page::lines::expand_tabs;

const SELECTING: [&str; 12] = [
    "pyobject",
    "start-at",
    "start-after",
    "end-at",
    "end-before",
    "lines",
    "dedent",
    "prepend",
    "append",
    "tab-width",
    "start-line",
    "end-line",
];

/// Whether the directive shows all of its file, as it is.
pub fn is_whole(head: &Head) -> bool {
    head.name == "literalinclude" && SELECTING.iter().all(|name| head.option(name).is_none())
}

/// For `include`, whose options count lines from 0 and cut the text in the middle of a line.
pub fn of_page(head: &Head, text: &str) -> Result<Range<usize>, String> {
    let offset_of_line = |name: &str, otherwise: usize| {
        let Some(number) = head.option(name) else { return Ok(otherwise) };
        let number: isize = number.parse().map_err(|_| format!("`{name}` takes a number"))?;
        let lines = || line::lines(text, 0, 8);
        let index = usize::try_from(number).unwrap_or_else(|_| lines().count().saturating_add_signed(number));
        Ok::<_, String>(lines().nth(index).map_or(text.len(), |line| line.span().start))
    };
    let start = offset_of_line("start-line", 0)?;
    let mut part = start..offset_of_line("end-line", text.len())?.max(start);
    if let Some(mark) = head.option("start-after") {
        part.start += text[part.clone()].find(mark).ok_or_else(|| missing(mark))? + mark.len();
    }
    if let Some(mark) = head.option("end-before") {
        part.end = part.start + text[part.clone()].find(mark).ok_or_else(|| missing(mark))?;
    }
    Ok(part)
}

/// For a block of code. `all` are the lines of `text`, which stands at the offset `base`.
pub fn of_code(head: &Head, text: &str, base: usize, all: &[Line], is_rst: bool) -> Result<Vec<FenceLine>, String> {
    let lines = if head.name == "include" {
        let part = of_page(head, text)?;
        line::lines(&text[part.clone()], base + part.start, 8).collect()
    } else {
        selected(head, all)?
    };
    // docutils' own `include` turns tabs into spaces unless it is told not to.
    let tab = head.option("tab-width").or((is_rst && head.name == "include").then_some("8"));
    let tab = tab.and_then(|width| width.parse().ok()).filter(|width| (1..=64).contains(width));
    let common = least_indent(&lines).unwrap_or(0);
    let code = |line: &Line| {
        let mut text = tab.map_or_else(|| line.code_from(0), |tab| expand_tabs(&line.code_from(0), 0, tab));
        match head.option("dedent").map(str::parse) {
            Some(Ok(characters)) => text = text.chars().skip(characters).collect(),
            Some(Err(_)) => text = line.code_from(common),
            None => {}
        }
        FenceLine { text, span: line.span(), included: false }
    };
    let added = |name| {
        head.option(name).map(|text| FenceLine { text: text.to_owned(), span: head.open.clone(), included: true })
    };
    Ok(added("prepend").into_iter().chain(lines.iter().map(code)).chain(added("append")).collect())
}

fn selected<'t>(head: &Head, mut lines: &[Line<'t>]) -> Result<Vec<Line<'t>>, String> {
    let find = |lines: &[Line], mark: &str, from: usize| {
        let found = lines.iter().skip(from).position(|line| line.code_from(0).contains(mark));
        found.map(|index| index + from).ok_or_else(|| missing(mark))
    };
    for name in head.option("pyobject").iter().flat_map(|path| path.split('.')) {
        lines = python_object(lines, name).ok_or_else(|| format!("the file defines no `{name}`"))?;
    }
    if let Some(mark) = head.option("start-at") {
        lines = &lines[find(lines, mark, 0)?..];
    } else if let Some(mark) = head.option("start-after") {
        lines = &lines[find(lines, mark, 0)? + 1..];
    }
    if let Some(mark) = head.option("end-at") {
        lines = &lines[..=find(lines, mark, 0)?];
    } else if let Some(mark) = head.option("end-before") {
        // Sphinx does not look in the first line.
        lines = &lines[..find(lines, mark, 1)?];
    }
    let Some(list) = head.option("lines") else { return Ok(lines.to_vec()) };
    let mut chosen = Vec::new();
    for part in list.split(',').map(str::trim) {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        let number = |text: &str, otherwise| if text.is_empty() { Ok(otherwise) } else { text.trim().parse::<usize>() };
        let (Ok(first @ 1..), Ok(last)) = (number(first, 1), number(last, usize::MAX)) else {
            return Err(format!("`{part}` is no range of lines"));
        };
        chosen.extend(lines.get(first - 1..last.min(lines.len())).unwrap_or_default());
        if chosen.len() > lines.len() * 2 {
            return Err("`lines` names the same lines again and again".to_owned());
        }
    }
    if chosen.is_empty() { Err(format!("the file has none of the lines {list}")) } else { Ok(chosen) }
}

/// A function or a class, with its decorators.
fn python_object<'l, 't>(lines: &'l [Line<'t>], name: &str) -> Option<&'l [Line<'t>]> {
    let defines = |line: &Line| {
        let rest = ["def ", "async def ", "class "].iter().find_map(|word| line.text().strip_prefix(word));
        rest.and_then(|rest| rest.trim_start().strip_prefix(name)).is_some_and(|rest| rest.starts_with(['(', ':', '[']))
    };
    let (start, head) =
        lines.iter().enumerate().filter(|(_, line)| defines(line)).min_by_key(|(_, line)| line.indent)?;
    let is_inside = |line: &&Line| line.is_blank() || line.indent > head.indent || line.text().starts_with(')');
    let end = start + 1 + lines[start + 1..].iter().take_while(is_inside).count();
    let decorators = lines[..start].iter().rev().take_while(|line| line.text().starts_with('@')).count();
    Some(line::trimmed(&lines[start - decorators..end]))
}

fn missing(mark: &str) -> String {
    format!("the included file does not hold `{mark}`")
}
