//! Random tables and texts for tests, of every kind and in every format.

use proptest::prelude::*;
use proptest::sample::select;

use super::below_tests::MARKDOWNS;
pub use super::below_tests::Reader;
use super::lines::width;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    None,
    Bars,
    Padded,
    Tight,
    Open,
    Html,
    List,
    Csv,
    Simple,
    Grid,
}

const SIGNS: &str = r#"| \| ` `` ``` * ** _ __ [ ] ]( [^1] { } {{ {% {# {: {/* */} $ :ref: :: : --8<-- --> <!-- <b> </td> &amp; &
    &#35; \ \\ - + # > % ! !!! === ~~ ^ .. 1. a) (i) = == ++ " ' , ; @ † • a b 7 大 javascript:x http://x import :smile: <br>"#;

pub fn style() -> impl Strategy<Value = (Reader, Style)> {
    let shared = [Style::None, Style::Bars, Style::Padded, Style::Tight, Style::Open, Style::Html];
    let mut styles = Vec::from_iter(MARKDOWNS.into_iter().flat_map(|reader| shared.map(|style| (reader, style))));
    styles.extend([Style::List, Style::Csv].map(|style| (Reader::Myst, style)));
    let rst = [Style::None, Style::List, Style::Csv, Style::Simple, Style::Grid];
    styles.extend(rst.repeat(3).into_iter().map(|style| (Reader::Rst, style)));
    select(styles)
}

pub fn hostile() -> impl Strategy<Value = String> {
    let signs =
        Vec::from_iter(SIGNS.split_whitespace().chain([" "; 12]).chain(["\n", "\r\n", "\t", "\x1b", "\u{2028}"]));
    prop::collection::vec(select(signs), 0..5).prop_map(|signs| signs.concat())
}

/// Where a style allows it, a cell of two words takes two lines.
pub fn lines(reader: Reader, style: Style, rows: &[Vec<&str>]) -> Vec<String> {
    let widths =
        Vec::from_iter((0..rows[0].len()).map(|column| rows.iter().map(|row| width(row[column])).max().unwrap() + 1));
    let padded = |row: &[&str]| {
        Vec::from_iter(row.iter().zip(&widths).map(|(text, to)| text.to_string() + &" ".repeat(to - width(text))))
    };
    let runs = |sign: &str| Vec::from_iter(widths.iter().map(|width| sign.repeat(*width)));
    let halves = |row: &Vec<&str>| {
        let halves = row
            .iter()
            .enumerate()
            .map(|(column, text)| text.split_once(' ').filter(|_| column > 0).unwrap_or((text, "")));
        let (first, second): (Vec<&str>, Vec<&str>) = halves.unzip();
        [padded(&first), padded(&second)]
    };
    let border = |sign: &str| format!("+{sign}{}+", runs(sign).join(&format!("+{sign}")));
    let row = |(index, row): (usize, &Vec<&str>)| {
        let below = |line: String| if index == 0 { format!("\n{line}") } else { String::new() };
        let rule = runs("-").join("|");
        match style {
            Style::None => String::new(),
            Style::Bars => format!("| {} |{}", row.join(" | "), below(format!("|{rule}|"))),
            Style::Padded => format!("| {}|{}", padded(row).join("| "), below(format!("|{rule}|"))),
            Style::Tight => format!("|{}|{}", row.join("|"), below(format!("|{rule}|"))),
            Style::Open => row.join(" | ") + &below(rule),
            Style::Html => format!("<tr>\n  <td>{}</td>\n</tr>", row.join("</td><td>").replace(' ', "\n  ")),
            Style::List => {
                format!("* - {}", Vec::from_iter(row.iter().map(|text| text.replace(' ', "\n    "))).join("\n  - "))
            }
            Style::Csv if index % 2 == 0 => row.join(","),
            Style::Csv => {
                format!("\"{}\"", Vec::from_iter(row.iter().map(|text| text.replace(' ', "\n"))).join("\", \""))
            }
            Style::Simple => {
                halves(row).map(|line| line.join(" ").trim_end().to_owned()).join("\n").trim_end().to_owned()
                    + &below(runs("=").join(" "))
            }
            Style::Grid => {
                halves(row).map(|line| format!("| {}|\n", line.join("| "))).concat()
                    + &border(if index == 0 { "=" } else { "-" })
            }
        }
    };
    let body = Vec::from_iter(rows.iter().enumerate().map(row)).join("\n");
    let name = if style == Style::List { "list-table" } else { "csv-table" };
    let table = match style {
        Style::None => return Vec::new(),
        Style::Html => format!("<table>\n{body}\n</table>"),
        Style::List | Style::Csv if reader == Reader::Myst => format!("```{{{name}}}\n:header-rows: 1\n\n{body}\n```"),
        Style::List | Style::Csv => format!(".. {name}::\n   :header-rows: 1\n\n   {}", body.replace('\n', "\n   ")),
        Style::Simple => format!("{0}\n{body}\n{0}", runs("=").join(" ")),
        Style::Grid => format!("{}\n{body}", border("-")),
        _ => body,
    };
    table.lines().chain([""]).map(str::to_owned).collect()
}

/// The text up to the end of the directive, the table, and the text after it.
pub fn page(reader: Reader, container: usize, table: Vec<String>, newline: &str) -> [String; 3] {
    let (opening, prefix) = match (container, reader) {
        (0, _) => ("Before.", ""),
        (1, Reader::Rst) => (".. note::", "   "),
        (1, Reader::Python) => ("!!! note", "    "),
        (1, _) => ("> Before.", "> "),
        _ => ("-   Before.", "    "),
    };
    let line = |line: &str| format!("{prefix}{line}").trim_end().to_owned() + newline;
    let directive = if reader == Reader::Rst { ".. runbook: table a" } else { "<!-- runbook: table a -->" };
    let before = [opening, newline, &line(""), &line(directive), &line("")].concat();
    [reader.own(&before), table.iter().map(|text| line(text)).collect(), line("After.")]
}
