//! Refuses the commands that cannot be kept inside the guide's account, before they run.

use std::sync::LazyLock;

use regex::Regex;

use crate::bash::launchers::{is_shell, may_reset_path, runs_directly};
use crate::bash::script::shell_shebang;
use crate::bash::{Line, Simple};
use crate::scheduler::request::SYNTAXES;
use crate::scheduler::words::cancel_commands;
use crate::scheduler::{ACCOUNTS, WORDS};
use crate::verify::Stop;

const BY_SSH: [&str; 3] = ["ssh", "scp", "sftp"];

/// A line with one of these puts the directory of ssh or of PBS at the front of the PATH.
const RESETS: [&str; 7] =
    ["PATH=/usr/bin", "PATH=/bin", ":/usr/bin:", "pbs/bin:", "load pbs", "load openpbs", "load torque"];

/// These programs change the account itself, which is in no home directory. With one of the options they only show it.
const OF_THE_ACCOUNT: [(&str, &[&str]); 6] =
    [("crontab", &["-l"]), ("chsh", &["-l"]), ("chfn", &[]), ("passwd", &["-S"]), ("kpasswd", &[]), ("kdestroy", &[])];

static BY_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"[A-Za-z0-9_.${{}}~/-]*/({})(?-u:\b)([^./-]|$)", cancel_commands().join("|"))).unwrap()
});

fn names_a_cancel(text: &str) -> bool {
    cancel_commands().iter().any(|name| text.contains(name))
}

/// Returns the command to type. A cancel command that is called by its full path is changed to go through the guard.
pub fn typed(command: &str, has_own_home: bool) -> Result<String, Stop> {
    check_account(command, has_own_home)?;
    if has_own_home {
        check_runners(command)?;
    }
    if !names_a_cancel(command) {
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
    let line = Line::scan(&bare);
    let has_own_path = bare.contains("PATH=") && !bare.contains("export PATH=");
    if has_own_path || line.commands.iter().any(|simple| is_shell(simple.program())) || !line.documents.is_empty() {
        check_path(&bare)?;
    }
    Ok(bare.into_owned())
}

/// Checks a script or a file. Its text cannot be changed, because it is written as the page shows it.
pub fn written(text: &str, has_own_home: bool) -> Result<(), Stop> {
    let first = text.lines().next().unwrap_or_default();
    if shell_shebang(text).is_some() {
        check_account(text, has_own_home)?;
    }
    if !first.contains("bash") {
        check_path(text)?;
    }
    if has_own_home {
        if first.contains("bash") { check_runners(text) } else { check_unwatched(text) }?;
    }
    if !names_a_cancel(text) {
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

fn check_account(text: &str, has_own_home: bool) -> Result<(), Stop> {
    let of_schedulers = SYNTAXES.into_iter().flat_map(|syntax| syntax.account_commands());
    let programs = || OF_THE_ACCOUNT.into_iter().chain(of_schedulers.clone().map(|name| (*name, &["-l"][..])));
    let empties_the_agent = |simple: &Simple| {
        simple.program() == "ssh-add" && simple.words.iter().any(|word| word == "-D") && !text.contains("ssh-agent")
    };
    if !has_own_home || !text.contains("ssh-add") && !programs().any(|(name, _)| text.contains(name)) {
        return Ok(());
    }
    let changes_it = |simple: &&Simple| {
        let only_shows = |shows: &[&str]| simple.words.iter().any(|word| shows.contains(&&**word) || word == "--help");
        programs().any(|(name, shows)| name == simple.program() && !only_shows(shows)) || empties_the_agent(simple)
    };
    match Line::scan(text).commands.iter().find(changes_it) {
        None => Ok(()),
        Some(simple) => Err(Stop::Fail(format!(
            "not run: `{}` would change the real account; remove the step's directive, or verify the guide under an \
             account of its own with `home = \"real\"`",
            simple.program()
        ))),
    }
}

/// Only a watched bash puts the guard back after the PATH has changed. Any other shell would reach the real command,
/// and not every scheduler's can be stopped then.
fn check_path(text: &str) -> Result<(), Stop> {
    let unstoppable = WORDS.iter().zip(ACCOUNTS).filter(|(_, account)| account.unguarded.is_empty());
    let changes_path = || {
        ["PATH", "set path", "module ", "sh -l", "/profile", "\nsource ", "\n. "].iter().any(|sign| text.contains(sign))
    };
    match unstoppable.map(|(words, _)| words.cancel).find(|cancel| text.contains(cancel) && changes_path()) {
        None => Ok(()),
        Some(cancel) => Err(Stop::Fail(format!(
            "not run: after a change of the PATH, runbook can check `{cancel}` only in a script that starts with \
             `#!/bin/bash`"
        ))),
    }
}

/// The programs that reach the real home if they get past their stand-ins.
fn reaching_home() -> impl Iterator<Item = &'static str> {
    let unguarded = WORDS.iter().zip(ACCOUNTS).filter(|(_, account)| account.unguarded.is_empty());
    unguarded.map(|(words, _)| words.submit).chain(BY_SSH)
}

fn is_path_of(name: &str, word: &str) -> bool {
    word.strip_suffix(name).is_some_and(|directory| directory.ends_with("bin/"))
}

/// Only a watched bash sends a call by the full path to the stand-in, or puts the stand-ins back on the PATH.
fn check_unwatched(text: &str) -> Result<(), Stop> {
    let code = || text.lines().filter(|line| !line.trim_start().starts_with('#') && !line.contains("rsync "));
    let words = || code().flat_map(|line| line.split([' ', '\t', '"', '\'', ';', '(', '`']));
    let is_script = text.starts_with("#!");
    let resets_path = || {
        words().any(|word| word == "/etc/profile") || code().any(|line| RESETS.iter().any(|sign| line.contains(sign)))
    };
    let gets_past = |name: &&str| {
        words().any(|word| is_path_of(name, word)) || is_script && words().any(|word| word == *name) && resets_path()
    };
    // The settings of ssh may name it too.
    let named = reaching_home().filter(|name| text.contains(name) && (is_script || !BY_SSH.contains(name)));
    let drops_home = is_script && ["env -i", "env - "].iter().any(|call| text.contains(call));
    match named.chain(drops_home.then_some("env")).find(gets_past) {
        None => Ok(()),
        Some(name) => Err(Stop::Fail(format!(
            "not run: by its full path or with a new PATH, `{name}` would work in the real home; start the script with \
             `#!/bin/bash`"
        ))),
    }
}

/// Even a watched bash cannot catch a call by the full path that another program makes.
fn check_runners(text: &str) -> Result<(), Stop> {
    let is_run = |name: &&str| {
        let runs =
            |simple: &Simple| runs_directly(simple.program()) && simple.words.iter().any(|word| is_path_of(name, word));
        text.contains(&format!("bin/{name}")) && Line::scan(text).commands.iter().any(runs)
    };
    match reaching_home().find(is_run) {
        None => Ok(()),
        Some(name) => {
            Err(Stop::Fail(format!("not run: by its full path, `{name}` would work in the real home; write `{name}`")))
        }
    }
}

fn check_escapes(text: &str) -> Result<(), Stop> {
    let keeps_the_path = |words: &[String]| {
        ["env", "command"].contains(&&*words[0])
            && !words.iter().any(|word| ["-i", "-", "-p"].contains(&&**word) || word.starts_with("PATH="))
    };
    let line = Line::scan(text);
    let escaping =
        line.commands.iter().filter(|simple| may_reset_path(simple.program()) && !keeps_the_path(&simple.words));
    // If such a program is fed by a pipe or a redirection, the cancel command may be in its input.
    match escaping.into_iter().find(|simple| simple.fed || simple.words.iter().any(|word| names_a_cancel(word))) {
        None => Ok(()),
        Some(simple) => Err(Stop::Fail(format!(
            "not sent: through `{}`, runbook cannot check that {} hits only this run's jobs; open a shell there first",
            simple.program(),
            cancel_commands().join(" or ")
        ))),
    }
}
