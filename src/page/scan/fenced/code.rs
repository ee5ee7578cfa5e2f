//! A fence of MyST or MDX: where it ends, and the code that it holds.

use std::ops::Range;

use super::markers;
use crate::markdown::{Layout, Listing, Syntax};
use crate::page::scan::found::Found;
use crate::page::scan::line::Line;
use crate::page::{Fence, FenceLine, Format};

/// The lines of a fence, which may hold code or more of the page.
pub struct Enclosure<'l, 't> {
    pub opening: Line<'t>,
    pub signs: &'t str,
    pub content: &'l mut [Line<'t>],
    pub closing: Option<Line<'t>>,
}

impl<'l, 't> Enclosure<'l, 't> {
    /// `lines` start with `signs`, inside a block whose content is indented by `floor`.
    pub fn of(lines: &'l mut [Line<'t>], signs: &'t str, floor: usize, format: Format) -> Self {
        let (opening, rest) = (lines[0], &mut lines[1..]);
        let is_outside = |line: &Line| !line.is_blank() && line.indent < floor;
        // Indentation makes no code in MDX, so it does not keep a line from closing a fence either.
        let closes =
            |line: &Line| markers::closes(line.text(), signs) && (format == Format::Mdx || line.indent < floor + 4);
        let length = rest.iter().position(|line| is_outside(line) || closes(line)).unwrap_or(rest.len());
        let closing = rest.get(length).filter(|line| !is_outside(line)).copied();
        Self { opening, signs, content: &mut rest[..length], closing }
    }

    /// How many lines it takes.
    pub fn length(&self) -> usize {
        1 + self.content.len() + usize::from(self.closing.is_some())
    }

    /// What follows the signs on the opening line.
    pub fn info(&self) -> &'t str {
        self.opening.text()[self.signs.len()..].trim()
    }

    pub fn open(&self) -> Range<usize> {
        self.opening.text_span().start..self.opening.text_span().start + self.signs.len()
    }

    pub fn layout(&self, found: &Found, syntax: Syntax) -> Layout {
        let layout = Layout::new(syntax, found.spot(&self.opening, false), self.opening.prefix());
        Layout { content_start: self.opening.span().end, keeps_indentation: true, ..layout }
    }

    /// The block that `content` makes, less `dedent` columns.
    pub fn fence(&self, info: &str, content: &[Line], dedent: usize, layout: Layout) -> Fence {
        let edge = |line: &Line| (line.column + self.opening.indent + dedent).saturating_sub(line.indent);
        let code = |line: &Line| FenceLine { text: line.code_from(edge(line)), span: line.span(), included: false };
        let close = self.closing.map(|line| line.text_span());
        let fence = Listing::new("", self.open(), info, content.iter().map(code).collect(), close).fence;
        Fence { prefix: self.opening.prefix() + &" ".repeat(dedent), layout: Some(Box::new(layout)), ..fence }
    }
}
