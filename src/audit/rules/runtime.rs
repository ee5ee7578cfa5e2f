//! Misspelt variables of OpenMP, CUDA and the dynamic linker. Nothing complains of one: it just has no effect.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Listing, Page};
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::names::is_in;
use crate::page::MOST_WARNINGS;

/// Each prefix, the names whose misspellings are reported, and real names that only look like one.
const FAMILIES: [(&str, &str, &str); 3] = [
    (
        "OMP",
        "AFFINITY_FORMAT ALLOCATOR CANCELLATION DEFAULT_DEVICE DISPLAY_AFFINITY DISPLAY_ENV DYNAMIC MAX_ACTIVE_LEVELS \
         MAX_TASK_PRIORITY NESTED NUM_TEAMS NUM_THREADS PLACES PROC_BIND SCHEDULE STACKSIZE TARGET_OFFLOAD \
         TEAMS_THREAD_LIMIT THREAD_LIMIT WAIT_POLICY",
        "",
    ),
    (
        "CUDA",
        "CACHE_DISABLE CACHE_MAXSIZE CACHE_PATH DEVICE_MAX_CONNECTIONS DEVICE_ORDER FORCE_PTX_JIT HOME LAUNCH_BLOCKING \
         MANAGED_FORCE_DEVICE_ALLOC MODULE_LOADING MPS_ACTIVE_THREAD_PERCENTAGE MPS_LOG_DIRECTORY MPS_PIPE_DIRECTORY \
         VISIBLE_DEVICES",
        "CACHE_SIZE",
    ),
    ("LD", "BIND_NOW DEBUG DEBUG_OUTPUT LIBRARY_PATH PRELOAD RUN_PATH", "BIND_NOT RUNPATH"),
];

struct Mention<'a> {
    name: &'a str,
    span: Range<usize>,
    meant: String,
}

pub fn misspelt(config: &Config, page: &Page) -> Vec<Finding> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b(?:OMP|OPM|MOP|CUDA|CDUA|CUAD|LD)_[A-Za-z_]+\b").unwrap());
    let text = page.source.text.as_str();
    let mention = |found: regex::Match<'_>| {
        Some(Mention { name: &text[found.range()], span: found.range(), meant: meant(found.as_str())? })
    };
    let mentions: Vec<Mention> = NAME.find_iter(text).filter_map(mention).take(MOST_WARNINGS).collect();
    let is_use = |mention: &Mention| text[..mention.span.start].trim_end_matches('{').ends_with('$');
    let is_set = |mention: &Mention| {
        text[mention.span.end..].starts_with('=') || text[..mention.span.start].ends_with("setenv ")
    };
    // The page's own variable is set, and then used on a line that does not set it.
    let line_of = |mention: &Mention| text[..mention.span.start].rfind(['\n', '\r']);
    let is_own = |name: &str| {
        let same = || mentions.iter().filter(|mention| mention.name == name);
        let setting_lines = Vec::from_iter(same().filter(|mention| is_set(mention)).map(line_of));
        config.settings.audit.variables.iter().any(|own| own == name)
            || !setting_lines.is_empty() && same().any(|used| is_use(used) && !setting_lines.contains(&line_of(used)))
    };
    let finding = |mention: &Mention| {
        let Mention { name, span, meant } = mention;
        let is_typed =
            |listing: &&Listing| {
                listing.example.passages.iter().any(|passage| {
                    passage.text.contains(name) && passage.span(0..passage.text.len()).contains(&span.start)
                })
            };
        let diagnostic = if (is_use(mention) || is_set(mention)) && page.all_code().iter().any(is_typed) {
            Diagnostic::error
        } else if page.inline_code.iter().any(|code| code.span.contains(&span.start)) {
            Diagnostic::warning
        } else {
            return None;
        };
        let diagnostic = diagnostic(format!("`{name}` is a misspelling of `{meant}`"))
            .help(format!("write `{meant}`, or add \"{name}\" to `variables` under [audit] in runbook.toml"));
        Some(page.finding(Code::MisspeltVariable, span, diagnostic).fixed_by(span.clone(), meant))
    };
    mentions.iter().filter(|mention| !is_own(mention.name)).filter_map(finding).collect()
}

/// Letter case and underscores do not count as differences.
fn meant(name: &str) -> Option<String> {
    let (start, rest) = name.split_once('_')?;
    let (prefix, names, others) =
        FAMILIES.iter().min_by_key(|(prefix, ..)| strsim::damerau_levenshtein(prefix, start))?;
    // A final `_` begins a longer name, as in `OMP_NUM_THREADS_${kind}`.
    if start == *prefix && (is_in(names, rest) || is_in(others, rest)) || rest.ends_with('_') {
        return None;
    }
    let bare = |name: &str| name.replace('_', "").to_uppercase();
    let (distance, known) =
        names.split(' ').map(|known| (strsim::damerau_levenshtein(&bare(rest), &bare(known)), known)).min()?;
    let most = if known.len() > 11 { 2 } else { usize::from(known.len() > 4) };
    // `LD_LIBRARY_PATH_X` is someone's copy of the real one.
    let is_longer_name = rest.strip_prefix(known).is_some_and(|more| more.starts_with('_'));
    (distance <= most && !is_longer_name).then(|| format!("{prefix}_{known}"))
}
