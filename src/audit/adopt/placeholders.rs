//! The placeholders in a block, and which of them one value in `runbook.toml` can fill for the whole site.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::audit::page::{Listing, Page};
use crate::config::{Config, Fill};
use crate::placeholder::{bracketed, is_job_id, looks_made_up};
use crate::scheduler::WORDS;
use crate::scheduler::request::{Given, Name, Request};

static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
    let forms = r"\byour[-_]\w+(?:-\w+)*|/path/to\b[\w/.-]*|\bproject_[0-9]*[0-9x]{3}\w*|\b(?:my|your)[-_]?(?:project|account|user(?:name)?)\b|\b(?-i:USER_?(?:NAME|ID))\b";
    Regex::new(&format!("(?i){forms}")).unwrap()
});
/// What is the same for one reader on every page.
static OF_THE_READER: LazyLock<Regex> = LazyLock::new(|| {
    let things = "project|account|partition|queue|qos|user|group";
    Regex::new(&format!(
        r"(?i)^\W*(your[-_ ][a-z]+[-_ ]|your|my)?[-_ ]?({things})[-_ ]?<?(name|id|code|number|[0-9x]+)?\W*$"
    ))
    .unwrap()
});

#[derive(Default)]
pub struct Placeholders {
    /// In the options of a job. Only these matter if the job is only tried.
    pub in_options: BTreeSet<String>,
    pub in_commands: BTreeSet<String>,
    /// The values of the account option, whatever they look like.
    accounts: BTreeSet<String>,
    /// Those of [`Self::in_options`] that say what the job needs, each with the name of its option.
    named: Vec<(String, &'static str)>,
}

impl Placeholders {
    pub fn of(page: &Page, listing: &Listing) -> Self {
        let mut found = Self::default();
        for request in listing.example.requests() {
            for given in &request.options {
                let texts = in_option(page, &request, given);
                found.accounts.extend(
                    texts.iter().filter(|_| given.name == Name::Known(request.syntax.account_option())).cloned(),
                );
                if let Name::Known(name) = given.name
                    && !request.syntax.is_label(name)
                {
                    found.named.extend(texts.iter().map(|text| (text.clone(), name)));
                }
                found.in_options.extend(texts);
            }
        }
        for passage in &listing.example.passages {
            let mut start = 0;
            for line in passage.text.split('\n') {
                let length = (0..line.len()).find(|at| passage.is_comment(start + at)).unwrap_or(line.len());
                // The passage has masks in place of the placeholders.
                let typed = page
                    .source
                    .text
                    .get(passage.span(start..start + length))
                    .filter(|typed| line.contains("<x") && typed.trim().len() == line[..length].trim().len());
                found
                    .in_commands
                    .extend(in_text(typed.unwrap_or(&line[..length])).filter(|_| !line.contains("#include")));
                start += line.len() + 1;
            }
        }
        let whole =
            |text: &String| found.in_options.iter().find(|option| option.contains(text)).unwrap_or(text).clone();
        found.in_commands = found.in_commands.iter().map(whole).collect();
        found
    }

    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        [&mut self.in_options, &mut self.in_commands].into_iter().for_each(|all| all.retain(|text| is_kept(text)));
    }

    /// One with no value that an error message names, by itself or by its option.
    pub fn named_in(&self, message: &str, config: &Config) -> Option<&String> {
        let by_option = self.named.iter().filter(|(_, name)| message.contains(&format!("--{name} ")));
        let by_text = self.in_options.iter().chain(&self.in_commands).filter(|text| message.contains(*text));
        by_text.chain(by_option.map(|(text, _)| text)).find(|text| !is_filled(config, text))
    }

    /// One with no value, for which the scheduler may refuse the job in any words.
    pub fn in_the_request(&self, config: &Config) -> Option<&String> {
        let mut texts = self.named.iter().map(|(text, _)| text).filter(|text| self.in_options.contains(*text));
        texts.find(|text| text.contains('<') && !is_filled(config, text))
    }

    /// Each that stands for something of the reader's account, with a word for what.
    pub fn of_the_reader(self) -> Vec<(String, &'static str)> {
        let what = |text: String| {
            let kinds = [
                ("project", "project"),
                ("account", "project"),
                ("partition", "partition"),
                ("queue", "partition"),
                ("user", "user"),
                ("group", "group"),
            ];
            let named =
                kinds.into_iter().find(|(word, _)| is_of_the_reader(&text) && text.to_lowercase().contains(word));
            let what = if self.accounts.contains(&text) { "project" } else { named?.1 };
            // A value for the whole site would take the place of each guide's last job.
            (!is_job_id(&text)).then_some((text, what))
        };
        self.in_options.iter().chain(&self.in_commands).cloned().filter_map(what).collect()
    }
}

fn in_text(text: &str) -> impl Iterator<Item = String> {
    // In `project_<id>` the whole word is the account.
    let whole = |span: Range<usize>| text[..span.start].strip_suffix("project_").map_or(span.start, str::len)..span.end;
    let bracketed: Vec<_> = bracketed(text).map(whole).collect();
    let is_variable = |word: &Range<usize>| {
        text[..word.start].trim_end_matches('{').ends_with('$') || text[word.end..].starts_with('=')
    };
    let made_up = MADE_UP.find_iter(text).map(|word| word.range()).filter(|word| !is_variable(word));
    let made_up: Vec<_> = made_up.filter(|word| !bracketed.iter().any(|other| other.contains(&word.start))).collect();
    [bracketed, made_up].concat().into_iter().map(|span| text[span].to_owned())
}

fn in_option(page: &Page, request: &Request, given: &Given) -> Vec<String> {
    let Some(value) = given.value else { return Vec::new() };
    // The value ends where its word does, and a mask is as long as its placeholder.
    let rest = page.source.text.get(given.word.span.start..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let masked = crate::placeholder::masked(rest);
    let typed = masked.find(value).and_then(|at| rest.get(at..at + value.len())).unwrap_or(value);
    let is_account = given.name == Name::Known(request.syntax.account_option());
    // A fill replaces its text everywhere in a step, so neither a plain word nor the name of a QOS too will do.
    let is_shared = request.options.iter().any(|other| other.name != given.name && other.value == given.value);
    let is_distinct = !(is_account && is_shared)
        && typed.len() > 3
        && (typed.contains(|c: char| !c.is_ascii_lowercase()) || typed.contains("xxx"))
        && !typed.contains('$');
    let is_label = matches!(given.name, Name::Known(name) if request.syntax.is_label(name));
    match Vec::from_iter(in_text(typed)) {
        _ if is_account && is_distinct => vec![typed.to_owned()],
        found if !found.is_empty() => found,
        _ if is_distinct && !is_label && (looks_made_up(typed) || typed.to_lowercase().contains("mm:")) => {
            vec![typed.to_owned()]
        }
        _ => Vec::new(),
    }
}

pub fn is_filled(config: &Config, text: &str) -> bool {
    let mut fills = config.settings.cluster.values().map(|cluster| &cluster.fill).chain([&config.settings.fill]);
    fills.any(|fills| fills.get(text).is_some_and(|fill| !matches!(fill, Fill::Text(value) if value.is_empty())))
}

pub fn is_of_the_reader(text: &str) -> bool {
    OF_THE_READER.is_match(text)
}

/// True for `$jobid` and its usual spellings. Slurm sets `$SLURM_JOB_ID` and PBS `$PBS_JOBID` itself.
pub fn is_job_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|name| is_job_id(name) && WORDS.iter().all(|own| own.job_variable != name))
}
