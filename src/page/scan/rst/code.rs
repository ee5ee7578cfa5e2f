//! Makes a block of code from lines of reStructuredText.

use std::ops::Range;

use crate::markdown::{Layout, Syntax};
use crate::page::lines::expand_tabs;
use crate::page::scan::directives::Head;
use crate::page::scan::found::Found;
use crate::page::scan::line::{Line, indented, least_indent, trimmed};
use crate::page::{Block, Fence, FenceLine};

/// A new block's content is indented by this much, as is usual in reStructuredText.
const INDENT: &str = "   ";

/// The layout of a block whose paragraph or directive starts on `first`.
pub fn layout(found: &Found, first: &Line, syntax: Syntax) -> Layout {
    Layout { is_rst: true, ..Layout::new(syntax, found.spot(first, true), first.prefix()) }
}

/// The block that follows a paragraph which ends in `::`. Returns how many of the `rest` it takes.
pub fn literal(found: &mut Found, paragraph: &[Line], rest: &[Line]) -> usize {
    let end = paragraph[paragraph.len() - 1].text_span().end;
    let mut layout = layout(found, &paragraph[0], Syntax::Literal);
    let mut length = indented(rest);
    if trimmed(&rest[..length]).is_empty() {
        // With no indented block, the next lines are code if they all start with the same sign.
        let Some(sign) =
            rest.get(length).and_then(|line| line.text().chars().next()).filter(char::is_ascii_punctuation)
        else {
            found.push(Block::Prose);
            return 0;
        };
        let quoted = &rest[length..];
        let quoted =
            &quoted[..quoted.iter().take_while(|line| line.indent == 0 && line.text().starts_with(sign)).count()];
        if let Some(line) = quoted.iter().find(|line| crate::page::looks_like_directive(line.text())) {
            let help = "move it above the paragraph that ends in `::`, with a blank line below it";
            found.misplaced(line.text_span(), "this directive stands between `::` and its block", help);
        }
        length += quoted.len();
        layout.refusal = Some("its lines are not indented; indent them");
    }
    let content = trimmed(&rest[..length]);
    let language = found.language.clone();
    found.push(Block::Fence(fence(language, end - 2..end, content, least_indent(content).unwrap_or(0), layout)));
    length
}

/// Lines that start with `>>>`, up to the next blank one.
pub fn doctest(found: &mut Found, lines: &[Line]) {
    let (start, layout) = (lines[0].text_span().start, layout(found, &lines[0], Syntax::Doctest));
    found.push(Block::Fence(fence("pycon".to_owned(), start..start + ">>>".len(), lines, 0, layout)));
}

/// A `code-block` or one of its kind. `header` is the directive's line and its options.
pub fn directive(found: &mut Found, head: &Head, header: &[Line], content: &[Line], mut layout: Layout) {
    let (content, last) = (trimmed(content), header[header.len() - 1]);
    let least = least_indent(content).unwrap_or(0);
    layout.refusal = head.refusal();
    // Without options, or with a bare `dedent`, the line that is least indented sets the block's edge.
    layout.keeps_indentation = header.len() > 1 && head.option("dedent") != Some("");
    layout.content_start = last.span().end;
    let edge = header.get(1).map(|option| option.prefix_to(option.column - option.indent));
    let edge = edge.unwrap_or_else(|| format!("{}{INDENT}", layout.margin));
    let language = head.language().unwrap_or_else(|| found.language.clone());
    let mut fence = fence(language, head.open.clone(), content, head.dedent(least).min(least), layout);
    fence.title = head.option("caption").map(str::to_owned);
    if content.is_empty() {
        fence.prefix = edge + &" ".repeat(head.dedent(0).min(80));
        fence.close = Some(last.last_offset()..last.last_offset());
    }
    if head.name == "code-tab" {
        found.push_code_tab(head.tab_title(), fence);
    } else {
        found.push(Block::Fence(fence));
    }
}

/// The code starts `indent` columns from the edge of the enclosing block.
fn fence(language: String, open: Range<usize>, content: &[Line], indent: usize, layout: Layout) -> Fence {
    let edge = |line: &Line| (line.column + indent).saturating_sub(line.indent);
    // docutils turns tabs into spaces, so that is what a reader sees and copies.
    let code = |line: &Line| {
        let text = if line.is_blank() {
            String::new()
        } else {
            expand_tabs(line.code_from(edge(line)).trim_end(), edge(line), 8)
        };
        FenceLine { text, span: line.span(), included: false }
    };
    let end = content.last().map_or(open.end, Line::last_offset);
    Fence {
        language,
        title: None,
        open,
        close: Some(end..end),
        prefix: content.first().map(|line| line.prefix_to(line.margin.unwrap_or(edge(line)))).unwrap_or_default(),
        lines: content.iter().map(code).collect(),
        layout: Some(Box::new(layout)),
    }
}
