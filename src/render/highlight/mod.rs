//! Syntax highlighting.

use super::escape::escape;

pub fn highlight(_language: &str, code: &str, out: &mut String) {
    escape(code, out);
}
