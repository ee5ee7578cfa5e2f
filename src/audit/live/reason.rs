//! Why a claim is not judged.

use serde::Serialize;

use crate::scheduler::Doubt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Placeholder,
    OtherCluster,
    Untied,
    OtherScheduler,
    MeantToFail,
    Skipped,
    History,
    UnseenSetup,
    ReadersOwn,
    SiteLimit,
    Closed,
    NoAnswer,
    Account,
    JobStep,
    NoModuleSystem,
    NoScheduler,
    Unavailable,
    /// The question has been noted, and the page will be judged again.
    Pending,
}

impl Reason {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Placeholder => "with a placeholder or variable",
            Self::OtherCluster => "for another cluster",
            Self::Untied => "on pages that may be about another machine",
            Self::OtherScheduler => "for another scheduler",
            Self::MeantToFail => "that may fail on purpose",
            Self::UnseenSetup => "after set-up that cannot be replayed",
            Self::Skipped => "below a `skip` directive",
            Self::History => "in a text about the past",
            Self::ReadersOwn => "that the reader may provide",
            Self::SiteLimit => "that a rule of the site may set",
            Self::Closed => "that this account may not look at",
            Self::NoAnswer | Self::Pending => "that got no answer",
            Self::Account => "refused for this account or at this time",
            Self::JobStep => "within a job",
            Self::NoModuleSystem => "for want of a module system",
            Self::NoScheduler => "for want of a scheduler",
            Self::Unavailable => "while the cluster was unavailable",
        }
    }
}

impl From<Doubt> for Reason {
    fn from(doubt: Doubt) -> Self {
        match doubt {
            Doubt::Placeholder => Self::Placeholder,
            Doubt::OtherCluster => Self::OtherCluster,
            Doubt::OtherScheduler => Self::OtherScheduler,
            Doubt::Incomplete => Self::UnseenSetup,
            Doubt::Account => Self::Account,
            Doubt::JobStep => Self::JobStep,
            Doubt::Unavailable => Self::Unavailable,
        }
    }
}
