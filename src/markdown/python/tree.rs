//! The tree of a page's blocks, before the inside of their lines is parsed.

use std::ops::Range;

use super::line::Line;
use super::table::Table;
use crate::markdown::listing::Listing;
use crate::markdown::marker::Marker;
use crate::markdown::node::Element;

pub enum Part<'t> {
    /// Lines with no paragraph around them, as in a tight list.
    Text(Vec<Line<'t>>),
    Paragraph(Vec<Line<'t>>),
    Heading(u8, Line<'t>),
    /// Indented code, and the index of its first line.
    Code(String, usize),
    Listing(Box<Listing>),
    /// A block of HTML, as a range of the page after its includes were expanded.
    Html(Range<usize>),
    /// A start tag without its `markdown` attribute, or the number of a caption.
    Markup(String),
    Table(Table<'t>),
    Container(Role, Vec<Part<'t>>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    /// The parts have no element around them.
    Group,
    Quote,
    Bullets,
    Numbers {
        first: usize,
    },
    Item,
    Definitions,
    Tabs,
    /// An admonition, details or a tab, with the index of its first line. It `is_closed` if it stood between `///`
    /// lines, and then takes no indented content after it.
    Box {
        marker: Marker,
        index: usize,
        is_closed: bool,
    },
    Element(Element<'static>),
}

impl<'t> Part<'t> {
    pub fn tag(name: &'static str, parts: Vec<Self>) -> Self {
        Self::Container(Role::Element(Element::tag(name)), parts)
    }

    pub fn parts_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Container(_, parts) = self { Some(parts) } else { None }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Container(Role::Bullets | Role::Numbers { .. } | Role::Definitions, _))
    }

    /// Puts an item's bare text in paragraphs.
    pub fn loosen(&mut self) {
        for part in self.parts_mut().into_iter().flatten() {
            if let Self::Text(lines) = part {
                *part = Self::Paragraph(std::mem::take(lines));
            }
        }
    }
}

/// Returns the parts of the last container in `parent` if `joins` accepts its role, or else of a new one.
pub fn last_or_new<'p, 't>(
    parent: &'p mut Vec<Part<'t>>,
    role: Role,
    joins: impl Fn(&Role) -> bool,
) -> &'p mut Vec<Part<'t>> {
    if !matches!(parent.last(), Some(Part::Container(last, _)) if joins(last)) {
        parent.push(Part::Container(role, Vec::new()));
    }
    parent.last_mut().and_then(Part::parts_mut).expect("the last part is a container")
}

/// Adds an admonition, details or a tab. A tab joins the set of tabs before it, if it may.
pub fn push_box<'t>(parent: &mut Vec<Part<'t>>, marker: Marker, index: usize, content: Option<Vec<Part<'t>>>) {
    let parent = match marker.joins_tabs() {
        Some(may_join) => last_or_new(parent, Role::Tabs, |last| may_join && *last == Role::Tabs),
        None => parent,
    };
    parent
        .push(Part::Container(Role::Box { marker, index, is_closed: content.is_some() }, content.unwrap_or_default()));
}
