//! The outline of a page: its headings, comments, fences and tabs, wherever they stand.

use std::ops::Range;

use super::layout::Layout;
use crate::diagnostic::Diagnostic;

/// One part of a page. A list, a quote or an admonition is not a block itself, but the blocks inside it are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Heading {
        level: u8,
    },
    /// An HTML comment outside code. `text` is what stands between `<!--` and `-->`, less the markers of the
    /// quotes and lists around it; `span` includes the delimiters.
    Comment {
        text: String,
        span: Range<usize>,
    },
    Fence(Fence),
    /// Code that is only indented. It has no signs around it, so its `open` is empty, and it cannot be a step.
    Indented(Fence),
    TabStart {
        title: String,
    },
    TabEnd,
    /// Anything else that a reader sees: a paragraph, a table, HTML.
    Prose,
    /// A block that the page's builder cannot show, such as the include of a missing file.
    Broken(Diagnostic),
    /// A directive in a place where it is not read as one, or where it would damage the page.
    Misplaced(Diagnostic),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fence {
    /// The language is in lower case and without attributes. It is empty if the fence names none.
    pub language: String,
    /// A caption, or the name of the file that it shows.
    pub title: Option<String>,
    /// The opening run of backticks or tildes.
    pub open: Range<usize>,
    /// The closing run, or `None` if the page or the enclosing block ends first.
    pub close: Option<Range<usize>>,
    /// What a new line in this fence must start with: the indentation and `>` of the blocks around it.
    pub prefix: String,
    pub lines: Vec<FenceLine>,
    /// Only a block in reStructuredText, MyST or MDX has this.
    pub layout: Option<Box<Layout>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FenceLine {
    /// The line's text has no prefix and no line end, but keeps its tabs.
    pub text: String,
    /// The whole line in the source, prefix and line end included. For included text, the line that includes it.
    pub span: Range<usize>,
    /// True if the text comes from another file, through an include.
    pub included: bool,
}

impl Fence {
    /// Indented `code` whose first line holds the byte at `offset` of `page`.
    pub fn indented(page: &str, offset: usize, code: &str) -> Self {
        let start = page[..page.floor_char_boundary(offset)].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let mut span = start..start;
        let line = |text: &str| {
            let rest = &page[span.end..];
            let length = rest.find(['\n', '\r']).map_or(rest.len(), |end| end + 1);
            let length = length + usize::from(rest[..length].ends_with('\r') && rest[length..].starts_with('\n'));
            // The lines that an include brought all stand on the line that includes them.
            let included = !rest[..length].trim_end().ends_with(text.trim());
            if !included || span.is_empty() {
                span = span.end..span.end + length;
            }
            FenceLine { text: text.to_owned(), span: span.clone(), included }
        };
        let lines = code.lines().map(line).collect();
        Self {
            language: String::new(),
            title: None,
            open: start..start,
            close: None,
            prefix: String::new(),
            lines,
            layout: None,
        }
    }

    /// Returns the content, with LF after every line.
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [line.text.as_str(), "\n"]).collect()
    }
}

/// Returns what follows `runbook:` in the text of a comment, if it is a directive.
pub fn addressed(comment: &str) -> Option<&str> {
    let (name, rest) = comment.split_once(':')?;
    name.trim_start_matches('-').trim().eq_ignore_ascii_case("runbook").then(|| rest.strip_suffix('-').unwrap_or(rest))
}
