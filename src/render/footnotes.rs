//! Numbers footnotes, and lists them at the end of the page.

use std::collections::HashMap;

use super::escape::escaped;
use super::writer::Writer;
use crate::markdown::Document;
use crate::markdown::node::{Element, Kind, Node};

#[derive(Default)]
pub struct Footnotes<'d> {
    /// Labels match in any letter case.
    numbers: HashMap<String, usize>,
    /// Each label as it was first used, and how often it is.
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
}

impl<'d> Writer<'d> {
    pub fn footnote_reference(&mut self, label: &'d str) {
        let index = self.footnotes.index(label);
        self.footnotes.used[index].1 += 1;
        let (label, uses) = self.footnotes.used[index];
        let id = if uses == 1 { format!("fnref:{label}") } else { format!("fnref{uses}:{label}") };
        self.write(["<sup id=\"", &escaped(&id), "\"><a class=\"footnote-ref\" href=\"#fn:", &escaped(label), "\">"]);
        self.write([&(index + 1).to_string(), "</a></sup>"]);
    }

    /// A note that nothing refers to is listed too: it may hold a step, and nothing that ran is hidden.
    pub fn footnote_list(&mut self) {
        if self.footnotes.defined.is_empty() {
            return;
        }
        self.write(["<div class=\"footnote\"><hr><ol>\n"]);
        // A note may define another.
        while !self.footnotes.defined.is_empty() {
            let defined = std::mem::take(&mut self.footnotes.defined);
            let mut notes: Vec<_> =
                defined.into_iter().map(|(label, note)| (self.footnotes.index(label), note)).collect();
            notes.sort_by_key(|(index, _)| *index);
            for (index, note) in notes {
                self.footnote(index, note);
            }
        }
        self.write(["</ol></div>\n"]);
    }

    fn footnote(&mut self, index: usize, note: &'d [Node<'d>]) {
        let (label, uses) = self.footnotes.used[index];
        self.write(["<li id=\"fn:", &escaped(label), "\" value=\"", &(index + 1).to_string(), "\">"]);
        self.nodes(note);
        if uses > 0 {
            let paragraph_end = if self.article.html.ends_with("</p>\n") { "</p>\n" } else { "" };
            self.article.html.truncate(self.article.html.len() - paragraph_end.len());
            self.write(["&#160;<a class=\"footnote-backref\" href=\"#fnref:", &escaped(label)]);
            self.write(["\" title=\"Back to the text\">↩</a>", paragraph_end]);
        }
        self.write(["</li>\n"]);
    }
}
