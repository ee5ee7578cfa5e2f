//! What stands below a directive, and what is written there.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use indoc::indoc;

use super::{Below, Block, Format, Parsed, Row, Source, addressed, markdown, scan};
use crate::config::Config;
use crate::markdown::Dialect;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    CommonMark,
    Python,
    Myst,
    Mdx,
    #[allow(dead_code)]
    Rst,
}

pub const MARKDOWNS: [Reader; 4] = [Reader::CommonMark, Reader::Python, Reader::Myst, Reader::Mdx];

impl Reader {
    /// The page must have no misplaced directive. In MDX, its comments are first given that format's signs.
    #[track_caller]
    pub fn parse(self, text: &str) -> Parsed {
        static CONFIG: LazyLock<Config> = LazyLock::new(|| Config::load(Path::new("/nonexistent")).unwrap());
        let source = Source::new("page", self.own(text));
        let page = match self {
            Self::CommonMark => markdown::parse(source, &Dialect::CommonMark),
            Self::Python => markdown::parse(source, &Dialect::Python(Arc::default())),
            Self::Myst => scan::parse(&CONFIG, &source, Format::Myst),
            Self::Mdx => scan::parse(&CONFIG, &source, Format::Mdx),
            Self::Rst => scan::parse(&CONFIG, &source, Format::Rst),
        };
        let page = page.unwrap();
        assert_eq!(page.blocks.iter().find(|block| matches!(block, Block::Slip(_))), None, "{self:?}\n{text}");
        page
    }

    pub fn own(self, text: &str) -> String {
        if self == Self::Mdx { text.replace("<!--", "{/*").replace("-->", "*/}") } else { text.to_owned() }
    }
}

fn directives(page: &Parsed) -> impl Iterator<Item = &Range<usize>> {
    page.blocks.iter().filter_map(|block| match block {
        Block::Comment { text, span } => addressed(text).and(Some(span)),
        _ => None,
    })
}

#[track_caller]
pub fn below_first(page: &Parsed) -> Below {
    page.below(directives(page).next().unwrap_or_else(|| panic!("no directive in\n{}", page.source.text)))
}

pub fn texts(below: &Below) -> Vec<Vec<String>> {
    let rows = below.table.iter().flat_map(|table| &table.rows);
    rows.map(|row| row.iter().map(|cell| cell.text.clone()).collect()).collect()
}

/// Each row is its `from` or `+`, and then its cells, all parted by `;`.
pub fn rows(rows: &[&str]) -> Vec<Row> {
    let row = |row: &&str| {
        let mut words = row.split(';').map(str::to_owned);
        Row { from: words.next().and_then(|from| from.parse().ok()), cells: words.collect() }
    };
    rows.iter().map(row).collect()
}

/// The page must also read back as these rows, with every kind of line end.
#[track_caller]
pub fn assert_written(readers: &[Reader], before: &str, wanted: &[&str], after: &str) {
    for (reader, newline) in readers.iter().flat_map(|reader| ["\n", "\r\n"].map(|newline| (reader, newline))) {
        let (page, wanted) = (reader.parse(&before.replace('\n', newline)), rows(wanted));
        let new = page.source.edited(below_first(&page).table_edits(&page.source, &wanted).unwrap()).text;
        assert_eq!(new, reader.own(&after.replace('\n', newline)), "{reader:?}\n{new}");
        assert_eq!(texts(&below_first(&reader.parse(&new))), Vec::from_iter(wanted.into_iter().map(|row| row.cells)));
    }
}

/// What is below each directive: the words of a paragraph, `table` or `nothing`.
#[track_caller]
fn assert_below(readers: &[Reader], text: &str, expected: &[&str]) {
    for (reader, newline) in readers.iter().flat_map(|reader| ["\n", "\r\n"].map(|newline| (reader, newline))) {
        let page = reader.parse(&text.replace('\n', newline));
        let describe = |directive| match page.below(directive) {
            Below { table: Some(_), .. } => "table".to_owned(),
            Below { paragraph: Some(span), .. } => page.source.text[span].replace(newline, "\n"),
            _ => "nothing".to_owned(),
        };
        assert_eq!(Vec::from_iter(directives(&page).map(describe)), expected, "{reader:?} {newline:?}");
    }
}

#[test]
fn stacked_directives_share_the_paragraph_or_table_below_them() {
    let page = indoc! {"
        <!-- runbook: fact a -->
        <!-- a remark -->

        <!-- runbook: fact b -->
        One
        two.

        <!-- runbook: table nodes -->
        <!-- runbook: table gpus -->
        <!-- runbook: fact c -->
        | a | b |
        |---|---|
        | <!-- runbook: fact d --> 1 GB | <!-- runbook: fact e --> 2, <!-- runbook: fact f --> 3 |
        | c | <!-- runbook: fact g --> |

        <!-- runbook: fact h -->
        - one

        - two

        Three <!-- runbook: fact i --> four.
    "};
    let expected = ["One\ntwo.", "One\ntwo.", "nothing", "table", "table", "1 GB", "2,", "3", "nothing"];
    assert_below(&MARKDOWNS, page, &[&expected[..], &["- one\n\n- two", "four."]].concat());
}

#[test]
fn a_heading_code_or_the_end_of_the_block_is_no_paragraph() {
    let page = indoc! {"
        <!-- runbook: fact a -->
        # Title

        <!-- runbook: fact b -->
        Title
        -----

        <!-- runbook: fact c -->
        ```
        code
        ```

        - item

            <!-- runbook: fact d -->

        - next

        > <!-- runbook: table e -->

        | a |
        |---|

        <!-- runbook: fact f -->
    "};
    assert_below(&MARKDOWNS, page, &["nothing"; 6]);
}

#[test]
fn a_new_table_goes_right_below_its_directive() {
    let wanted = ["+;a;b", "+;1;"];
    let table = "\n\n| a | b |\n|---|---|\n| 1 | |";
    let directive = "<!-- runbook: table nodes -->";
    assert_written(&MARKDOWNS, &format!("\n{directive}"), &wanted, &format!("\n{directive}{table}"));
    let other = "<!-- runbook: fact a -->\nText.\n";
    assert_written(&MARKDOWNS, &format!("{directive}\n{other}"), &wanted, &format!("{directive}{table}\n\n{other}"));
    let quoted = format!("> {directive}\n>\n> | a | b |\n> |---|---|\n> | 1 | |\n>\n> Text.\n");
    assert_written(&MARKDOWNS, &format!("> {directive}\n> Text.\n"), &wanted, &quoted);
}

#[test]
fn a_padded_table_keeps_its_bars_where_the_text_fits() {
    let before = indoc! {"
        <!-- runbook: table nodes -->
        | Name  | Nodes | Use   |
        |:------|------:|-------|
        | debug |     2 | Tests |
        | old   |     9 |       |
        | long  |   100 |       |
    "};
    let after = indoc! {"
        <!-- runbook: table nodes -->
        | Name  | Nodes | Use   |
        |:------|------:|-------|
        | debug |    12 | Short tests |
        | 大    |     1 |       |
        | long  |     8 | x     |
    "};
    assert_written(&MARKDOWNS, before, &["0;Name;Nodes;Use", "1;debug;12;Short tests", "+;大;1;", "3;long;8;x"], after);
}
