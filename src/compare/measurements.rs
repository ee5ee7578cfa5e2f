//! Tells a measured time, rate or power from one that describes the machine or its rules.
//!
//! `took 30 s` and `11.87 GB/s` are measurements. `within 30 s` and `Link: 100 Gb/s` are facts. Where the words do not
//! say, two round numbers are facts, because a measurement is seldom round twice.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::expressions::{compile, found, is_in_a_name};
use super::pattern::Gap;
use crate::scheduler::WORDS;

static VALUES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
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

/// The words before a limit, unless the value has a fraction.
static LIMIT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"limit|timeout|\bcap\b|max(?:imum)?[ _]?(?:wall|run)?[ _]?time|maxwall|default_?time|(?:^|list\.|max\.|default\.|[ ,:])walltime|--time| -t";
    let directives = WORDS.map(|words| words.directive).join("|");
    Regex::new(&format!(
        r"(?i-u)(?:{words})(?: in [a-z]+| ?[(\[][a-z]+[)\]])?(?: is| of| set to)?[ :=(]*$|^(?:{directives}) "
    ))
    .unwrap()
});

/// The words before a value that is never measured: a simulation's own time, a data sheet's figure, or a link's speed.
static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"(?:\bof|^) *time[ _]?(?:step|point|slice)s?(?: size)?[ :=(]*$",
        r"^(?u-i:[^0-9])*\b(?:theoretical|nominal|rated)\b(?u-i:[^0-9,;])*$",
        r"(?:^|[,;:])\s*link(?: [0-9]+| speed| rate)? *[:=] *$",
    ];
    Regex::new(&format!("(?i-u){}", forms.join("|"))).unwrap()
});

/// The same, for the value and what follows it: the transfers of a bus, and the rate of an InfiniBand port.
static GIVEN_UNIT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^[0-9.]+ ?(?:[MG]T/s|Gb/sec \([0-9]+X)").unwrap());

/// The words before a whole number that states a rule or a setting.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let labels =
        "link|port|tdp|default|grace|interval|period|threshold|quota|lifetime|shutdown|slowdown|limited|allowed";
    let leads = "within|every|at most|at least|up to|than|(?:are|is|be) [a-z]+ (?:after|in|for)";
    Regex::new(&format!(r"(?i-u)\b(?:(?:{labels})\b(?u-i:[^0-9,;])*|(?:{leads}) +)$")).unwrap()
});

/// A word which says that its line reports a measurement.
static MEASURED: LazyLock<Regex> = LazyLock::new(|| {
    let words = "took|elapsed|finished|completed|done|passed|failed|ran|spent|waited|measured|achieved|average|avg|mean|\
                 (?:wall|run|cpu)?time|duration|latency|throughput|real|eta|remaining|left|ago|draw|usage|current";
    Regex::new(&format!(r"(?i-u)\b(?:{words})\b|^ *(?:[!-~]+ )?[a-z]+ed (?:[!-~]+ )*in [0-9]")).unwrap()
});

pub fn changing(line: &str) -> Vec<(Range<usize>, Gap)> {
    let spans: Vec<Range<usize>> = VALUES.iter().flat_map(|pattern| found(pattern, line)).collect();
    let is_decimal = |span: &Range<usize>| line[span.clone()].contains(['.', ',']);
    let is_measured = !spans.is_empty() && (spans.iter().any(is_decimal) || MEASURED.is_match(line));
    let may_change = |span: &Range<usize>| {
        let (before, value) = (&line[..span.start], &line[span.clone()]);
        let is_limit = !has_fraction(value) && LIMIT.is_match(before);
        !is_limit && !is_in_a_name(line, span) && !GIVEN.is_match(before) && !GIVEN_UNIT.is_match(&line[span.start..])
    };
    let gap = |span: Range<usize>| {
        let is_stated = !line[span.clone()].contains(['.', ',', ':']) && STATED.is_match(&line[..span.start]);
        match (is_stated, is_measured) {
            (true, false) => None,
            (false, true) => Some((span, Gap::Value)),
            _ => Some((span, Gap::Figure)),
        }
    };
    spans.into_iter().filter(may_change).filter_map(gap).collect()
}

fn has_fraction(value: &str) -> bool {
    value
        .split_once('.')
        .is_some_and(|(_, rest)| rest.trim_start_matches('0').starts_with(|c: char| c.is_ascii_digit()))
}
