//! Highlights code as HTML.
//!
//! Parsers and regular-expression grammars (tree-sitter, syntect) colour a megabyte or two a second. On a site of
//! cluster guides, that would take longer than all the rest of a build. Colouring needs only tokens, so these lexers
//! make one pass and build no tree. Most languages are a row in [`languages`]. The others have a function of their own.

mod languages;
mod lines;
mod program;
mod session;
mod shell;
mod token;

use crate::scheduler::request::is_fence_label;
use token::{Cursor, Token};

/// Appends `code` to `out`, escaped. An unknown `language` gets no colours. No element spans two lines.
pub fn highlight(language: &str, code: &str, out: &mut String) {
    let mut cursor = Cursor::new(code, out);
    lex(language, code, &mut cursor);
    cursor.finish();
}

fn lex(language: &str, code: &str, cursor: &mut Cursor) {
    match if is_fence_label(language) { "bash" } else { language } {
        "bash" | "sh" | "shell" | "zsh" | "ksh" | "csh" | "tcsh" | "fish" | "batch" | "console" | "shell-session"
        | "shellsession" | "sh-session" | "terminal" => {
            // Authors use each of these names for both transcripts and scripts, so the content decides.
            if session::has_prompt(code) { session::shell_session(cursor) } else { shell::shell(cursor) }
        }
        "pycon" => session::python_session(cursor),
        "python" | "py" | "python3" if code.starts_with(">>> ") => session::python_session(cursor),
        "diff" | "patch" | "udiff" => lines::diff(cursor),
        "yaml" | "yml" => lines::yaml(cursor),
        "toml" | "ini" | "cfg" | "conf" | "properties" => lines::sections(cursor),
        "make" | "makefile" | "mk" => lines::make(cursor),
        "docker" | "dockerfile" | "containerfile" | "singularity" | "apptainer" => lines::recipe(cursor),
        "markdown" | "md" => lines::markdown(cursor),
        "html" | "xml" | "svg" | "jinja" | "tera" => lines::markup(cursor),
        _ => match languages::named(language) {
            Some(language) => program::program(cursor, language),
            None => cursor.emit(Token::Plain, code.len()),
        },
    }
}

#[cfg(test)]
mod tests;
