//! Blocks that nobody should run without having read them. The list is a help, and no guarantee.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::example::Call;
use crate::audit::page::Listing;
use crate::names::{is_in, last_part};
use crate::scheduler::request::SYNTAXES;
use crate::scheduler::words::{asks_for_a_job, cancel_commands};

const CHANGES_ACCOUNT: &str = "changes the real account";

const RISKS: [(&str, &str); 7] = [
    ("sudo su doas apt apt-get dnf yum zypper systemctl mount umount reboot shutdown", "needs root"),
    ("rm shred truncate dd mkfs", "destroys data"),
    ("ssh scp sftp ssh-copy-id sshfs ftp telnet mosh", "goes to another host"),
    ("kill pkill killall", "ends processes"),
    ("passwd chsh crontab ssh-keygen kinit", CHANGES_ACCOUNT),
    ("vi vim nano emacs top htop watch less more man tmux screen", "waits for a person at the terminal"),
    ("mail mailx sendmail", "sends mail"),
];

/// These run a command that stands among their arguments.
const LAUNCHERS: &str = "command env exec find mpiexec mpirun nice nohup parallel timeout xargs bash sh eval";

static PIPED_DOWNLOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(curl|wget)\b.*\|\s*(\w*sh|python3?)\b|\b\w*sh\b.*[<$]\((curl|wget)\b").unwrap());

/// Why the block stays unmarked.
pub fn of(listing: &Listing) -> Option<String> {
    if PIPED_DOWNLOAD.is_match(&listing.fence.text()) {
        return Some("it runs a download".to_owned());
    }
    listing.example.calls.iter().find_map(of_call)
}

fn of_call(call: &Call) -> Option<String> {
    let program = call.program();
    let has = |words: &[&str]| call.arguments().any(|word| words.contains(&word));
    let special = match program {
        "find" if has(&["-delete"]) => Some("destroys data"),
        "rsync" if call.arguments().any(|word| word.starts_with("--delete")) => Some("destroys data"),
        "rsync" if call.arguments().any(|word| word.contains(':')) => Some("goes to another host"),
        "git" if has(&["push"]) => Some("goes to another host"),
        _ if cancel_commands().contains(&program)
            && call.arguments().any(|word| !word.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            Some("may end other jobs")
        }
        "xargs" | "parallel" if has(&cancel_commands()) => Some("may end other jobs"),
        "chmod" | "chown" | "chgrp" | "setfacl" if has(&["-R"]) => Some("changes who may read a whole folder"),
        "tail" if has(&["-f", "-F"]) => Some("never ends"),
        _ => None,
    };
    let is_launcher = is_in(LAUNCHERS, program) || asks_for_a_job(program);
    let launched = call.arguments().filter(|_| is_launcher).flat_map(|word| word.split([' ', ';', '='])).map(last_part);
    let listed = |name: &str| {
        let of_scheduler = SYNTAXES.iter().any(|syntax| syntax.account_commands().contains(&name));
        let risk = RISKS.iter().find(|(names, _)| is_in(names, name)).map(|(_, risk)| *risk);
        let risk = risk.or(of_scheduler.then_some(CHANGES_ACCOUNT))?;
        Some(format!("`{name}` {risk}"))
    };
    special
        .map(|risk| format!("this `{program}` {risk}"))
        .or_else(|| [program].into_iter().chain(launched).find_map(listed))
}
