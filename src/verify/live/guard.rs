//! Keeps a guide's `scancel` and `qdel` to the run's own jobs.
//!
//! Their arguments are known only when they run, so a script of the same name comes first on the PATH and asks. That
//! is done only for guides that name one of them.

use std::sync::LazyLock;

use regex::Regex;

use super::files::{self, Mode};
use super::terminal::Terminal;
use crate::guide::syntax::Line;
use crate::scheduler::words::cancel_commands;
use crate::shell::quote;
use crate::verify::scratch::Scratch;
use crate::verify::{Plan, Stop};

/// These start a command somewhere that the PATH does not reach.
const ESCAPES: [&str; 9] = ["ssh", "pdsh", "clush", "sudo", "su", "apptainer", "singularity", "env", "command"];

static BY_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[A-Za-z0-9_.${}~/-]*/(scancel|qdel)(?-u:\b)([^./-]|$)").unwrap());

fn names_one(text: &str) -> bool {
    cancel_commands().iter().any(|name| text.contains(name))
}

pub fn install(terminal: &mut Terminal, scratch: &Scratch, plan: &Plan) -> Result<(), Stop> {
    if !plan.may_cancel {
        return Ok(());
    }
    let nonce = terminal.session.nonce().to_owned();
    let place = format!(r#"[[ -w {0} ]] && echo {0}/guard-{nonce} || mktemp -d"#, quote(&scratch.folder));
    let folder = terminal.ask(&place)?.text.trim().to_owned();
    let script = include_str!("guard.bash").replace("@NONCE@", &nonce);
    for name in cancel_commands() {
        files::write(terminal, &quote(&format!("{folder}/{name}")), script.as_bytes(), Mode::Executable)?;
    }
    // A function goes before any PATH, even one that the same line has changed.
    let functions = cancel_commands().map(|name| format!(r#"{name}() {{ "$__rb_guard/{name}" "$@"; }}"#)).join("\n");
    let runs = terminal.source(&format!("__rb_guard={}\n{functions}\n[[ -x $__rb_guard/qdel ]]", quote(&folder)))?;
    if runs.status != 0 {
        return Err(Stop::Unavailable(format!("the guard on scancel cannot run from {folder}")));
    }
    terminal.facts_mut().into_iter().for_each(|facts| facts.guard = Some(folder.clone()));
    Ok(())
}

/// A typed command, with `/usr/bin/scancel` made to go through the guard too.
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

/// A script or file is written as it stands, so one that would get past the guard is refused.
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
    // What is piped or redirected into one of them cannot be told from the rest of the text.
    match escaping.into_iter().find(|simple| simple.fed || simple.words.iter().any(|word| names_one(word))) {
        None => Ok(()),
        Some(simple) => Err(Stop::Fail(format!(
            "not sent: through `{}`, runbook cannot check that scancel or qdel hits only this run's jobs; open a shell there first",
            simple.program()
        ))),
    }
}
