//! MyST and MDX. Both have CommonMark's lists, quotes and fences, and each changes the rest in ways that a CommonMark
//! parser cannot be told: MyST has fences of colons and `%` comments, and in MDX indentation makes no code.

mod code;
mod markers;
mod mdx;
mod myst;

use super::found::Found;
use super::line::{Line, dedent, trimmed, until_blank};
use crate::diagnostic::Result;
use crate::markdown::Syntax;
use crate::page::{Block, Fence, FenceLine, Format, addressed, looks_like_directive};
use code::Enclosure;

/// Code is indented by this much more than the text around it.
const CODE_INDENT: usize = 4;

/// `parent` is the directive that holds the lines, if one does.
pub fn body(found: &mut Found, lines: &mut [Line], format: Format, parent: &str) -> Result<()> {
    let takes_no_comments = super::directives::takes_no_comments(parent);
    Scanner { found, format, floor: 0, takes_no_comments }.blocks(lines).map(drop)
}

/// Reads the content of one block.
struct Scanner<'f, 'a> {
    found: &'f mut Found<'a>,
    format: Format,
    /// The indentation of the content. A line with less ends the block, unless it continues a paragraph.
    floor: usize,
    takes_no_comments: bool,
}

impl Scanner<'_, '_> {
    /// Returns how many of the lines belong to the block.
    fn blocks(&mut self, lines: &mut [Line]) -> Result<usize> {
        let Some(first) = lines.first() else { return Ok(0) };
        let Self { format, floor, takes_no_comments, .. } = *self;
        self.found.nested(first.text_span().start, |found| {
            let (mut scanner, mut index) = (Scanner { found, format, floor, takes_no_comments }, 0);
            while let Some(line) = lines.get(index).filter(|line| line.is_blank() || line.indent >= floor) {
                index += if line.is_blank() { 1 } else { scanner.block(&mut lines[index..])? };
            }
            Ok(index)
        })
    }

    fn inner(&mut self, lines: &mut [Line], floor: usize) -> Result<usize> {
        self.found.label = None;
        Scanner { found: self.found, format: self.format, floor, takes_no_comments: false }.blocks(lines)
    }

    /// Reads the block that `lines` start with, and returns how many whole lines it took.
    fn block(&mut self, lines: &mut [Line]) -> Result<usize> {
        let (first, text, is_myst) = (lines[0], lines[0].text(), self.format == Format::Myst);
        if self.is_code(&first) {
            return Ok(self.indented_code(lines));
        }
        if let Some(signs) = markers::fence(text, is_myst) {
            return self.fence(Enclosure::of(lines, signs, self.floor, self.format));
        }
        if text.starts_with('>') {
            return self.quote(lines);
        }
        if let Some(length) = markers::item(text).filter(|_| !markers::is_rule(text)) {
            lines[0] = first.after(length);
            let is_close = !lines[0].is_blank() && (!is_myst || lines[0].indent <= first.indent + length + CODE_INDENT);
            let floor = if is_close { lines[0].indent } else { first.indent + length + 1 };
            return self.inner(lines, floor);
        }
        if let Some(length) = markers::footnote(text).filter(|_| is_myst) {
            lines[0] = first.after(length);
            lines[0].indent = self.floor + CODE_INDENT;
            lines[0].margin = Some(first.column + CODE_INDENT);
            return self.inner(lines, self.floor + CODE_INDENT);
        }
        if let Some(length) = self.comment(lines).or_else(|| self.markup(lines)) {
            return Ok(length);
        }
        if let Some(level) = markers::heading(text) {
            self.found.push(Block::Heading { level });
            self.found.caption(&lines[..1], self.format);
        } else if is_myst && myst::is_label(text) && !looks_like_directive(text) {
            self.found.note_label(&first, false);
        } else if markers::is_rule(text) || text.starts_with(":::") {
            self.found.push(Block::Prose);
        } else {
            return Ok(self.paragraph(lines));
        }
        Ok(1)
    }

    fn is_code(&self, line: &Line) -> bool {
        self.format == Format::Myst && line.indent >= self.floor + CODE_INDENT
    }

    fn indented_code(&mut self, lines: &[Line]) -> usize {
        let length = lines.iter().take_while(|line| line.is_blank() || self.is_code(line)).count();
        let code = |line: &Line| {
            let edge = (line.column + self.floor + CODE_INDENT).saturating_sub(line.indent);
            FenceLine { text: line.code_from(edge), span: line.span(), included: false }
        };
        let (start, lines) = (lines[0].span().start, trimmed(&lines[..length]).iter().map(code).collect());
        let (language, prefix) = (String::new(), String::new());
        let fence = Fence { language, title: None, open: start..start, close: None, prefix, lines, layout: None };
        self.found.push(Block::Indented(fence));
        length
    }

    fn fence(&mut self, fence: Enclosure) -> Result<usize> {
        let (length, info) = (fence.length(), fence.info());
        if let Some((name, argument)) = myst::named(info).filter(|_| self.format == Format::Myst) {
            myst::directive(self.found, fence, name, argument)?;
        } else if fence.signs.starts_with(':') || info == "mdx-code-block" {
            dedent(fence.content, fence.opening.indent);
            self.inner(fence.content, 0)?;
        } else {
            let layout = fence.layout(self.found, Syntax::Fenced);
            self.found.push(Block::Fence(fence.fence(info, fence.content, 0, layout)));
        }
        Ok(length)
    }

    fn quote(&mut self, lines: &mut [Line]) -> Result<usize> {
        let is_quoted = |line: &&Line| line.text().starts_with('>') && line.indent >= self.floor && !self.is_code(line);
        let length = lines.iter().take_while(is_quoted).count();
        for line in &mut lines[..length] {
            // The first space after `>` belongs to it.
            let edge = line.indent + "> ".len();
            *line = line.after(">".len());
            line.indent = line.indent.saturating_sub(edge);
        }
        self.inner(&mut lines[..length], 0)?;
        Ok(length)
    }

    /// Reads a comment. If its last line has more text, that line is left with the rest of it and is not counted.
    fn comment(&mut self, lines: &mut [Line]) -> Option<usize> {
        let (text, start) = (lines[0].text(), lines[0].text_span().start);
        let before = self.found.blocks.len();
        let length = if let Some(words) = text.strip_prefix('%').filter(|_| self.format == Format::Myst) {
            self.found.comment(words, lines[0].text_span());
            1
        } else {
            let forms = [("<!--", "-->", true), ("{/*", "*/}", self.format == Format::Mdx)];
            let (open, close, _) = forms.into_iter().find(|(open, _, applies)| *applies && text.starts_with(open))?;
            let inside = |line: &&Line| line.is_blank() || line.indent >= self.floor;
            let mut candidates = lines.iter().take_while(inside).enumerate();
            let ends = |(index, line): (usize, &Line)| Some((index, line.text().find(close)? + close.len()));
            let Some((last, length)) = candidates.find_map(ends) else {
                // A comment that nothing closes hides the rest of its block.
                let length = lines.iter().take_while(inside).count();
                lines[..length].iter().for_each(|line| self.found.check_stray(line, self.format));
                return Some(length);
            };
            let mut pieces: Vec<&str> = lines[..last].iter().map(Line::text).collect();
            pieces.push(&lines[last].text()[..length]);
            let whole = pieces.join("\n");
            let words = whole.get(open.len()..whole.len() - close.len()).unwrap_or_default();
            if let Some(line) = lines[1..=last].iter().find(|line| looks_like_directive(line.text())) {
                let help = format!("end the comment above it with `{close}`");
                self.found.misplaced(line.text_span(), "this directive is inside another comment", help);
            }
            self.found.marked_comment(words, start..lines[last].text_span().start + length, open == "<!--");
            self.rest_of_line(lines, last, length)
        };
        if self.takes_no_comments
            && let Some(Block::Comment { text, span }) = self.found.blocks.get(before)
            && addressed(text).is_some()
        {
            let help = "move the directive into the item, right above its block";
            self.found.misplaced(span.clone(), "a comment cannot stand between the items of this directive", help);
        }
        Some(length)
    }

    /// Reads a tag of JSX, or a block of HTML.
    fn markup(&mut self, lines: &mut [Line]) -> Option<usize> {
        if self.format == Format::Mdx {
            let tag = mdx::starts_tag(lines[0].text()).then(|| mdx::tag(lines))??;
            self.found.table_tags.extend(lines[0].text().starts_with("<table").then(|| lines[0].text_span().start));
            self.found.push(tag.block());
            return Some(self.rest_of_line(lines, tag.last_line, tag.length));
        }
        let end = markers::html_end(lines[0].text(), false)?;
        let lines = lines.iter().take_while(|line| line.is_blank() || line.indent >= self.floor);
        let mut block: Vec<Line> = Vec::new();
        for line in lines.take_while(|line| !(end.is_empty() && line.is_blank())) {
            block.push(*line);
            if !end.is_empty() && line.text().to_ascii_lowercase().contains(end) {
                break;
            }
        }
        if end.is_empty() {
            self.found.prose(&block, self.format);
        } else {
            self.found.push(Block::Prose);
        }
        Some(block.len())
    }

    /// Reads the text after the first `length` bytes of a line, and returns the count of lines up to there. Another
    /// comment or tag is left for the next turn, and its line is not counted.
    fn rest_of_line(&mut self, lines: &mut [Line], index: usize, length: usize) -> usize {
        let mut rest = lines[index].after(length);
        rest.indent = self.floor;
        if self.format == Format::Mdx && (mdx::starts_tag(rest.text()) || rest.text().starts_with("{/*")) {
            lines[index] = rest;
            return index;
        }
        self.found.prose(&[rest], self.format);
        index + 1
    }

    fn paragraph(&mut self, lines: &[Line]) -> usize {
        let is_module =
            self.format == Format::Mdx && ["import ", "export "].iter().any(|word| lines[0].text().starts_with(word));
        if is_module && lines[0].column == 0 {
            lines[..until_blank(lines)].iter().for_each(|line| self.found.check_stray(line, self.format));
            return until_blank(lines);
        }
        for (index, line) in lines.iter().enumerate().skip(1) {
            let may_start = !self.is_code(line);
            if let Some(level) = markers::underline(line.text()).filter(|_| may_start && line.indent >= self.floor) {
                self.found.push(Block::Heading { level });
                self.found.caption(&lines[..index], self.format);
                return index + 1;
            }
            if line.is_blank() || may_start && self.interrupts(line) {
                self.found.prose(&lines[..index], self.format);
                return index;
            }
        }
        self.found.prose(lines, self.format);
        lines.len()
    }

    /// Whether a line ends the paragraph above it.
    fn interrupts(&self, line: &Line) -> bool {
        let text = line.text();
        // Inside a paragraph, only an item that has text and does not count from another number starts a list.
        let starts_list = |length: usize| {
            line.indent < self.floor || length < text.len() && (length == 1 || text[..length - 1].parse() == Ok(1))
        };
        let of_format = match self.format {
            Format::Mdx => mdx::starts_tag(text) || text.starts_with("{/*"),
            _ => {
                text.starts_with('%')
                    || text.ends_with(")=") && myst::is_label(text)
                    || markers::html_end(text, true).is_some()
            }
        };
        of_format
            || text.starts_with('>')
            || text.starts_with("<!--")
            || markers::fence(text, true).is_some()
            || markers::heading(text).is_some()
            || markers::is_rule(text)
            || markers::item(text).is_some_and(starts_list)
    }
}
