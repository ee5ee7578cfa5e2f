//! What really ran, as the script `act` notes it.

use std::path::Path;

#[derive(Clone, Debug)]
pub struct Note {
    pub act: String,
    /// `began`, or the act's ending.
    pub event: String,
    pub host: String,
    pub in_inner_shell: bool,
    pub job: Option<String>,
}

pub fn read(directory: &Path) -> Vec<Note> {
    let note = |line: &str| {
        let [act, event, host, shell, job] = Vec::from_iter(line.split(' '))[..] else { return None };
        let job = (job != "none").then(|| job.to_owned());
        Some(Note { act: act.into(), event: event.into(), host: host.into(), in_inner_shell: shell == "inner", job })
    };
    std::fs::read_to_string(directory.join("trace")).unwrap_or_default().lines().filter_map(note).collect()
}
