//! Finds the values in a live line that another run would print differently.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::expressions::{compile, found};
use super::names::Kind;
use super::pattern::Gap;
use super::tables::Table;
use super::{Rules, dates, measurements};
use crate::scheduler::printed;

static ALWAYS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let own = [
        // Process ids, with glog's and Open MPI's prefixes, and addresses.
        r"(?i)\b(?:p?pid|process id|lwp|(?:started|child|parent) process)[ =:]+([0-9]{2,})\b|\bprocess ([0-9]{3,})\b",
        r"^==(?:PROF== .*process )?([0-9]+)(?:==| )",
        r"^[IWEF]([0-9]{4} CLOCK +[0-9]+) ",
        r"^\[([A-Za-z][A-Za-z0-9.-]*:[0-9]+)\]",
        r"\b0x[0-9a-f]{9,16}\b",
        r#"(?:^|[ ='"(:])((?:/var)?/tmp/[^ '":)]*(?:[0-9A-Z]|tmp)[^ '":)]*)"#,
        // A compiler or Python may name a line of the page, and that number changes when the prose is edited.
        r#"\.md(?::|\(|", line )([0-9]+)"#,
        // bash's and GNU's `time`.
        r"\b[0-9]+m[0-9]+[.,][0-9]+s\b",
        r"^[0-9.]+user [0-9.]+system .*|^[0-9]+inputs\+[0-9]+outputs .*",
        r"^(?:real|user|sys)\s+(NUMBER)$",
        r"\b(?:GPU|MIG)-[0-9a-f]{8}-[0-9a-f-]{27}\b",
        r"\bload average: (.*)",
        // The time of a file in `ls -l`.
        r"^[-a-z][-rwxsStT]{9}[.+@]? .*? (MONTH +[0-9]{1,2} +[0-9]{4}|[0-9]{4}-[0-9]{2}-[0-9]{2}) ",
    ];
    compile(&Vec::from_iter(own.into_iter().chain(printed::changing())))
});

/// The load that `uptime`, `w` and `top` begin with. It has more words on some days than on others.
static SUMMARY: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        r"^(?:top -)? *(CLOCK up .* users?),|^(?:Tasks|Threads):(.* zombie)|^%Cpu[^:]*:(.*)|^[KMG]iB (?:Mem|Swap) *:(.*)",
    ])
});

/// A value after one of these words is a result, even if it looks like an address.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:version|release|revision|checksum|hash|crc[0-9]*|seed|mask)[ :=(]*$").unwrap()
});

static LONG_LISTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:[-l][-rwxsStT]{9}[.+@]? +[0-9]+ +([^ ]+ +[^ ]+) |d[-rwxsStT]{9}[.+@]? +([0-9]+ +[^ ]+ +[^ ]+ +[^ ]+) )",
    )
    .unwrap()
});

/// `next` is the line below.
pub fn gaps(line: &str, next: &str, table: Option<&Table>, rules: Rules) -> Vec<(Range<usize>, Gap)> {
    let (load, kept) = table.map(|table| table.judge(line)).unwrap_or_default();
    let is_kept = |span: &Range<usize>| kept.iter().any(|kept| kept.start < span.end && span.start < kept.end);
    let blocks = (line.starts_with("total ")
        && LONG_LISTING.is_match(next.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')))
    .then_some("total ".len()..line.len());
    let general = ALWAYS.iter().chain([&*LONG_LISTING]).flat_map(|pattern| found(pattern, line)).chain(blocks);
    let names = rules.names.into_iter().flat_map(|names| names.in_line(line));
    let known = (general.map(|span| (span, Gap::Value)).chain(dates::changing(line, rules.now)))
        .filter(|(span, _)| !RESULT.is_match(&line[..span.start]))
        .chain(measurements::changing(line))
        .chain(names.map(|(span, kind)| (span, if kind == Kind::Free { Gap::Value } else { Gap::Name(kind) })))
        .filter(|(span, _)| !is_kept(span));
    let own = rules.volatile.iter().flat_map(|pattern| pattern.find_iter(line)).map(|found| found.range());
    let any = own.chain(found(&SUMMARY[0], line)).map(|span| (span, Gap::Anything));
    known.chain(load.into_iter().map(|span| (span, Gap::Value))).chain(any).collect()
}
