//! The exact edits of each kind of table, and what is refused.

use std::time::{Duration, Instant};

use indoc::indoc;

use crate::page::below_tests::{MARKDOWNS, Reader, assert_written, below_first, rows};
use crate::page::{Cell, Row};

const GRID: &str = indoc! {"
    .. runbook: table nodes

    +-------+-------------+
    | Name  | Limits      |
    |       +------+------+
    |       | Time | Size |
    +=======+======+======+
    | debug | one  | 2    |
    |       | hour +------+
    |       |      | 4    |
    +-------+------+------+
    | old   | none        |
    +-------+-------------+
"};

const SPANS: &str = indoc! {r#"
    <!-- runbook: table nodes -->

    | Queue | Runs in | Time |
    |-------|---------|------|
    | main {: rowspan=2} | cpu | 12 h {: rowspan="2" } |
                         | gpu | &#8288 {: style="padding:0"} | &#8288 {: style="padding:0"} |
    | Others {: colspan=2} | 1 h |
"#};

fn shown(reader: Reader, page: &str) -> Vec<String> {
    let table = below_first(&reader.parse(page)).table.unwrap();
    table.rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::plain)).join(";")).collect()
}

/// The line and the message of the error.
fn refused(reader: Reader, page: &str, wanted: &[&str]) -> (usize, String) {
    let page = reader.parse(page);
    let error = below_first(&page).table_edits(&page.source, &rows(wanted)).unwrap_err();
    (error.place.as_ref().unwrap().line, error.message.replace("cannot write this table: ", ""))
}

#[test]
fn a_cell_that_spans_is_in_each_place_that_it_covers() {
    assert_eq!(
        shown(Reader::Rst, GRID),
        ["Name;Limits Time;Limits Size", "debug;one hour;2", "debug;one hour;4", "old;none;none"]
    );
    assert_eq!(
        shown(Reader::Python, SPANS),
        ["Queue;Runs in;Time", "main;cpu;12 h", "main;gpu;12 h", "Others;Others;1 h"]
    );
    let html = indoc! {r#"
        <!-- runbook: table nodes -->
        <table>
          <tr><th rowspan="2">Name</th><th colspan=2>GPUs</th></tr>
          <tr><th>Kind</th><th>Count</th></tr>
          <tr><td rowSpan={2}>gpu<td>A100<td>4
          <tr><td>H100 &amp; <table><tr><td>more</td></tr></table></td></tr>
        </table>
    "#};
    for reader in MARKDOWNS {
        assert_eq!(shown(reader, html), ["Name;GPUs Kind;GPUs Count", "gpu;A100;4", "gpu;H100 & more;"]);
    }
}

#[test]
fn a_cell_that_spans_keeps_its_attributes_when_it_changes() {
    let wanted = ["0;Queue;Runs in;Time", "1;main;cpu;24 h", "2;main;gpu;24 h", "3;Others;Others;1 h"];
    assert_written(&[Reader::Python], SPANS, &wanted, &SPANS.replace("12 h", "24 h"));
}

#[test]
fn a_grid_is_widened_by_what_a_reader_sees() {
    let after = indoc! {"
        .. runbook: table nodes

        +----------+--------------+
        | Name     | Limits       |
        |          +-------+------+
        |          | Time  | Size |
        +==========+=======+======+
        | debug    | one   | 2    |
        |          | month +------+
        |          |       | 8    |
        +----------+-------+------+
        | 大きい子 | 1     |      |
        +----------+-------+------+
    "};
    let wanted = ["0;Name;Limits Time;Limits Size", "1;debug;one month;2", "2;debug;one month;8", "+;大きい子;1;"];
    assert_written(&[Reader::Rst], GRID, &wanted, after);
}

#[test]
fn a_simple_table_keeps_its_wrapper_its_spans_and_the_lines_of_its_cells() {
    let before = indoc! {"
        .. runbook: table nodes

        .. table:: Nodes
           :widths: 1 1 2

           ====  ====  =====
           Name  Limits
           ----  -----------
           ..    Time  Use
           ====  ====  =====
           a     1 h   Short
                       tests

           b     2 h   All
           ====  ====  =====
    "};
    let after = indoc! {"
        .. runbook: table nodes

        .. table:: Nodes
           :widths: 1 1 2

           ====  ======  =====
           Name  Limits
           ----  -------------
           ..    Time    Use
           ====  ======  =====
           a     1 week  Long
                         tests
           ..    3 h
           ====  ======  =====
    "};
    assert_written(
        &[Reader::Rst],
        before,
        &["0;Name;Limits Time;Limits Use", "1;a;1 week;Long tests", "+;;3 h;"],
        after,
    );
    let other = ".. runbook: table nodes\n\n.. table:: Nodes\n   :widths: auto\n\n   ==  ==\n   a   b\n   ==  ==\n   1   2\n   ==  ==\n";
    assert_written(&[Reader::Rst], before, &["0;a;b", "+;1;2"], other);
}

#[test]
fn tabs_in_a_drawn_table_stay_until_their_line_changes() {
    let page = |first: &str| {
        format!(".. runbook: table nodes\n\n+-------+---+\n| a\t| b |\n+=======+===+\n{first}\n+-------+---+\n")
    };
    assert_written(&[Reader::Rst], &page("| c\t| d |"), &["0;a;b", "1;c;e"], &page("| c     | e |"));
}

#[test]
fn a_csv_table_is_quoted_where_it_must_be() {
    let before = indoc! {r#"
        .. runbook: table nodes

        .. csv-table::
           :header: "Name", "Use"

           old, none
           a, "Short
           tests"
           "b", x
    "#};
    let after = indoc! {r#"
        .. runbook: table nodes

        .. csv-table::
           :header: "Name", "Use"

           "new", "a ""b"""
           a, "Long
           tests"
           "b", "x, y"
    "#};
    assert_written(&[Reader::Rst], before, &["0;Name;Use", "+;new;a \"b\"", "2;a;Long tests", "3;b;x, y"], after);
}

#[test]
fn a_new_row_of_html_is_laid_out_like_the_last() {
    let page = |body: &str| {
        format!(
            "<!-- runbook: table nodes -->\n<table>\n <thead><tr><th>a</th></tr></thead>\n <tbody>{body}\n </tbody>\n</table>\n"
        )
    };
    let row = |text: &str| format!("\n  <tr>\n   <td>{text}</td>\n  </tr>");
    assert_written(
        &MARKDOWNS,
        &page(&[row("1"), row("2")].concat()),
        &["0;a", "+;0", "2;3"],
        &page(&[row("0"), row("3")].concat()),
    );
}

#[test]
fn a_table_without_outer_bars_gets_one_where_a_row_would_be_misread() {
    let before = "<!-- runbook: table nodes -->\na | b\n--|--\n1 | 2\n3 |\n";
    assert_written(&MARKDOWNS, before, &["0;a;b", "1;1;2", "2;3;", "+;5;6"], &format!("{before}5 | 6\n"));
    let after = "<!-- runbook: table nodes -->\n| a | b\n--|--\n| - | 2\n3 | 4 |\n|  | 6\n";
    assert_written(&MARKDOWNS, before, &["0;a;b", "1;-;2", "2;3;4", "+;;6"], after);
}

#[test]
fn what_cannot_be_written_safely_is_refused_at_its_place() {
    let (head, csv) = ("0;Name;Limits Time;Limits Size", ".. runbook: table a\n\n.. csv-table::\n   :file: a.csv\n");
    let cases: [(Reader, &str, &[&str], usize, &str); 8] = [
        (Reader::Rst, GRID, &[head, "1;debug;one hour;2"], 8, "a row must be added or removed among"),
        (Reader::Rst, GRID, &[head, "3;old;1;2"], 12, "this cell spans several places"),
        (Reader::Rst, GRID, &["0;Name;Time;Limits Size", "3;old;none;none"], 6, "this heading must change"),
        (Reader::Rst, GRID, &[head], 3, "it would have only headings"),
        (Reader::Rst, &GRID.replace("| old ", "| older "), &["0;a", "+;1"], 3, "its columns are not straight"),
        (Reader::Rst, csv, &["0;a", "+;1"], 3, "its rows are in another file"),
        (Reader::Python, SPANS, &["0;a", "+;1|2"], 3, "a new text has a `|`"),
        (Reader::Python, "Text <!-- runbook: table a -->\n", &["0;a"], 1, "its directive stands in a line of text"),
    ];
    for (reader, page, wanted, line, cause) in cases {
        let refusal = refused(reader, page, wanted);
        assert!(refusal.0 == line && refusal.1.starts_with(cause), "{refusal:?} is not {line}: {cause}");
    }
}

#[test]
fn the_work_grows_with_the_rows_and_no_faster() {
    let tables = [
        (Reader::CommonMark, "<!-- runbook: table a -->\n| a | b |\n|---|---|\n| 1 | 2 |\n"),
        (Reader::Mdx, "<!-- runbook: table a -->\n<table>\n<tr><th>a</th><th>b</th></tr>\n</table>\n"),
        (Reader::Rst, ".. runbook: table a\n"),
        (Reader::Rst, ".. runbook: table a\n\n.. csv-table::\n\n   a, b\n"),
        (Reader::Rst, ".. runbook: table a\n\n= =\na b\n= =\n1 2\n= =\n"),
        (Reader::Rst, ".. runbook: table a\n\n+-+-+\n|a|b|\n+=+=+\n|1|2|\n+-+-+\n"),
    ];
    for (reader, page) in tables {
        let written = |page: &str, rows: Vec<Row>| {
            let page = reader.parse(page);
            page.source.edited(below_first(&page).table_edits(&page.source, &rows).unwrap()).text
        };
        let row = |from, text: String| Row { from, cells: vec![text.clone(), text] };
        let start = Instant::now();
        let long = written(page, (0..20_000).map(|number| row(None, number.to_string())).collect());
        written(
            &long,
            (0..20_000).map(|number| row((number % 3 > 0).then_some(number), format!("n{number}"))).collect(),
        );
        // That is far more than a build without optimisation needs, and far less than quadratic work does.
        assert!(start.elapsed() < Duration::from_secs(30), "{page}");
    }
}
