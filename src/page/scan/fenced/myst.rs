//! MyST's directives: fences with a `{name}`, which hold code, more MyST or reStructuredText.

use super::code::Enclosure;
use crate::diagnostic::Result;
use crate::markdown::{Layout, Syntax};
use crate::page::scan::directives::{Head, Holds};
use crate::page::scan::found::Found;
use crate::page::scan::line::{Line, dedent, least_indent};
use crate::page::scan::tables;
use crate::page::{Block, Fence, Format};

/// The name and the argument in a fence's `{name} argument`.
pub fn named(info: &str) -> Option<(&str, &str)> {
    let (name, argument) = info.split_once([' ', '\t']).unwrap_or((info, ""));
    let name = name.strip_prefix('{')?.strip_suffix('}').filter(|name| name.starts_with(char::is_alphabetic))?;
    Some((name, argument.trim()))
}

/// `(name)=` and `{.class}`, which apply to the next block.
pub fn is_label(text: &str) -> bool {
    let is_attributes = text.starts_with('{') && text.ends_with('}') && !text.starts_with("{{") && !text.contains('`');
    is_attributes || text.starts_with('(') && text.ends_with(")=")
}

pub fn directive(found: &mut Found, fence: Enclosure, name: &str, argument: &str) -> Result<()> {
    let mut head =
        Head { name: name.to_lowercase(), argument: argument.to_owned(), options: Vec::new(), open: fence.open() };
    if name == "eval-rst" {
        dedent(fence.content, fence.opening.indent);
        return found.read_content(fence.content, Format::Rst, "");
    }
    let mut start = read_options(fence.content, fence.opening.indent, &mut head);
    start += usize::from(fence.content.get(start).is_some_and(Line::is_blank));
    found.tables.extend(tables::of_directive(&found.source.text, &head, &fence.content[start..], false));
    found.substitutions.note(&head, found.config.sphinx.as_ref());
    let layout = fence.layout(found, Syntax::Directive);
    match Holds::of(&head.name) {
        Holds::Code => code(found, &head, &fence, start, layout),
        Holds::Include | Holds::LiteralInclude => {
            let end = fence.closing.or(fence.content.last().copied()).unwrap_or(fence.opening).last_offset();
            let refusal = fence.closing.is_none().then_some("its fence is never closed; close it");
            fence.content.iter().for_each(|line| found.check_stray(line, Format::Myst));
            found.include(&head, Layout { refusal, ..layout }, end, Format::Myst)?;
        }
        Holds::Language => found.language = head.language().unwrap_or_default(),
        Holds::Label => found.note_label(&fence.opening, false),
        Holds::Opaque => {
            fence.content.iter().for_each(|line| found.check_stray(line, Format::Myst));
            found.push(Block::Prose);
        }
        holds @ (Holds::Tab | Holds::Blocks) => {
            found.push(if holds == Holds::Tab { Block::TabStart { title: head.tab_title() } } else { Block::Prose });
            dedent(fence.content, fence.opening.indent);
            found.read_content(&mut fence.content[start..], Format::Myst, &head.name)?;
            if holds == Holds::Tab {
                found.push(Block::TabEnd);
            }
        }
    }
    Ok(())
}

fn code(found: &mut Found, head: &Head, fence: &Enclosure, start: usize, mut layout: Layout) {
    let (header, content) = fence.content.split_at(start);
    let least = least_indent(content).unwrap_or(0).saturating_sub(fence.opening.indent);
    layout.refusal = head.refusal();
    layout.keeps_indentation = head.option("dedent") != Some("");
    layout.content_start = header.last().unwrap_or(&fence.opening).span().end;
    let block = fence.fence("", content, head.dedent(least).min(least), layout);
    let language = head.language().unwrap_or_else(|| found.language.clone());
    let block = Fence { language, title: head.option("caption").map(str::to_owned), ..block };
    if head.name == "code-tab" {
        found.push_code_tab(head.tab_title(), block);
    } else {
        found.push(Block::Fence(block));
    }
}

/// Reads `:name: value` lines, or `name: value` lines between two `---`. Returns how many lines they take.
fn read_options(lines: &[Line], indent: usize, head: &mut Head) -> usize {
    let is_rule = |line: &Line| line.indent <= indent && line.text().starts_with("---");
    let (options, length) = if lines.first().is_some_and(is_rule) {
        let count = lines[1..].iter().take_while(|line| !is_rule(line)).count();
        (&lines[1..=count], lines.len().min(count + 2))
    } else {
        let count =
            lines.iter().take_while(|line| line.text().starts_with(':') && !line.text().starts_with(":::")).count();
        (&lines[..count], count)
    };
    for (name, value) in options.iter().filter_map(|line| line.text().trim_start_matches(':').split_once(':')) {
        let value = value.trim();
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        head.options.push((name.trim().to_lowercase(), unquoted.unwrap_or(value).to_owned()));
    }
    length
}
