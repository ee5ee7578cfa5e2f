//! Standings in a reader's words. Only a current pass at the first try is ever called "verified".

use jiff::Timestamp;

use crate::config::Config;
use crate::guide::Step;
use crate::health::Heading;
use crate::record::{Standing, State, StepRecord, Verdict};

#[derive(Clone, Copy)]
pub struct Label {
    /// For style sheets and scripts.
    pub name: &'static str,
    pub words: &'static str,
}

impl Label {
    pub fn of_page(heading: Heading) -> Self {
        Self { name: heading.name(), words: heading.label() }
    }

    pub fn of_step(standing: Standing) -> Self {
        Self::of_page(match standing.state {
            State::Current(Verdict::Pass) if standing.record.is_some_and(StepRecord::is_flaky) => Heading::Flaky,
            State::Current(Verdict::Pass) if standing.was_only_tried() => Heading::Checked,
            State::Current(Verdict::Pass) => Heading::Verified,
            State::Current(Verdict::Drift) => Heading::Drifted,
            State::Current(Verdict::Fail) => Heading::Failed,
            State::Current(Verdict::Skip) => Heading::Skipped,
            State::Current(Verdict::Unavailable) => Heading::Unavailable,
            State::Current(Verdict::Blocked) => return Self { name: Verdict::Blocked.name(), words: "Not reached" },
            State::Stale => Heading::Stale,
            State::Unverified => Heading::Unverified,
        })
    }

    /// A table or a fact is no command of the reader's, so it is only ever checked.
    pub fn of(step: &Step, standing: Standing) -> Self {
        let label = Self::of_step(standing);
        match standing.state {
            _ if step.has_block() => label,
            State::Current(Verdict::Pass) if label.name == Heading::Verified.name() => Self::of_page(Heading::Checked),
            State::Current(Verdict::Drift) => Self { words: "Differs", ..label },
            State::Current(Verdict::Unavailable) => Self::of_page(Heading::Unanswered),
            _ => label,
        }
    }

    /// For a step's `data-verdict`. A job that was only tried has passed too.
    pub fn verdict(self) -> &'static str {
        if self.name == Heading::Checked.name() { Verdict::Pass.name() } else { self.name }
    }

    /// For the element around the label. `made` lets the browser turn it stale once `max_age` has passed.
    /// A failure or a false claim does not mend with time, so it never turns stale.
    pub fn attributes(self, config: &Config, made: Option<Timestamp>) -> String {
        let made = made.filter(|_| !["fail", "out-of-date", "unavailable", "stale"].contains(&self.name));
        let expires = made.zip(config.settings.max_age).and_then(|(made, max_age)| made.checked_add(max_age.0).ok());
        let expires = expires.map(|time| format!(" data-expires=\"{time:.0}\"")).unwrap_or_default();
        format!(" data-standing=\"{}\"{expires}", self.name)
    }

    pub fn html(self) -> String {
        format!("<span class=\"verdict\">{}</span>", self.words)
    }
}
