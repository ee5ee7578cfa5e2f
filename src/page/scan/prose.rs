//! Text that is no code block. It may hold inline code, comments, and directives that failed to be one.

use super::found::Found;
use super::line::Line;
use crate::page::{Block, Format, InlineCode, looks_like_directive};

impl Found<'_> {
    /// Reads a paragraph in `format`, which may differ from the page's.
    pub fn prose(&mut self, lines: &[Line], format: Format) {
        self.words(lines, format, true);
    }

    /// Likewise for text that does not stand between a directive and its block, such as a title.
    pub fn caption(&mut self, lines: &[Line], format: Format) {
        self.words(lines, format, false);
    }

    fn words(&mut self, lines: &[Line], format: Format, is_prose: bool) {
        // The length of the run of backticks that is open, which may be so from one line to the next.
        let mut open = 0;
        for line in lines {
            let (text, start) = (line.text(), line.text_span().start);
            let (mut position, mut code_start, mut shown_from) = (0, None, 0);
            let mut may_close = [true; 2];
            while let Some(found) = memchr::memchr3(b'`', b'<', b'{', &text.as_bytes()[position..]) {
                let (at, rest) = (position + found, &text[position + found..]);
                let ticks = rest.len() - rest.trim_start_matches('`').len();
                position = at + ticks.max(1);
                if ticks > 0 && open == 0 {
                    (open, code_start) = (ticks, Some(position));
                } else if ticks > 0 && ticks == open {
                    open = 0;
                    if let Some(from) = code_start.take().filter(|_| format != Format::Rst || ticks == 2) {
                        let span = start + from..start + at;
                        self.inline_code.push(InlineCode { text: text[from..at].to_owned(), span });
                    }
                } else if open == 0 && format == Format::Mdx && rest.starts_with("</TabItem>") {
                    self.push(Block::TabEnd);
                } else if open == 0
                    && let Some((comment, length)) = inline_comment(rest, format, &mut may_close)
                {
                    self.shown(start + shown_from, &text[shown_from..at], is_prose);
                    self.marked_comment(comment, start + at..start + at + length, rest.starts_with('<'));
                    (position, shown_from) = (at + length, at + length);
                }
            }
            if shown_from == 0 {
                self.check_stray(line, format);
            }
            self.shown(start + shown_from, &text[shown_from..], is_prose);
        }
    }

    fn shown(&mut self, start: usize, text: &str, is_prose: bool) {
        if text.trim().is_empty() {
            return;
        }
        self.prose.push(start..start + text.len());
        if is_prose {
            self.push(Block::Prose);
        }
    }

    /// A comment between `<!--` and `-->`, or between `{/*` and `*/}`.
    pub fn marked_comment(&mut self, text: &str, span: std::ops::Range<usize>, is_html: bool) {
        // Docusaurus removes HTML comments before MDX sees them.
        if is_html
            && self.format == Format::Mdx
            && self.config.docusaurus.is_none()
            && crate::page::addressed(text).is_some()
        {
            self.misplaced(span.clone(), "an HTML comment is a syntax error in MDX", "write `{/* runbook: … */}`");
        }
        self.comment(text, span);
    }

    /// A directive that is read as text would leave its block unmarked, and readers would see it.
    pub fn check_stray(&mut self, line: &Line, format: Format) {
        if looks_like_directive(line.text()) {
            let form = format.comment("…");
            let help = match format {
                Format::Rst => format!(
                    "write it as `{form}`, with a blank line above and below, indented like its block's paragraph"
                ),
                _ => format!(
                    "write it as `{form}` on a line of its own, indented like its block, and after HTML leave a blank line"
                ),
            };
            self.misplaced(line.text_span(), "this directive is not read as a comment here", help);
        }
    }
}

/// The text and the length of the comment that `text` starts with. `may_close` spares a search that failed before.
fn inline_comment<'t>(text: &'t str, format: Format, may_close: &mut [bool; 2]) -> Option<(&'t str, usize)> {
    let forms = [("<!--", "-->", format != Format::Rst), ("{/*", "*/}", format == Format::Mdx)];
    let index = forms.iter().position(|(open, _, applies)| *applies && text.starts_with(open))?;
    let (open, close, _) = forms[index];
    let inside = may_close[index].then(|| text[open.len()..].split_once(close)).flatten();
    may_close[index] = inside.is_some();
    inside.map(|(inside, _)| (inside, open.len() + inside.len() + close.len()))
}
