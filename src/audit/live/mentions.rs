//! The words of a page that may be names of modules, partitions and the like.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::inventory::Noun;
use crate::audit::page::Page;

/// A word, a path or an address. An address is taken whole, so that its parts are no names.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[a-z]+://[^\s)>`]*|\]\([^)\s]*\)|[-$~./]*[A-Za-z0-9_](?:[A-Za-z0-9_.+/-]*[A-Za-z0-9_+])?").unwrap()
});

#[derive(Clone, Debug)]
pub struct Mention<'p> {
    pub name: &'p str,
    pub span: Range<usize>,
    /// It is all of its inline code.
    pub is_code: bool,
    /// What the words around it, or the heading above it, say that it is.
    pub noun: Option<Noun>,
    /// It alone stands before a plural, as in "the `aarch64` partitions". So it may only describe them.
    pub is_adjective: bool,
    /// The word after it, if that is a number.
    pub version: Option<&'p str>,
}

fn noun_of(word: &str) -> Option<Noun> {
    const NOUNS: [(&str, Noun); 8] = [
        ("module", Noun::Module),
        ("modulefile", Noun::Module),
        ("partition", Noun::Partition),
        ("queue", Noun::Partition),
        ("qo", Noun::Qos),
        ("qose", Noun::Qos),
        ("feature", Noun::Feature),
        ("constraint", Noun::Feature),
    ];
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    NOUNS.iter().find(|(name, _)| name.eq_ignore_ascii_case(singular)).map(|(_, noun)| *noun)
}

/// True if the word cannot be ordinary English.
pub fn is_distinctive(word: &str) -> bool {
    word.len() > 2
        && word.contains(char::is_alphabetic)
        && word.contains(|c: char| c.is_ascii_digit() || "/_".contains(c))
}

/// All the words in a part of a page, with no nouns.
pub fn words<'p>(page: &'p Page, span: &Range<usize>) -> Vec<Mention<'p>> {
    let all = &page.source.text;
    let word = |found: regex::Match<'p>| {
        let own = span.start + found.start()..span.start + found.end();
        let is_code =
            all[..own.start].ends_with('`') && all[own.end..].starts_with('`') && !all[own.end..].starts_with("`_");
        Mention { name: found.as_str(), span: own, is_code, noun: None, is_adjective: false, version: None }
    };
    let mut words: Vec<Mention> = WORD.find_iter(all.get(span.clone()).unwrap_or_default()).map(word).collect();
    for index in 1..words.len() {
        let version = words[index].name.trim_start_matches('v');
        let is_next = &all[words[index - 1].span.end..words[index].span.start] == " ";
        words[index - 1].version = (is_next && version.starts_with(|c: char| c.is_ascii_digit())).then_some(version);
    }
    words
}

/// The words of a sentence. As in "the `a` and `b` partitions", "module `c`" and "the short queue", some get a noun.
pub fn in_sentence<'p>(page: &'p Page, span: &Range<usize>) -> Vec<Mention<'p>> {
    let mut words = words(page, span);
    let touch = |one: &Mention, other: &Mention| {
        let gap = &page.source.text[one.span.end.min(other.span.end)..one.span.start.max(other.span.start)];
        gap.chars().all(|c| c.is_whitespace() || "`*\"'“”,".contains(c))
            && (!gap.contains(',') || (one.is_code || is_joining(one)) && (other.is_code || is_joining(other)))
    };
    for at in 0..words.len() {
        let Some(noun) = noun_of(words[at].name).filter(|_| !words[at].is_code) else { continue };
        let (mut before, mut after) = (at, at);
        while before > 0 && touch(&words[before - 1], &words[before]) {
            let (word, is_first) = (&words[before - 1], before == at);
            let follows_the = || before > 1 && words[before - 2].name.eq_ignore_ascii_case("the");
            let is_marked = || page.source.text[word.span.end..].starts_with(['*', '"', '”', '\'']);
            if word.is_code || is_first && (follows_the() || is_marked() || is_distinctive(word.name)) {
                words[before - 1].noun = Some(noun);
            } else if is_first || !is_joining(word) {
                break;
            }
            before -= 1;
        }
        if before + 1 == at && words[at].name.ends_with('s') && noun != Noun::Qos {
            words[before].is_adjective = true;
        }
        while before == at && after + 1 < words.len() && touch(&words[after], &words[after + 1]) {
            let word = &words[after + 1];
            if word.is_code || after == at && is_distinctive(word.name) {
                words[after + 1].noun = Some(noun);
            } else if !is_joining(word) || after == at && ["and", "or"].contains(&word.name) {
                break;
            }
            after += 1;
        }
    }
    words
}

fn is_joining(word: &Mention) -> bool {
    ["and", "or", "named", "called", "Slurm", "environment"].contains(&word.name)
}
