//! Why a step did not pass.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Fail(String),
    /// The cluster is at fault, and not the guide.
    Unavailable(String),
    Skip(String),
    Blocked(String),
}

impl Stop {
    pub fn interrupted() -> Self {
        Self::Unavailable("interrupted".to_owned())
    }

    /// The verdict for the guide's own step, when a step of its prerequisite stopped for this reason.
    pub fn of_prerequisite(&self, page: &str, line: usize) -> Self {
        let reason = format!("{} did not pass: {}", prerequisite(page, line), self.clone().into_reason());
        if matches!(self, Self::Fail(_)) { Self::Fail(reason) } else { Self::Unavailable(reason) }
    }

    pub fn with_cause(mut self, cause: &str) -> Self {
        let (Self::Fail(reason) | Self::Unavailable(reason) | Self::Skip(reason) | Self::Blocked(reason)) = &mut self;
        *reason = format!("{reason}: {cause}");
        self
    }

    pub fn into_reason(self) -> String {
        let (Self::Fail(reason) | Self::Unavailable(reason) | Self::Skip(reason) | Self::Blocked(reason)) = self;
        reason
    }
}

/// How a message names a step that is not the guide's own. That of `[[start]]` has no line.
pub fn prerequisite(page: &str, line: usize) -> String {
    if line == 0 { format!("the `[[start]]` of {page}") } else { format!("the prerequisite {page}:{line}") }
}
