//! reStructuredText, read by its indentation as docutils reads it.

mod code;
mod explicit;
mod markers;

use std::ops::Range;

use super::directives::takes_no_comments;
use super::found::Found;
use super::line::{Line, dedent, indented, least_indent, open_after, until_blank};
use super::tables;
use crate::diagnostic::Result;
use crate::page::table::Refusal;
use crate::page::{Block, Format, addressed};
use markers::List;
pub use markers::first_title;

const IN_GRID: Refusal =
    Refusal { cause: "it stands in a cell of a grid table", help: "make the outer table a `list-table`" };

/// What a run of lines turned out to be, as far as its neighbours care.
#[derive(Clone, Copy, PartialEq)]
enum Element {
    Item(List),
    Comment,
    Other,
}

/// Reads lines that start at the edge of their block. `parent` is the directive that holds them, if one does.
pub fn body(found: &mut Found, lines: &mut [Line], parent: &str) -> Result<()> {
    let Some(first) = lines.first() else { return Ok(()) };
    found.nested(first.text_span().start, |found| {
        let (mut index, mut previous) = (0, Element::Other);
        // A runbook directive that has come since the previous element.
        let mut directive: Option<Range<usize>> = None;
        while let Some(&line) = lines.get(index) {
            if line.is_blank() {
                index += 1;
                continue;
            }
            let (element, length) = element(found, &mut lines[index..])?;
            index += length;
            if element != Element::Comment {
                if let Some(span) = directive.take().filter(|_| element == previous && element != Element::Other) {
                    let help = "move it into the item, and indent it like the item's text";
                    found.misplaced(span, "this directive splits a list in two", help);
                }
                previous = element;
            } else if matches!(found.blocks.last(), Some(Block::Comment { text, .. }) if addressed(text).is_some()) {
                directive = Some(line.text_span());
                check_directive(found, &line, parent, &lines[index - 1..]);
            }
        }
        Ok(())
    })
}

/// `around` starts with the last line that belongs to the directive.
fn check_directive(found: &mut Found, line: &Line, parent: &str, around: &[Line]) {
    if takes_no_comments(parent) {
        let message = format!("`{parent}` cannot hold a comment between its items");
        found.misplaced(line.text_span(), &message, "move the directive into the item, right above its block");
    } else if let [last, next, ..] = around
        && !(last.is_blank() || next.is_blank() || markers::starts_with(next.text(), ".."))
    {
        found.misplaced(line.text_span(), "this directive has no blank line below it", "add one, or Sphinx warns");
    }
}

/// Reads what `lines` start with. Returns what it was, and how many lines it took.
fn element(found: &mut Found, lines: &mut [Line]) -> Result<(Element, usize)> {
    let (first, text) = (lines[0], lines[0].text());
    if first.indent > 0 {
        found.label = None;
        return Ok((Element::Other, indented_body(found, lines)?));
    }
    if let Some((list, marker)) = markers::item(lines) {
        found.label = None;
        let content = first.after(marker);
        let length = if matches!(list, List::Bullets(_) | List::Numbers) && !content.is_blank() {
            let is_inside = |line: &&Line| line.is_blank() || line.indent >= content.indent;
            let length = 1 + lines[1..].iter().take_while(is_inside).count();
            let margin = first.margin.map(|margin| margin + content.indent);
            lines[0] = content;
            lines[0].margin = margin;
            dedent(&mut lines[..length], content.indent);
            length
        } else {
            let length = 1 + indented(&lines[1..]);
            open_after(&mut lines[..length], marker);
            length
        };
        body(found, &mut lines[..length], "")?;
        return Ok((Element::Item(list), length));
    }
    if markers::starts_with(text, "..") {
        // A comment with no text ends at once, so that what follows it can be a quotation.
        let is_empty = text == ".." && lines.get(1).is_none_or(Line::is_blank);
        let length = if is_empty { 1 } else { 1 + indented(&lines[1..]) };
        let is_comment = explicit::read(found, &mut lines[..length])?;
        return Ok((if is_comment { Element::Comment } else { Element::Other }, length));
    }
    let length = if markers::starts_with(text, ">>>") {
        code::doctest(found, &lines[..until_blank(lines)]);
        until_blank(lines)
    } else if markers::is_grid_border(text) {
        grid_table(found, &lines[..until_blank(lines)])?;
        until_blank(lines)
    } else if let Some(length) = table_or_verse(lines) {
        found.tables.extend(text.starts_with('=').then(|| tables::simple(&found.source.text, &lines[..length])));
        found.prose(&lines[..length], Format::Rst);
        length
    } else if let Some((style, length)) = markers::title(lines) {
        if !found.title_styles.contains(&style) {
            found.title_styles.push(style);
        }
        let level = found.title_styles.iter().take_while(|known| **known != style).count() + 1;
        found.push(Block::Heading { level: level as u8 });
        found.prose.push(lines[length - 2].text_span());
        length
    } else if lines.get(1).is_some_and(|next| !next.is_blank() && next.indent > 0) {
        found.prose(&lines[..1], Format::Rst);
        return Ok((Element::Item(List::Definitions), 1 + indented_body(found, &mut lines[1..])?));
    } else {
        paragraph(found, lines)
    };
    Ok((Element::Other, length))
}

/// A comment or new output in a cell would break the table's columns, so its blocks are only read.
fn grid_table(found: &mut Found, lines: &[Line]) -> Result<()> {
    found.push(Block::Prose);
    let first = found.blocks.len();
    let (table, mut cells) = tables::grid(&found.source.text, lines);
    found.tables.push(table);
    let inner = found.tables.len();
    cells.iter_mut().try_for_each(|cell| body(found, cell, ""))?;
    found.tables[inner..].iter_mut().for_each(|table| table.refusal = Some(IN_GRID));
    for layout in found.layouts_from(first) {
        layout.refusal = Some("it stands in a grid table; make that a `list-table`");
    }
    found.push(Block::Prose);
    Ok(())
}

fn table_or_verse(lines: &[Line]) -> Option<usize> {
    if markers::starts_with(lines[0].text(), "|") { Some(until_blank(lines)) } else { markers::simple_table(lines) }
}

/// A paragraph that ends in `::` belongs to its block, so that a directive above it marks that block.
fn paragraph(found: &mut Found, lines: &[Line]) -> usize {
    let length = lines.iter().take_while(|line| !line.is_blank() && line.indent == 0).count();
    let (paragraph, rest) = lines.split_at(length);
    if !markers::announces_code(paragraph[length - 1].text()) {
        found.prose(paragraph, Format::Rst);
        return length;
    }
    found.caption(paragraph, Format::Rst);
    length + code::literal(found, paragraph, rest)
}

fn indented_body(found: &mut Found, lines: &mut [Line]) -> Result<usize> {
    let length = indented(lines);
    let lines = &mut lines[..length];
    dedent(lines, least_indent(lines).unwrap_or(0));
    body(found, lines, "")?;
    Ok(length)
}
