//! The file systems that hold the cluster's modules and the pages' paths. One that is not mounted for a night or two
//! is an outage, and makes no page wrong.

use std::collections::BTreeSet;

use super::questions::{FILE_SECONDS, Questions};
use crate::shell::quote;

/// Looking at a directory mounts it, if the automounter looks after it.
fn mounted(questions: &Questions, expected: &BTreeSet<String>) -> Option<(BTreeSet<String>, String)> {
    let looks: String = expected.iter().map(|mount| format!("[[ -e {}/. ]]\n", quote(mount))).collect();
    let script = format!(r#"{looks}echo "${{MODULEPATH-}}"; while read -r _ at _; do echo "$at"; done </proc/mounts"#);
    let answered = questions.settle_one(|| questions.ask_within(&script, FILE_SECONDS)).ok()?;
    let (module_path, mounts) = answered.text.split_once('\n').filter(|_| answered.status == Some(0))?;
    Some((mounts.lines().map(String::from).collect(), module_path.to_owned()))
}

pub fn first_missing<'a>(questions: &Questions, expected: &'a BTreeSet<String>) -> Option<&'a String> {
    let (now, _) = mounted(questions, Some(expected).filter(|expected| !expected.is_empty())?)?;
    expected.iter().find(|mount| !now.contains(*mount))
}

/// Those that hold modules or one of these `paths`, and those of `before` that are still there.
pub fn in_use<'p>(
    questions: &Questions,
    before: &BTreeSet<String>,
    paths: impl Iterator<Item = &'p str>,
) -> BTreeSet<String> {
    let paths: BTreeSet<&str> = paths.collect();
    // With `/` it is a new question, and so is asked after the paths have been looked at.
    let Some((mut now, module_path)) = mounted(questions, &before.iter().cloned().chain(["/".to_owned()]).collect())
    else {
        return before.clone();
    };
    now.retain(|mount| {
        let holds = |path: &str| path.strip_prefix(mount).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        before.contains(mount) || module_path.split(':').any(holds) || paths.iter().copied().any(holds)
    });
    now
}
