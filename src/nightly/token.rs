//! The token for GitHub or GitLab. A CI job has it in a variable. A job of the scheduler's cron gets no variables, so
//! it reads a file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::git::{Git, TOKEN};
use crate::diagnostic::{Diagnostic, Result};
use crate::system;

pub struct Token {
    /// It is in the `.git` directory, so it belongs to one project and cannot be committed.
    file: PathBuf,
}

impl Token {
    pub fn of(checkout: &Git) -> Self {
        Self { file: checkout.state.join("runbook-token") }
    }

    pub(super) fn read(&self) -> Result<Option<String>> {
        let stated = |text: String| Some(text.trim().to_owned()).filter(|token| !token.is_empty());
        if let Some(token) = std::env::var(TOKEN).ok().and_then(stated) {
            return Ok(Some(token));
        }
        let unreadable = |cause| Diagnostic::io("read", &self.file, &cause);
        let file = match File::open(&self.file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened.map_err(unreadable)?,
        };
        if system::mode(&file.metadata().map_err(unreadable)?) & 0o077 != 0 {
            return Err(Diagnostic::error(format!("other users have access to {}", self.file.display()))
                .help("run `chmod 600` on it, and replace the token if someone may have read it"));
        }
        io::read_to_string(file).map(stated).map_err(unreadable)
    }

    pub(super) fn missing(&self, url: &str) -> Diagnostic {
        Diagnostic::error(format!("there is no token for {url}"))
            .help(format!("put one in the variable {TOKEN}, or in the file {}", self.file.display()))
    }
}
