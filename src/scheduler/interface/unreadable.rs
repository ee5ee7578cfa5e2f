//! The error for a scheduler's reply that cannot be read.

use std::fmt::{self, Display};

/// A query failed, or its reply is cut short or in an unknown form. The text says which, and quotes the reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub String);

impl Unreadable {
    /// For a query that failed: its last line is the scheduler's complaint.
    pub fn complaint(reply: &str) -> Self {
        Self(reply.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned())
    }

    /// For a reply that `command` gave without an error. `part` is what cannot be read, and may be empty.
    pub fn reply_of(command: &str, part: &str) -> Self {
        match part.trim().lines().next() {
            Some(line) => Self(format!("the reply of `{command}` cannot be read: {line}")),
            None => Self(format!("`{command}` printed nothing")),
        }
    }
}

impl Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
