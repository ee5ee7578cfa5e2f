//! Blocks that nobody should run without having read them. The list is a help, and no guarantee.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::example::Call;
use crate::audit::page::Listing;
use crate::names::{is_in, last_part};
use crate::scheduler::words::cancel_commands;

const RISKS: [(&str, &str); 7] = [
    ("sudo su doas apt apt-get dnf yum zypper systemctl mount umount reboot shutdown", "needs root"),
    ("rm shred truncate dd mkfs", "destroys data"),
    ("ssh scp sftp ssh-copy-id sshfs ftp telnet mosh", "goes to another host"),
    ("kill pkill killall", "ends processes"),
    ("passwd chsh crontab scrontab ssh-keygen kinit", "changes the real account"),
    ("vi vim nano emacs top htop watch less more man tmux screen", "waits for a person at the terminal"),
    ("mail mailx sendmail", "sends mail"),
];

/// These run a command that stands among their arguments.
const LAUNCHERS: &str =
    "command env exec find mpiexec mpirun nice nohup parallel salloc srun timeout xargs bash sh eval sbatch";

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
        "scancel" | "qdel" if call.arguments().any(|word| !word.starts_with(|c: char| c.is_ascii_digit())) => {
            Some("may end other jobs")
        }
        "xargs" | "parallel" if has(&cancel_commands()) => Some("may end other jobs"),
        "chmod" | "chown" | "chgrp" | "setfacl" if has(&["-R"]) => Some("changes who may read a whole folder"),
        "tail" if has(&["-f", "-F"]) => Some("never ends"),
        _ => None,
    };
    let is_launcher = is_in(LAUNCHERS, program);
    let launched = call.arguments().filter(|_| is_launcher).flat_map(|word| word.split([' ', ';', '='])).map(last_part);
    let listed = |name: &str| {
        let (_, risk) = RISKS.iter().find(|(names, _)| is_in(names, name))?;
        Some(format!("`{name}` {risk}"))
    };
    special
        .map(|risk| format!("this `{program}` {risk}"))
        .or_else(|| [program].into_iter().chain(launched).find_map(listed))
}
