//! Entry points for fuzzing guides and `--update`.

use std::path::Path;

use tempfile::TempDir;

use super::edited::edited;
use super::restate;
use super::rewrite::Rewrite;
use super::text::edits;
use crate::compare::Names;
use crate::config::Config;
use crate::facts::{listing_of, revise};
use crate::guide::{Action, Guide, Intent, Step, remarks};
use crate::output::shorten;
use crate::page::{Block, Parsed, Source};
use crate::scheduler::{Nodes, Partition, Resources};

/// The page, as `--update` would write it if every command of `guide` printed `live`.
pub(super) fn updated(config: &Config, source: &Source, guide: &Guide, live: &[String]) -> Option<Source> {
    let printed: Vec<&str> = live.iter().map(String::as_str).collect();
    let rewrite = |step: &Step, command| {
        let page = step.shown_at(command);
        let remarks = remarks::find(&page, &printed, false, |_, _| false);
        let shown = remarks::without(&page, &remarks).into_iter().map(Into::into).collect();
        Rewrite { command, shown, remarks, live: live.to_vec(), ..Rewrite::default() }
    };
    let of = |step: &Step| match &step.action {
        Action::File { .. } => Vec::new(),
        Action::Transcript(commands) if step.output.is_none() => {
            (0..commands.len()).map(|index| rewrite(step, Some(index))).collect()
        }
        _ if live.is_empty() && step.output.is_none() => Vec::new(),
        _ => vec![rewrite(step, None)],
    };
    let rewrites: Vec<Vec<Rewrite>> = guide.steps.iter().map(of).collect();
    let pairs = guide.steps.iter().zip(&rewrites).flat_map(|(step, own)| own.iter().map(move |one| (step, one)));
    Some(source.edited(edits(config, source, &Vec::from_iter(pairs)).ok()?))
}

/// The page's text, as `--update` would write its tables and facts. Each step that runs prints the next of `outputs`.
pub(super) fn restated(
    config: &Config,
    page: (&Source, &Guide),
    cluster: &Resources,
    outputs: &[String],
) -> Result<String, String> {
    let (mut outputs, mut rewrites) = (outputs.iter().cycle(), Vec::new());
    for step in page.1.steps.iter().filter(|step| !step.targets.is_empty()) {
        let target = &step.targets[0];
        let own = match &step.action {
            Action::Table(choice) => {
                let revision = revise(&target.below, &listing_of(cluster, choice)?, choice)?;
                Vec::from_iter(Rewrite::of_rows(0, target, revision.rows, revision.removed))
            }
            Action::Fact(path) => {
                Vec::from_iter(restate::from_value(target, path.value_among(&path.subjects(cluster)?)?)?)
            }
            _ => restate::from_output(step, outputs.next().map_or("", String::as_str), &Names::default())?,
        };
        rewrites.extend(own.into_iter().map(|rewrite| (step, rewrite)));
    }
    let rewrites = Vec::from_iter(rewrites.iter().map(|(step, rewrite)| (*step, rewrite)));
    let new = edited(config, page, &rewrites, &[]).map_err(|error| error.message)?;
    Ok(new.map_or_else(|| page.0.text.clone(), |(source, _)| source.text))
}

fn small_cluster() -> Resources {
    let (partitions, gpus) = (["a".to_owned()].into(), [("a100".to_owned(), 4)].into());
    Resources {
        partitions: vec![Partition { name: "a".to_owned(), time_limit: Some(1800), ..Partition::default() }],
        nodes: vec![Nodes { partitions, gpus, cores: 8, cpus: 16, memory_mib: 8000, count: 2, ..Nodes::default() }],
        qos: None,
    }
}

/// Calls `read` with a Sphinx project whose root holds a few files to include.
pub(super) fn in_sphinx_project<T>(read: impl FnOnce(&Config) -> T) -> T {
    thread_local!(static PROJECT: (Config, TempDir) = {
        let top = TempDir::new().unwrap();
        let files = [("conf.py", ""), ("c", "$ ls\n  old\ndef f():\n\tpass"), ("i", ".. runbook: run\n\n::\n\n  $ ls")];
        files.iter().for_each(|(name, text)| std::fs::write(top.path().join(name), text).unwrap());
        (Config::load(top.path()).unwrap(), top)
    });
    PROJECT.with(|(config, _)| read(config))
}

pub fn guide(bytes: &[u8]) {
    thread_local!(static CONFIG: Config = Config::load(Path::new("/nonexistent")).unwrap());
    CONFIG.with(|config| read_and_update(config, "g.md", bytes));
}

pub fn restructuredtext(bytes: &[u8]) {
    in_sphinx_project(|config| read_and_update(config, "g.rst", bytes));
}

pub fn myst(bytes: &[u8]) {
    in_sphinx_project(|config| read_and_update(config, "g.md", bytes));
}

pub fn mdx(bytes: &[u8]) {
    in_sphinx_project(|config| read_and_update(config, "g.mdx", bytes));
}

/// `bytes` hold a guide, then a NUL, then what its commands print.
fn read_and_update(config: &Config, path: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (page, output) = text.split_once('\0').unwrap_or((&text, "out"));
    let live = shorten(&output.replace(['\0', '\r'], ""), 60);
    if let Ok(parsed) = Parsed::of(config, Source::new(path, page)) {
        let fences =
            parsed.blocks.iter().filter_map(|block| if let Block::Fence(fence) = block { Some(fence) } else { None });
        let marked: Vec<_> = fences
            .filter(|fence| parsed.refuses_directive(fence).is_none())
            .map(|fence| parsed.directive_edit(fence, "run"))
            .collect();
        assert!(parsed.source.edited(marked).own_text().len() >= page.len());
    }
    match Guide::with_includes(config, Source::new(path, page)) {
        Err(error) => drop(error.to_string()),
        Ok((source, guide)) => {
            for intent in guide.steps.iter().flat_map(Step::commands).map(|command| Intent::of(&command.text, &[])) {
                assert!(intent.may_submit() || !intent.must_submit());
            }
            let _ = restated(config, (&source, &guide), &small_cluster(), &[live.join("\n")]);
            if let Some(page) = updated(config, &source, &guide, &live) {
                let _ = Guide::read(config, &page);
            }
        }
    }
}
