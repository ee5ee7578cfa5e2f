//! What a page or `runbook.toml` says about findings: which to silence, and which severity each has.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, Ordering};

use globset::GlobSet;

use super::code::{Code, Command};
use super::finding::{Finding, Findings};
use super::page::Page;
use crate::config::{Config, Ignore, Level, page_patterns, place_in_settings};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::example::module_command::changes;
use crate::guide::Guide;
use crate::page::{Block, Parsed, Source, addressed};

pub struct Silences<'a> {
    config: &'a Config,
    command: Command,
    entries: Vec<Entry<'a>>,
}

/// One entry of `ignore`.
struct Entry<'a> {
    stated: &'a Ignore,
    code: Option<Code>,
    path: Option<GlobSet>,
    /// It has silenced a finding, or it may do so under the other command.
    is_used: AtomicBool,
}

/// One `<!-- runbook: ignore … -->`.
struct Comment {
    span: Range<usize>,
    /// None stands for all.
    codes: Vec<Code>,
    path: String,
    lines: RangeInclusive<usize>,
}

fn code_named(name: &str) -> Result<Code> {
    Code::named(name)
        .ok_or_else(|| Diagnostic::error(format!("no finding has the code `{name}`")).suggest(name, Code::names()))
}

/// `None` if the comment is no `ignore`.
fn codes_in(comment: &str) -> Option<Vec<Result<Code>>> {
    let text = addressed(comment)?.to_lowercase();
    let mut words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    (words.next()? == "ignore").then(|| words.map(code_named).collect())
}

/// The errors in a page's `ignore` directives. Those in all other directives are found when its guide is read.
pub fn errors_of_ignore(config: &Config, path: &str) -> Vec<Diagnostic> {
    let source = Source::read(&config.root, path).ok().filter(|source| Guide::may_be_in(&source.text));
    let source = source.filter(|source| source.text.to_lowercase().contains("ignore"));
    let Some(page) = source.and_then(|source| Parsed::of(config, source).ok()) else { return Vec::new() };
    let errors = |block: &Block| {
        let Block::Comment { text, span } = block else { return None };
        Some(codes_in(text)?.into_iter().find_map(Result::err)?.at(page.source.place(span.clone())))
    };
    page.blocks.iter().filter_map(errors).collect()
}

impl<'a> Silences<'a> {
    pub fn of(config: &'a Config, command: Command) -> Result<Self> {
        let settings = &config.settings.audit;
        let code = |name: &str| code_named(name).map_err(|error| error.at(place_in_settings(config, name)));
        let error = |message: String, word: &str| Diagnostic::error(message).at(place_in_settings(config, word));
        settings.severity.keys().try_for_each(|name| code(name).map(drop))?;
        if let Some(option) =
            settings.options.iter().find(|option| !option.starts_with('-') || option.contains(['=', ' ']))
        {
            let help = "write the name with its dashes and without a value, such as \"--uenv\"";
            return Err(error(format!("`{option}` is no name of an option"), option).help(help));
        }
        let mut entries = Vec::new();
        for stated in &settings.ignore {
            let Ignore { code: name, path, text, name: quoted } = stated;
            if name.is_none() && path.is_none() && quoted.is_none() && text.as_deref().is_none_or(str::is_empty) {
                let error = error("this entry would silence every finding".to_owned(), "ignore");
                return Err(error.help("give it a `code`, a `path`, a `name` or a `text`"));
            }
            let matcher = |path| page_patterns(config, [path]);
            let (code, path) = (name.as_deref().map(code).transpose()?, path.as_ref().map(matcher).transpose()?);
            entries.push(Entry { stated, code, path, is_used: AtomicBool::new(false) });
        }
        Ok(Self { config, command, entries })
    }

    /// Applies the comments of `page` to its findings, and then the settings. `is_complete` says that every rule has
    /// judged all of the page, so that a comment which silenced nothing is not needed.
    pub fn sift_page(&self, page: &Page, mut found: Vec<Finding>, is_complete: bool) -> Findings {
        for entry in self.entries.iter().filter(|entry| entry.code.is_none() && entry.may_fit(page)) {
            entry.is_used.store(true, Ordering::Relaxed);
        }
        let comments = comments(page, &mut found);
        let unused = comments.iter().filter(|_| is_complete).flat_map(|comment| self.unused_in(page, comment, &found));
        let unused: Vec<Finding> = unused.collect();
        let all = found.len();
        // With a bad directive nothing in the guide runs, which no comment in it may hide.
        found.retain(|finding| {
            finding.code == Code::BadDirective || !comments.iter().any(|comment| comment.covers(finding))
        });
        let silenced = all - found.len();
        found.extend(unused);
        for finding in &mut found {
            let line = finding.diagnostic.place.as_ref().map_or("", |place| place.text().trim());
            // A place keeps no text of a very long line.
            let is_long = line.is_empty() && finding.path() == page.source.path;
            let long = is_long.then(|| page.source.own_text().lines().nth(finding.line().saturating_sub(1))).flatten();
            let line = long.map_or(line, str::trim);
            finding.source_line = line[..line.floor_char_boundary(400)].to_owned();
        }
        Findings { silenced, ..Findings::default() }.join(self.sift(found))
    }

    /// Applies the settings alone.
    pub fn sift(&self, mut found: Vec<Finding>) -> Findings {
        let all = found.len();
        found.retain_mut(|finding| {
            let mut is_kept = true;
            for entry in self.entries.iter().filter(|entry| entry.covers(finding)) {
                entry.is_used.store(true, Ordering::Relaxed);
                is_kept = false;
            }
            match self.config.settings.audit.severity.get(finding.code.name()) {
                Some(Level::Off) => is_kept = false,
                Some(Level::Error) => finding.diagnostic.severity = Severity::Error,
                Some(Level::Warning) => finding.diagnostic.severity = Severity::Warning,
                None => {}
            }
            is_kept
        });
        Findings { silenced: all - found.len(), shown: found, ..Findings::default() }
    }

    /// The entries that are not needed. Call it after the whole site has been sifted.
    pub fn unused_entries(&self) -> Findings {
        let is_judged = |entry: &&Entry| entry.code.map_or(self.command == Command::Check, |code| self.finds_all(code));
        let unused = self.entries.iter().filter(is_judged).filter(|entry| !entry.is_used.load(Ordering::Relaxed));
        let finding = |entry: &Entry| {
            let Ignore { code, path, text, name } = entry.stated;
            let word = [name, text, path, code].into_iter().flatten().next().map_or("", String::as_str);
            let warning = Diagnostic::warning(format!("the entry for `{word}` in `ignore` silences nothing"));
            Finding::new(Code::UnusedIgnore, warning.at(place_in_settings(self.config, word)).help("delete it"))
        };
        // An entry must not silence the finding about itself, whose message has its text.
        let is_for_these = |entry: &&Entry| entry.code == Some(Code::UnusedIgnore);
        let own = |entry: &Entry<'a>| Entry { path: entry.path.clone(), is_used: AtomicBool::new(true), ..*entry };
        let entries = self.entries.iter().filter(is_for_these).map(own).collect();
        Self { entries, ..*self }.sift(unused.map(finding).collect())
    }

    /// Not every audit asks for the links, and one that is dead tonight may answer tomorrow.
    fn finds_all(&self, code: Code) -> bool {
        code.main_command() == self.command && !matches!(code, Code::DeadLink | Code::MovedLink)
    }

    fn unused_in(&self, page: &Page, comment: &Comment, found: &[Finding]) -> Vec<Finding> {
        let silenced: Vec<Code> =
            found.iter().filter(|finding| comment.covers(finding)).map(|finding| finding.code).collect();
        let finding = |what: String| {
            let warning = Diagnostic::warning(format!("this comment silences {what}"));
            page.finding(Code::UnusedIgnore, &comment.span, warning.help("delete it, or that code in it"))
        };
        if comment.codes.is_empty() && silenced.is_empty() && self.command == Command::Check {
            let mut covered = page.code().filter(|listing| listing.fence.open.start > comment.span.start);
            let is_for_audit = covered.any(|listing| {
                let example = &listing.example;
                (!example.requests().is_empty() || example.calls.iter().any(|call| !changes(call).is_empty()))
                    && comment.lines.contains(&page.source.place(listing.fence.open.clone()).line)
            });
            // A path, a link, a table and code in a sentence may be claims too.
            let lines = (1..).zip(page.source.own_text().lines()).filter(|(number, _)| comment.lines.contains(number));
            let may_claim = |line: &str| {
                addressed(line.trim_start_matches(|c: char| !c.is_alphabetic())).is_none()
                    && (line.contains(['/', '|']) || line.contains('`') && !line.contains("```"))
            };
            let is_for_audit = is_for_audit || lines.map(|(_, line)| line).any(may_claim);
            return Vec::from_iter((!is_for_audit).then(|| finding("nothing".to_owned())));
        }
        let unused = comment.codes.iter().filter(|code| self.finds_all(**code) && !silenced.contains(code));
        unused.map(|code| finding(format!("no `{}`", code.name()))).collect()
    }
}

impl Entry<'_> {
    fn covers(&self, finding: &Finding) -> bool {
        let message = &finding.diagnostic.message;
        self.code.is_none_or(|code| code == finding.code)
            && self.stated.text.as_ref().is_none_or(|text| message.contains(text))
            && self.stated.name.as_ref().is_none_or(|name| message.contains(&format!("`{name}`")))
            && self.holds(finding.path())
    }

    fn holds(&self, path: &str) -> bool {
        self.path.as_ref().is_none_or(|glob| glob.is_match(path))
    }

    /// True if `audit` might find something on `page` that this entry silences.
    fn may_fit(&self, page: &Page) -> bool {
        let mut words = [&self.stated.text, &self.stated.name].into_iter().flatten();
        self.holds(&page.source.path) && words.all(|word| page.source.text.contains(word.trim_matches('`')))
    }
}

impl Comment {
    fn covers(&self, finding: &Finding) -> bool {
        self.path == finding.path()
            && self.lines.contains(&finding.line())
            && (self.codes.is_empty() || self.codes.contains(&finding.code))
    }
}

/// A comment right above a fence covers that fence, and any other the rest of the page.
fn comments(page: &Page, found: &mut Vec<Finding>) -> Vec<Comment> {
    let mut comments = Vec::new();
    for (index, block) in page.blocks.iter().enumerate() {
        let Block::Comment { text, span } = block else { continue };
        let Some(named) = codes_in(text) else { continue };
        let (mut codes, before) = (Vec::new(), found.len());
        for code in named {
            match code {
                Ok(code) => codes.push(code),
                Err(error) => found.push(page.finding(Code::BadDirective, span, error)),
            }
        }
        if codes.is_empty() && found.len() > before {
            continue;
        }
        let place = page.source.place(span.clone());
        let (path, lines) = match page.blocks[index..].iter().find(|block| !matches!(block, Block::Comment { .. })) {
            Some(Block::Fence(fence)) => {
                let last = page.source.place(fence.lines.last().map_or(&fence.open, |line| &line.span).clone());
                // The block may show another file.
                let first = if last.path == place.path { place.line } else { 0 };
                (last.path, first..=last.line)
            }
            _ => (place.path, place.line..=usize::MAX),
        };
        comments.push(Comment { span: span.clone(), codes, path, lines });
    }
    comments
}
