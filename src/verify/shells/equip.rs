//! Writes the kit (see [`kit`]) where a shell can read it, and makes the shell watch its commands.

use super::Shells;
use super::files::{self, Mode};
use super::terminal::Terminal;
use crate::output::Redactor;
use crate::shell::{quote, script};
use crate::verify::account::{Account, PROFILE_HOOKS};
use crate::verify::kit::{self, Kit};
use crate::verify::{Stop, inside, scratch};

fn unfit(cause: &str) -> Stop {
    Stop::Unavailable(format!("runbook cannot keep its own files here: {}", cause.trim()))
}

impl<'a> Shells<'a> {
    fn kit(&self) -> Kit<'a> {
        let (plan, secrets) = (self.plan, &self.access.config.settings.secrets);
        Kit { account: &plan.account, place: self.scratch.place(), written: &plan.written, secrets }
    }

    /// Gives a shell that has just opened the functions of the guide's account. Returns the kit's directory.
    pub fn bring_kit(&mut self, by_ssh: bool, redactor: &mut Redactor) -> Result<String, Stop> {
        let (files, scratch) = (self.kit().files(), self.scratch);
        let terminal = self.open_terminal()?;
        let directory = find_room(terminal, scratch, by_ssh)?;
        let is_written = format!("[[ -e {} ]] && builtin echo written", quote(&format!("{directory}/{}", kit::KEEP)));
        if !terminal.ask_builtins(&is_written)?.contains("written") {
            let plain = Vec::from_iter(files.into_iter().chain(kit::FIRST_FILES.map(|name| (name, String::new()))));
            files::write_all(terminal, &directory, &kit::programs(), Mode::Executable)
                .and_then(|()| files::write_all(terminal, &directory, &plain, Mode::Plain))
                .map_err(|stop| if let Stop::Fail(cause) = stop { unfit(&cause) } else { stop })?;
        }
        source(terminal, &format!("source {}", quote(&format!("{directory}/{}", kit::ACCOUNT))))?;
        self.hide_kit(&directory, redactor);
        Ok(directory)
    }

    /// Keeps the kit out of what is published.
    fn hide_kit(&self, directory: &str, redactor: &mut Redactor) {
        let (copies, bin) = (format!("{directory}/{}", kit::COPIES), format!("{directory}/{}", kit::BIN));
        let far = directory.strip_suffix(kit::NAME).map(|room| format!("{room}home"));
        for home in [&self.scratch.home, &self.scratch.real_home].into_iter().chain(&far) {
            redactor.show_path_as(&format!("{copies}{home}"), "/home/user");
            redactor.show_path_as(home, "/home/user");
        }
        let lines = [&bin, PROFILE_HOOKS[0], PROFILE_HOOKS[1]].map(|line| format!("{line}\n"));
        let others = [copies, format!("{bin}:"), format!("/.runbook-{}", self.scratch.place().room)];
        lines.into_iter().chain(others).for_each(|text| redactor.leave_out(text));
        redactor.leave_out_variables(Account::own_variables());
    }

    /// Makes a shell that has its kit in `directory` watch its commands.
    pub fn watch_shell(&mut self, directory: String) -> Result<(), Stop> {
        let files = self.kit().files();
        let terminal = self.open_terminal()?;
        let functions = quote(&format!("{directory}/{}", kit::FUNCTIONS));
        source(terminal, &format!("source {functions} && {{\n{}}}", inside::for_the_shell()))?;
        terminal
            .facts_mut()
            .into_iter()
            .for_each(|facts| (facts.kit, facts.files) = (directory.clone(), files.to_vec()));
        self.bring_submitter()
    }

    /// Updates the kit under `--watch`, because an edit may have added a script since the shell was set up.
    pub fn renew_kit(&mut self) -> Result<(), Stop> {
        let files = self.kit().files();
        let settle = self.plan.account.settle();
        let Some(terminal) = self.idle() else { return Ok(()) };
        let Some(facts) = terminal.facts_mut().filter(|facts| facts.files != files) else { return Ok(()) };
        facts.files = files.to_vec();
        let directory = facts.kit.clone();
        files::write_all(terminal, &directory, &files, Mode::Plain)?;
        let functions = quote(&format!("{directory}/{}", kit::FUNCTIONS));
        let look_again = "__rb_scanned='' __rb_plain='' __rb_guarded=''";
        source(terminal, &format!("source {functions}; {look_again}; {settle}"))
    }

    /// Tells the submit command's stand-in how this shell's scheduler needs its jobs to be submitted.
    pub fn bring_submitter(&mut self) -> Result<(), Stop> {
        let terminal = self.open_terminal()?;
        let Some((kit, scheduler)) = terminal.facts().and_then(|facts| Some((facts.kit.clone(), facts.scheduler?)))
        else {
            return Ok(());
        };
        let name = format!("runbook-{}", scheduler.words().submit);
        let write = |submitter: &str| files::write_all(terminal, &kit, &[(&name, submitter.to_owned())], Mode::Plain);
        scheduler.submitter().map_or(Ok(()), write)
    }
}

/// Runs a script in the shell itself, and fails if that does.
pub fn source(terminal: &mut Terminal, script: &str) -> Result<(), Stop> {
    let reply = terminal.source(script)?;
    if reply.status == 0 { Ok(()) } else { Err(unfit(&reply.text)) }
}

/// Returns the directory for the kit. A host with another home gets a directory and a home of the guide's own. In a
/// container, the kit goes to the temporary directory.
fn find_room(terminal: &mut Terminal, scratch: &scratch::Scratch, by_ssh: bool) -> Result<String, Stop> {
    let shared = format!("{}/{}", scratch.directory, kit::NAME);
    // The stand-in for ssh need not clean up on a host that shares the directory.
    let tell = if by_ssh {
        let hosts = quote(&format!("{shared}/hosts/"));
        format!(r#"builtin read -r __rb_each <{hosts}last && : >|{hosts}"$__rb_each.shared""#)
    } else {
        ":".to_owned()
    };
    let test = format!("[[ -w {} ]] && builtin echo writable && {tell}", quote(&scratch.directory));
    if terminal.ask_builtins(&test)?.contains("writable") {
        return Ok(shared);
    }
    let (by_ssh, new_home) = (by_ssh.to_string(), Account::new_home());
    let variables = [
        ("workdir", scratch::DEFAULT_WORKDIR),
        ("room", scratch.place().room),
        ("home", &scratch.home),
        ("by_ssh", &by_ssh),
        ("new_home", &new_home),
        ("name", kit::NAME),
        ("run", &scratch.run),
    ];
    let made = terminal.ask(&script(include_str!("room.bash"), &variables))?;
    Ok(made.text.lines().next().filter(|_| made.status == 0).ok_or_else(|| unfit(&made.text))?.to_owned())
}
