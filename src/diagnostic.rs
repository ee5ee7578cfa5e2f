//! Errors and warnings about a user's input. Each gives the place, the cause and what to do.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};

/// Longer source lines are named but not quoted.
const LONGEST_QUOTED_LINE: usize = 400;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// What a diagnostic is about. `check` uses this to tell the findings of a build apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Link,
    /// A link by a full URL, which the web server may still redirect.
    Url,
    Anchor,
    Record,
    /// What is right for the site's own builder, and runbook does not render: a format, a plugin, an icon.
    Unrendered,
    Other,
}

/// A stretch of one line in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub line: usize,
    text: String,
    marked: Range<usize>,
}

impl Place {
    /// The place of the bytes `span` in `text`, which is the whole content of the file at `path`.
    pub fn new(path: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
        let line = text[line_start..].split(['\n', '\r']).next().unwrap_or_default();
        let within = |offset: usize| line.floor_char_boundary(offset.max(start) - line_start);
        Self {
            path: path.to_owned(),
            line: line_ends(&text[..line_start]) + 1,
            text: if line.len() > LONGEST_QUOTED_LINE { String::new() } else { line.to_owned() },
            marked: within(start)..within(span.end),
        }
    }

    /// The column is counted in bytes, from 0.
    pub fn column(&self) -> usize {
        self.marked.start
    }

    /// The whole line, or nothing if it is very long.
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub place: Option<Box<Place>>,
    pub help: Option<String>,
    pub subject: Subject,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), place: None, help: None, subject: Subject::Other }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// A failed file operation. `action` completes "cannot …", as in `read` or `write`.
    pub fn io(action: &str, path: impl AsRef<Path>, cause: &io::Error) -> Self {
        let error = Self::error(format!("cannot {action} {}: {cause}", path.as_ref().display()));
        match cause.kind() {
            io::ErrorKind::NotFound => error.help("check the path, and the target of any symbolic link on it"),
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                error.help("check the permissions of the file and its directory")
            }
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => error.help("free some space and try again"),
            _ => error,
        }
    }

    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    /// Offers the known name that `wrong` is a misspelling of, or else lists them all.
    #[must_use]
    pub fn suggest<'a>(self, wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        match nearest(wrong, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of: {}", known.join(", "))),
        }
    }

    /// The text with colours, for a stream that strips them where they are unwanted.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    /// Writes to standard error. If that fails, the program goes on.
    pub fn print(&self) {
        let _ = writeln!(anstream::stderr(), "{}", self.styled());
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = annotate_snippets::Group::with_title(level.primary_title(&self.message));
        if let Some(place) = &self.place {
            group = if place.text.is_empty() {
                group.element(Origin::path(&place.path).line(place.line))
            } else {
                let snippet = Snippet::source(&place.text).line_start(place.line).path(&place.path);
                group.element(snippet.annotation(AnnotationKind::Primary.span(place.marked.clone())))
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        renderer.render(&[group])
    }
}

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(&Renderer::plain()))
    }
}

/// How many lines end in `text`: by LF, by CRLF, or by CR alone.
pub fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| !bytes[*at..].starts_with(b"\r\n")).count()
}

/// The known name closest to `wrong`, if it is close enough to be what was meant.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known.into_iter().map(|name| (strsim::damerau_levenshtein(wrong, name), name));
    distances.min().filter(|(distance, _)| *distance <= wrong.len().div_ceil(3)).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::{Diagnostic, Place};

    #[test]
    fn an_error_shows_its_place_cause_and_way_out() {
        let error = Diagnostic::error("unknown option `timout`")
            .at(Place::new("g.md", "# T\r\nrun timout=5s\r\n", 9..15))
            .suggest("timout", ["timeout", "queue"]);
        let expected = "error: unknown option `timout`\n --> g.md:2:5\n  |\n2 | run timout=5s\n  |     ^^^^^^\n  |\n  \
                        = help: did you mean `timeout`?";
        assert_eq!(error.to_string(), expected);
    }

    #[test]
    fn a_span_outside_the_text_or_inside_a_character_is_moved_in() {
        assert_eq!(Place::new("g.md", "é", 1..99).marked, 0..2);
        assert_eq!(Place::new("g.md", "a\n", 99..120).line, 2);
    }

    #[test]
    fn every_kind_of_line_end_counts_once() {
        assert_eq!(Place::new("g.md", "a\rb\r\nc\nd", 7..8).line, 4);
    }
}
