//! Expands PyMdown's snippets: `--8<-- "file"`, with line ranges, named sections and a block form.

use std::ops::Range;

use super::files::{Files, dedent, is_url};
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::block::addressed;
use crate::markdown::python::extensions::Snippets;
use crate::markdown::python::mapped::{self, Mapped};
use crate::markdown::source::without_line_end;

const SCISSORS: &str = "-8<-";

#[derive(Clone, Copy, PartialEq)]
enum Marker<'t> {
    Include(&'t str),
    /// A bare `--8<--` line, which opens or closes a list of files.
    Block,
    Start(&'t str),
    End(&'t str),
}

/// Returns the marker on `line`, the index at which a `;` escapes it, and whether a `;` is there.
fn marker(line: &str) -> Option<(Marker<'_>, usize, bool)> {
    let scissors = line.find(SCISSORS)?;
    let dashes = line[..scissors].trim_end_matches('-');
    let before = dashes.trim_end_matches(';');
    let is_escaped = before.len() < dashes.len();
    let after = without_line_end(line[scissors + SCISSORS.len()..].trim_start_matches('-'));
    let argument = after.trim_matches([' ', '\t']);
    // PyMdown expands nothing inside a quote. An escape is read there too, because output is escaped without knowing
    // where it will stand.
    let leads = before.chars().all(|c| c == ' ' || c == '\t' || (c == '>' && is_escaped));
    let quoted = ['"', '\''].into_iter().find_map(|quote| argument.strip_prefix(quote)?.strip_suffix(quote));
    let marker = match quoted {
        _ if leads && after.is_empty() => Marker::Block,
        _ if !after.starts_with([' ', '\t']) => return None,
        Some(target) if leads => Marker::Include(target.trim()),
        _ => match argument.strip_prefix('[')?.split_once(']')?.0.split_once(':')? {
            (edge, name) if edge.trim().eq_ignore_ascii_case("start") => Marker::Start(name.trim()),
            (edge, name) if edge.trim().eq_ignore_ascii_case("end") => Marker::End(name.trim()),
            _ => return None,
        },
    };
    Some((marker, before.len(), is_escaped))
}

pub fn escape(line: &str) -> Option<String> {
    marker(line).map(|(_, index, _)| format!("{};{}", &line[..index], &line[index..]))
}

pub fn expand_page(text: Mapped, settings: &Snippets, files: &mut Files) -> Result<Mapped> {
    let mut expanded = expand(text, settings, files)?;
    let end = files.page.own_text().len();
    for target in &settings.appended {
        let appended = include(target, &(end..end), settings, files)?;
        expanded.insert(&format!("\n\n{appended}"), end..end);
    }
    Ok(expanded)
}

fn expand(text: Mapped, settings: &Snippets, files: &mut Files) -> Result<Mapped> {
    if !text.as_str().contains(SCISSORS) {
        return Ok(text);
    }
    let mut expanded = Mapped::default();
    let mut in_block = false;
    for (start, line) in mapped::lines(text.as_str()) {
        let end = start + line.len();
        let target = match marker(line) {
            Some((_, index, true)) => {
                expanded.copy(&text, start..start + index);
                expanded.copy(&text, start + index + 1..end);
                continue;
            }
            Some((Marker::Block, ..)) => {
                in_block = !in_block;
                continue;
            }
            Some((Marker::Include(target), ..)) => target,
            Some(_) => continue,
            None if in_block && line.trim_start().strip_prefix("<!--").and_then(addressed).is_some() => {
                let error =
                    files.error("this directive stands in a list of files to include".into(), &text.span(start..end));
                return Err(
                    error.help("close the list that the `--8<--` line above opens, or put `;` before that line")
                );
            }
            None if in_block && !line.trim().is_empty() => line.trim(),
            None => {
                expanded.copy(&text, start..end);
                continue;
            }
        };
        let span = text.span(start..end);
        let included = include(target, &span, settings, files)?;
        let indentation = &line[..line.len() - line.trim_start().len()];
        files.charge(indentation.len() * included.lines().count(), &span)?;
        let indented: String = included.lines().flat_map(|line| [indentation, line, "\n"]).collect();
        expanded.insert(&indented, span);
    }
    Ok(expanded)
}

fn include(target: &str, span: &Range<usize>, settings: &Snippets, files: &mut Files) -> Result<String> {
    if target.starts_with(';') {
        return Ok(String::new());
    }
    if is_url(target) {
        files.give_up_on_url(target, span);
        // This text tells the reader where the content is, both inside a fence and outside one.
        return Ok(format!("See {target}"));
    }
    let (name, part) = target.split_once(':').unwrap_or((target, ""));
    let root = &files.extensions.root;
    let missing = |what: String, files: &mut Files| {
        // The page is read on, so that one build names every missing file.
        files.give_up(if settings.must_exist { Diagnostic::error(what) } else { Diagnostic::warning(what) }, span);
        Ok(String::new())
    };
    let Some(file) =
        settings.directories.iter().map(|directory| root.join(directory).join(name)).find(|file| file.is_file())
    else {
        return missing(format!("there is no file {name} to include"), files);
    };
    files.within(&file, part, span, |files, whole| {
        let Some(mut chosen) = choose(whole, part) else {
            return missing(format!("{name} has no section `{part}` to include"), files);
        };
        if settings.dedent && !part.is_empty() {
            chosen = dedent(&chosen);
        }
        Ok(expand(Mapped::generated(&chosen, span.clone()), settings, files)?.as_str().to_owned())
    })
}

/// Returns a part of an included file. `part` is empty, a section's name, or line ranges such as `4:9,12:`.
fn choose(whole: &str, part: &str) -> Option<String> {
    if part.is_empty() {
        return Some(whole.to_owned());
    }
    let lines: Vec<&str> = whole.lines().collect();
    let chosen: Vec<&str> = if part.starts_with(|c: char| c.is_ascii_alphabetic()) {
        let is = |line: &str, wanted| marker(line).is_some_and(|(found, _, is_escaped)| found == wanted && !is_escaped);
        let start = lines.iter().position(|line| is(line, Marker::Start(part)))?;
        lines[start + 1..].iter().copied().take_while(|line| !is(line, Marker::End(part))).collect()
    } else {
        let ranges = part.split(',').map(|range| line_range(range, lines.len())).collect::<Option<Vec<_>>>()?;
        ranges
            .into_iter()
            .flat_map(|range| lines.get(range).unwrap_or_default())
            .copied()
            .take(lines.len() * 10)
            .collect()
    };
    Some(chosen.into_iter().flat_map(|line| [line, "\n"]).collect())
}

/// Reads a range such as `4:9`. Lines are counted from 1, or backwards from -1.
fn line_range(range: &str, count: usize) -> Option<Range<usize>> {
    let number = |text: &str, default: usize| match text.parse::<isize>() {
        Ok(number) if number < 0 => Some((count + 1).saturating_sub(number.unsigned_abs())),
        Ok(number) => Some(number.unsigned_abs()),
        Err(_) => text.is_empty().then_some(default),
    };
    let (first, last) = range.split_once(':').unwrap_or((range, ""));
    Some(number(first, 1)?.saturating_sub(1)..number(last, count)?.min(count))
}
