//! What starts with `..` in reStructuredText: a directive, a label, a footnote or a comment.

use super::{code, markers};
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Syntax;
use crate::page::scan::directives::{Head, Holds, takes_arguments};
use crate::page::scan::found::Found;
use crate::page::scan::line::{Line, open_after, trimmed, until_blank};
use crate::page::scan::tables;
use crate::page::{Block, Format, addressed};

/// `lines` are the one with the `..` and those that are indented below it. Returns whether they are a comment.
pub fn read(found: &mut Found, lines: &mut [Line]) -> Result<bool> {
    let first = lines[0];
    let text = first.after("..".len()).text();
    if let Some(name) = directive_name(text) {
        if name.eq_ignore_ascii_case("runbook") {
            found.misplaced(
                first.text_span(),
                "two colons make this unknown to Sphinx",
                "write `.. runbook:` with one colon",
            );
        }
        let length = first.text().find("::").unwrap_or_default() + "::".len();
        let start = first.text_span().start;
        let head = Head { name: name.to_lowercase(), open: start..start + length, ..Head::default() };
        open_after(lines, length);
        directive(found, head, first, lines)?;
    } else if text.starts_with('[')
        && let Some(end) = first.text().find("] ")
    {
        found.push(Block::Prose);
        open_after(lines, end + 1);
        found.read_content(lines, Format::Rst, "")?;
    } else if text.starts_with('_') && text.ends_with(':') && trimmed(lines).len() == 1 {
        found.note_label(&first, true);
    } else if text.starts_with(['_', '|']) {
        // The target of a link and the definition of a substitution show nothing where they stand.
        let rest = trimmed(&lines[1..]).iter().map(Line::text);
        found.substitutions.define(&Vec::from_iter([text].into_iter().chain(rest)).join("\n"));
        lines.iter().for_each(|line| found.check_stray(line, Format::Rst));
    } else {
        comment(found, lines);
        return Ok(true);
    }
    Ok(false)
}

fn directive_name(text: &str) -> Option<&str> {
    let (name, rest) = text.split_once("::")?;
    let name = name.strip_suffix(' ').unwrap_or(name);
    let is_name = name.starts_with(char::is_alphanumeric)
        && name.ends_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.+:".contains(c));
    (is_name && markers::starts_with(rest, "")).then_some(name)
}

fn comment(found: &mut Found, lines: &[Line]) {
    let lines = trimmed(lines);
    let own = &lines[..until_blank(lines)];
    let rest = own[1..].iter().map(Line::text);
    let text = [lines[0].after("..".len()).text()].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
    if own.len() < lines.len() && addressed(&text).is_some() {
        let help = "put it above the block's directive, or above the paragraph that ends in `::`, and indent it like that line";
        found.misplaced(lines[0].text_span(), "this directive swallows the indented lines below it", help);
    }
    found.comment(text.trim_start(), lines[0].text_span().start..own[own.len() - 1].text_span().end);
}

/// The first of `lines` now starts after the `::`, and `first` is that line as it was.
fn directive(found: &mut Found, mut head: Head, first: Line, lines: &mut [Line]) -> Result<()> {
    let end = lines.iter().rfind(|line| !line.is_blank()).unwrap_or(&first).last_offset();
    let header = 1 + until_blank(&lines[1..]);
    let is_option = |line: &Line| line.indent == 0 && markers::field(line.text()).is_some();
    let arguments = lines[..header].iter().position(is_option).unwrap_or(header);
    for line in &lines[arguments..header] {
        match (markers::field(line.text()).filter(|_| line.indent == 0), head.options.last_mut()) {
            (Some((name, value)), _) => head.options.push((name.to_lowercase(), value.to_owned())),
            (None, Some((_, value))) => *value = format!("{value} {}", line.text()).trim().to_owned(),
            (None, None) => {}
        }
        found.check_stray(line, Format::Rst);
    }
    let mut content = header;
    if takes_arguments(&head.name) {
        let words: Vec<&str> = lines[..arguments].iter().map(Line::text).filter(|text| !text.is_empty()).collect();
        head.argument = words.join(" ");
        lines[..arguments].iter().for_each(|line| found.check_stray(line, Format::Rst));
    } else if head.options.is_empty() {
        content = 0;
    } else {
        found.prose(&lines[..arguments], Format::Rst);
    }
    found.tables.extend(tables::of_directive(&found.source.text, &head, &lines[content..], true));
    found.substitutions.note(&head, found.config.sphinx.as_ref());
    let layout = code::layout(found, &first, Syntax::Directive);
    match Holds::of(&head.name) {
        Holds::Code if head.name != "code-tab" && head.argument.contains(' ') => {
            let error =
                Diagnostic::error("Sphinx takes this block's first lines for its language, and shows none of it");
            found.warn(head.open.clone(), error.help("leave a blank line between the directive and the code"));
        }
        Holds::Code => code::directive(found, &head, &lines[..content.max(1)], &lines[content..], layout),
        Holds::Include | Holds::LiteralInclude => {
            lines[content..].iter().for_each(|line| found.check_stray(line, Format::Rst));
            found.include(&head, layout, end, Format::Rst)?;
        }
        Holds::Language => found.language = head.language().unwrap_or_default(),
        Holds::Label => found.note_label(&first, true),
        Holds::Opaque => {
            lines[content..].iter().for_each(|line| found.check_stray(line, Format::Rst));
            found.push(Block::Prose);
        }
        Holds::Tab => {
            found.push(Block::TabStart { title: head.tab_title() });
            found.read_content(&mut lines[content..], Format::Rst, &head.name)?;
            found.push(Block::TabEnd);
        }
        // With no content, these only give a class to the next block.
        Holds::Blocks if matches!(&*head.name, "class" | "rst-class") && trimmed(&lines[content..]).is_empty() => {}
        Holds::Blocks => {
            found.push(Block::Prose);
            found.read_content(&mut lines[content..], Format::Rst, &head.name)?;
        }
    }
    Ok(())
}
