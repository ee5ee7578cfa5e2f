//! What `tests/fuzz` feeds: a target for each parser that was written here. A target panics if a rule is broken.

mod project;

use std::collections::HashSet;

use crate::render::highlight::highlight;
use crate::scheduler;

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 13] = [
    ("commonmark", project::commonmark),
    ("python-markdown", project::python_markdown),
    ("settings", project::settings),
    ("record", project::record),
    ("audit", project::audit),
    ("highlight", highlighting),
    ("guide", crate::update::fuzz::guide),
    ("rst", crate::update::fuzz::restructuredtext),
    ("myst", crate::update::fuzz::myst),
    ("mdx", crate::update::fuzz::mdx),
    ("output", crate::verify::fuzz::output),
    ("terminal", crate::shell::fuzz::terminal),
    ("scheduler", scheduler_text),
];

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static TARGET: std::sync::LazyLock<Target> = std::sync::LazyLock::new(|| {
        let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
        TARGETS.iter().find(|(name, _)| *name == wanted).expect("FUZZ_TARGET names a target").1
    });
    TARGET(bytes);
});

/// The first line is the language. Without its tags, the result must be the code.
fn highlighting(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (language, code) = text.split_once('\n').unwrap_or(("bash", &text));
    let mut html = String::new();
    highlight(language, code, &mut html);
    let bare: String = html.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, rest)| rest)).collect();
    assert_eq!(bare.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"), code);
}

/// As a scheduler's reply, a batch script, a list of hosts and a `scancel` line.
fn scheduler_text(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for scheduler in scheduler::schedulers() {
        let framed = scheduler::framed(&text);
        let _ = (scheduler.read_list(0, &text), scheduler.read_recalled(0, &framed));
        let _ = (scheduler.node_count(&text), scheduler.check_trial(&text, &text, 0, &text));
        for job in scheduler.read_list(0, &framed).unwrap_or_default() {
            assert!(!job.id.to_string().contains(['\'', ' ', '\n']), "an id must be safe to type");
        }
    }
    let announced = scheduler::announced_ids(&text, true);
    assert_eq!(announced.iter().collect::<HashSet<_>>().len(), announced.len());
    let words: Vec<String> = text.split(' ').map(str::to_owned).collect();
    let _ = (scheduler::recognise(None, &text), scheduler::expand_hosts(&text));
    let _ = (scheduler::aim_of(&words), scheduler::only_signals(&words));
}

#[cfg(test)]
mod tests {
    /// So that a target cannot rot between two runs of the fuzzer.
    #[test]
    fn every_target_takes_the_projects_own_files() {
        let files: [&[u8]; 4] = [
            include_bytes!("../../content/markdown.md"),
            include_bytes!("../../content/jobs.md"),
            include_bytes!("../../tests/data/torque/qstat-f-completed.txt"),
            include_bytes!("../../tests/data/format-1/.runbook/records/runbooks/g.md/local.json"),
        ];
        for (_, target) in super::TARGETS {
            files.into_iter().for_each(target);
        }
    }
}
