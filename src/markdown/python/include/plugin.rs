//! Expands the tags of the include-markdown plugin: `{% include-markdown "file" start="…" %}` and
//! `{% include "file" %}`.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use super::files::{Files, dedent, is_url};
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::attributes::{Attributes, split_value};
use crate::markdown::python::mapped::Mapped;

/// Expands the includes in `text`, which was read from `file`.
pub fn expand(text: Mapped, file: &Path, files: &mut Files) -> Result<Mapped> {
    let mut expanded = Mapped::default();
    let (whole, mut copied, mut position) = (text.as_str(), 0, 0);
    while let Some(start) = whole[position..].find("{%").map(|found| position + found) {
        position = start + 2;
        let rest = whole[position..].trim_start();
        let (name, arguments) = rest.split_at(rest.find(|c: char| !c.is_alphabetic() && c != '-').unwrap_or(0));
        // If the macros plugin is enabled too, `{% include %}` is left to Jinja.
        if name != "include-markdown" && (name != "include" || files.extensions.macros.is_some()) {
            continue;
        }
        let Some((arguments, after)) = arguments.split_once("%}") else { break };
        position = whole.len() - after.len();
        let span = text.span(start..position);
        let arguments = arguments.replace(['\r', '\n'], " ");
        let (target, options) = split_value(arguments.trim());
        let options = Attributes::parse(options);
        let mut included = include(target, name == "include-markdown", &options, file, &span, files)?;
        if options.get("preserve-includer-indent") != Some("false") {
            let indentation = &whole[whole[..start].trim_end_matches([' ', '\t']).len()..start];
            files.charge(indentation.len() * included.lines().count(), &span)?;
            included = included.replace('\n', &format!("\n{indentation}"));
        }
        expanded.copy(&text, copied..start);
        expanded.insert(&included, span);
        copied = position;
    }
    expanded.copy(&text, copied..whole.len());
    Ok(expanded)
}

fn include(
    target: &str,
    is_markdown: bool,
    options: &Attributes,
    includer: &Path,
    span: &Range<usize>,
    files: &mut Files,
) -> Result<String> {
    if is_url(target) {
        files.give_up_on_url(target, span);
        return Ok(format!("See {target}"));
    }
    let directory = includer.parent().unwrap_or(includer);
    let is_relative = target.starts_with("./") || target.starts_with("../");
    let docs = files.extensions.root.join(&files.extensions.docs_dir);
    let file = if is_relative { directory } else { &docs }.join(target);
    if !file.is_file() {
        let warning = Diagnostic::warning(format!("there is no file {target} to include"));
        files.give_up(
            if target.contains('*') { warning.help("name each file: patterns are not expanded") } else { warning },
            span,
        );
        return Ok(String::new());
    }
    let delimiter = |name| options.get(name).map(|text| text.replace("\\n", "\n"));
    let (start, end) = (delimiter("start"), delimiter("end"));
    files.within(&file, start.as_deref().unwrap_or_default(), span, |files, whole| {
        let found = start.as_deref().filter(|start| !start.is_empty() && whole.contains(start));
        if start.is_some() && found.is_none() {
            files.give_up(
                Diagnostic::warning(format!("{target} is included from its top: it lacks the `start` text")),
                span,
            );
        }
        let mut chosen = between(whole, found, end.as_deref());
        if options.get("recursive") != Some("false") {
            chosen = expand(Mapped::generated(&chosen, span.clone()), &file, files)?.as_str().to_owned();
        }
        if options.get("dedent") == Some("true") {
            chosen = dedent(&chosen);
        }
        if options.get("trailing-newlines") == Some("false") {
            chosen.truncate(chosen.trim_end_matches(['\r', '\n']).len());
        }
        if !is_markdown {
            return Ok(chosen);
        }
        let way = way_between(directory, file.parent().unwrap_or(&file));
        let way = if options.get("rewrite-relative-urls") == Some("false") { "" } else { &way };
        Ok(moved(&chosen, way, options.get("heading-offset").and_then(|offset| offset.parse().ok()).unwrap_or(0)))
    })
}

/// Returns every stretch from a `start` to the next `end`.
fn between(text: &str, start: Option<&str>, end: Option<&str>) -> String {
    let up_to_end = |part: &str| end.and_then(|end| part.split_once(end)).map_or(part, |(before, _)| before).to_owned();
    start.map_or_else(|| up_to_end(text), |start| text.split(start).skip(1).map(up_to_end).collect())
}

/// Returns the relative URL that leads from one directory to the other: empty, or ending in `/`.
fn way_between(from: &Path, to: &Path) -> String {
    let [from, to] = [from, to].map(|path| {
        path.components().fold(PathBuf::new(), |mut plain, part| {
            if part != Component::ParentDir || !plain.pop() {
                plain.push(part);
            }
            plain
        })
    });
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let down = to.iter().skip(shared).map(|name| format!("{}/", name.to_string_lossy()));
    "../".repeat(from.iter().count() - shared) + &down.collect::<String>()
}

/// Puts `way` before relative links, and moves headings down by `levels`.
fn moved(markdown: &str, way: &str, levels: isize) -> String {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                if !dest_url.is_empty()
                    && !dest_url.starts_with(['/', '#'])
                    && !dest_url.contains(':')
                    && let Some(found) = markdown[span.clone()].rfind(&format!("]({dest_url}"))
                {
                    edits.push((span.start + found + 2..span.start + found + 2, way.to_owned()));
                }
            }
            Event::Start(Tag::Heading { level, .. })
                if markdown[span.clone()].starts_with(&"#".repeat(level as usize)) =>
            {
                let new_level = (level as usize).saturating_add_signed(levels).clamp(1, 6);
                edits.push((span.start..span.start + level as usize, "#".repeat(new_level)));
            }
            _ => {}
        }
    }
    edits.sort_by_key(|(span, _)| span.start);
    let (mut moved, mut copied) = (String::new(), 0);
    for (span, text) in edits {
        moved.extend([markdown.get(copied..span.start).unwrap_or_default(), &text]);
        copied = span.end;
    }
    moved + &markdown[copied..]
}
