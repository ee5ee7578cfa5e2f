//! Renders the Jinja in a page as the macros plugin does, but without any Python.
//!
//! Only the tags go to the template engine. The text between them is copied, and so keeps its offsets.

use std::error::Error as _;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::{Kwargs, Rest, Serde, ValueOrKwargs, from_args};
use minijinja::{AutoEscape, Environment, Error, ErrorKind, State, UndefinedBehavior, Value};

use super::files::{self, Files};
use crate::diagnostic::{Diagnostic, Result, Subject};
use crate::markdown::front_matter::FrontMatter;
use crate::markdown::limits::INCLUDE_DEPTH;
use crate::markdown::python::extensions::Macros;
use crate::markdown::python::mapped::Mapped;
use crate::markdown::source::{Source, with_line_feeds};

/// Each opening delimiter, and the expression that prints it.
const ESCAPES: [(&str, &str); 3] = [("{{", "{{ '{{' }}"), ("{%", "{{ '{%' }}"), ("{#", "{{ '{#' }}")];
const BLOCKS: [&str; 8] = ["if", "for", "macro", "call", "filter", "with", "block", "autoescape"];
/// This separates the outputs of two tags in the engine's output. No page can hold a NUL.
const SEPARATOR: &str = "\0";
const MOST_INSTRUCTIONS: u64 = 1_000_000;
/// The page is rendered again after each tag that fails, so their number is limited.
const MOST_FAILURES: usize = 100;

#[derive(Clone, Debug)]
enum Stretch {
    Text(Range<usize>),
    /// One tag, or a block from its opening tag to its end.
    Code(Range<usize>),
    /// Code that has failed.
    Failed(Range<usize>),
}

pub fn escape(line: &str) -> Option<String> {
    let (mut escaped, mut rest) = (String::new(), line);
    while let Some(start) = next_tag(rest) {
        let (_, escape) = ESCAPES.iter().find(|(opening, _)| rest[start..].starts_with(opening))?;
        escaped.extend([&rest[..start], escape]);
        rest = &rest[start + 2..];
    }
    (rest.len() < line.len()).then(|| escaped + rest)
}

/// Returns whether `line` would change even where Jinja is not rendered.
pub fn is_read_anywhere(line: &str) -> bool {
    ESCAPES.iter().any(|(_, escape)| line.contains(escape))
        || tag_words(line).any(|word| ["include", "endraw"].contains(&word))
}

/// Returns whether Jinja is rendered after the text `before`.
pub fn is_rendered(before: &str, front_matter: &FrontMatter, macros: &Macros) -> bool {
    is_wanted(front_matter, macros) && tag_words(before).filter(|word| word.ends_with("raw")).last() != Some("raw")
}

fn is_wanted(front_matter: &FrontMatter, macros: &Macros) -> bool {
    let flag = |name| front_matter.get(name).and_then(serde_json::Value::as_bool);
    flag("render_macros").or(flag("ignore_macros").map(|ignored| !ignored)).unwrap_or(macros.by_default)
}

fn tag_words(text: &str) -> impl Iterator<Item = &str> {
    text.split("{%").skip(1).map(first_word)
}

fn first_word(inside: &str) -> &str {
    inside.trim_start_matches(['-', '+']).trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or("")
}

fn next_tag(text: &str) -> Option<usize> {
    memchr::memchr_iter(b'{', text.as_bytes())
        .find(|brace| matches!(text.as_bytes().get(brace + 1), Some(b'{' | b'%' | b'#')))
}

pub fn expand(text: Mapped, front_matter: &FrontMatter, files: &mut Files) -> Result<Mapped> {
    let macros = files.extensions.macros.as_ref().filter(|macros| is_wanted(front_matter, macros));
    let mut unclosed = Vec::new();
    let mut stretches = loop {
        match stretches(text.as_str(), macros.is_some(), &unclosed) {
            (_, Some(opening)) if unclosed.len() < MOST_FAILURES => unclosed.push(opening),
            (stretches, _) => break stretches,
        }
    };
    let output = match macros {
        Some(macros) if stretches.iter().any(|stretch| matches!(stretch, Stretch::Code(_))) => {
            render(&text, &mut stretches, macros, front_matter, files)?
        }
        _ => String::new(),
    };
    files.charge(output.len(), &(0..0))?;
    let mut outputs = output.split(SEPARATOR);
    let mut expanded = Mapped::default();
    for stretch in stretches {
        match stretch {
            Stretch::Text(range) => expanded.copy(&text, range),
            Stretch::Code(range) => expanded.insert(outputs.next().unwrap_or_default(), text.span(range)),
            Stretch::Failed(range) => {
                // The spaces that `{%-` and `-%}` would have taken stay too.
                let (before, after) = (&text.as_str()[..range.start], &text.as_str()[range.end..]);
                let code = &text.as_str()[range.clone()];
                let start = if code[2..].starts_with('-') { before.trim_end().len() } else { range.start };
                let is_trimmed = code.ends_with("-%}") || code.ends_with("-}}");
                let end = if is_trimmed { text.as_str().len() - after.trim_start().len() } else { range.end };
                expanded.copy(&text, start..end);
                if !is_trimmed && stands_above_a_block(before, after) {
                    expanded.insert("\n", text.span(end..end));
                }
            }
        }
    }
    Ok(expanded)
}

/// Whether a tag has a line of its own, right above a table, a list or a box. As text it would make a paragraph of that.
fn stands_above_a_block(before: &str, after: &str) -> bool {
    let is_in_fence = before.lines().filter(|line| line.trim_start().starts_with("```")).count() % 2 == 1;
    let opens_block = |next: &str| ["|", "- ", "* ", "1. "].iter().any(|sign| next.starts_with(sign));
    (before.is_empty() || before.ends_with("\n\n")) && !is_in_fence && after.strip_prefix('\n').is_some_and(opens_block)
}

/// Cuts `text` into plain text and Jinja code. If `tags` is false, only escapes are read. An opening delimiter that
/// nothing closes, as in `${#array[@]}`, is text. The tags that start at `unclosed` open no block. Also returns the start
/// of a block that never ends.
fn stretches(text: &str, tags: bool, unclosed: &[usize]) -> (Vec<Stretch>, Option<usize>) {
    let mut stretches = Vec::new();
    let (mut copied, mut position, mut depth, mut is_raw) = (0, 0, 0_usize, false);
    let last_closings = ["}}", "%}", "#}"].map(|closing| (closing, text.rfind(closing)));
    while let Some(start) = next_tag(&text[position..]).map(|found| position + found) {
        position = start + 1;
        if let Some((_, escape)) = ESCAPES.iter().find(|(_, escape)| text[start..].starts_with(escape)) {
            position = start + escape.len();
            if depth == 0 {
                stretches.extend([Stretch::Text(copied..start), Stretch::Text(start + 4..start + 6)]);
                copied = position;
            }
            continue;
        }
        let kind = ESCAPES.iter().position(|(opening, _)| text[start..].starts_with(opening)).unwrap_or(0);
        let (closing, last) = last_closings[kind];
        let word = if closing == "%}" { first_word(&text[start + 2..]) } else { "" };
        if !tags || last < Some(start + 2) || (is_raw && word != "endraw") {
            continue;
        }
        position = start + 2 + closing_index(&text[start + 2..], closing) + 2;
        let tag = &text[start..position];
        if depth == 0 {
            let end = if tag[2..].starts_with('-') { copied + text[copied..start].trim_end().len() } else { start };
            stretches.push(Stretch::Text(copied..end));
            copied = start;
        }
        match word {
            "raw" | "endraw" => is_raw = word == "raw",
            _ if unclosed.contains(&start) => {}
            "set" if !tag.contains('=') => depth += 1,
            word if BLOCKS.contains(&word) => depth += 1,
            word if word.starts_with("end") => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            stretches.extend((!word.ends_with("raw")).then_some(Stretch::Code(copied..position)));
            if tag[..tag.len() - 2].ends_with('-') {
                position = text.len() - text[position..].trim_start().len();
            }
            copied = position;
        }
    }
    stretches.push(if depth == 0 { Stretch::Text } else { Stretch::Code }(copied..text.len()));
    (stretches, (depth > 0).then_some(copied))
}

/// Returns the index of the `closing` delimiter, which `text` must hold. A delimiter inside a string on the same line
/// is skipped.
fn closing_index(text: &str, closing: &str) -> usize {
    let mut quote = None;
    let mut first = None;
    for (index, character) in text.char_indices() {
        match character {
            _ if text[index..].starts_with(closing) && quote.is_none() => return index,
            _ if text[index..].starts_with(closing) => first = first.or(Some(index)),
            '\n' if first.is_some() => break,
            '"' | '\'' if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() && closing != "#}" => quote = Some(character),
            _ => {}
        }
    }
    first.unwrap_or(0)
}

/// Returns the outputs of the code, with separators between them. Code that fails becomes text, with a warning.
fn render(
    text: &Mapped,
    stretches: &mut [Stretch],
    macros: &Macros,
    front_matter: &FrontMatter,
    files: &mut Files,
) -> Result<String> {
    let loaded = Arc::new(Mutex::new(Loaded::default()));
    let engine = engine(macros, files, Arc::clone(&loaded));
    let mut variables = macros.variables.clone();
    variables.extend(front_matter.clone());
    variables.insert("page".into(), serde_json::json!({ "meta": front_matter, "title": front_matter.get("title") }));
    let variables = minijinja::Value::from(Serde(&variables));
    for _ in 0..=MOST_FAILURES {
        let (template, starts) = template(text.as_str(), stretches);
        let rendered = engine.render_named_str(&files.page.path, &template, variables.clone());
        let Loaded { read, refusal } = std::mem::take(&mut *loaded.lock().unwrap_or_else(PoisonError::into_inner));
        let anchor = |name: &str| text.as_str().find(name).map_or(0, |index| text.offset(index));
        files.read.extend(read.into_iter().map(|(name, file)| (file, anchor(&name))));
        let error = match rendered {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };
        // A block that is never closed is reported at the template's end, so each piece is read alone.
        let is_unreadable = |range: &Range<usize>| {
            error.kind() == ErrorKind::SyntaxError && engine.template_from_str(&text.as_str()[range.clone()]).is_err()
        };
        let unreadable = starts.iter().find(|(.., range)| is_unreadable(range));
        let culprit = unreadable.or_else(|| starts.iter().rfind(|(line, ..)| *line <= error.line().unwrap_or(1)));
        let Some((_, index, range)) = culprit.cloned() else { break };
        let span = text.span(range.clone());
        if let Some(refusal) = refusal {
            return Err(Diagnostic::at(refusal, files.page.place(span)));
        }
        let cause =
            std::iter::successors(Some(&error), |&error| error.source()?.downcast_ref()).last().unwrap_or(&error);
        if cause.detail().is_some_and(|detail| detail.contains("recursion limit")) {
            let message =
                format!("includes or macros form a cycle, or pass the include depth limit of {INCLUDE_DEPTH}");
            return Err(files.error(message, &span));
        }
        if cause.kind() == ErrorKind::OutOfFuel {
            return Err(files.error(format!("Jinja passes the limit of {MOST_INSTRUCTIONS} steps"), &span));
        }
        let reason = cause.detail().map_or_else(|| cause.kind().to_string(), str::to_owned);
        // The site's Python macros may supply a name, but they mend no syntax and no path.
        let is_wrong = matches!(cause.kind(), ErrorKind::SyntaxError | ErrorKind::TemplateNotFound);
        let subject = if is_wrong { Subject::Other } else { Subject::Unrendered };
        let warning = Diagnostic::warning(format!("this Jinja stays as it was typed: {reason}")).about(subject);
        files.give_up(
            warning.help("Python macros are never run; set a variable under `extra`, or use {% raw %}"),
            &span,
        );
        stretches[index] = Stretch::Failed(range);
    }
    Err(files
        .error(format!("this page passes the limit of {MOST_FAILURES} Jinja tags that fail"), &(0..0))
        .help("put `render_macros: false` in its front matter"))
}

/// Joins the pieces of code into one template. For each piece, also returns its line in the template, its index and its
/// range.
fn template(text: &str, stretches: &[Stretch]) -> (String, Vec<(usize, usize, Range<usize>)>) {
    let (mut template, mut starts, mut line) = (String::new(), Vec::new(), 1);
    for (index, stretch) in stretches.iter().enumerate() {
        if let Stretch::Code(range) = stretch {
            starts.push((line, index, range.clone()));
            template.extend([&text[range.clone()], SEPARATOR, "{#\n#}"]);
            line += text[range.clone()].matches('\n').count() + 1;
        }
    }
    (template, starts)
}

/// What the templates have included.
#[derive(Default)]
struct Loaded {
    /// Each with the name that a template has for it.
    read: Vec<(String, Source)>,
    /// Why a file may not be read.
    refusal: Option<Diagnostic>,
}

fn engine(macros: &Macros, files: &Files, loaded: Arc<Mutex<Loaded>>) -> Environment<'static> {
    let mut engine = Environment::new();
    add_filters(&mut engine);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    engine.set_fuel(Some(MOST_INSTRUCTIONS));
    // The engine counts each include as ten levels, and a loop or a macro as a few.
    engine.set_recursion_limit(INCLUDE_DEPTH * 10 + 9);
    let (root, directory) = (files.extensions.root.clone(), files.extensions.root.join(&macros.directory));
    let known = Vec::from_iter(files.page.included().cloned());
    engine.set_loader(move |name| {
        let file = directory.join(name.trim_start_matches('/'));
        let mut loaded = loaded.lock().unwrap_or_else(PoisonError::into_inner);
        match file.is_file().then(|| files::read(&root, &file, known.iter())).transpose() {
            Ok(source) => {
                let text = source.as_ref().map(|source| with_line_feeds(&source.text).into_owned());
                loaded.read.extend(source.map(|source| (name.to_owned(), source)));
                Ok(text)
            }
            Err(error) => {
                loaded.refusal = Some(error);
                Err(ErrorKind::BadInclude.into())
            }
        }
    });
    engine
}

/// Jinja's filters and Python's methods of strings, lists and dictionaries, where MiniJinja lacks them.
fn add_filters(engine: &mut Environment) {
    minijinja_contrib::add_to_environment(engine);
    engine.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    engine.add_filter("center", |text: String, width: Option<u8>| format!("{text:^0$}", width.unwrap_or(80).into()));
    engine.add_filter("filesizeformat", filesizeformat);
    engine.add_filter("truncate", truncate);
}

/// Jinja also takes the size as a string, and `binary` by name.
fn filesizeformat(size: &Value, binary: Option<Value>, named: Kwargs) -> Result<String, Error> {
    let binary = binary.or(named.get("binary")?).map(|binary| binary.is_true());
    let bytes = size.as_str().and_then(|text| text.trim().parse().ok()).map_or_else(|| size.clone().try_into(), Ok)?;
    Ok(minijinja_contrib::filters::filesizeformat(bytes, binary))
}

/// Jinja also takes the arguments by position, as in `truncate(20)`.
fn truncate(state: &mut State, text: &Value, arguments: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let arguments = arguments.into_values();
    let (by_position, named): (&[Value], Kwargs) = from_args(&arguments)?;
    let mut by_name = Vec::new();
    for (index, name) in ["length", "killwords", "end", "leeway"].into_iter().enumerate() {
        by_name.extend(by_position.get(index).cloned().or(named.get(name)?).map(|value| (name, value)));
    }
    minijinja_contrib::filters::truncate(state, text, by_name.into_iter().collect())
}
