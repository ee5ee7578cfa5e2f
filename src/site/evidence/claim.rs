//! Standings in a reader's words. Only a current pass at the first try is ever called "verified".

use jiff::Timestamp;

use crate::config::Config;
use crate::record::{GuideState, GuideVerdict, Standing, State, StepRecord, Verdict};

#[derive(Clone, Copy)]
pub struct Claim {
    /// For style sheets and scripts.
    pub name: &'static str,
    pub label: &'static str,
}

impl Claim {
    pub const UNVERIFIED: Self = Self { name: "unverified", label: "Not verified" };
    const STALE: Self = Self { name: "stale", label: "Stale" };
    const FLAKY: Self = Self { name: "flaky", label: "Flaky" };

    pub fn of_step(standing: Standing) -> Self {
        let label = match standing.state {
            State::Current(Verdict::Pass) if standing.record.is_some_and(StepRecord::is_flaky) => return Self::FLAKY,
            State::Current(Verdict::Pass) => "Verified",
            State::Current(Verdict::Drift) => "Output changed",
            State::Current(Verdict::Fail) => "Failed",
            State::Current(Verdict::Skip) => "Skipped",
            State::Current(Verdict::Unavailable) => "Could not run",
            State::Current(Verdict::Blocked) => "Not reached",
            State::Stale => return Self::STALE,
            State::Unverified => return Self::UNVERIFIED,
        };
        Self { name: standing.state.name(), label }
    }

    pub fn of_guide(state: GuideState) -> Self {
        let label = match state {
            GuideState::Current(GuideVerdict::Pass) => "Verified",
            GuideState::Current(GuideVerdict::Partial) => "Partly verified",
            GuideState::Current(GuideVerdict::Skip) => "Skipped",
            GuideState::Current(GuideVerdict::Drift) => "Output changed",
            GuideState::Current(GuideVerdict::Unavailable) => "Could not run",
            GuideState::Current(GuideVerdict::Fail) => "Failed",
            GuideState::Flaky => return Self::FLAKY,
            GuideState::Stale => return Self::STALE,
        };
        Self { name: state.name(), label }
    }

    /// For the element around the claim. `made` lets the browser turn it stale once `max_age` has passed.
    /// A failure does not mend with time, so it never turns stale.
    pub fn attributes(self, config: &Config, made: Option<Timestamp>) -> String {
        let made = made.filter(|_| !["fail", "unavailable", "stale"].contains(&self.name));
        let expires = made.zip(config.settings.max_age).and_then(|(made, max_age)| made.checked_add(max_age.0).ok());
        let expires = expires.map(|time| format!(" data-expires=\"{time:.0}\"")).unwrap_or_default();
        format!(" data-standing=\"{}\"{expires}", self.name)
    }

    pub fn html(self) -> String {
        format!("<span class=\"verdict\">{}</span>", self.label)
    }
}
