//! The error for a scheduler's reply that cannot be read.

use std::fmt::{self, Display};

/// A query failed, or its reply is cut short or in an unknown form. The text says which, and quotes the reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable(pub String);

impl Unreadable {
    /// Builds the error for a query that failed. The last line of the reply is the scheduler's error message.
    pub fn complaint(reply: &str) -> Self {
        Self(reply.trim().lines().last().unwrap_or("the scheduler gave no answer").to_owned())
    }

    /// Builds the error for a `command` that succeeded, but whose reply cannot be read. `part` is the unreadable text,
    /// and may be empty.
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
