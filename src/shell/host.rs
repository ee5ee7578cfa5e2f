//! A plain bash on the login node. It runs the commands that cannot wait for a guide's shell, which may be busy or
//! gone.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::pty::{can_be_read, set_apart};
use super::{Route, quote};

/// How long to wait for a reply. This is longer than any scheduler's client keeps retrying.
const PATIENCE: Duration = Duration::from_mins(3);

pub struct Host {
    route: Route,
    prelude: String,
    link: Mutex<Link>,
}

enum Link {
    NotTried,
    Open(Box<Connection>),
    /// A failed login is never repeated, because sites lock accounts after several.
    Down(String),
}

struct Connection {
    input: PipeWriter,
    output: PipeReader,
    child: duct::Handle,
}

impl Host {
    /// `prelude` sets up the shell, once, when it is first needed.
    pub fn new(route: Route, prelude: String) -> Self {
        Self { route, prelude, link: Mutex::new(Link::NotTried) }
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    pub fn is_down(&self) -> bool {
        matches!(*self.link.lock().unwrap_or_else(PoisonError::into_inner), Link::Down(_))
    }

    /// Runs `script` in a subshell. The script must be safe to run twice, because it is sent once more if the
    /// connection has dropped.
    pub fn run(&self, script: &str) -> Result<Reply, String> {
        tracing::debug!("on the login node: {script}");
        let line = format!("(eval {}) </dev/null 2>&1", quote(script));
        let mut link = self.link.lock().unwrap_or_else(PoisonError::into_inner);
        if let Link::Down(reason) = &*link {
            return Err(reason.clone());
        }
        if let Link::Open(connection) = &mut *link
            && let Ok(reply) = connection.exchange(&line)
        {
            return Ok(reply);
        }
        let opened = self.connect().and_then(|mut connection| Ok((connection.exchange(&line)?, connection)));
        match opened {
            Ok((reply, connection)) => {
                *link = Link::Open(Box::new(connection));
                Ok(reply)
            }
            Err(reason) => {
                *link = Link::Down(reason.clone());
                Err(reason)
            }
        }
    }

    fn connect(&self) -> Result<Connection, String> {
        let start = || -> io::Result<Connection> {
            let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
            let program = self.route.plain().stderr_to_stdout().stdout_file(their_output).stdin_file(their_input);
            // After Ctrl-C this shell is needed to clean up.
            let apart = program.unchecked().before_spawn(set_apart);
            Ok(Connection { input, output, child: apart.start()? })
        };
        let program = self.route.program();
        let mut connection = start().map_err(|cause| format!("cannot start {program}: {cause}"))?;
        connection.exchange(&format!("eval {} </dev/null >/dev/null 2>&1", quote(&self.prelude)))?;
        Ok(connection)
    }
}

impl Connection {
    fn exchange(&mut self, line: &str) -> Result<Reply, String> {
        let end = format!("\n{:016x} ", fastrand::u64(..));
        // If this fails, the shell has exited. Its last output can still be read below.
        let _ = writeln!(self.input, "{line}; printf '%s%d\\n' {} $?", quote(&end));
        let deadline = Instant::now() + PATIENCE;
        let (mut said, mut buffer) = (Vec::new(), [0; 1 << 14]);
        loop {
            if !can_be_read(&self.output, Duration::from_secs(1)) {
                if Instant::now() > deadline {
                    return Err("the login node does not answer".to_owned());
                }
                continue;
            }
            let count = self.output.read(&mut buffer).unwrap_or_default();
            if count == 0 {
                let said = String::from_utf8_lossy(&said);
                let mut last_words = said.lines().map(str::trim).filter(|line| !line.is_empty());
                return Err(last_words.next_back().unwrap_or("the connection to the login node dropped").to_owned());
            }
            said.extend_from_slice(&buffer[..count]);
            let recent = said.len().saturating_sub(count + end.len() + 4);
            if let Some(at) = memchr::memmem::find(&said[recent..], end.as_bytes()).map(|at| recent + at)
                && let Some((status, _)) = String::from_utf8_lossy(&said[at + end.len()..]).split_once('\n')
            {
                return Ok(Reply {
                    status: status.parse().unwrap_or(1),
                    text: String::from_utf8_lossy(&said[..at]).into_owned(),
                });
            }
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait().map(drop));
    }
}

/// What one of runbook's own scripts printed, on both streams, and its exit code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub status: i32,
    pub text: String,
}
