//! Text that `echo` or `printf` prints into a file or a pipe. A later command may run it.

use super::outside::outside_among;
use crate::audit::adopt::obstacle::Obstacle;
use crate::audit::adopt::risk;
use crate::audit::adopt::workspace::Workspace;
use crate::bash::Line;
use crate::example::Example;
use crate::names::is_in;

/// What speaks against running the text that `line` prints.
pub fn risks(workspace: &Workspace, line: &Line) -> Vec<Obstacle> {
    let printers = line.commands.iter().filter(|command| is_in("echo printf", command.program()));
    let words = Vec::from_iter(printers.flat_map(|command| &command.words[1..]).map(String::as_str));
    if words.is_empty() || line.targets.is_empty() && line.commands.iter().all(|command| !command.fed) {
        return Vec::new();
    }
    let script = Example::of_text(&words.join(" ").replace("\\n", "\n").replace("\\t", " "));
    let names = |path| Obstacle::Risk(format!("it runs text that names `{path}`, outside the scratch home"));
    risk::in_script(&script).into_iter().chain(outside_among(workspace, &words).map(names)).collect()
}
