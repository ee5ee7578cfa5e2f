//! Turns pulldown-cmark's block events into nodes. A list item that hides a `!!!`, `???` or `===` line (see `markers`)
//! becomes an admonition, details or a tab again.

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::Range;

use pulldown_cmark::{Alignment, BlockQuoteKind, CodeBlockKind, Event, Tag, TagEnd};

use super::fence;
use super::markers::{Markers, marker_offset};
use super::math::Formulas;
use crate::bytes::find_any;
use crate::diagnostic::Result;
use crate::markdown::marker::Marker;
use crate::markdown::node::{Element, Kind, Node};
use crate::markdown::source::Source;
use crate::markdown::{html, inline, limits};

/// The kind of node that was made for a pulldown-cmark tag which is still open.
enum Frame {
    Element,
    /// A list's element is opened only when its first item comes, because hidden boxes and real items may share one
    /// list.
    List {
        first_number: Option<u64>,
        open: Option<Run>,
    },
    /// An admonition, details or a tab. pulldown-cmark gives a tight list's item no paragraphs, so they are added here.
    Box {
        in_paragraph: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Items,
    Tabs,
}

struct Builder<'a, 'm, Events: Iterator> {
    /// The page's source. Nodes borrow their text from it.
    source: &'a str,
    /// The same text, in which every line ends with a line feed.
    text: &'m str,
    events: Peekable<Events>,
    markers: &'m Markers,
    nodes: Vec<Node<'a>>,
    frames: Vec<Frame>,
    columns: Vec<Alignment>,
    column: usize,
    in_table_head: bool,
}

pub struct Built<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The spans of text that hold a `$`, each with the end of its block.
    pub dollars: Vec<(Range<usize>, usize)>,
}

pub fn build<'a, 'e>(
    source: &'a Source,
    text: &str,
    events: impl Iterator<Item = (Event<'e>, Range<usize>)>,
    markers: &Markers,
    formulas: &Formulas,
) -> Result<Built<'a>> {
    let mut dollars = Vec::new();
    let (mut block_end, mut cells, mut nesting) = (0, 0, Nesting::default());
    let mut builder = Builder {
        source: &source.text,
        text,
        events: events.peekable(),
        markers,
        nodes: Vec::with_capacity(source.text.len() / 16),
        frames: Vec::new(),
        columns: Vec::new(),
        column: 0,
        in_table_head: false,
    };
    while let Some((event, span)) = builder.events.next() {
        nesting.follow(&event);
        if nesting.blocks.max(nesting.spans) > limits::NESTING {
            return Err(limits::too_deep(source, span.start));
        }
        cells += usize::from(matches!(event, Event::Start(Tag::TableCell)));
        if cells > limits::TABLE_CELLS {
            return Err(limits::too_many_cells(source, span.start));
        }
        builder.wrap_tight_paragraph(&event);
        match &event {
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableCell) => block_end = span.end,
            Event::Text(text) if find_any(text.as_bytes(), *b"$").is_some() => {
                dollars.push((span.clone(), block_end.max(span.end)))
            }
            _ => {}
        }
        match event {
            Event::Code(tex) if formulas.contains_key(&span.start) => {
                builder.nodes.push(formulas[&span.start].node(&tex, span.start));
            }
            Event::Start(tag) => builder.start(tag, span),
            Event::End(tag) => builder.end(tag),
            Event::Rule => builder.nodes.extend([Node::tag("hr"), Node::Close]),
            event => inline::push(&mut builder.nodes, event, builder.source, span),
        }
    }
    Ok(Built { nodes: builder.nodes, dollars })
}

impl<'e, Events: Iterator<Item = (Event<'e>, Range<usize>)>> Builder<'_, '_, Events> {
    fn wrap_tight_paragraph(&mut self, event: &Event) {
        let Some(Frame::Box { in_paragraph }) = self.frames.last_mut() else { return };
        let is_inline = match event {
            Event::Start(tag) => {
                matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. })
            }
            event => !matches!(event, Event::End(_) | Event::Rule),
        };
        if is_inline != *in_paragraph {
            self.nodes.push(if is_inline { Node::tag("p") } else { Node::Close });
            *in_paragraph = is_inline;
        }
    }

    fn start(&mut self, tag: Tag<'e>, span: Range<usize>) {
        let node = match tag {
            Tag::CodeBlock(kind) => return self.code(&kind, span),
            Tag::HtmlBlock => return self.html(),
            Tag::List(first_number) => return self.frames.push(Frame::List { first_number, open: None }),
            Tag::Item => return self.item(),
            Tag::BlockQuote(Some(kind)) => return self.open_box(&Marker::alert(alert_class(kind)), span.start),
            Tag::BlockQuote(None) => Node::tag("blockquote"),
            Tag::Paragraph => Node::tag("p"),
            Tag::Heading { level, .. } => Node::Open(Element::new(Kind::Heading(level as u8), span.start)),
            Tag::FootnoteDefinition(label) => Node::Open(Element::new(Kind::Footnote(label.into_string()), span.start)),
            Tag::Table(columns) => {
                self.columns = columns;
                Node::tag("table")
            }
            Tag::TableHead | Tag::TableRow => {
                (self.column, self.in_table_head) = (0, tag == Tag::TableHead);
                self.nodes.extend(self.in_table_head.then(|| Node::tag("thead")));
                Node::tag("tr")
            }
            Tag::TableCell => self.cell(),
            tag => {
                self.frames.push(Frame::Element);
                return inline::push(&mut self.nodes, Event::Start(tag), self.source, span);
            }
        };
        self.nodes.push(node);
        self.frames.push(Frame::Element);
    }

    fn end(&mut self, tag: TagEnd) {
        if !matches!(self.frames.pop(), Some(Frame::List { open: None, .. })) {
            self.nodes.push(Node::Close);
        }
        match tag {
            TagEnd::TableHead => self.nodes.extend([Node::Close, Node::tag("tbody")]),
            TagEnd::Table => self.nodes.push(Node::Close),
            _ => {}
        }
    }

    fn cell(&mut self) -> Node<'static> {
        let alignment = match self.columns.get(self.column) {
            Some(Alignment::Left) => Some("left"),
            Some(Alignment::Center) => Some("center"),
            Some(Alignment::Right) => Some("right"),
            _ => None,
        };
        self.column += 1;
        Node::Open(Element::cell(self.in_table_head, alignment))
    }

    fn item(&mut self) {
        let marker = match self.events.peek() {
            Some((Event::Start(Tag::Heading { .. }), span)) => {
                marker_offset(span).and_then(|offset| self.markers.get_key_value(&offset))
            }
            _ => None,
        };
        let Some((&offset, (_, marker))) = marker else {
            self.enter_run(Some(Run::Items), true);
            self.nodes.push(Node::tag("li"));
            return self.frames.push(Frame::Element);
        };
        self.events.find(|(event, _)| matches!(event, Event::End(TagEnd::Heading(_))));
        self.enter_run(marker.joins_tabs().map(|_| Run::Tabs), marker.joins_tabs() == Some(true));
        self.open_box(marker, offset);
    }

    /// Closes the element that the current list has open and opens one for `run`, unless the item may join the open
    /// one.
    fn enter_run(&mut self, run: Option<Run>, may_join: bool) {
        let Some(Frame::List { first_number, open }) = self.frames.last_mut() else { return };
        if *open == run && may_join {
            return;
        }
        self.nodes.extend(open.map(|_| Node::Close));
        *open = run;
        self.nodes.extend(run.map(|run| match (run, *first_number) {
            (Run::Tabs, _) => Node::Open(Element::new(Kind::TabSet, 0)),
            (Run::Items, None) => Node::tag("ul"),
            (Run::Items, Some(1)) => Node::tag("ol"),
            (Run::Items, Some(first)) => Node::Open(Element::tag("ol").with("start", &first.to_string())),
        }));
    }

    fn open_box(&mut self, marker: &Marker, offset: usize) {
        marker.open(&mut self.nodes, offset, |title, nodes| inline::push_line(nodes, title, offset));
        self.frames.push(Frame::Box { in_paragraph: false });
    }

    /// Reads the text up to the end of the current block. For each piece of it, also returns where the piece ends in
    /// that text and in the page.
    fn verbatim(&mut self) -> (String, Vec<(usize, usize)>) {
        let (mut content, mut ends) = (String::new(), Vec::new());
        while let Some((Event::Text(piece) | Event::Html(piece), span)) = self.events.next() {
            content.push_str(&piece);
            ends.push((content.len(), span.end));
        }
        (content, ends)
    }

    fn code(&mut self, kind: &CodeBlockKind, span: Range<usize>) {
        let mut content = Cow::Borrowed("");
        while let Some((Event::Text(piece), _)) = self.events.next() {
            content += Cow::from(piece);
        }
        self.nodes.push(match kind {
            CodeBlockKind::Indented => Node::IndentedCode { code: content.into_owned(), offset: span.start },
            CodeBlockKind::Fenced(_) => Node::Listing(Box::new(fence::listing(self.text, span, &content))),
        });
    }

    fn html(&mut self) {
        let (content, ends) = self.verbatim();
        let place = |index: usize| {
            let piece = ends.get(ends.partition_point(|(end, _)| *end <= index));
            piece.map_or(0, |(end, end_in_page)| end_in_page.saturating_sub(end - index))
        };
        html::push_block(&mut self.nodes, &content, |range| place(range.start)..place(range.end - 1) + 1);
    }
}

fn alert_class(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "note",
        BlockQuoteKind::Tip => "tip",
        BlockQuoteKind::Important => "important",
        BlockQuoteKind::Warning => "warning",
        BlockQuoteKind::Caution => "caution",
    }
}

/// Counts how deep a page nests, in the levels that its author sees.
#[derive(Default)]
struct Nesting {
    /// Open quotes, list items, boxes and footnotes. A list and its item are one level, and a box is an item here.
    blocks: usize,
    /// Open emphasis, links and images.
    spans: usize,
}

impl Nesting {
    fn follow(&mut self, event: &Event) {
        let (tag, step) = match event {
            Event::Start(tag) => (tag.to_end(), 1),
            Event::End(tag) => (*tag, -1),
            _ => return,
        };
        let depth = match tag {
            TagEnd::BlockQuote(_) | TagEnd::Item | TagEnd::FootnoteDefinition => &mut self.blocks,
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => &mut self.spans,
            _ => return,
        };
        *depth = depth.saturating_add_signed(step);
    }
}
