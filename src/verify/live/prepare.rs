//! Sets up a shell that has just opened, as a guide expects to find it.

use super::needs::own_directory;
use super::terminal::Terminal;
use crate::shell::{LoginSpec, quote};
use crate::verify::output::Trouble;
use crate::verify::scratch::Scratch;
use crate::verify::{Access, Plan, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Login {
    First,
    /// A later login, which reads the profile in the home directory.
    Again,
    /// The guide opened this shell.
    Nested {
        by_ssh: bool,
    },
}

impl Terminal {
    /// Sets up the innermost shell, which has just opened.
    pub fn prepare(&mut self, access: &Access, scratch: &Scratch, plan: &Plan, login: Login) -> Result<(), Stop> {
        self.follow();
        let is_outermost = !matches!(login, Login::Nested { .. });
        let mut script = vec![format!("export RUNBOOK_RUN={}", scratch.run)];
        script.push(if is_outermost { access.login.system() } else { LoginSpec::nested(&scratch.home) });
        if let Some(directory) = own_directory().filter(|_| access.is_here() && plan.may_run_runbook) {
            script.push(format!("[[ ! -x {0}/runbook ]] || PATH={0}:$PATH", quote(&directory)));
        }
        if is_outermost && self.over_ssh {
            script.extend(access.cluster.env.iter().filter_map(|name| forward(name)));
        }
        self.source(&(script.join("\n") + "\ntrue"))?;
        if let Some(setup) = access.login.setup.as_ref().filter(|_| is_outermost) {
            let reply = self.source(setup)?;
            if reply.status != 0 {
                let said = reply.text.trim();
                return Err(Stop::Unavailable(format!("the cluster's `setup` exited {}: {said}", reply.status)));
            }
            if let Some(line) = error_in(&reply.text).filter(|_| !setup.contains("||")) {
                return Err(Stop::Unavailable(format!("the cluster's `setup` has an error: {line}")));
            }
        }
        // Errors count only in a scratch home. A real home's profile holds more than the guide wrote.
        if (login == Login::Again || login == Login::First && access.login.starts_with_a_profile())
            && let Some(line) =
                error_in(&self.source(LoginSpec::PROFILE)?.text).filter(|_| scratch.home != scratch.real_home)
        {
            return Err(Stop::Fail(format!("at log-in, the profile has an error: {line}")));
        }
        self.survey(access.cluster.scheduler, login == Login::Nested { by_ssh: true })
    }
}

/// Searches the output for errors, because of several commands only the last leaves an exit code.
fn error_in(output: &str) -> Option<String> {
    let mut trouble = Trouble::default();
    trouble.scan(output);
    trouble.module_error.or(trouble.missing_in_script)
}

/// Returns a command that sets the variable in the remote shell. As an argument of ssh, the value would show in the
/// list of processes.
fn forward(name: &str) -> Option<String> {
    let value = std::env::var(name).ok().filter(|_| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?;
    Some(format!("[[ -n ${{{name}+set}} ]] || export {name}={}", quote(&value)))
}
