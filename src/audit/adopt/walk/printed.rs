//! Text that `echo` or `printf` prints into a file or a pipe. A later command may run it.

use super::Walk;
use crate::audit::adopt::obstacle::Obstacle;
use crate::audit::adopt::risk;
use crate::bash::Line;
use crate::example::Example;
use crate::names::is_in;

impl Walk<'_, '_> {
    /// What speaks against running the text that `line` prints.
    pub(super) fn in_printed_text(&self, line: &Line) -> Vec<Obstacle> {
        let printers = line.commands.iter().filter(|command| is_in("echo printf", command.program()));
        let words = Vec::from_iter(printers.flat_map(|command| &command.words[1..]).map(String::as_str));
        if words.is_empty() || line.targets.is_empty() && line.commands.iter().all(|command| !command.fed) {
            return Vec::new();
        }
        let script = Example::of_text(&words.join(" ").replace("\\n", "\n").replace("\\t", " "));
        let names = |path| Obstacle::Risk(format!("it runs text that names `{path}`, outside the scratch home"));
        risk::in_script(&script).into_iter().chain(self.outside_among(&words).map(names)).collect()
    }

    /// A file with what the passage prints.
    pub(super) fn write_printed(&mut self, name: &str) {
        // It may be appended to what the file holds.
        let before = self.workspace.resolve(name).and_then(|path| self.workspace.get(&path)).unwrap_or_default();
        let risks =
            before.into_iter().filter(|found| matches!(found, Obstacle::Risk(_)) && !self.printed.contains(found));
        let content = risks.chain(self.printed.clone()).chain([Obstacle::UnknownProgram(name.to_owned())]).collect();
        self.write(name, content);
    }
}
