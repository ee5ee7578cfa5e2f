//! Numbers footnotes, and lists them at the end of the page.

use std::collections::HashMap;

use super::escape::escaped;
use crate::markdown::Document;
use crate::markdown::node::{Element, Kind, Node};

#[derive(Default)]
pub struct Footnotes<'d> {
    /// Maps each label, in lower case, to its index in `used`.
    numbers: HashMap<String, usize>,
    /// Each label as it was first written, and how many references to it there are.
    used: Vec<(&'d str, usize)>,
    defined: Vec<(&'d str, &'d [Node<'d>])>,
}

impl<'d> Footnotes<'d> {
    pub fn of(document: &'d Document) -> Self {
        let mut footnotes = Self::default();
        for node in document.nodes.iter().take_while(|_| document.numbers_notes_as_defined) {
            if let Node::Open(Element { kind: Kind::Footnote(label), .. }) = node {
                footnotes.index(label);
            }
        }
        footnotes
    }

    pub fn define(&mut self, label: &'d str, content: &'d [Node<'d>]) {
        self.defined.push((label, content));
    }

    fn index(&mut self, label: &'d str) -> usize {
        *self.numbers.entry(label.to_lowercase()).or_insert_with(|| {
            self.used.push((label, 0));
            self.used.len() - 1
        })
    }

    pub fn write_reference(&mut self, label: &'d str, out: &mut String) {
        let index = self.index(label);
        self.used[index].1 += 1;
        let (label, uses) = self.used[index];
        let id = if uses == 1 { format!("fnref:{label}") } else { format!("fnref{uses}:{label}") };
        out.extend(["<sup id=\"", &escaped(&id), "\"><a class=\"footnote-ref\" href=\"#fn:", &escaped(label), "\">"]);
        out.extend([&(index + 1).to_string(), "</a></sup>"]);
    }

    /// The index and content of each note that was defined since the last call, in order. A note that nothing refers to
    /// is among them, because it may hold a step, and nothing that ran is hidden.
    pub fn take_defined(&mut self) -> Vec<(usize, &'d [Node<'d>])> {
        let defined = std::mem::take(&mut self.defined);
        let mut notes: Vec<_> = defined.into_iter().map(|(label, note)| (self.index(label), note)).collect();
        notes.sort_by_key(|(index, _)| *index);
        notes
    }

    pub fn open_note(&self, index: usize, out: &mut String) {
        out.extend(["<li id=\"fn:", &escaped(self.used[index].0), "\" value=\"", &(index + 1).to_string(), "\">"]);
    }

    /// The link back to the text goes inside the note's last paragraph.
    pub fn close_note(&self, index: usize, out: &mut String) {
        let (label, uses) = self.used[index];
        if uses > 0 {
            let paragraph_end = if out.ends_with("</p>\n") { "</p>\n" } else { "" };
            out.truncate(out.len() - paragraph_end.len());
            out.extend(["&#160;<a class=\"footnote-backref\" href=\"#fnref:", &escaped(label)]);
            out.extend(["\" title=\"Back to the text\">↩</a>", paragraph_end]);
        }
        out.push_str("</li>\n");
    }
}
