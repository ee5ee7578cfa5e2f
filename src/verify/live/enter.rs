//! Logs in when a step needs a shell, and sets up each shell that opens.

use super::Live;
use super::state::Login;
use super::terminal::Terminal;
use crate::verify::Stop;

impl<'a> Live<'a> {
    /// Returns the terminal, and logs in first if need be.
    pub(super) fn terminal(&mut self) -> Result<&mut Terminal, Stop> {
        if self.terminal.is_none() {
            self.log_in()?;
        }
        self.open_terminal()
    }

    pub(super) fn log_in(&mut self) -> Result<(), Stop> {
        let login = std::mem::replace(&mut self.next_login, Login::Again);
        self.terminal = Some(Terminal::open(self.access, self.scratch)?);
        self.settle_in(login)
    }

    /// Prepares a shell that has just opened, and notes where it is.
    pub(super) fn settle_in(&mut self, login: Login) -> Result<(), Stop> {
        let equipped = self.prepare(login);
        self.read_notes();
        self.learn_secrets();
        let equipped = equipped.and(self.notes.obstacle.take().map(Stop::Unavailable).map_or(Ok(()), Err));
        let Some(facts) = self.terminal.as_ref().and_then(Terminal::facts) else { return equipped };
        self.queue.note_shell(facts, login == Login::First);
        for name in
            [&facts.origin.host, facts.origin.host.split('.').next().unwrap_or_default(), &facts.node, &facts.user]
        {
            if !self.names.iter().any(|known| known == name) {
                self.names.push(name.to_owned());
            }
        }
        if login == Login::First {
            self.machine = facts.machine.clone();
        }
        equipped
    }
}

impl Live<'_> {
    /// Looks for a scheduler again in a shell that had none. A guide may load one as a module, or point at it with a
    /// variable.
    pub(super) fn find_scheduler(&mut self, even_if_unchanged: bool) -> Result<(), Stop> {
        let named = self.access.cluster.scheduler;
        if self.terminal()?.look_for_scheduler(named, even_if_unchanged)? { self.bring_submitter() } else { Ok(()) }
    }
}
