//! Blocks that nobody should run without having read them, and the reason for each.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::page::Listing;
use crate::bash::launchers::holds_command;
use crate::example::Call;
use crate::names::{is_in, last_part};
use crate::scheduler::request::SYNTAXES;
use crate::scheduler::words::{asks_for_a_job, cancel_commands};

const CHANGES_ACCOUNT: &str = "changes the real account";
const NETWORK: &str = "needs the network";
const INSTALLS: &str = "installs software";
const DESTROYS: &str = "destroys data";

const RISKS: [(&str, &str); 9] = [
    ("sudo su doas apt apt-get dnf yum zypper systemctl mount umount reboot shutdown", "needs root"),
    ("rm rmdir unlink shred truncate dd mkfs", DESTROYS),
    ("ssh scp sftp ssh-copy-id sshfs ftp telnet mosh", "goes to another host"),
    ("curl wget aria2c ping nc rclone s3cmd aws gsutil globus swift restic svn oc kubectl helm openstack", NETWORK),
    ("eb brew npm cpan cpanm gem pipx rustup conda-containerize pip-containerize", INSTALLS),
    ("kill pkill killall", "ends processes"),
    ("passwd chsh crontab ssh-keygen kinit", CHANGES_ACCOUNT),
    ("vi vim nano emacs top htop watch less more man tmux screen read", "waits for a person at the terminal"),
    ("mail mailx sendmail", "sends mail"),
];

/// Programs, and those of their subcommands that carry a risk.
const SUBCOMMANDS: [(&str, &str, &str); 7] = [
    ("git", "clone fetch pull submodule lfs ls-remote", NETWORK),
    ("git", "push", "goes to another host"),
    ("git", "clean rm", DESTROYS),
    ("apptainer singularity docker podman enroot uenv", "pull push build import login", NETWORK),
    (
        "pip pip3 python python3 uv conda mamba micromamba spack make cmake ninja cargo poetry",
        "install --install",
        INSTALLS,
    ),
    ("conda mamba micromamba spack uv poetry", "create update upgrade add sync", INSTALLS),
    (
        "pip pip3 conda mamba micromamba spack make docker podman",
        "uninstall remove clean distclean rm rmi purge",
        DESTROYS,
    ),
];

static PIPED_DOWNLOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(curl|wget)\b.*\|\s*(\w*sh|python3?)\b|\b\w*sh\b.*[<$]\((curl|wget)\b").unwrap());
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(https?|ftp|s3|docker|oras|library)://").unwrap());
static ENDLESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bwhile\s+(true|:|\[ 1 \])").unwrap());

/// Why the block stays unmarked.
pub fn of(listing: &Listing) -> Option<String> {
    let example = &listing.example;
    let has = |pattern: &Regex| example.passages.iter().any(|passage| pattern.is_match(&passage.text));
    if has(&PIPED_DOWNLOAD) {
        return Some("it runs a download".to_owned());
    }
    example.calls.iter().find_map(of_call).or_else(|| has(&ENDLESS).then(|| "its loop may never end".to_owned()))
}

fn of_call(call: &Call) -> Option<String> {
    let program = call.program();
    let has = |words: &[&str]| call.arguments().any(|word| words.contains(&word));
    let special = match program {
        "find" if has(&["-delete"]) => Some(DESTROYS),
        "rsync" if call.arguments().any(|word| word.starts_with("--delete")) => Some(DESTROYS),
        "rsync" if call.arguments().any(|word| word.contains(':')) => Some("goes to another host"),
        _ if cancel_commands().contains(&program)
            && call.arguments().any(|word| !word.starts_with(|c: char| c.is_ascii_digit())) =>
        {
            Some("may end other jobs")
        }
        "xargs" | "parallel" if has(&cancel_commands()) => Some("may end other jobs"),
        "chmod" | "chown" | "chgrp" | "setfacl" if has(&["-R"]) => Some("changes who may read a whole directory"),
        "tail" if has(&["-f", "-F"]) => Some("never ends"),
        _ => None,
    };
    let is_launcher = holds_command(program) || asks_for_a_job(program);
    let launched = call.arguments().filter(|_| is_launcher).flat_map(|word| word.split([' ', ';', '='])).map(last_part);
    let programs = || [program].into_iter().chain(launched.clone());
    let listed = |name: &str| {
        let of_scheduler = SYNTAXES.iter().any(|syntax| syntax.account_commands().contains(&name));
        let risk = RISKS.iter().find(|(names, _)| is_in(names, name)).map(|(_, risk)| *risk);
        let risk = risk.or(of_scheduler.then_some(CHANGES_ACCOUNT))?;
        Some(format!("`{name}` {risk}"))
    };
    let by_subcommand = |name: &str| {
        let mut own = SUBCOMMANDS.iter().filter(|(names, ..)| is_in(names, name));
        own.find_map(|(_, subcommands, risk)| {
            let subcommand = call.arguments().flat_map(str::split_whitespace).find(|word| is_in(subcommands, word))?;
            Some(format!("`{name} {subcommand}` {risk}"))
        })
    };
    let names_an_address = !is_in("echo printf export", program) && call.arguments().any(|word| ADDRESS.is_match(word));
    special
        .map(|risk| format!("this `{program}` {risk}"))
        .or_else(|| programs().find_map(listed))
        .or_else(|| programs().find_map(by_subcommand))
        .or_else(|| names_an_address.then(|| format!("this `{program}` {NETWORK}")))
}
