//! The command lines that start a bash, here or over ssh.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{LoginSpec, quote};
use crate::config::Cluster;
use crate::diagnostic::{Diagnostic, Result};

const INTERACTIVE: [&str; 4] = ["--noprofile", "--norc", "--noediting", "-i"];
/// These variables are removed, because they describe the caller's terminal and not the guide's.
const UNSET: [&str; 3] = ["PROMPT_COMMAND", "LINES", "COLUMNS"];

/// How a cluster's login node is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    Here,
    /// The arguments for `ssh`, the host among them.
    Ssh(Vec<String>),
}

/// What a guide's shell starts with.
pub struct Environment<'a> {
    pub login: &'a LoginSpec,
    pub home: &'a str,
    /// The run's id. Every process inherits it, so that one which leaves the session can still be found.
    pub run: &'a str,
}

impl Environment<'_> {
    fn variables(&self) -> [(&str, &str); 5] {
        [("HOME", self.home), ("RUNBOOK_RUN", self.run), ("TERM", "dumb"), ("HISTFILE", "/dev/null"), ("PS1", "$ ")]
    }
}

impl Route {
    pub fn to(cluster: &Cluster) -> Result<Self> {
        if !cfg!(target_os = "linux") {
            return Err(Diagnostic::error("a cluster can be reached only from Linux").help("run this on a login node"));
        }
        let Some(ssh) = &cluster.ssh else { return Ok(Self::Here) };
        shlex::split(ssh).filter(|words| !words.is_empty()).map(Self::Ssh).ok_or_else(|| {
            Diagnostic::error(format!("`ssh` of cluster `{}` is empty or has an open quote", cluster.name))
                .help("write what follows `ssh` on a command line, such as \"ruby-login\"")
        })
    }

    /// The program that this machine must have.
    pub fn program(&self) -> &'static str {
        if *self == Self::Here { "bash" } else { "ssh" }
    }

    pub(super) fn interactive(&self, environment: &Environment) -> duct::Expression {
        let shell = std::env::var_os("SHELL");
        if let (Self::Here, None) = (self, &environment.login.kept) {
            // Under cron, SHELL may not be inherited, and an interactive job then has nothing to run.
            let bash =
                duct::cmd("bash", INTERACTIVE).dir(environment.home).env("SHELL", shell.unwrap_or("/bin/bash".into()));
            let bash = UNSET.iter().fold(bash, |bash, name| bash.env_remove(name));
            return environment.variables().iter().fold(bash, |bash, (name, value)| bash.env(name, value));
        }
        let home = quote(environment.home);
        let set = environment.variables().map(|(name, value)| format!("{name}={}", quote(value))).join(" ");
        let bash = format!(r#""$BASH" {}"#, INTERACTIVE.join(" "));
        let start = match &environment.login.kept {
            None => format!("unset {}; export SHELL {set}; exec {bash}", UNSET.join(" ")),
            Some(pattern) => {
                format!(
                    r#"kept=(PATH=/usr/local/bin:/usr/bin:/bin "SHELL=$BASH" "USER=$(id -un)" LANG=en_US.UTF-8)
                    [[ -d /usr/lib/locale/C.utf8 || -d /usr/lib/locale/C.UTF-8 ]] && kept+=(LANG=C.UTF-8)
                    for name in $(compgen -e); do case $name in {pattern}) kept+=("$name=${{!name}}");; esac; done
                    exec env -i "${{kept[@]}}" {set} {bash} -l"#
                )
            }
        };
        self.command("-tt", &format!("cd {home} || exit; {start}"))
    }

    /// A bash that reads commands from a pipe.
    pub(super) fn plain(&self) -> duct::Expression {
        match self {
            Self::Here => duct::cmd!("bash", "--norc", "-s"),
            Self::Ssh(_) => self.command("-T", r#"exec "$BASH" --norc -s"#),
        }
    }

    fn command(&self, terminal: &str, script: &str) -> duct::Expression {
        let Self::Ssh(arguments) = self else { return duct::cmd!("bash", "--norc", "-c", script) };
        let options = [terminal, "-e", "none", "-oBatchMode=yes", "-oConnectTimeout=30", "-oServerAliveInterval=15"];
        // The user's login shell reads this first, and it may be tcsh or fish.
        let remote = format!(r#"exec bash --norc -c 'eval "$(echo {} | base64 -d)"'"#, BASE64_STANDARD.encode(script));
        duct::cmd("ssh", options.into_iter().chain(arguments.iter().map(String::as_str)).chain([remote.as_str()]))
    }
}
