//! Finds the values in a live line that another run would print differently.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tables::Table;
use crate::scheduler::{WORDS, printed};

const NUMBER: &str = r"[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?";
const MONTH: &str = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const DAY: &str = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? +)?";
const CLOCK: &str = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[AP]M\b)?";
const ZONE: &str = r"(?: +(?:UTC|[A-Z]{1,3}T)\b| ?[-+][0-9]{2}:?[0-9]{2}|Z)?";

/// If a pattern has a group, only the first group is masked.
fn compile(patterns: &[&str]) -> Vec<Regex> {
    let fill = |pattern: &str| {
        let parts = [
            ("NUMBER", NUMBER),
            ("MONTH", MONTH),
            ("DAY", DAY),
            ("CLOCK", CLOCK),
            ("ZONE", ZONE),
            (r"\b", r"(?-u:\b)"),
        ];
        parts.iter().fold(pattern.to_owned(), |pattern, (name, part)| pattern.replace(name, part))
    };
    patterns.iter().map(|pattern| Regex::new(&fill(pattern)).unwrap()).collect()
}

static DATES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        r"\bDAYMONTH +[0-9]{1,2}(?:,? +CLOCKZONE(?: +[0-9]{4}\b)?|,? +[0-9]{4}\b(?: +CLOCKZONE)?)",
        r"\bDAY[0-9]{1,2}[ -]MONTH[ -][0-9]{4}\b(?: +CLOCKZONE)?",
        r"\b(?:19|20)[0-9]{2}[-/][01][0-9][-/][0-3][0-9][T _]CLOCKZONE",
        r"\b(?:19|20)[0-9]{2}[-/][01][0-9][-/][0-3][0-9]\b",
        r"\b[0-3]?[0-9]/[0-3]?[0-9]/(?:19|20)[0-9]{2}\b",
    ])
});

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
        r"^(?:real|user|sys) +(NUMBER)$",
        r"\b(?:GPU|MIG)-[0-9a-f]{8}-[0-9a-f-]{27}\b",
        r"\bload average: (.*)",
        r"^ *CLOCK (up .* users?),",
    ];
    compile(&Vec::from_iter(own.into_iter().chain(printed::changing())))
});

/// These are measurements, unless the words before them make them limits.
static MEASURED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    compile(&[
        r"\b(?:[0-9]+-)?[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?(?: ?[AP]M\b)?|\b[0-9]{1,2}:[0-9]{2}(?: ?[AP]M\b|\.[0-9]+\b)",
        r"\bNUMBER ?(?:[num]?s|µs|[num]?secs?|(?:nano|micro|milli|[num])?seconds?)\b",
        r"(?i)\b(?:took|elapsed|after|in):? +(NUMBER ?(?:m|mins?|minutes?|h|hours?))\b",
        r"(?i)\bNUMBER ?[a-z]*(?:/(?:n?s|sec|second|min|hour|day|it|step)| per second)\b|\bNUMBER ?(?:[KMGTP]?(?:bps|flops?|ops))\b",
        r"\bNUMBER ?(?:°[CF]|[mk]?W|[Ww]atts)\b",
        // Elsewhere, 64C is a number of cores.
        r"(?i:temp|gpu).*?\b(NUMBER ?C)\b",
        r"Efficiency: (NUMBER%)",
        // The unit comes first, or there is none: "Time (s): 0.12", "bandwidth = 11.9".
        r"(?i)(?:\b(?:time|elapsed|latency|bandwidth|throughput|speed-?up|[gt]flops)\b[a-z ]*(?:[(\[][^)\]]*[)\]])?|[(\[](?:[mun]?s|sec|[a-z]+/s)[)\]]) *[:=] *(NUMBER)(?:$|[ ,;])",
    ])
});

static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"limit|timeout|\bcap\b|max(?:imum)?[ _]?(?:wall|run)?[ _]?time|maxwall|default_?time|(?:^|list\.|max\.|default\.|[ ,:])walltime|--time| -t";
    let directives = WORDS.map(|words| words.directive).join("|");
    Regex::new(&format!(
        r"(?i-u)(?:{words})(?: in [a-z]+| ?[(\[][a-z]+[)\]])?(?: is| of| set to)?[ :=(]*$|^(?:{directives}) "
    ))
    .unwrap()
});

/// A value after one of these words is a result, even if it looks like a date or an address. LAMMPS names its versions
/// by date.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:version|release|revision|lammps|checksum|hash|crc[0-9]*|seed|mask)[ :=(]*$").unwrap()
});

/// Matches the words before a simulation's own time, which is a result and not a measurement.
static SIMULATED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)(?:\bof|^) *time[ _]?(?:step|point|slice)s?(?: size)?[ :=(]*$").unwrap());

static LONG_LISTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:[-l][-rwxsStT]{9}[.+@]? +[0-9]+ +([^ ]+ +[^ ]+) |d[-rwxsStT]{9}[.+@]? +([0-9]+ +[^ ]+ +[^ ]+ +[^ ]+) )",
    )
    .unwrap()
});

/// `next` is the line below.
pub fn spans(line: &str, next: &str, table: Option<&Table>, words: &[String]) -> Vec<Range<usize>> {
    let (mut spans, kept) = table.map(|table| table.judge(line)).unwrap_or_default();
    let is_kept = |span: &Range<usize>| kept.iter().any(|kept| kept.start < span.end && span.start < kept.end);
    let has_fraction = |value: &str| {
        value
            .split_once('.')
            .is_some_and(|(_, rest)| rest.trim_start_matches('0').starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_limit = |span: &Range<usize>| !has_fraction(&line[span.clone()]) && LIMIT.is_match(&line[..span.start]);
    // A day with no time, in `lammps/2-Aug-2023` or `nt-2024-01-15`, is a version.
    let dates = DATES
        .iter()
        .flat_map(|pattern| found(pattern, line))
        .filter(|span| line[span.clone()].contains(':') || !is_in_a_name(line, span));
    let blocks = (line.starts_with("total ")
        && LONG_LISTING.is_match(next.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ')))
    .then_some("total ".len()..line.len());
    let general =
        ALWAYS.iter().chain([&*LONG_LISTING]).flat_map(|pattern| found(pattern, line)).chain(dates).chain(blocks);
    let measured = MEASURED
        .iter()
        .flat_map(|pattern| found(pattern, line))
        .filter(|span| !is_limit(span) && !is_in_a_name(line, span) && !SIMULATED.is_match(&line[..span.start]));
    let words = words.iter().flat_map(|word| whole_words(line, word));
    spans.extend(
        general
            .filter(|span| !RESULT.is_match(&line[..span.start]))
            .chain(measured)
            .chain(words)
            .filter(|span| !is_kept(span)),
    );
    spans
}

fn found<'a>(pattern: &'a Regex, line: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    pattern
        .captures_iter(line)
        .filter_map(|groups| Some(groups.iter().skip(1).flatten().next().or(groups.get(0))?.range()))
}

/// Whether the span is part of a name, as in `python/3.9s` or `model-7C`, and so is not a measurement.
fn is_in_a_name(line: &str, span: &Range<usize>) -> bool {
    line[..span.start].strip_suffix(['/', '-', '.']).is_some_and(|before| before.ends_with(char::is_alphanumeric))
}

/// Finds `word` where it stands as a whole word. A job id also counts after a letter, as in `job.o530035`. A short id
/// counts only if it is alone on its line or follows "job".
fn whole_words<'a>(line: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_number = word.starts_with(|c: char| c.is_ascii_digit());
    let joins = move |c: char| if is_number { c.is_ascii_digit() } else { c.is_alphanumeric() };
    line.match_indices(word).map(|(start, found)| start..start + found.len()).filter(move |span| {
        let (before, after) = (&line[..span.start], &line[span.end..]);
        let is_clear = !is_number
            || word.len() >= 4
            || line.trim() == word
            || before.to_lowercase().trim_end_matches([' ', '=', 'i', 'd']).ends_with("job");
        !span.is_empty() && !before.ends_with(joins) && !after.starts_with(joins) && is_clear
    })
}
