//! Tables: those with bars and those in HTML. The readers of reStructuredText and MyST add their own kinds.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// The cells to the right of this many are not looked into.
pub const MOST_COLUMNS: usize = 100;

/// Its first row holds the headings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// With its mark-up, on one line.
    pub text: String,
    /// Its first line in the page.
    pub span: Range<usize>,
}

impl Cell {
    /// `lines` are the cell's pieces, each with its offset. `empty` is where it stands if it has none.
    pub fn of<'t>(lines: impl IntoIterator<Item = (usize, &'t str)>, empty: usize) -> Self {
        let mut cell = Self { text: String::new(), span: empty..empty };
        for (at, line) in lines.into_iter().filter(|(_, line)| !line.trim().is_empty()) {
            if cell.text.is_empty() {
                let start = at + line.len() - line.trim_start().len();
                cell.span = start..start + line.trim().len();
            } else {
                cell.text.push(' ');
            }
            cell.text.push_str(line.trim());
        }
        cell
    }

    /// What a reader sees, less the targets of links and the marks of footnotes.
    pub fn plain(&self) -> String {
        static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
            let link = r"\]\([^)]*\)|\]\[[^\]]*\]|\[\^[^\]]*\]|\[[#0-9*]\w*\]_|`_+|:\w+:`|\{\w+\}`";
            Regex::new(&format!(r"<sup>.*?</sup>|{link}|</?[A-Za-z_#][^<>]*>|&nbsp;|\\(?:\s|$)|[`*\[\]\\†‡]")).unwrap()
        });
        let spaced = |found: &regex::Captures| if found[0].starts_with(['<', '&']) { " " } else { "" };
        MARKUP.replace_all(&self.text, spaced).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The tables with bars and in HTML among the `prose` of a page.
pub fn in_prose(page: &str, prose: &[Range<usize>]) -> Vec<Table> {
    let (mut tables, mut rest) = (Vec::new(), prose);
    while let [first, after @ ..] = rest {
        let line = &page[first.clone()];
        let length = if after.first().is_some_and(|next| is_rule(&page[next.clone()])) && line.contains('|') {
            let is_row = |pair: &&[Range<usize>]| {
                page[pair[1].clone()].contains('|')
                    && page.get(pair[0].end..pair[1].start).is_some_and(|gap| crate::diagnostic::line_ends(gap) == 1)
            };
            let body = &after[1..=after.windows(2).take_while(is_row).count()];
            let width = between_bars(page, first).len();
            let cells = |row: &Range<usize>| {
                let mut cells = between_bars(page, row);
                cells.resize(width, Cell::of([], row.end));
                cells
            };
            tables.push(Table { rows: [first].into_iter().chain(body).map(cells).collect() });
            2 + body.len()
        } else if line.contains("<table") {
            let last = rest.iter().position(|line| page[line.clone()].contains("</table")).unwrap_or(rest.len() - 1);
            tables.extend(page.get(first.start..rest[last].end).map(|html| of_html(html, first.start)));
            last + 1
        } else {
            1
        };
        rest = &rest[length..];
    }
    tables
}

fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t>".contains(c))
}

fn between_bars(page: &str, row: &Range<usize>) -> Vec<Cell> {
    let line = page[row.clone()].trim_start_matches(['>', ' ']);
    let base = row.end - line.len();
    let bars = line.match_indices('|').map(|(at, _)| at).filter(|at| !line[..*at].ends_with('\\'));
    let (mut cells, mut start) = (Vec::new(), 0);
    for end in bars.chain([line.len()]).take(MOST_COLUMNS) {
        // The outer bars enclose nothing.
        if start < end || 0 < end && end < line.len() {
            cells.push(Cell::of([(base + start, &line[start..end])], base + start));
        }
        start = end + 1;
    }
    cells
}

fn of_html(html: &str, base: usize) -> Table {
    static PART: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?is)<tr\b|<t[hd]\b[^>]*>(.*?)</t[hd]>").unwrap());
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    for part in PART.captures_iter(html) {
        match (part.get(1), rows.last_mut()) {
            (Some(content), Some(row)) => {
                let start = base + content.start();
                let lines = content.as_str().split_inclusive(['\n', '\r']);
                let lines = lines.scan(start, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
                row.push(Cell::of(lines, start));
            }
            _ => rows.push(Vec::new()),
        }
    }
    Table { rows }
}
