//! Findings that a page or `runbook.toml` asks not to hear of.

use std::ops::RangeInclusive;

use globset::{GlobBuilder, GlobMatcher};

use super::finding::{Code, Finding, Findings};
use super::page::Page;
use crate::config::{Config, FILE_NAME};
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Block, Source, addressed};

pub struct Silences<'a>(Vec<Rule<'a>>);

struct Rule<'a> {
    code: Option<&'a str>,
    path: Option<GlobMatcher>,
    text: Option<&'a str>,
}

/// One `<!-- runbook: ignore … -->`.
struct Comment {
    /// None stands for all.
    codes: Vec<String>,
    lines: RangeInclusive<usize>,
}

impl<'a> Silences<'a> {
    pub fn of(config: &'a Config) -> Result<Self> {
        let error = |message: String, word: &str| {
            let source = Source::read(&config.root, FILE_NAME).unwrap_or_else(|_| Source::new(FILE_NAME, ""));
            let start = source.text.find(word).unwrap_or_default();
            Diagnostic::error(message).at(source.place(start..start + word.len()))
        };
        let mut rules = Vec::new();
        for ignore in &config.settings.audit.ignore {
            let (code, text) = (ignore.code.as_deref(), ignore.text.as_deref());
            if let Some(code) = code.filter(|code| !Code::NAMES.contains(code)) {
                return Err(
                    error(format!("no finding has the code `{code}`"), code).suggest(code, Code::NAMES.iter().copied())
                );
            }
            if code.is_none() && text.is_none_or(str::is_empty) && ignore.path.is_none() {
                let error = error("this entry would silence every finding".to_owned(), "ignore");
                return Err(error.help("give it a `code`, a `path` or a `text`"));
            }
            let matcher = |path: &str| {
                let glob = GlobBuilder::new(path.trim_start_matches("./").trim_end_matches('/'))
                    .literal_separator(true)
                    .build();
                glob.map(|glob| glob.compile_matcher()).map_err(|cause| error(cause.to_string(), path))
            };
            rules.push(Rule { code, text, path: ignore.path.as_deref().map(matcher).transpose()? });
        }
        Ok(Self(rules))
    }

    /// Counts the silenced ones among the findings on `page`, or else about no page that could be read.
    pub fn sift(&self, page: Option<&Page>, mut found: Vec<Finding>) -> Findings {
        if let Some(page) = page.filter(|_| !found.is_empty()) {
            let lines: Vec<&str> = page.source.text.lines().collect();
            for finding in found.iter_mut().filter(|finding| finding.path() == page.source.path) {
                let line = lines.get(finding.line().saturating_sub(1)).map_or("", |line| line.trim());
                finding.source_line = line[..line.floor_char_boundary(400)].to_owned();
            }
        }
        let comments = page.map(|page| comments(page, &mut found)).unwrap_or_default();
        let all = found.len();
        // With a bad directive nothing in the guide runs, which no comment in it may hide.
        let in_page = |finding: &Finding| {
            finding.code != Code::BadDirective && comments.iter().any(|comment| comment.covers(finding))
        };
        found.retain(|finding| !in_page(finding) && !self.0.iter().any(|rule| rule.covers(finding)));
        Findings { silenced: all - found.len(), shown: found, ..Findings::default() }
    }
}

impl Rule<'_> {
    fn covers(&self, finding: &Finding) -> bool {
        let mut folders = std::path::Path::new(finding.path()).ancestors();
        self.code.is_none_or(|code| code == finding.code.name())
            && self.text.is_none_or(|text| finding.diagnostic.message.contains(text))
            && self.path.as_ref().is_none_or(|glob| folders.any(|path| glob.is_match(path)))
    }
}

impl Comment {
    fn covers(&self, finding: &Finding) -> bool {
        self.lines.contains(&finding.line())
            && (self.codes.is_empty() || self.codes.iter().any(|code| code == finding.code.name()))
    }
}

/// A comment right above a fence covers that fence, and any other the rest of the page.
fn comments(page: &Page, found: &mut Vec<Finding>) -> Vec<Comment> {
    let line_at = |offset: usize| page.source.place(offset..offset).line;
    let mut comments = Vec::new();
    for (index, block) in page.blocks.iter().enumerate() {
        let Block::Comment { text, span } = block else { continue };
        let text = addressed(text).unwrap_or_default().to_lowercase();
        let mut words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
        if words.next() != Some("ignore") {
            continue;
        }
        let codes: Vec<String> = words.map(String::from).collect();
        for code in codes.iter().filter(|code| !Code::NAMES.contains(&code.as_str())) {
            let error = Diagnostic::error(format!("no finding has the code `{code}`"));
            found.push(page.finding(Code::BadDirective, span, error.suggest(code, Code::NAMES.iter().copied())));
        }
        let last = match page.blocks[index..].iter().find(|block| !matches!(block, Block::Comment { .. })) {
            Some(Block::Fence(fence)) => line_at(fence.lines.last().map_or(fence.open.start, |line| line.span.start)),
            _ => usize::MAX,
        };
        comments.push(Comment { codes, lines: line_at(span.start)..=last });
    }
    comments
}
