//! What `verify --dry-run` prints.

use std::collections::HashMap;
use std::fmt::Write;

use super::{Item, Plan, Task};
use crate::config::{Budget, FILE_NAME};
use crate::example::Example;
use crate::guide::{Action, Step};
use crate::names::last_part;
use crate::scheduler::WORDS;
use crate::scheduler::request::Size;

impl Plan<'_> {
    /// What would run, and the core-hours that each of its jobs may cost.
    pub fn describe(&self, budget: Option<&Budget>) -> (String, Vec<f64>) {
        let (secrets, mut text, mut costs) = (self.redactor.secrets_only(), String::new(), Vec::new());
        for items in self.parts() {
            let _ = writeln!(text, "# {} on {}, in a new shell", self.guide.path, self.cluster);
            let (mut files, mut depth) = (HashMap::new(), 0);
            for item in items {
                let Item::Step(Task { step, page, .. }) = item else {
                    text.push_str("\n# log out and in again\n");
                    depth = 0;
                    continue;
                };
                let code = self.fill(step, &step.code());
                let place =
                    if page == FILE_NAME { format!("{page}: [[start]]") } else { format!("{page}:{}", step.line) };
                let what = if step.commands().is_empty() { format!(": {}", step.title()) } else { String::new() };
                let needs: String = step.options.needs.iter().map(|need| format!(", given {need}")).collect();
                let directory = step.options.directory.iter().map(|path| format!(", in {path}"));
                let _ = writeln!(text, "\n# {place}{what}{needs}{}", String::from_iter(directory));
                if step.options.dry && step.action == Action::Submit {
                    text.push_str("# the scheduler only tries this job\n");
                }
                for (size, _) in
                    jobs_of(step, &code, &files).into_iter().filter(|(_, is_batch)| *is_batch || depth == 0)
                {
                    let cost = *costs.push_mut(size.core_hours(step.options.timeout.0.as_secs_f64()));
                    let objection = budget.and_then(|budget| budget.objection(&size));
                    let fate = objection.map(|objection| format!("; it will fail: {objection}")).unwrap_or_default();
                    let _ =
                        writeln!(text, "# a job really runs: {}, up to {cost:.2} core-hours{fate}", resources(&size));
                }
                text.push_str(&secrets.clean(&code));
                depth += self.moves(step).iter().sum::<isize>();
                if let Action::File { path } = &step.action {
                    files.insert(last_part(path), code);
                }
            }
            text.push('\n');
        }
        (text, costs)
    }
}

/// `files` are those that earlier steps have written, by their names.
fn jobs_of(step: &Step, code: &str, files: &HashMap<&str, String>) -> Vec<(Size, bool)> {
    match step.action {
        Action::Submit if step.options.dry => Vec::new(),
        Action::Submit => Example::of_text(&format!("{} job", WORDS[0].submit)).jobs(|_| Some(code.to_owned())),
        Action::Transcript(_) | Action::Commands(_) | Action::Script => {
            Example::of_text(code).jobs(|name| files.get(last_part(name)).cloned())
        }
        _ => Vec::new(),
    }
}

fn resources(size: &Size) -> String {
    let counted = |count: f64, noun| format!("{count} {noun}{}", if count > 1.0 { "s" } else { "" });
    let mut parts = vec![counted(size.cores, "core")];
    parts.extend((size.gpus > 0.0).then(|| counted(size.gpus, "GPU")));
    parts.extend(size.is_exclusive.then(|| "on whole nodes, which cost more".to_owned()));
    parts.extend(size.is_array.then(|| "for each task of its array".to_owned()));
    parts.join(", ")
}
