//! Why a step did not pass.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Fail(String),
    /// The cluster, not the guide.
    Unavailable(String),
    Skip(String),
    Blocked(String),
}

impl Stop {
    pub fn interrupted() -> Self {
        Self::Unavailable("interrupted".to_owned())
    }

    /// What the guide's own step is told of a prerequisite's step that this stopped.
    pub fn of_prerequisite(&self, page: &str, line: usize) -> Self {
        let reason = format!("the prerequisite {page}:{line} did not pass: {}", self.clone().into_reason());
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
