//! The `[nightly]` table: what `runbook nightly` runs, how it builds the site, and whom it tells of changes.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Nightly {
    /// Whether to run `runbook audit` on each cluster, after its guides.
    pub audit: bool,
    /// A shell command that builds the site into `public/`, in place of `runbook build`.
    pub build: Option<String>,
    /// A shell command that is run for each message, with the text on its standard input.
    pub notify: Option<String>,
    /// Whether to open, update and close issues on GitHub or GitLab.
    pub issues: bool,
    /// The repository in GitHub's API, if the nightly does not run in GitHub Actions.
    pub github: Option<String>,
    /// The project in GitLab's API, if the nightly does not run in GitLab CI.
    pub gitlab: Option<String>,
    /// After how many nights an unavailable cluster is reported.
    pub outage_nights: NonZeroUsize,
}

impl Default for Nightly {
    fn default() -> Self {
        const OUTAGE_NIGHTS: NonZeroUsize = NonZeroUsize::new(3).unwrap();
        Self {
            audit: true,
            build: None,
            notify: None,
            issues: true,
            github: None,
            gitlab: None,
            outage_nights: OUTAGE_NIGHTS,
        }
    }
}
