//! Standings in a reader's words. Only a current pass is ever called "verified".

use jiff::Timestamp;

use crate::config::Config;
use crate::record::{GuideStanding, GuideVerdict, State, Verdict};

#[derive(Clone, Copy)]
pub struct Claim {
    /// For style sheets and scripts.
    pub name: &'static str,
    pub label: &'static str,
}

impl Claim {
    pub const UNVERIFIED: Self = Self { name: "unverified", label: "Not verified" };
    const STALE: Self = Self { name: "stale", label: "Stale" };

    pub fn of_step(state: State) -> Self {
        let label = match state {
            State::Current(Verdict::Pass) => "Verified",
            State::Current(Verdict::Drift) => "Output changed",
            State::Current(Verdict::Fail) => "Failed",
            State::Current(Verdict::Skip) => "Skipped",
            State::Current(Verdict::Unavailable) => "Could not run",
            State::Current(Verdict::Blocked) => "Not reached",
            State::Stale => return Self::STALE,
            State::Unverified => return Self::UNVERIFIED,
        };
        Self { name: state.name(), label }
    }

    pub fn of_guide(standing: &GuideStanding) -> Self {
        if standing.stale { Self::STALE } else { Self::of_run(standing.verdict) }
    }

    fn of_run(verdict: GuideVerdict) -> Self {
        let label = match verdict {
            GuideVerdict::Pass => "Verified",
            GuideVerdict::Partial => "Partly verified",
            GuideVerdict::Skip => "Skipped",
            GuideVerdict::Drift => "Output changed",
            GuideVerdict::Unavailable => "Could not run",
            GuideVerdict::Fail => "Failed",
        };
        Self { name: verdict.name(), label }
    }

    /// For the element around the claim. `made` lets the browser turn it stale once `max_age` has passed.
    pub fn attributes(self, config: &Config, made: Option<Timestamp>) -> String {
        let expires = made.zip(config.settings.max_age).and_then(|(made, max_age)| made.checked_add(max_age.0).ok());
        let expires = expires.map(|time| format!(" data-expires=\"{time:.0}\"")).unwrap_or_default();
        format!(" data-standing=\"{}\"{expires}", self.name)
    }

    pub fn html(self) -> String {
        format!("<span class=\"verdict\">{}</span>", self.label)
    }
}
