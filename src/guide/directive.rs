//! One `<!-- runbook: … -->` comment, split into its kind and its words.

use std::ops::Range;

use super::Options;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Source, addressed};

const KINDS: [(&str, Kind); 11] = [
    ("run", Kind::Run),
    ("file", Kind::File),
    ("submit", Kind::Submit),
    ("output", Kind::Output),
    ("table", Kind::Table),
    ("fact", Kind::Fact),
    ("skip", Kind::Skip),
    ("defaults", Kind::Defaults),
    ("login", Kind::Login),
    ("reset", Kind::Reset),
    ("ignore", Kind::Ignore),
];

const FOR_EVERY_STEP: [&str; 9] =
    ["needs", "cluster", "shares", "fill", "directory", "copy", "timeout", "wait", "folded"];
const FOR_COMMANDS: [&str; 18] = [
    "expect",
    "reject",
    "match",
    "metric",
    "exit",
    "queue",
    "answer",
    "prompt",
    "nowait",
    "unordered",
    "volatile",
    "exact",
    "sample",
    "bare",
    "lines",
    "quiet",
    "lenient",
    "retries",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Run,
    File,
    Submit,
    Output,
    Table,
    Fact,
    Skip,
    Defaults,
    Login,
    Reset,
    /// This directive is for `check` and `audit`, which parse its arguments themselves.
    Ignore,
}

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }

    /// The options that say what a directive is about. No `defaults` directive gives them.
    fn own_options(self) -> &'static [&'static str] {
        match self {
            Self::Table => &["match", "except", "listed", "column"],
            Self::Fact => &["from", "command", "nth"],
            Self::Output => &["table", "image", "alt"],
            _ => &[],
        }
    }

    fn options(self) -> Vec<&'static str> {
        match self {
            Self::Run => [&["id", "cleanup", "alternatives"][..], &FOR_EVERY_STEP, &FOR_COMMANDS].concat(),
            Self::Submit => [&["id", "cleanup", "dry"][..], &FOR_EVERY_STEP, &FOR_COMMANDS].concat(),
            Self::File => [&["id", "cleanup", "append", "early"][..], &FOR_EVERY_STEP].concat(),
            Self::Defaults => [&["dry", "early"][..], &FOR_EVERY_STEP, &FOR_COMMANDS].concat(),
            Self::Table => vec!["id", "needs", "cluster"],
            Self::Fact => vec!["id", "needs", "cluster", "fill", "timeout", "queue", "exit", "lenient", "retries"],
            Self::Reset => vec!["after"],
            Self::Output | Self::Skip | Self::Login | Self::Ignore => Vec::new(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub kind: Kind,
    pub span: Range<usize>,
    /// The path of a `file`, the topic of a `table`, the words of a `fact`, or the reason of a `skip`.
    pub subject: Option<String>,
    /// The name of each option, in lower case, with its value.
    pub options: Vec<(String, Option<String>)>,
}

impl Directive {
    /// Returns `None` for a comment that does not affect what runs.
    pub fn parse(source: &Source, comment: &str, span: Range<usize>) -> Result<Option<Self>> {
        let comment = comment.replace('\u{a0}', " ");
        let Some(text) = addressed(&comment) else {
            return near_miss(&comment).map_or(Ok(None), |error| Err(error.at(source.place(span))));
        };
        let error = |message: String, word: &str| Diagnostic::error(message).at(place_of(source, &span, word));
        // A reason is a sentence, so an apostrophe in it opens no string.
        let (first, reason) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        if first.eq_ignore_ascii_case("skip") {
            let reason = reason.split_whitespace().collect::<Vec<_>>().join(" ");
            let reason = reason.trim_matches(['"', '“', '”']).trim().to_owned();
            if reason.is_empty() {
                let help = "say why the block cannot run: `runbook: skip it is for your own computer`";
                return Err(error("`skip` needs a reason".to_owned(), first).help(help));
            }
            return Ok(Some(Self { kind: Kind::Skip, span, subject: Some(reason), options: Vec::new() }));
        }
        let mut words =
            words(text).map_err(|message| error(message, "").help("options are quoted as in a shell"))?.into_iter();
        let name = words.next().unwrap_or_default();
        let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) else {
            let known = KINDS.iter().map(|(known, _)| *known);
            return Err(error(format!("unknown directive `{name}`"), &name).suggest(&name.to_lowercase(), known));
        };
        if kind == Kind::Ignore {
            return Ok(None);
        }
        let known = [kind.own_options(), &kind.options()].concat();
        let wanted = match kind {
            Kind::File => Some(("a path", "file hello.c")),
            Kind::Table => Some(("a topic", "table partitions")),
            Kind::Fact => Some(("the words that it is about", "fact \"100 GB\" command=…")),
            _ => None,
        };
        let subject = wanted.and_then(|_| words.next()).filter(|word| !is_option(word, &known));
        if let (Some((what, example)), None) = (wanted, &subject) {
            let error = error(format!("`{}` needs {what}", kind.name()), &name);
            return Err(error.help(format!("write it first: `runbook: {example}`")));
        }
        let mut options = Vec::new();
        for word in words {
            let (written, value) =
                word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value.to_owned())));
            let name = written.to_lowercase();
            if known.is_empty() {
                return Err(error(format!("`{}` takes no options", kind.name()), written).help("put them on a step"));
            }
            if !known.contains(&name.as_str()) {
                let message = format!("`{}` has no option `{written}`", kind.name());
                return Err(error(message, written).suggest(&name, known));
            }
            options.push((name, value));
        }
        Ok(Some(Self { kind, span, subject, options }))
    }

    pub fn takes_a_fence(&self) -> bool {
        matches!(self.kind, Kind::Run | Kind::File | Kind::Submit | Kind::Skip)
            || self.kind == Kind::Output && self.options.is_empty()
    }

    /// The last value of an option. One that is given without a value has an empty one.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.options.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.as_deref().unwrap_or_default())
    }

    /// Adds this directive's options to those of a step of `kind`. Defaults that do not apply to that kind are left
    /// out.
    pub fn apply(&self, source: &Source, kind: Kind, options: &mut Options) -> Result<()> {
        let known = if self.options.is_empty() { Vec::new() } else { kind.options() };
        for (name, value) in self.options.iter().filter(|(name, _)| known.contains(&name.as_str())) {
            options.set(name, value.as_deref()).map_err(|message| {
                self.error(source, name, message).help("the manual's guide syntax page lists the options")
            })?;
        }
        Ok(())
    }

    /// Builds an error that points at `word` in this directive. If the word is not found, it points at the whole
    /// directive.
    pub fn error(&self, source: &Source, word: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(place_of(source, &self.span, word))
    }
}

fn place_of(source: &Source, directive: &Range<usize>, word: &str) -> crate::diagnostic::Place {
    let text = source.text.get(directive.clone()).unwrap_or_default();
    let after_colon = text.find(':').unwrap_or_default();
    match text[after_colon..].find(word).filter(|_| !word.is_empty()) {
        Some(offset) => {
            let start = directive.start + after_colon + offset;
            source.place(start..start + word.len())
        }
        None => source.place(directive.clone()),
    }
}

/// Reports a misspelt `runbook:`. Otherwise its code block would not run, and nobody would be told.
fn near_miss(comment: &str) -> Option<Diagnostic> {
    let mut words = comment.split(|c: char| c == ':' || c.is_whitespace()).filter(|word| !word.is_empty());
    let (first, second) = (words.next()?.to_lowercase(), words.next()?.to_lowercase());
    let is_near = strsim::damerau_levenshtein(&first, "runbook") <= 1 && KINDS.iter().any(|(name, _)| *name == second);
    is_near.then(|| {
        Diagnostic::error("this comment is almost a directive").help(format!("start it with `runbook: {second}`"))
    })
}

fn words(text: &str) -> Result<Vec<String>, String> {
    if let Some(quote) = text.split('=').skip(1).filter_map(|value| value.chars().next()).find(|c| "“”‘’„".contains(*c))
    {
        return Err(format!("`{quote}` is a typographic quote, and quotes nothing"));
    }
    // shlex would take a word that starts with `#` for a comment, and drop the options after it.
    const HASH: &str = "\u{e000}";
    let words =
        shlex::split(&text.replace('#', HASH).replace('\r', "")).ok_or("a quote in this directive is never closed")?;
    Ok(words.iter().map(|word| word.replace(HASH, "#")).collect())
}

fn is_option(word: &str, known: &[&str]) -> bool {
    word.trim().is_empty() || word.split_once('=').is_some_and(|(name, _)| known.contains(&name))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use regex::Regex;

    use super::KINDS;

    #[test]
    fn the_manual_lists_every_directive_and_option_and_no_others() {
        let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/content/guides.md")).unwrap();
        let names_under = |heading: &str| -> BTreeSet<String> {
            let rows =
                page.split(heading).skip(1).flat_map(|table| table.lines().skip(2).take_while(|row| !row.is_empty()));
            let first_cells: String = rows.filter_map(|row| row.split(" | ").next()).collect();
            Regex::new(r"(?:\| |, )`([a-z]+)")
                .unwrap()
                .captures_iter(&first_cells)
                .map(|name| name[1].to_owned())
                .collect()
        };
        assert_eq!(names_under("| Directive |"), KINDS.iter().map(|(name, _)| (*name).to_owned()).collect());
        // `after` stands with `reset`, in the table of directives.
        let options = KINDS.iter().flat_map(|(_, kind)| kind.options()).filter(|name| *name != "after");
        assert_eq!(names_under("| Option |"), options.map(str::to_owned).collect());
    }
}
