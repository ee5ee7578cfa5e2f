//! The formats that a page can have, and how each writes a comment.

use crate::config::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// CommonMark, or Python-Markdown in a MkDocs project.
    Markdown,
    Rst,
    /// The Markdown of a Sphinx project.
    Myst,
    Mdx,
}

impl Format {
    /// The format of the page at `path`, which is given from the project root.
    pub fn of(config: &Config, path: &str) -> Self {
        let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
        let sphinx = config.sphinx.as_ref().filter(|sphinx| sphinx.holds(path));
        if ending.eq_ignore_ascii_case("rst") || sphinx.is_some_and(|sphinx| sphinx.is_rst(path)) {
            Self::Rst
        } else if ending.eq_ignore_ascii_case("mdx")
            || config.docusaurus.as_ref().is_some_and(|site| site.reads_md_as_mdx)
        {
            Self::Mdx
        } else if sphinx.is_some_and(|sphinx| sphinx.has_myst) {
            Self::Myst
        } else {
            Self::Markdown
        }
    }

    /// The format of one part of a page. A MyST page can hold reStructuredText, and the other way round.
    pub(super) fn in_part(self, is_rst: bool) -> Self {
        match self {
            _ if is_rst => Self::Rst,
            Self::Rst => Self::Myst,
            _ => self,
        }
    }

    /// A whole directive, such as `<!-- runbook: run -->` for the words `run`.
    pub fn comment(self, words: &str) -> String {
        match self {
            Self::Markdown => format!("<!-- runbook: {words} -->"),
            Self::Rst => format!(".. runbook: {words}"),
            Self::Myst => format!("% runbook: {words}"),
            Self::Mdx => format!("{{/* runbook: {words} */}}"),
        }
    }

    /// How the evidence reaches a site whose pages runbook does not render.
    pub fn publishing(self) -> &'static str {
        match self {
            Self::Rst | Self::Myst => {
                "build the site with Sphinx, and add \"runbook_docs.sphinx\" to `extensions` in conf.py"
            }
            _ => {
                "keep the site's own builder, and write the status page into it with `runbook build --status-only --out DIR`"
            }
        }
    }

    /// Where a directive must stand, for the help of an error.
    pub fn placing(self) -> &'static str {
        match self {
            Self::Rst => {
                "put it above a `code-block`, or above the paragraph that ends in `::`, indented like that line"
            }
            _ => "put the directive right above its block, indented alike, and after HTML leave a blank line",
        }
    }
}

/// Whether `text` starts like a directive of any format, even with a mistake in its signs.
pub fn looks_like_directive(text: &str) -> bool {
    let words =
        text.trim_start_matches(['.', '…', '%', '<', '‹', '!', '-', '–', '—', '{', '/', '*', ' ', '\t', '\u{a0}']);
    let signs = text[..text.len() - words.len()].trim_end();
    let has_signs = signs.starts_with(['.', '…', '%']) || signs.contains('!') || signs.contains("/*");
    let name = words.get(.."runbook".len()).filter(|name| name.eq_ignore_ascii_case("runbook"));
    has_signs && name.is_some_and(|name| words[name.len()..].trim_start().starts_with(':'))
}
