//! Words that give another figure than the job script does: a comment, or the sentence that introduces the script.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Subject;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::diagnostic::Diagnostic;
use crate::names::is_in;
use crate::scheduler::request::{Amount, OptionLine, Resource, amounts};

const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// With one of these, the words may be about a limit, an alternative or the hardware, and not about this job.
const HEDGES: &str = "max maximum minimum most least up default if or than has have having gives can could may \
    should must e.g eg instead not no only every multiple range between within about approx approximately \
    around roughly takes took x change increase reduce available out";

pub fn contradicted(Subject { page, listing, .. }: &Subject) -> Vec<Finding> {
    let (text, mut found) = (&page.source.text, Vec::new());
    for header in &listing.example.headers {
        let all: Vec<Amount> = header.lines.iter().flat_map(amounts).collect();
        let mut report = |words: &str, who: &str, line: &OptionLine| {
            let Some(said) = contradiction(words, &amounts(line), &all) else { return };
            let (Some(first), Some(last)) = (line.words.first(), line.words.last()) else { return };
            let span = first.span.start..last.span.end;
            let asked = text.get(span.clone()).unwrap_or_default();
            let warning = Diagnostic::warning(format!("{who} says \"{said}\", and the script asks for `{asked}`"));
            found.push(page.finding(Code::ContradictedOption, &span, warning.help("correct the one that is wrong")));
        };
        let is_whole = header.has_shebang && listing.example.headers.len() == 1;
        let lead = if is_whole { last_sentence(page.lead(&listing.fence)) } else { "" };
        for line in &header.lines {
            let is_alone = |own: &Amount| all.iter().filter(|other| other.of == own.of).count() == 1;
            report(comment(text, line).unwrap_or_default(), "the comment", line);
            // A size in a sentence may be that of a disk or of the data.
            let is_meant = |own: &Amount| own.of != Resource::Memory || lead.contains("memory") || lead.contains("RAM");
            if amounts(line).iter().all(|own| is_alone(own) && is_meant(own)) {
                report(lead, "the text above", line);
            }
        }
    }
    found
}

/// The comment after the options, or else a comment of one line right above them.
fn comment<'t>(text: &'t str, line: &OptionLine) -> Option<&'t str> {
    let after = text.get(line.words.last()?.span.end..)?.split(['\n', '\r']).next()?;
    after.trim_start().strip_prefix('#').or_else(|| {
        let above =
            text.get(..line.prefix.span.start)?.lines().rev().map(str::trim).skip_while(|start| start.is_empty());
        above.take(1).find_map(|above| above.strip_prefix("# ")).filter(|words| !words.contains(" -"))
    })
}

/// Only a sentence that ends with a colon surely speaks of the block.
fn last_sentence(lead: &str) -> &str {
    let (above, opening) = lead.trim_end().rsplit_once('\n').unwrap_or(("", lead.trim_end()));
    // In reStructuredText, the sentence itself may open the block.
    let is_sentence = opening.ends_with("::") && !opening.trim_start().starts_with(['.', ':']);
    let paragraph = if is_sentence { lead } else { above }.trim_end();
    paragraph.strip_suffix(':').and_then(|paragraph| paragraph.rsplit(". ").next()).unwrap_or_default()
}

/// The part of `words` that one of `asked` contradicts. `all` is what the whole script asks for.
fn contradiction<'w>(words: &'w str, asked: &[Amount], all: &[Amount]) -> Option<&'w str> {
    let lower = words.to_lowercase();
    let mut each_word = lower.split(|c: char| !c.is_alphanumeric() && c != '.').map(|word| word.trim_matches('.'));
    if asked.is_empty() || words.contains(['=', '*', '+', '~', '<', '×']) || each_word.any(|word| is_in(HEDGES, word))
    {
        return None;
    }
    let stated = figures(words);
    asked.iter().find_map(|asked| {
        let own = Vec::from_iter(stated.iter().filter(|(said, _)| said.of == asked.of));
        let span = own.first()?.1.start..own.last()?.1.end;
        // As in "1 hour 30 minutes".
        let sum = Amount { value: own.iter().map(|(said, _)| said.value).sum(), ..own[0].0 };
        let fits = own.iter().map(|(said, _)| said).chain([&sum]).any(|said| may_mean(said, asked, all));
        (!fits).then(|| &words[span])
    })
}

fn may_mean(said: &Amount, asked: &Amount, all: &[Amount]) -> bool {
    // 4000M passes for 4 GB, and 59 minutes for an hour.
    let margin = if matches!(asked.of, Resource::Memory | Resource::Time) { 0.1 } else { 0.0 };
    let is_near = |value: f64| (value - said.value).abs() <= margin * said.value;
    if asked.of == Resource::Time || asked.of == Resource::Nodes && said.per.is_none() || said.per.is_some() {
        return is_near(asked.value) || said.per != asked.per;
    }
    // The words may give the total of what the option gives for each node or task, or the other way round.
    let counts =
        all.iter().filter(|other| other.of != asked.of && !matches!(other.of, Resource::Time | Resource::Memory));
    let mut factors = vec![1.0];
    for count in counts.take(6) {
        factors.extend(factors.clone().iter().map(|factor| factor * count.value));
    }
    factors.iter().any(|factor| is_near(asked.value * factor) || asked.per.is_none() && is_near(asked.value / factor))
}

/// Each figure in `words`, such as "4 MPI ranks per node", with its place.
fn figures(words: &str) -> Vec<(Amount, Range<usize>)> {
    static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
        let (number, kind) = (NUMBERS.join("|"), "(?:mpi|cpu|gpu|compute|full|whole|physical) ");
        let per = format!(
            "(?: of (?:memory|ram)| memory| ram)?(?:(?: per | (?:on|for) each |/)(?:{kind})?([a-z]+)| (each))?"
        );
        Regex::new(&format!(r"(?i-u)(?:^|[ (])(([0-9]+(?:\.[0-9]+)?|(?:{number})\b)[ -]?(?:{kind})?([a-z]+)\b{per})"))
            .unwrap()
    });
    let figure = |groups: regex::Captures| {
        let spelt = NUMBERS.iter().position(|number| number.eq_ignore_ascii_case(&groups[2]));
        let number = spelt.map(|index| index as f64 + 1.0).or_else(|| groups[2].parse().ok())?;
        let (of, size) = unit(&groups[3])?;
        // No option gives an amount for each second, so this stands for a "per" that is not understood.
        let per = groups.get(4).or(groups.get(5)).map(|word| unit(word.as_str()).map_or(Resource::Time, |(of, _)| of));
        Some((Amount { of, value: number * size, per }, groups.get(1)?.range()))
    };
    FIGURE.captures_iter(words).filter_map(figure).collect()
}

fn unit(word: &str) -> Option<(Resource, f64)> {
    const UNITS: [(&str, Resource, f64); 11] = [
        ("second seconds sec secs", Resource::Time, 1.0),
        ("minute minutes min mins", Resource::Time, 60.0),
        ("hour hours hr hrs h", Resource::Time, 3600.0),
        ("day days", Resource::Time, 86_400.0),
        ("mb mib", Resource::Memory, 1.0),
        ("gb gib g", Resource::Memory, 1024.0),
        ("tb tib", Resource::Memory, 1_048_576.0),
        ("node nodes", Resource::Nodes, 1.0),
        ("task tasks rank ranks process processes", Resource::Tasks, 1.0),
        ("core cores cpu cpus", Resource::Cores, 1.0),
        ("gpu gpus", Resource::Gpus, 1.0),
    ];
    UNITS.iter().find(|(words, ..)| is_in(words, &word.to_lowercase())).map(|(_, of, size)| (*of, *size))
}
