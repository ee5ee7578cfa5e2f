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
    Rst,
}

pub const MARKDOWNS: [Reader; 4] = [Reader::CommonMark, Reader::Python, Reader::Myst, Reader::Mdx];

impl Reader {
    /// In MDX, the comments are first given that format's signs.
    pub fn read(self, text: &str) -> Parsed {
        static CONFIG: LazyLock<Config> = LazyLock::new(|| Config::load(Path::new("/nonexistent")).unwrap());
        let source = Source::new("page", self.own(text));
        let page = match self {
            Self::CommonMark => markdown::parse(source, &Dialect::CommonMark),
            Self::Python => markdown::parse(source, &Dialect::Python(Arc::default())),
            Self::Myst => scan::parse(&CONFIG, &source, Format::Myst),
            Self::Mdx => scan::parse(&CONFIG, &source, Format::Mdx),
            Self::Rst => scan::parse(&CONFIG, &source, Format::Rst),
        };
        page.unwrap()
    }

    /// The page must have no misplaced directive.
    #[track_caller]
    pub fn parse(self, text: &str) -> Parsed {
        let page = self.read(text);
        assert_eq!(page.blocks.iter().find(|block| matches!(block, Block::Misplaced(_))), None, "{self:?}\n{text}");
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

#[test]
fn directives_are_found_in_the_items_and_cells_of_restructuredtext() {
    let page = indoc! {"
        .. runbook: fact a

        .. runbook: fact b

        One
        two.

        .. runbook: table nodes

        .. _nodes:

        .. list-table:: Nodes

           * - .. runbook: fact c

               1 GB
             - .. runbook: fact d
           * - x
             - y

        .. note::

           .. runbook: table gpus

        ==  ==
        a   b
        ==  ==

        .. runbook: fact e

        Title
        =====

        .. runbook: output table

        .. code-block:: text

           a
    "};
    let expected = ["One\ntwo.", "One\ntwo.", "table", "1 GB", "nothing", "nothing", "nothing", "nothing"];
    assert_below(&[Reader::Rst], page, &expected);
}

#[test]
fn a_directive_is_about_nothing_outside_its_tab_or_box() {
    let (directive, table) = ("<!-- runbook: table a -->", "| a |\n|---|\n");
    for (reader, opening, closing) in [
        (Reader::Python, "=== \"A\"\n\n    ", "=== \"B\""),
        (Reader::Python, "/// note\n", "///"),
        (Reader::CommonMark, "!!! note\n\n    ", ""),
        (Reader::Myst, ":::{note}\n", ":::"),
        (Reader::Myst, "```{note}\n", "```"),
        (Reader::Mdx, "<TabItem value=\"a\">\n", "</TabItem>"),
    ] {
        assert_below(&[reader], &format!("{opening}{directive}\n{closing}\n\n{table}"), &["nothing"]);
    }
}

#[test]
fn directives_are_found_above_and_in_the_tables_of_myst() {
    let page = indoc! {"
        % runbook: table nodes
        (nodes)=
        :::{table} Nodes
        :widths: auto

        | a |
        |---|
        :::

        % runbook: table gpus
        ```{list-table}
        * - % runbook: fact a
            1 GB
          - <!-- runbook: fact b --> 2 GB
        ```
    "};
    assert_below(&[Reader::Myst], page, &["table", "table", "1 GB", "2 GB"]);
}

#[test]
fn a_new_table_in_restructuredtext_is_a_list_table() {
    let table = indoc! {"
        - .. runbook: table nodes

          .. list-table::
             :header-rows: 1

             * - a
               - b
             * - 1
               -

          Text.
    "};
    assert_written(&[Reader::Rst], "- .. runbook: table nodes\n\n  Text.\n", &["+;a;b", "+;1;"], table);
}

#[test]
fn a_picture_is_put_below_its_directive_once() {
    let cases = [
        (Reader::Python, "<!-- runbook: output image=a -->\n", "\n![A &#91;b&#93;](my%20plot.png)\n"),
        (Reader::Myst, "% runbook: output image=a\n", "\n![A &#91;b&#93;](my%20plot.png)\n"),
        (Reader::Rst, ".. runbook: output image=a\n", "\n.. image:: my\\ plot.png\n   :alt: A [b]\n"),
    ];
    for (reader, directive, picture) in cases {
        let edits = |page: &Parsed| below_first(page).image_edits(&page.source, "my plot.png", "A [b]");
        let page = reader.parse(&format!("{directive}\nText.\n"));
        let new = page.source.edited(edits(&page)).text;
        assert_eq!(new, format!("{directive}{picture}\nText.\n"));
        assert_eq!(edits(&reader.parse(&new)), []);
    }
}
