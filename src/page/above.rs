//! Where a new directive goes, so that it is about a table.

use super::following::{LABEL, WRAPPER};
use super::lines::{appended, end_of_line_above, line_at, margin, newline};
use super::table::{Kind, Table};
use super::{Edit, Format, Parsed};

impl Parsed {
    /// The edit that puts a directive with these `words` above `table`. The error says why it could not be kept true.
    pub fn directive_above(&self, table: &Table, words: &str) -> Result<Edit, &'static str> {
        let page = self.source.text.as_str();
        if !self.source.is_own(table.span.start) {
            return Err("it stands in an included file; adopt that file");
        }
        table.refusal.map_or(Ok(()), |refusal| Err(refusal.cause))?;
        let line = line_at(page, table.span.start);
        let lines = std::iter::successors(Some(line.clone()), |line| {
            (line.start > 0).then(|| line_at(page, end_of_line_above(page, line.start)))
        });
        // A label names the block right below it, so the directive must not come between them.
        let (mut first, mut has_options) = (line.clone(), false);
        for above in lines.clone().skip(1) {
            let text = &page[above.start + margin(&page[above.clone()]).len()..above.end];
            match () {
                () if WRAPPER.is_match(text) || LABEL.is_match(text) && !has_options => {
                    (first, has_options) = (above, false)
                }
                () if text.starts_with(':') && !text.starts_with("::") => has_options = true,
                () if text.is_empty() => {}
                () => break,
            }
        }
        let prefix = margin(&page[first.clone()]);
        let is_rst = self.format == Format::Rst
            || page[first.start + prefix.len()..].starts_with("..")
            || matches!(table.kind, Kind::Drawn(_));
        let above = lines.skip_while(|line| line.start >= first.start).map(|line| &page[line]).next();
        let has_gap = above.is_none_or(|line| margin(line).len() == line.len());
        let comment = self.format.in_part(is_rst).comment(words);
        let (lines, newline) = ((!has_gap).then_some("").into_iter().chain([&comment, ""]), newline(page, first.start));
        Ok((first.start..first.start, appended(lines, prefix, newline).split_off(newline.len()) + newline))
    }
}
