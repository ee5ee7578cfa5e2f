//! The difference between what people have been told and what is wrong now, as messages.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::problems::{Kind, Place, Problem, way_out};
use crate::health::Track;
use crate::report::summary::plain;

const MOST_LINES: usize = 100;
/// GitHub and GitLab refuse a title of more than 255 characters.
const LONGEST_SUBJECT: usize = 200;
const LONGEST_LINE: usize = 400;
/// With these, a message stays within the size of an issue.
const MOST_LEADS: usize = 5;
const MOST_DIFFS: usize = 10;
const MOST_DIFF_LINES: usize = 20;
const LONGEST_DIFF_LINE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Opened,
    Updated,
    Closed,
}

pub struct Message<'a> {
    pub event: Event,
    pub key: &'a str,
    /// As it is now, or as it last was if it is closed.
    pub problem: &'a Problem,
    pub subject: String,
    lines: Vec<Line<'a>>,
    /// Some page has this problem that did not have it before.
    pub has_spread: bool,
}

/// What a message says of one place, and the changed output that goes below it.
#[derive(PartialEq)]
struct Line<'a> {
    text: String,
    diff: &'a [String],
}

impl Event {
    pub fn name(self) -> &'static str {
        match self {
            Self::Opened => "opened",
            Self::Updated => "updated",
            Self::Closed => "closed",
        }
    }
}

/// New problems come first, and of those the largest.
pub fn messages<'a>(
    told: &'a BTreeMap<String, Problem>,
    now: &'a BTreeMap<String, Problem>,
    tracks: &[Track],
) -> Vec<Message<'a>> {
    let mut messages = Vec::new();
    for (key, problem) in now {
        let Some(old) = told.get(key) else {
            messages.push(Message::opening(key, problem));
            continue;
        };
        let mut lines: Vec<Line> = only_in(problem, old).map(arrival).collect();
        let has_spread = !lines.is_empty();
        lines.extend(departures(old, only_in(old, problem), tracks).0);
        // Which guides an outage keeps from running is no news.
        if !lines.is_empty() && problem.kind != Kind::Unavailable {
            let subject = subject("Changed: ", problem);
            messages.push(Message { event: Event::Updated, key, problem, subject, lines, has_spread });
        }
    }
    for (key, problem) in told.iter().filter(|(key, _)| !now.contains_key(*key)) {
        let (lines, is_resolved) = departures(problem, problem.places.iter(), tracks);
        let subject = subject(if is_resolved { "Resolved: " } else { "Closed: " }, problem);
        messages.push(Message { event: Event::Closed, key, problem, subject, lines, has_spread: false });
    }
    messages.sort_by_key(|Message { event, problem, .. }| {
        (*event, problem.kind, Reverse(problem.places.len()), &problem.title, &problem.owners)
    });
    messages
}

fn only_in<'a>(this: &'a Problem, that: &'a Problem) -> impl Iterator<Item = &'a Place> {
    this.places.iter().filter(|place| !that.places.iter().any(|other| other.is(place)))
}

/// A line for each place that no longer has the problem, and whether all of them are well.
fn departures<'a>(
    problem: &Problem,
    places: impl Iterator<Item = &'a Place>,
    tracks: &[Track],
) -> (Vec<Line<'a>>, bool) {
    let ways: Vec<_> = places.map(|place| (place, way_out(problem.kind, place, tracks))).collect();
    let mut lines: Vec<Line> = ways.iter().map(|(place, Ok(words) | Err(words))| line(place, words)).collect();
    // Several steps of one guide leave in the same words.
    lines.dedup();
    (lines, ways.iter().all(|(_, way)| way.is_ok()))
}

fn arrival(place: &Place) -> Line<'_> {
    Line { diff: &place.diff, ..line(place, &place.detail) }
}

fn line(place: &Place, words: &str) -> Line<'static> {
    Line { text: one_line(&format!("{} on {} {words}", place.guide, place.cluster), LONGEST_LINE), diff: &[] }
}

/// Indented so that Markdown takes it for code in a list item.
fn diff_block(diff: &[String]) -> String {
    let more = diff.len().saturating_sub(MOST_DIFF_LINES);
    let shown = diff.iter().take(MOST_DIFF_LINES).map(|line| one_line(line, LONGEST_DIFF_LINE));
    let lines = shown.chain((more > 0).then(|| format!("and {more} more")));
    format!("\n{}", lines.map(|line| format!("      {line}\n")).collect::<String>())
}

fn subject(lead: &str, problem: &Problem) -> String {
    one_line(&format!("{lead}{}", problem.title), LONGEST_SUBJECT)
}

fn one_line(text: &str, longest: usize) -> String {
    text.chars().map(|character| if character.is_control() { ' ' } else { character }).take(longest).collect()
}

impl<'a> Message<'a> {
    /// The message that tells all about a problem. It is also the text of the problem's issue.
    pub fn opening(key: &'a str, problem: &'a Problem) -> Self {
        let mut lines: Vec<Line> = problem.places.iter().map(arrival).collect();
        if lines.is_empty() {
            let text = "Check its runner. If the cluster is retired, delete its branch below `runbook/`.".to_owned();
            lines.push(Line { text, diff: &[] });
        }
        Self { event: Event::Opened, key, problem, subject: subject("", problem), lines, has_spread: true }
    }

    /// `status` is the URL of the status page.
    pub fn text(&self, status: Option<&str>) -> String {
        self.body(status, str::to_owned, str::to_owned)
    }

    /// What a cluster printed stays text here, and only the page's owners are mentioned.
    pub fn markdown(&self, status: Option<&str>) -> String {
        let is_handle = |owner: &str| {
            owner
                .strip_prefix('@')
                .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)))
        };
        self.body(status, with_code, |owner| if is_handle(owner) { owner.to_owned() } else { plain(owner) })
    }

    fn body(&self, status: Option<&str>, line: impl Fn(&str) -> String, owner: impl Fn(&str) -> String) -> String {
        let lead = self.problem.lead.iter().take(MOST_LEADS).filter(|_| self.has_spread);
        let mut text: String = lead.map(|lead| format!("{}\n\n", line(&one_line(lead, LONGEST_LINE)))).collect();
        for (number, Line { text: own, diff }) in self.lines.iter().take(MOST_LINES).enumerate() {
            text += &format!("- {}\n", line(own));
            text.extend((number < MOST_DIFFS && !diff.is_empty()).then(|| diff_block(diff)));
        }
        let more = self.lines.len().saturating_sub(MOST_LINES);
        text.extend((more > 0).then(|| format!("- and {more} more\n")));
        let owners: Vec<String> = self.problem.owners.iter().map(|name| owner(name)).collect();
        text.extend((!owners.is_empty()).then(|| format!("\nOwner: {}\n", owners.join(", "))));
        text.extend(status.map(|url| format!("\nStatus: {url}\n")));
        text
    }
}

/// Markdown in which the `parts in backticks` are code, and all else is escaped.
fn with_code(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) || text.contains("``") {
        return plain(text);
    }
    let part = |(index, part): (usize, &str)| if index.is_multiple_of(2) { plain(part) } else { format!("`{part}`") };
    text.split('`').enumerate().map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::{Kind, Message, Place, Problem};

    #[test]
    fn a_clusters_words_mention_nobody_and_stay_on_their_line() {
        let detail = "fails: `a_b` @all <b>\n/close".to_owned();
        let place = Place { guide: "a_1.md".to_owned(), cluster: "ruby".to_owned(), detail, ..Place::default() };
        let owners = vec!["@centre/gpu".to_owned(), "ana@example.org".to_owned()];
        let problem =
            Problem { kind: Kind::Failing, title: String::new(), owners, places: vec![place], lead: Vec::new() };
        assert_eq!(
            Message::opening("", &problem).markdown(None),
            "- a\\_1.md on ruby fails: `a_b` @&#8203;all \\<b\\> /close\n\nOwner: @centre/gpu, ana@&#8203;example.org\n"
        );
    }
}
