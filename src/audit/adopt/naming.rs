//! What the words around a block say about it: the name of its file, or that it is output.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::{program, risk};
use crate::audit::page::{Listing, Page};
use crate::example::{Call, Example, is_plain_language};
use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::scheduler::request::{Request, operands};

static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[`"*]((?:[\w-][\w.-]*)?\w\.[A-Za-z]\w*|Makefile)[`"*]"#).unwrap());
/// A sentence right below a block, such as "Save this as `job.sh`".
static NAMES_WHAT_IS_ABOVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\s*[^.:`~\n]{0,40}\b(?:save|call|name|store)\w* (?:this|it|that|the above)\b.{0,120}").unwrap()
});
static ANNOUNCES_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(outputs?|prints?|you (will|should) (see|get)|results?|gives|returns)\b").unwrap()
});

/// If the last sentence above the block names a file, earlier ones may be about some other output.
pub fn announces_output(page: &Page, listing: &Listing) -> bool {
    let last = Some(page.lead_of(listing)).filter(|sentence| FILE_NAME.is_match(sentence));
    ANNOUNCES_OUTPUT.is_match(last.unwrap_or_else(|| page.lead(&listing.fence)))
}

pub struct Names {
    /// By the index of its listing, the name of each file that a later command uses.
    files: HashMap<usize, String>,
    /// The blocks whose name only the command that uses them gives.
    inferred: HashSet<usize>,
}

impl Names {
    pub fn of(page: &Page) -> Self {
        // For each word of a command, the last listing that has it.
        let mut last_use = HashMap::new();
        for (index, listing) in page.listings.iter().enumerate() {
            let words = listing.example.calls.iter().flat_map(|call| &call.words);
            let words = words.map(|word| word.text.trim_start_matches("./"));
            let inputs = listing.example.passages.iter().flat_map(|passage| &passage.line.inputs).map(String::as_str);
            last_use.extend(words.chain(inputs).map(|word| (if word == "make" { "Makefile" } else { word }, index)));
        }
        let named = |index: usize| {
            let name = file_name(page, index, |name| last_use.get(name).is_some_and(|last| *last > index))?;
            Some((full_grown(page, index, name), name.to_owned()))
        };
        let files = (0..page.listings.len()).filter_map(named).collect();
        let mut names = Self { files, inferred: HashSet::new() };
        names.infer_job_scripts(page);
        names.infer_programs(page);
        names
    }

    /// A command that submits a file which nothing above names means the job script above it.
    fn infer_job_scripts(&mut self, page: &Page) {
        let mut script = None;
        for (index, Listing { example, fence, .. }) in page.listings.iter().enumerate() {
            if !example.headers.is_empty() {
                let is_whole = !example.is_transcript && fence.text().starts_with("#!");
                script = (is_whole && !self.files.contains_key(&index)).then_some(index);
            } else if let Some(name) = example.calls.iter().find_map(submitted)
                && let Some(script) = script.take()
                && !self.files.iter().any(|(other, own)| own == name && !self.inferred.contains(other))
                && !page.listings[..=index].iter().any(|earlier| writes(&earlier.example, name))
            {
                self.files.insert(script, name.to_owned());
                self.inferred.insert(script);
            }
        }
    }

    /// A command that is the first to name a source file means the whole program in that language above it, in its section.
    fn infer_programs(&mut self, page: &Page) {
        for (index, pair) in page.listings.windows(2).enumerate() {
            let (endings, above) = (endings_of(&pair[0]), &page.source.text[..pair[1].fence.open.start]);
            let calls = pair[1].example.calls.iter().filter(|call| risk::listed(call.program()).is_none());
            let mut words = calls.flat_map(|call| &call.words).map(|word| word.text.trim_start_matches("./"));
            let fits = |name: &&str| name.rsplit_once('.').is_some_and(|(_, ending)| is_in(endings, ending));
            if let Some(name) = words.find(|name| is_plain_name(name) && fits(name))
                && pair[0].section == pair[1].section
                && !pair[0].is_alternative_to(&pair[1])
                && !self.files.contains_key(&index)
                && !above.contains(name)
                && !writes(&pair[1].example, name)
                && file_name(page, index, |_| true).is_none()
            {
                self.files.insert(index, name.to_owned());
                self.inferred.insert(index);
            }
        }
    }

    pub fn of_file(&self, index: usize) -> Option<&str> {
        self.files.get(&index).map(String::as_str)
    }

    pub fn is_inferred(&self, index: usize) -> bool {
        self.inferred.contains(&index)
    }

    pub fn forget(&mut self, index: usize) {
        self.files.remove(&index);
    }
}

/// The endings that the block may have as a file. A fragment or a job script has none.
fn endings_of(Listing { fence, example, .. }: &Listing) -> &'static str {
    match fence.language.as_str() {
        _ if example.is_transcript || !example.headers.is_empty() => "",
        _ if example.is_shell() && fence.text().starts_with("#!") => "sh bash script",
        _ if !program::is_whole(&fence.text()) => "",
        "c" => "c",
        "cpp" | "c++" => "cpp cc cxx",
        "cuda" => "cu",
        "fortran" => "f90 F90 f",
        "python" | "py" => "py",
        "r" => "R r",
        _ => "",
    }
}

/// A tutorial names a program once, and shows it again with each line that it adds. The last before its use is the file.
fn full_grown(page: &Page, index: usize, name: &str) -> usize {
    let uses = |listing: &Listing| listing.example.calls.iter().any(|call| call.arguments().any(|word| word == name));
    let grows = |before: usize, (index, later): (usize, &Listing)| {
        let (before_text, text) = (page.listings[before].fence.text(), later.fence.text());
        let has = |line: &str| text.lines().any(|own| own.trim() == line.trim());
        let lines = before_text.lines().filter(|line| !line.trim().is_empty());
        let keeps_most = 2 * lines.clone().filter(|line| has(line)).count() > lines.count();
        let is_more = !later.example.is_shell() && text.len() > before_text.len() && keeps_most;
        if is_more && file_name(page, index, |other| other != name).is_none() { index } else { before }
    };
    page.listings.iter().enumerate().skip(index + 1).take_while(|(_, listing)| !uses(listing)).fold(index, grows)
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
}

fn submitted(call: &Call) -> Option<&str> {
    let script = WORDS
        .iter()
        .any(|words| words.submit == call.program())
        .then(|| operands(&call.words, Request::of_command(&call.words, false).as_ref()).first());
    Some(script??.text.trim_start_matches("./")).filter(|name| is_plain_name(name))
}

fn writes(example: &Example, name: &str) -> bool {
    let copies =
        |call: &Call| is_in("cp mv tee", call.program()) && call.arguments().any(|word| last_part(word) == name);
    example.calls.iter().any(copies)
        || example.passages.iter().any(|passage| passage.line.targets.iter().any(|target| target == name))
}

/// The file that a block opens in an editor, as its last command.
fn edited(example: &Example) -> Option<&str> {
    let call = example.calls.last().filter(|call| is_in("vi vim nano emacs gedit", call.program()))?;
    call.arguments().last().filter(|name| is_plain_name(name))
}

fn file_name(page: &Page, index: usize, is_used: impl Fn(&str) -> bool) -> Option<&str> {
    let listing = &page.listings[index];
    let (fence, example) = (&listing.fence, &listing.example);
    if let Some(title) = fence.title.as_deref().filter(|title| !title.contains(['/', ' ', '<']) && is_used(title)) {
        return Some(title);
    }
    let is_commands = example.is_shell() && example.headers.is_empty() && !fence.text().starts_with("#!");
    let lead = Some(page.lead(fence)).filter(|_| !is_commands)?;
    if is_plain_language(&fence.language) && example.headers.is_empty() && announces_output(page, listing) {
        return None;
    }
    // A script's introduction often names the program that it runs.
    let is_run_by_it = |name: &str| !example.calls.is_empty() && fence.text().contains(name);
    let before = Vec::from_iter(FILE_NAME.captures_iter(lead).filter_map(|found| Some(found.get(1)?.as_str())));
    let opened = index.checked_sub(1).and_then(|before| edited(&page.listings[before].example));
    let rest = fence.close.as_ref().and_then(|close| page.source.text.get(close.end..)).unwrap_or_default();
    let after = NAMES_WHAT_IS_ABOVE.find(rest).and_then(|words| FILE_NAME.captures(words.as_str())?.get(1));
    let mut names = before.into_iter().rev().chain(opened).chain(after.map(|name| name.as_str()));
    names.find(|name| is_used(name) && !is_run_by_it(name))
}
