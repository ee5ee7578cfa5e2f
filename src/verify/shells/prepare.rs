//! Logs a shell that has just opened in to the guide's account.

use super::files::{self, Mode};
use super::needs::own_directory;
use super::state::Login;
use super::terminal::Terminal;
use super::{Shells, equip};
use crate::output::{ErrorsInOutput, Redactor};
use crate::shell::{LoginSpec, quote};
use crate::verify::account::{Account, Given};
use crate::verify::{Stop, kit};

impl Shells<'_> {
    /// Sets up the innermost shell, which has just opened.
    pub fn prepare(&mut self, login: Login, redactor: &mut Redactor) -> Result<(), Stop> {
        let (access, by_ssh) = (self.access, login == Login::Nested { by_ssh: true });
        self.terminal.iter_mut().for_each(|terminal| terminal.enter(by_ssh));
        let kit = if matches!(login, Login::Nested { .. }) {
            self.prepare_nested(by_ssh, redactor)
        } else {
            self.log_in_to(login, redactor)
        }?;
        self.open_terminal()?.survey(access, by_ssh)?;
        self.watch_shell(kit)
    }

    /// Returns the kit's directory.
    fn prepare_nested(&mut self, by_ssh: bool, redactor: &mut Redactor) -> Result<String, Stop> {
        self.open_terminal()?.source(&format!("{}\ntrue", LoginSpec::nested()))?;
        let kit = self.bring_kit(by_ssh, redactor)?;
        // A shell that began in the real home has read the real profile, so the guide's is due.
        let script = format!(
            "{} && __rb_each=$__rb_has_moved && {{ {}\n{}; [[ -z $__rb_each ]] || {}; }}",
            Account::NESTED_LOGIN,
            self.find_runbook(),
            self.plan.account.settle(),
            LoginSpec::PROFILE
        );
        equip::source(self.open_terminal()?, &script).map(|()| kit)
    }

    /// Returns the kit's directory.
    fn log_in_to(&mut self, login: Login, redactor: &mut Redactor) -> Result<String, Stop> {
        let (access, has_own_home) = (self.access, self.scratch.place().home.is_some());
        let site = self.read_sites_profile()?;
        let kit = self.bring_kit(false, redactor)?;
        let (script, settle) =
            (format!("{} && {{ {}\n}}", Account::FIRST_LOGIN, self.find_runbook()), self.plan.account.settle());
        let terminal = self.open_terminal()?;
        equip::source(terminal, &script)?;
        if let Some(setup) = &access.login.setup {
            run_setup(terminal, setup)?;
        }
        terminal.source(&settle)?;
        // The profile of a real home is the caller's, and that of a scratch home is the guide's.
        let mut given = None;
        if has_own_home {
            given = Some(Given::read(&terminal.ask_builtins(&Given::query())?));
        }
        if login == Login::Again || access.login.reads_profiles {
            let said = terminal.source(&format!("{}; {settle}", LoginSpec::PROFILE))?.text;
            if let Some(line) = error_in(&said).filter(|_| has_own_home && login == Login::Again) {
                return Err(Stop::Fail(format!("at log-in, the profile has an error: {line}")));
            }
        }
        let given =
            given.map_or_else(|| terminal.ask_builtins(&Given::query()).map(|reply| Given::read(&reply)), Ok)?;
        let given = given.without(&site);
        if !given.is_empty() {
            files::write_all(terminal, &kit, &[(kit::GIVEN, given.file())], Mode::Plain)?;
        }
        self.given = given;
        Ok(kit)
    }

    /// Does the part of the login that every user has. Returns the scheduler's options that it sets.
    fn read_sites_profile(&mut self) -> Result<Given, Stop> {
        let (access, run, leave_job) = (self.access, &self.scratch.run, self.plan.account.leave_job());
        let terminal = self.open_terminal()?;
        let mut start = vec![format!("export RUNBOOK_RUN={run}"), leave_job];
        if terminal.over_ssh {
            start.extend(access.cluster.env.iter().filter_map(|name| forward(name)));
        }
        if !access.login.reads_profiles {
            terminal.source(&format!("{}\n{}\ntrue", start.join("\n"), access.login.system()))?;
            return Ok(Given::default());
        }
        let callers = Given::read(&terminal.source(&format!("{}\n{}", start.join("\n"), Given::query()))?.text);
        terminal.source(&format!("{}{}\ntrue", callers.unset(), access.login.system()))?;
        Ok(Given::read(&terminal.source(&format!("{}\n{}", Given::query(), callers.restore()))?.text))
    }

    /// Returns a command that lets the guide run the runbook that is running it.
    fn find_runbook(&self) -> String {
        let directory = own_directory().filter(|_| self.access.is_here() && self.plan.may_run_runbook);
        directory
            .map_or(":".to_owned(), |directory| format!("[[ ! -x {0}/runbook ]] || PATH={0}:$PATH", quote(&directory)))
    }
}

fn run_setup(terminal: &mut Terminal, setup: &str) -> Result<(), Stop> {
    let reply = terminal.source(setup)?;
    if reply.status != 0 {
        return Err(Stop::Unavailable(format!("the cluster's `setup` exited {}: {}", reply.status, reply.text.trim())));
    }
    match error_in(&reply.text).filter(|_| !setup.contains("||")) {
        Some(line) => Err(Stop::Unavailable(format!("the cluster's `setup` has an error: {line}"))),
        None => Ok(()),
    }
}

/// Searches the output for errors, because of several commands only the last leaves an exit code.
fn error_in(output: &str) -> Option<String> {
    let mut errors = ErrorsInOutput::default();
    errors.scan(output);
    errors.module_error.or(errors.missing_in_script)
}

/// Returns a command that sets the variable in the remote shell. As an argument of ssh, the value would show in the
/// list of processes.
fn forward(name: &str) -> Option<String> {
    let value = std::env::var(name).ok().filter(|_| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))?;
    Some(format!("[[ -n ${{{name}+set}} ]] || export {name}={}", quote(&value)))
}
