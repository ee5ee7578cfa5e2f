//! Walks a page's nodes, and writes its HTML.

use super::article::{Article, Heading, Hooks, label, write_contents};
use super::escape::{attribute, disarm_verdicts, escape};
use super::footnotes::Footnotes;
use super::{code, math, raw_html, tabs};
use crate::diagnostic::Diagnostic;
use crate::markdown::node::{self, Element, Kind, Node};
use crate::markdown::{Attributes, Document, Listing, MOST_WARNINGS};

const HEADINGS: [&str; 6] = ["h1", "h2", "h3", "h4", "h5", "h6"];

struct Writer<'d> {
    document: &'d Document<'d>,
    hooks: &'d mut dyn Hooks,
    article: Article,
    footnotes: Footnotes<'d>,
    tab_sets: usize,
    /// Before this index of the HTML, only steps have a `data-verdict` attribute.
    disarmed: usize,
}

pub fn article(document: &Document, hooks: &mut impl Hooks) -> Article {
    let size = document.source.text.len();
    let article = Article {
        html: String::with_capacity(size * 5 / 2),
        headings: Vec::with_capacity(16),
        warnings: document.warnings.clone(),
        ..Article::default()
    };
    let mut writer = Writer { document, hooks, article, footnotes: Footnotes::of(document), tab_sets: 0, disarmed: 0 };
    writer.nodes(&document.nodes);
    writer.footnote_list();
    disarm_verdicts(&mut writer.article.html, writer.disarmed);
    writer.article
}

impl<'d> Writer<'d> {
    #[inline(always)]
    fn write<const N: usize>(&mut self, pieces: [&str; N]) {
        for piece in pieces {
            self.article.html.push_str(piece);
        }
    }

    /// Writes `nodes`. This recurses, and the parsers' limit on nesting bounds the depth.
    fn nodes(&mut self, mut nodes: &'d [Node<'d>]) {
        while let Some(first) = nodes.first() {
            let mut length = 1;
            match first {
                Node::Open(element) => {
                    let children = node::children(nodes);
                    self.element(element, children);
                    length += children.len();
                }
                Node::Text(text) | Node::Literal(text) => self.text(text),
                Node::Html { html, offset } => {
                    raw_html::write(html, *offset, &self.document.source.text, self.hooks, &mut self.article.html)
                }
                Node::Markup(html) => self.write([html]),
                Node::Listing(listing) => self.listing(listing),
                Node::IndentedCode { code, .. } => {
                    self.write(["<div class=\"highlight\"><pre><code>"]);
                    self.text(code);
                    self.write(["</code></pre></div>\n"]);
                }
                Node::Math { tex, display, offset } => self.math("span", tex, *display, *offset),
                Node::FootnoteReference(label) => self.footnotes.write_reference(label, &mut self.article.html),
                Node::Task { done } => {
                    let state = if *done { "checked aria-label=\"Done\"" } else { "aria-label=\"To do\"" };
                    self.write(["<input type=\"checkbox\" disabled ", state, "> "]);
                }
                Node::Contents => write_contents(&self.document.nodes, &mut self.article.html),
                // Comments are not published. They are not meant for readers, and a directive may hold the value of a
                // placeholder.
                Node::Comment { .. } | Node::Close => {}
            }
            nodes = &nodes[length..];
        }
    }

    fn text(&mut self, text: &str) {
        escape(text, &mut self.article.html);
    }

    fn element(&mut self, element: &'d Element<'d>, children: &'d [Node<'d>]) {
        let Element { kind, attributes, offset } = element;
        match kind {
            Kind::Tag("li") if children.iter().take(2).any(|node| matches!(node, Node::Task { .. })) => {
                let mut attributes = attributes.clone();
                attributes.add_class("task-list-item");
                self.tag("li", &attributes, children);
            }
            Kind::Tag("p") if let [Node::Math { tex, display: true, offset }] = children => {
                self.math("div", tex, true, *offset);
            }
            Kind::Tag(name) => self.tag(name, attributes, children),
            Kind::Heading(level) => self.heading(*level, attributes, children),
            Kind::Link(target) if target.is_empty() => self.tag("a", attributes, children),
            Kind::Link(target) => {
                let url = self.hooks.link(target, *offset);
                self.link(url.as_deref().unwrap_or(target), attributes, children);
            }
            Kind::Autoref(id) => self.autoref(id, element, children),
            Kind::Image(target) => {
                let url = self.hooks.link(target, *offset);
                self.write(["<img"]);
                attribute("src", url.as_deref().unwrap_or(target), &mut self.article.html);
                if attributes.get("alt").is_none() {
                    attribute("alt", &node::plain_text(children), &mut self.article.html);
                }
                self.end_start_tag(attributes);
            }
            Kind::TabSet => self.tab_set(children),
            Kind::Tab { .. } | Kind::TabLabel => self.nodes(children),
            Kind::Footnote(label) => self.footnotes.define(label, children),
        }
    }

    fn tag(&mut self, name: &str, attributes: &Attributes, children: &'d [Node<'d>]) {
        self.write(["<", name]);
        self.end_start_tag(attributes);
        if !matches!(name, "br" | "hr") {
            self.nodes(children);
            self.write(["</", name, ">"]);
        }
        if !node::is_inline(name) {
            self.write(["\n"]);
        }
    }

    fn end_start_tag(&mut self, attributes: &Attributes) {
        for (name, value) in attributes.iter() {
            attribute(name, value, &mut self.article.html);
        }
        self.write([">"]);
    }

    fn link(&mut self, url: &str, attributes: &Attributes, children: &'d [Node<'d>]) {
        self.write(["<a"]);
        attribute("href", url, &mut self.article.html);
        self.end_start_tag(attributes);
        self.nodes(children);
        self.write(["</a>"]);
    }

    fn autoref(&mut self, id: &str, element: &Element, children: &'d [Node<'d>]) {
        if let Some(url) = self.hooks.autoref(id, element.offset) {
            return self.link(&url, &element.attributes, children);
        }
        self.text("[");
        self.nodes(children);
        self.text(&format!("][{}]", if node::plain_text(children) == id { "" } else { id }));
    }

    fn heading(&mut self, level: u8, attributes: &Attributes, children: &'d [Node<'d>]) {
        let name = HEADINGS[usize::from(level.clamp(1, 6)) - 1];
        let id = attributes.get("id").unwrap_or_default();
        self.write(["<", name]);
        self.end_start_tag(attributes);
        self.nodes(children);
        self.write(["<a class=\"headerlink\" href=\"#"]);
        escape(id, &mut self.article.html);
        self.write(["\" title=\"Link to this section\">¶</a></", name, ">\n"]);
        let title = label(attributes, children);
        self.article.headings.push(Heading { level, id: id.to_owned(), title });
    }

    fn tab_set(&mut self, nodes: &'d [Node<'d>]) {
        self.tab_sets += 1;
        self.write(["<div class=\"tabbed-set\">"]);
        for tab in tabs::of(nodes, self.tab_sets) {
            self.write([&tab.opening]);
            self.nodes(tab.label);
            self.write(["</label><div class=\"tabbed-content\">\n"]);
            self.nodes(tab.content);
            self.write(["</div>\n"]);
        }
        self.write(["</div>\n"]);
    }

    fn footnote_list(&mut self) {
        let mut notes = self.footnotes.take_defined();
        if notes.is_empty() {
            return;
        }
        self.write(["<div class=\"footnote\"><hr><ol>\n"]);
        // A note may define another note.
        while !notes.is_empty() {
            for (index, note) in notes {
                self.footnotes.open_note(index, &mut self.article.html);
                self.nodes(note);
                self.footnotes.close_note(index, &mut self.article.html);
            }
            notes = self.footnotes.take_defined();
        }
        self.write(["</ol></div>\n"]);
    }

    fn listing(&mut self, listing: &Listing) {
        disarm_verdicts(&mut self.article.html, self.disarmed);
        let start = self.article.html.len();
        let replaced = self.hooks.fence(listing, &mut self.article.html);
        self.disarmed = start + self.article.html[start..].find('>').unwrap_or_default();
        if replaced {
            return;
        }
        let fence = &listing.fence;
        match fence.language.as_str() {
            "math" => self.math("div", &fence.text(), true, fence.open.start),
            "mermaid" => {
                self.article.has_diagrams = true;
                self.write(["<pre class=\"mermaid\">"]);
                self.text(&fence.text());
                self.write(["</pre>\n"]);
            }
            _ => code::listing(listing, &mut self.article.html),
        }
    }

    fn math(&mut self, wrapper: &str, tex: &str, display: bool, offset: usize) {
        self.write(["<", wrapper, " class=\"arithmatex\">"]);
        if let Err(reason) = math::write(tex, display, &mut self.article.html)
            && self.article.warnings.len() < MOST_WARNINGS
        {
            let warning = Diagnostic::warning(format!("this formula is shown as it was typed: {reason}"));
            self.article.warnings.push(warning.at(self.document.source.place(offset..offset)));
        }
        self.write(["</", wrapper, ">"]);
    }
}
