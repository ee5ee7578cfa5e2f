//! Reads PyMdown's blocks between `///` lines: captions, definitions, and another way to write admonitions, details and
//! tabs.

use super::breaks::slash_header;
use super::extensions::BoxType;
use super::line::{Line, TAB};
use super::parser::Parser;
use super::tree::{self, Part, Role};
use crate::markdown::attributes::Attributes;
use crate::markdown::marker::Marker;
use crate::markdown::node::Element;
use crate::names::is_in;

const BLOCKS: &str = "caption figure-caption table-caption admonition details tab html define \
    note attention caution danger error tip hint warning important";

pub struct SlashBlock<'l, 't> {
    name: &'l str,
    argument: &'l str,
    options: &'l [Line<'t>],
    pub body: &'l [Line<'t>],
    /// The number of all its lines.
    pub length: usize,
    index: usize,
}

impl<'t> Parser<'t> {
    pub fn slash_block<'l>(&self, lines: &'l [Line<'t>]) -> Option<SlashBlock<'l, 't>> {
        let (slashes, name, argument) = slash_header(&lines[0])
            .filter(|(_, name, _)| is_in(BLOCKS, name) || self.extensions.box_types.contains_key(*name))?;
        let end = lines.iter().position(|line| line.indent < TAB && line.text.trim_end() == slashes);
        let inside = &lines[1..end.unwrap_or(lines.len())];
        let is_option = |line: &&Line| line.indent >= TAB && line.held.is_none() && line.text.contains(':');
        let (options, body) = inside.split_at(inside.iter().take_while(is_option).count());
        let length = end.map_or(lines.len(), |end| end + 1);
        Some(SlashBlock { name, argument, options, body, length, index: lines[0].index })
    }

    pub fn push_slash_block(&mut self, parent: &mut Vec<Part<'t>>, block: &SlashBlock, mut content: Vec<Part<'t>>) {
        let SlashBlock { name, argument, options, index, .. } = *block;
        let option = |wanted: &str| {
            options.iter().find_map(|line| Some(line.text.strip_prefix(wanted)?.strip_prefix(':')?.trim()))
        };
        let flag = |name: &str, sign: &'static str| {
            if option(name).is_some_and(|value| value.eq_ignore_ascii_case("true")) { sign } else { "" }
        };
        let title = if argument.is_empty() { String::new() } else { format!(" \"{argument}\"") };
        let marker = match name {
            _ if let Some(BoxType { sign, class, title: usual }) = self.extensions.box_types.get(name) => {
                let title = usual.as_ref().filter(|_| title.is_empty()).map_or(title, |usual| format!(" \"{usual}\""));
                Marker::parse(&format!("{sign}{} {class}{title}", if *sign == "???" { flag("open", "+") } else { "" }))
            }
            "define" => {
                parent.push(Part::tag(
                    "dl",
                    std::mem::take(&mut content).into_iter().flat_map(terms_or_descriptions).collect(),
                ));
                None
            }
            "caption" | "figure-caption" | "table-caption" => {
                self.caption(parent, name, argument, std::mem::take(&mut content));
                None
            }
            "html" => None,
            "tab" => Marker::parse(&format!("==={}{}{title}", flag("new", "!"), flag("select", "+"))),
            "details" => Marker::parse(&format!("???{} {}{title}", flag("open", "+"), option("type").unwrap_or(""))),
            "admonition" => Marker::parse(&format!("!!! {}{title}", option("type").unwrap_or("note"))),
            _ => Marker::parse(&format!("!!! {name}{title}")),
        };
        match marker {
            Some(marker) => tree::push_box(parent, marker, index, Some(content)),
            None if content.is_empty() => {}
            None => {
                let mut division = Element::tag("div");
                division.attributes = selectors(argument.split('[').next().unwrap_or_default());
                parent.push(Part::Container(Role::Element(division), content));
            }
        }
    }

    /// Makes a figure of the block before the caption.
    fn caption(&mut self, parent: &mut Vec<Part<'t>>, name: &str, argument: &str, mut content: Vec<Part<'t>>) {
        let mut figure = Element::tag("figure");
        let numbering = match name {
            "figure-caption" => Some(("Figure", &mut self.figures)),
            "table-caption" => Some(("Table", &mut self.tables)),
            _ => None,
        };
        if let Some((word, count)) = numbering {
            *count = argument.split(' ').find_map(|word| word.parse::<u16>().ok()).map_or(*count + 1, usize::from);
            figure.attributes.set("id", &format!("__{name}_{count}"));
            if let [Part::Paragraph(lines)] = content.as_mut_slice() {
                content = vec![Part::Text(std::mem::take(lines))];
            }
            content.insert(0, Part::Markup(format!("<span class=\"caption-prefix\">{word} {count}.</span>")));
        }
        figure.attributes.merge(&selectors(argument));
        let caption = Part::tag("figcaption", content);
        // A second caption joins the figure, so that a run of them cannot nest without end.
        let parts = match parent.pop() {
            Some(Part::Container(Role::Element(last), parts)) if last.kind == figure.kind => {
                figure = last;
                parts
            }
            last => last.into_iter().collect(),
        };
        let mut parts: Vec<Part> = parts;
        parts.insert(if argument.starts_with('<') && parts.len() < 2 { 0 } else { parts.len() }, caption);
        parent.push(Part::Container(Role::Element(figure), parts));
    }
}

/// In `/// define`, each item of a list is a description, and every other block is a term.
fn terms_or_descriptions<'t>(part: Part<'t>) -> Vec<Part<'t>> {
    match part {
        Part::Container(Role::Bullets | Role::Numbers { .. }, items) => {
            let content = |mut item: Part<'t>| item.parts_mut().map(std::mem::take).unwrap_or_default();
            items.into_iter().map(|item| Part::tag("dd", content(item))).collect()
        }
        Part::Paragraph(lines) => vec![Part::tag("dt", vec![Part::Text(lines)])],
        other => vec![Part::tag("dt", vec![other])],
    }
}

/// Returns the id and classes in `div#id.class`.
fn selectors(text: &str) -> Attributes {
    let spaced = text.replace('.', " .").replace('#', " #");
    let words =
        spaced.split(' ').filter(|word| word.starts_with(['.', '#']) && word[1..].starts_with(char::is_alphabetic));
    Attributes::parse(&words.collect::<Vec<_>>().join(" "))
}
