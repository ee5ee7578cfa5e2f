//! What `verify --dry-run` prints.

use std::fmt::Write;

use super::{Item, Plan, Task};

impl<'a> Plan<'a> {
    /// What would run, for `--dry-run`.
    pub fn describe(&self) -> String {
        let secrets = self.redactor.secrets_only();
        let mut text = String::new();
        for items in self.parts() {
            let _ = writeln!(text, "# {} on {}, in a new shell", self.guide.path, self.cluster);
            for item in items {
                let Item::Step(Task { step, page, .. }) = item else {
                    text.push_str("\n# log out and in again\n");
                    continue;
                };
                let what = if step.commands().is_empty() { format!(": {}", step.title()) } else { String::new() };
                let needs: String = step.options.needs.iter().map(|need| format!(", given {need}")).collect();
                let _ = write!(
                    text,
                    "\n# {page}:{}{what}{needs}\n{}",
                    step.line,
                    secrets.clean(&self.fill(step, &step.code()))
                );
            }
            text.push('\n');
        }
        text
    }
}
