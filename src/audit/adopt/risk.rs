//! Blocks that nobody should run without having read them, and the reason for each.

use std::sync::LazyLock;

use regex::Regex;

use super::obstacle::Obstacle;
use super::placeholders::is_job_variable;
use crate::bash::launchers::holds_command;
use crate::example::{Call, Example};
use crate::names::{is_in, last_part};
use crate::placeholder::is_job_id;
use crate::scheduler::WORDS;
use crate::scheduler::request::SYNTAXES;
use crate::scheduler::words::{asks_for_a_job, cancel_commands};

pub const ROOT: &str = "needs root";
pub const OTHER_HOST: &str = "goes to another host";
pub const PERSON: &str = "waits for a person at the terminal";
const CHANGES_ACCOUNT: &str = "changes the real account";
const NETWORK: &str = "needs the network";
const INSTALLS: &str = "installs software";
const DESTROYS: &str = "destroys data";

const RISKS: [(&str, &str); 9] = [
    ("sudo su doas apt apt-get dnf yum zypper systemctl mount umount reboot shutdown", ROOT),
    ("rm rmdir unlink shred truncate dd mkfs", DESTROYS),
    ("ssh scp sftp ssh-copy-id sshfs ftp telnet mosh", OTHER_HOST),
    ("curl wget aria2c ping nc rclone s3cmd aws gsutil globus swift restic svn oc kubectl helm openstack", NETWORK),
    ("eb brew npm cpan cpanm gem pipx rustup conda-containerize pip-containerize", INSTALLS),
    ("kill pkill killall", "ends processes"),
    ("passwd chsh crontab ssh-keygen kinit", CHANGES_ACCOUNT),
    ("vi vim nano emacs top htop watch less more man tmux screen read gedit xterm firefox", PERSON),
    ("mail mailx sendmail", "sends mail"),
];

/// Programs, and those of their subcommands that carry a risk.
const SUBCOMMANDS: [(&str, &str, &str); 7] = [
    ("git", "clone fetch pull submodule lfs ls-remote", NETWORK),
    ("git", "push", OTHER_HOST),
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

/// With one of these, EasyBuild builds nothing.
const EASYBUILD_QUESTIONS: &str =
    "-D -M -S --dry-run --help --list-toolchains --missing --missing-modules --search --show-config --version";

static PIPED_DOWNLOAD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(curl|wget)\b.*\|\s*(\w*sh|python3?)\b|\b\w*sh\b.*[<$]\((curl|wget)\b").unwrap());
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b(https?|ftp|s3|docker|oras|library)://").unwrap());
/// What a program that runbook does not know may say of itself, in its name or its first argument.
static TELLING_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(?:un)?install\w*|delete|remove|purge|clean\w*|destroy|rm|put|upload|publish|push|send|passwd|login|logout|keygen|revoke|cancel|kill|server?|daemon";
    Regex::new(&format!(r"(?i)(?:^|[-_./])({words})(?:$|[-_.])")).unwrap()
});
static ENDLESS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bwhile\s+(true|:|\[ 1 \])").unwrap());

/// What earlier commands have done to the shell.
#[derive(Clone, Copy, Default)]
pub struct Surroundings {
    /// A virtual environment is active, so pip installs into the home.
    pub has_own_python: bool,
    /// It has run code that the page does not show, and may be in any directory.
    pub is_lost: bool,
}

/// What speaks against running a block.
pub fn of(example: &Example, Surroundings { mut has_own_python, mut is_lost }: Surroundings) -> Vec<Obstacle> {
    let has = |pattern: &Regex| example.passages.iter().any(|passage| pattern.is_match(&passage.text));
    if has(&PIPED_DOWNLOAD) {
        return vec![Obstacle::Risk("it runs a download".to_owned())];
    }
    let mut found = Vec::from_iter(has(&ENDLESS).then(|| Obstacle::Risk("its loop may never end".to_owned())));
    for call in &example.calls {
        let is_sourced = ["source", "."].contains(&call.program());
        has_own_python |= is_sourced && call.arguments().any(is_own_python);
        is_lost |= is_sourced;
        // Such a name can only be an entry of the current directory.
        let is_near = call.program() == "rm"
            && !is_lost
            && !call.arguments().any(|word| word.contains(['/', '$', '~', '`']) || word == "..");
        let obstacle =
            if is_near || installs_for_oneself(call, has_own_python) { Obstacle::Doubt } else { Obstacle::Risk };
        found.extend(of_call(call).filter(|_| !only_fetches(call)).map(obstacle));
    }
    found
}

/// The risks in a script of the examples, which runs in a directory of theirs.
pub fn in_script(example: &Example) -> Vec<Obstacle> {
    of(example, Surroundings::default()).into_iter().filter(|found| !found.is_a_guess()).collect()
}

/// For the script that activates a virtual environment in the home.
pub fn is_own_python(script: &str) -> bool {
    script.ends_with("bin/activate") && (!script.starts_with(['/', '$']) || script.starts_with("$HOME"))
}

/// Without `--user` or an environment, pip writes into the module's Python if the account may.
pub fn installs_for_oneself(call: &Call, has_own_python: bool) -> bool {
    let words = Vec::from_iter([call.program()].into_iter().chain(call.arguments()));
    words.windows(2).any(|pair| pair[0].starts_with("pip") && pair[1] == "install")
        && (has_own_python || words.contains(&"--user"))
        && !words
            .iter()
            .any(|word| ["--prefix", "--target", "--root", "-t", "/"].iter().any(|sign| word.starts_with(sign)))
}

/// Whether a command only downloads into the current directory, with no login.
pub fn only_fetches(call: &Call) -> bool {
    let (program, words) = (call.program(), Vec::from_iter(call.arguments()));
    let options = match (program, &words[..]) {
        ("git", ["clone", ..]) => "-b --branch --depth --recursive --recurse-submodules -q --quiet --single-branch",
        ("wget", _) => "-O -q --quiet -c -nv --output-document",
        ("curl", _) => "-o -O -L -LO -OL -s -S -f -sL -sSL -fsSL -fL -Lo -sO --output --location",
        _ => return false,
    };
    let is_public = |word: &&str| word.starts_with("https://") && !word.contains(['@', '$']);
    words.iter().any(is_public)
        && words
            .iter()
            .filter(|word| word.starts_with('-'))
            .all(|word| is_in(options, word.split('=').next().unwrap_or(word)))
}

/// What a program does that runbook knows nothing else about, if its words tell.
pub fn of_unknown(program: &str, arguments: &[&str]) -> Option<Obstacle> {
    let subcommand = arguments.first().filter(|word| !word.contains('/'));
    let found =
        [last_part(program)].into_iter().chain(subcommand.copied()).find_map(|word| TELLING_WORD.captures(word))?;
    Some(Obstacle::Risk(format!("`{program}` may reach beyond the scratch home: its words have `{}`", &found[1])))
}

pub fn listed(program: &str) -> Option<&'static str> {
    let of_scheduler = SYNTAXES.iter().any(|syntax| syntax.account_commands().contains(&program));
    let risk = RISKS.iter().find(|(names, _)| is_in(names, program)).map(|(_, risk)| *risk);
    let takes_the_terminal = WORDS.iter().any(|words| words.terminal_commands.contains(&program));
    risk.or(of_scheduler.then_some(CHANGES_ACCOUNT)).or(takes_the_terminal.then_some(PERSON))
}

pub fn copies_between_hosts(call: &Call) -> bool {
    call.program() == "rsync" && call.arguments().any(|word| word.contains(':'))
}

fn of_call(call: &Call) -> Option<String> {
    let program = call.program();
    let has = |words: &[&str]| call.arguments().any(|word| words.contains(&word));
    let special = match program {
        "eb" if call.arguments().any(|word| is_in(EASYBUILD_QUESTIONS, word)) => return None,
        "find" if has(&["-delete"]) => Some(DESTROYS),
        "rsync" if call.arguments().any(|word| word.starts_with("--delete")) => Some(DESTROYS),
        _ if copies_between_hosts(call) => Some(OTHER_HOST),
        _ if cancel_commands().contains(&program)
            && call.arguments().any(|word| {
                !word.starts_with(|c: char| c.is_ascii_digit() || c == '<')
                    && !is_job_id(word)
                    && !is_job_variable(word)
            }) =>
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
    let listed = |name: &str| Some(format!("`{name}` {}", listed(name)?));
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
