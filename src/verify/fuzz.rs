//! The fuzzer's way to guides, `--update` and all that reads a step's output.

use std::path::Path;

use super::compare::{Rules, agrees};
use super::jobs::PageIds;
use super::outcome::Rewrite;
use super::output::{Redactor, Trouble, shorten};
use super::update::rewritten;
use crate::config::Config;
use crate::guide::{Action, Guide, Intent, Step};
use crate::page::Source;

/// The page, as `--update` would write it if every command of `guide` printed `live`.
pub(super) fn updated(config: &Config, source: &Source, guide: &Guide, live: &[String]) -> Option<String> {
    let rewrite = |command, shown: Vec<&str>| Rewrite {
        command,
        shown: shown.into_iter().map(Into::into).collect(),
        live: live.to_vec(),
        excused: Vec::new(),
    };
    let of = |step: &Step| match &step.action {
        Action::File { .. } => Vec::new(),
        Action::Transcript(commands) if step.output.is_none() => {
            commands.iter().enumerate().map(|(index, one)| rewrite(Some(index), step.shown_below(one))).collect()
        }
        _ => vec![rewrite(None, Vec::new())],
    };
    let rewrites: Vec<Vec<Rewrite>> = guide.steps.iter().map(of).collect();
    let rewrites: Vec<_> = guide.steps.iter().zip(rewrites.iter().map(Vec::as_slice)).collect();
    rewritten(config, source, &rewrites).ok()
}

/// A guide, and after a NUL what its commands print.
pub fn guide(bytes: &[u8]) {
    thread_local!(static CONFIG: Config = Config::load(Path::new("/nonexistent")).unwrap());
    let text = String::from_utf8_lossy(bytes);
    let (page, output) = text.split_once('\0').unwrap_or((&text, "out"));
    let (source, live) = (Source::new("g.md", page), shorten(&output.replace(['\0', '\r'], ""), 60));
    CONFIG.with(|config| match Guide::read(config, &source) {
        Err(error) => drop(error.to_string()),
        Ok(guide) => {
            for intent in guide.steps.iter().flat_map(Step::commands).map(|command| Intent::of(&command.text, &[])) {
                assert!(intent.may_submit || !intent.must_submit);
            }
            if let Some(page) = updated(config, &source, &guide, &live) {
                let _ = Guide::read(config, &Source::new("g.md", page));
            }
        }
    });
}

/// Live output, and after a NUL that on the page. Any output agrees with itself, and keeps no secret.
pub fn output(bytes: &[u8]) {
    const SECRET: &str = "5ecret-value";
    let text = String::from_utf8_lossy(bytes);
    let (live, shown) = text.split_once('\0').unwrap_or((&text, ""));
    let [page, lines] = [shown, live].map(|text| text.lines().map(str::trim_end).collect::<Vec<_>>());
    let words = ["node1", "12", "530035"].map(str::to_owned);
    for unordered in [false, true] {
        let rules = Rules { unordered, words: &words, ..Rules::default() };
        assert!(agrees(&lines, &lines, rules));
        let _ = (agrees(&page, &lines, rules), agrees(&page, &lines, Rules { exact: true, ..rules }));
    }
    let mut ids = PageIds::default();
    ids.learn(shown, live, |_| true);
    let _ = (ids.to_live(shown), ids.to_page(live, shown));
    Trouble::default().scan(live);
    let mut redactor = Redactor::default();
    redactor.learn("A_TOKEN", SECRET);
    redactor.show_as(page.first().unwrap_or(&""), "<filled>");
    assert!(!redactor.clean(&live.replace('S', SECRET)).contains(SECRET));
}
