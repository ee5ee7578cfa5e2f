//! Reads tables. Those with bars and in HTML stand among prose, and a page's reader finds the others itself.

mod drawn;
mod html;
pub mod pipe;

use std::ops::Range;

use super::model::Table;
pub use drawn::drawn;

/// The tables with bars and in HTML. `tags` are the offsets of the `<table>` tags that `prose` does not hold.
pub fn in_prose(page: &str, prose: &[Range<usize>], tags: &[usize], code_hides_bars: bool) -> Vec<Table> {
    let (mut tables, mut end) = (Vec::new(), 0);
    for line in prose {
        if tables.last().is_some_and(|table: &Table| table.span.contains(&line.start)) {
            continue;
        }
        let is_tag = |at: &usize| page[line.start..*at].matches('`').count().is_multiple_of(2);
        let tag = || page[line.clone()].find("<table").map(|at| line.start + at).filter(is_tag);
        tables.extend(pipe::with_rule(page, line, code_hides_bars).or_else(|| html::at(page, tag()?)));
    }
    for tag in tags {
        if let Some(table) = (end <= *tag).then(|| html::at(page, *tag)).flatten() {
            end = table.span.end;
            tables.push(table);
        }
    }
    tables
}
