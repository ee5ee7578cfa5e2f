//! Writes the navigation as one page shows it.
//!
//! A small site shows its whole tree, which is folded unless it is very small. A large site shows only the sections
//! that hold the page and the entries beside them, so that a page's size does not grow with the size of the site.

use super::catalog::Catalog;
use super::navigation::{Navigation, TOP};
use crate::bytes::find_any;
use crate::render::escape;

const LARGEST_UNFOLDED_TREE: usize = 24;
const LARGEST_WHOLE_TREE: usize = 200;
/// In a large site, a longer list shows only this many entries around the page.
const LONGEST_LIST: usize = 40;

pub struct Sidebar<'a> {
    pub navigation: &'a Navigation,
    pub catalog: &'a Catalog,
    /// The URL of the page that shows the sidebar.
    pub from: &'a str,
    pub trail: &'a [usize],
}

impl Sidebar<'_> {
    pub fn html(&self) -> String {
        let mut html = String::with_capacity(8 << 10);
        self.list(TOP, &mut html);
        html
    }

    fn is_whole(&self) -> bool {
        self.navigation.entries.len() <= LARGEST_WHOLE_TREE
    }

    fn list(&self, parent: usize, out: &mut String) {
        let entries = &self.navigation.entries;
        let children = &entries[parent].children;
        let shown = if self.is_whole() { children.len() } else { children.len().min(LONGEST_LIST) };
        let on_trail = self.trail.iter().map(|&entry| &entries[entry]).find(|entry| entry.parent == parent);
        let start = on_trail.map_or(0, |entry| entry.position.saturating_sub(shown / 2)).min(children.len() - shown);
        let end = start + shown;

        out.push_str("<ul>");
        if start > 0 {
            self.more(children[start.saturating_sub(shown / 2)], &format!("{start} earlier …"), out);
        }
        for &child in &children[start..end] {
            out.push_str("<li>");
            self.entry(child, out);
            out.push_str("</li>");
        }
        if end < children.len() {
            self.more(
                children[(end + shown / 2).min(children.len() - 1)],
                &format!("{} more …", children.len() - end),
                out,
            );
        }
        out.push_str("</ul>");
    }

    fn entry(&self, number: usize, out: &mut String) {
        let entry = &self.navigation.entries[number];
        let title = self.navigation.title(self.catalog, number);
        let current = if self.trail.last() == Some(&number) { " aria-current=\"page\"" } else { "" };
        let is_open = self.trail.contains(&number) || self.navigation.entries.len() <= LARGEST_UNFOLDED_TREE;
        if entry.children.is_empty() {
            self.link(number, current, title, out);
        } else if let Some(opener) = (!is_open && !self.is_whole()).then(|| self.navigation.opener(number)).flatten() {
            self.link(opener, " class=\"closed\"", title, out);
        } else {
            // A link inside a summary would be one control within another, so the section's own page comes first
            // in its list.
            out.push_str(if is_open { "<details open><summary><span>" } else { "<details><summary><span>" });
            escape(title, out);
            out.push_str("</span></summary>");
            if entry.page.is_some() {
                out.push_str("<ul><li>");
                self.link(number, current, "Overview", out);
                out.push_str("</li></ul>");
            }
            self.list(number, out);
            out.push_str("</details>");
        }
    }

    fn more(&self, entry: usize, text: &str, out: &mut String) {
        out.push_str("<li>");
        self.link(self.navigation.opener(entry).unwrap_or(entry), " class=\"more\"", text, out);
        out.push_str("</li>");
    }

    fn link(&self, entry: usize, attributes: &str, text: &str, out: &mut String) {
        out.push_str("<a href=\"");
        let start = out.len();
        self.navigation.push_url(self.catalog, self.from, entry, out);
        if find_any(&out.as_bytes()[start..], *b"\"&").is_some() {
            escape(&out.split_off(start), out);
        }
        out.push('"');
        out.push_str(attributes);
        out.push('>');
        escape(text, out);
        out.push_str("</a>");
    }
}
