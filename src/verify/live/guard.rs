//! Lets a guide cancel only the run's own jobs.
//!
//! A cancel command's arguments are known only when it runs. So a script of the same name, the guard, comes first on
//! the PATH and asks runbook for permission. The guard is installed only for guides that mention such a command.

use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Mode};
use super::terminal::Terminal;
use crate::guide::syntax::Line;
use crate::scheduler::words::{cancel_commands, job_expansion};
use crate::shell::quote;
use crate::verify::Stop;

/// These programs can start a command with another PATH, which would bypass the guard.
const ESCAPES: [&str; 9] = ["ssh", "pdsh", "clush", "sudo", "su", "apptainer", "singularity", "env", "command"];

static BY_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"[A-Za-z0-9_.${{}}~/-]*/({})(?-u:\b)([^./-]|$)", cancel_commands().join("|"))).unwrap()
});

fn names_one(text: &str) -> bool {
    cancel_commands().iter().any(|name| text.contains(name))
}

/// Writes the guard into `directory`, and puts that on the PATH.
pub fn install(terminal: &mut Terminal, directory: &str) -> Result<(), Stop> {
    let script =
        include_str!("guard.bash").replace("@NONCE@", terminal.session.nonce()).replace("@JOB@", &job_expansion());
    let paths = cancel_commands().map(|name| (name, quote(&format!("{directory}/{name}"))));
    for (_, path) in &paths {
        files::write(terminal, path, script.as_bytes(), Mode::Executable)?;
    }
    // A function takes precedence over the PATH, even if the same line changes the PATH.
    let functions = paths.iter().map(|(name, path)| format!("{name}() {{ {path} \"$@\"; }}; [[ -x {path} ]]"));
    if terminal.source(&functions.collect::<Vec<_>>().join("\n"))?.status != 0 {
        return Err(Stop::Unavailable(format!("the guard on cancelling jobs cannot run from {directory}")));
    }
    terminal.put_on_path(directory)
}

/// Returns the command to type. A cancel command that is called by its full path is changed to go through the guard.
pub fn typed(command: &str) -> Result<String, Stop> {
    if !names_one(command) {
        return Ok(command.to_owned());
    }
    let is_called = |path: &str| {
        Line::scan(command).commands.iter().any(|simple| {
            !["ls", "file", "test", "["].contains(&simple.program())
                && simple.words.iter().any(|word| word.contains(path))
        })
    };
    let bare = BY_PATH.replace_all(command, |found: &regex::Captures| {
        if is_called(found[0].strip_suffix(&found[2]).unwrap_or_default()) {
            format!("{}{}", &found[1], &found[2])
        } else {
            found[0].to_owned()
        }
    });
    check_escapes(&bare)?;
    Ok(bare.into_owned())
}

/// Refuses a script or file that would bypass the guard. Its text cannot be changed, because it is written as the page
/// shows it.
pub fn check_written(text: &str) -> Result<(), Stop> {
    if !names_one(text) {
        return Ok(());
    }
    if let Some(found) = BY_PATH.captures(text) {
        return Err(Stop::Fail(format!(
            "`{}` would get past the check that it hits only this run's jobs; write `{}`",
            found[0].trim_end(),
            &found[1]
        )));
    }
    check_escapes(text)
}

fn check_escapes(text: &str) -> Result<(), Stop> {
    let keeps_the_path = |words: &[String]| {
        ["env", "command"].contains(&&*words[0])
            && !words.iter().any(|word| ["-i", "-", "-p"].contains(&&**word) || word.starts_with("PATH="))
    };
    let line = Line::scan(text);
    let escaping =
        line.commands.iter().filter(|simple| ESCAPES.contains(&simple.program()) && !keeps_the_path(&simple.words));
    // If such a program is fed by a pipe or a redirection, the cancel command may be in its input.
    match escaping.into_iter().find(|simple| simple.fed || simple.words.iter().any(|word| names_one(word))) {
        None => Ok(()),
        Some(simple) => Err(Stop::Fail(format!(
            "not sent: through `{}`, runbook cannot check that {} hits only this run's jobs; open a shell there first",
            simple.program(),
            cancel_commands().join(" or ")
        ))),
    }
}
