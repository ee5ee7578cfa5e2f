//! Writes a code block that is not a step, with its colours, title, line numbers and marked lines.

use super::escape::{attribute, escape};
use super::highlight::highlight;
use crate::markdown::{Listing, annotation};

pub fn listing(listing: &Listing, out: &mut String) {
    out.push_str("<div class=\"highlight");
    if let Some(classes) = listing.attributes.get("class") {
        out.push(' ');
        escape(classes, out);
    }
    out.push('"');
    if let Some(id) = listing.attributes.get("id") {
        attribute("id", id, out);
    }
    out.push('>');
    if let Some(title) = &listing.title {
        out.push_str("<span class=\"filename\">");
        escape(title, out);
        out.push_str("</span>");
    }
    pre(listing, out);
    out.push_str("</div>\n");
}

/// Writes just the code.
pub fn pre(listing: &Listing, out: &mut String) {
    let is_annotated = listing.attributes.has_class("annotated");
    let size = listing.fence.lines.iter().map(|line| line.text.len() + 1).sum();
    let (mut code, mut notes) = (String::with_capacity(size), Vec::new());
    for line in &listing.fence.lines {
        let note = is_annotated.then(|| annotation(&line.text)).flatten();
        code.push_str(note.map_or(line.text.as_str(), |(shown, _)| shown));
        code.push('\n');
        notes.extend(is_annotated.then_some(note.map(|(_, number)| number)));
    }
    out.push_str("<pre><code");
    let language = &listing.fence.language;
    if !language.is_empty() {
        out.push_str(" class=\"language-");
        escape(language, out);
        out.push('"');
    }
    out.push('>');
    if listing.first_number.is_none() && listing.marked.is_empty() && !is_annotated {
        highlight(language, &code, out);
    } else {
        let mut highlighted = String::new();
        highlight(language, &code, &mut highlighted);
        by_line(listing, &highlighted, &notes, out);
    }
    out.push_str("</code></pre>");
}

/// Adds line numbers, marks and annotations. It can cut at line ends because no span of highlighted code crosses one.
fn by_line(listing: &Listing, highlighted: &str, notes: &[Option<usize>], out: &mut String) {
    for (index, line) in highlighted.split('\n').take(listing.fence.lines.len()).enumerate() {
        let marked = listing.marked.iter().any(|lines| lines.contains(&(index + 1)));
        out.push_str(if marked { "<span class=\"hll\">" } else { "" });
        if let Some(first) = listing.first_number {
            out.push_str(&format!("<span class=\"linenos\" data-linenos=\"{}\"></span>", first.saturating_add(index)));
        }
        out.push_str(line);
        if let Some(Some(number)) = notes.get(index) {
            out.push_str(&format!("<span class=\"annotation\" data-annotation=\"{number}\"></span>"));
        }
        out.push_str(if marked { "\n</span>" } else { "\n" });
    }
}
