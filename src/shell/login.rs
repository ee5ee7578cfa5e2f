//! What logging in to a cluster means, for every shell that runbook starts there.
//!
//! A login drops variables first. It then runs `/etc/profile`, the module system, the cluster's `setup` and the profile
//! in the home directory, in that order.

use super::quote;
use crate::bash::without_comments;
use crate::config::{Cluster, Home};
use crate::scheduler::WORDS;

/// The variables that a clean shell keeps, besides the scheduler's. They identify the user, and give access to the GPUs
/// and the network.
const ALWAYS_KEPT: &str = "USER|LOGNAME|CUDA_VISIBLE_DEVICES|NVIDIA_*|ROCR_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|SSH_AUTH_SOCK|KRB5*|*_proxy|*_PROXY";

pub struct LoginSpec {
    /// A `case` pattern for the variables that the shell starts with. `None` if it inherits everything.
    pub(super) kept: Option<String>,
    /// True if the shell must read the profiles, because it has not inherited what they set.
    pub reads_profiles: bool,
    home: Home,
    pub setup: Option<String>,
}

impl LoginSpec {
    /// The command that reads the profile in the home directory. [`Self::profile`] defines it.
    pub const PROFILE: &str = "__rb_profile";

    /// In a shell with no terminal, this variable has the exit code of `setup`.
    pub const SETUP_STATUS: &str = "__rb_setup_status";

    pub fn of(cluster: &Cluster) -> Self {
        let schedulers = WORDS.iter().flat_map(|words| words.kept_variables).map(|pattern| (*pattern).to_owned());
        let more = cluster.env.iter().map(|name| quote(name).replace('*', "'*$'"));
        let patterns: Vec<String> = [ALWAYS_KEPT.to_owned()].into_iter().chain(schedulers).chain(more).collect();
        Self {
            kept: cluster.is_clean().then(|| patterns.join("|")),
            reads_profiles: !cluster.is_inherited(),
            home: cluster.home,
            setup: cluster.setup.clone(),
        }
    }

    /// The part of the login that comes before `setup`.
    pub fn system(&self) -> String {
        format!("{}\n{}", if self.reads_profiles { "source /etc/profile" } else { "" }, pieces())
    }

    /// Sets up a shell that a guide has opened.
    pub fn nested() -> String {
        pieces()
    }

    /// Defines [`Self::PROFILE`].
    pub fn profile() -> String {
        without_comments(include_str!("profile.bash"))
    }

    /// The whole login, for a shell with no terminal that keeps the caller's variables.
    pub fn as_the_caller(&self) -> String {
        let profile = if self.reads_profiles && self.home == Home::Real { Self::PROFILE } else { "" };
        let setup = quote(self.setup.as_deref().unwrap_or_default());
        format!("{}\n{}eval {setup}\n{}=$?\n{profile}", self.system(), Self::profile(), Self::SETUP_STATUS)
    }

    /// The whole login, for a shell with no terminal that sees only the variables that a guide's shell would.
    pub fn as_a_new_user(&self) -> String {
        let Some(pattern) = &self.kept else { return self.as_the_caller() };
        // Module systems read a user's own aliases and default collection from the home.
        let home = if self.home == Home::Scratch { "HOME=/nonexistent" } else { "" };
        format!(
            r#"for name in $(compgen -e); do
                case $name in HOME|{pattern}) ;; *) unset "$name";; esac
            done
            unset -f $(compgen -A function)
            export PATH=${{PATH:-/usr/local/bin:/usr/bin:/bin}} SHELL=$BASH
            export USER=${{USER:-$(id -un)}}
            {home}
            {}"#,
            self.as_the_caller()
        )
    }
}

fn pieces() -> String {
    without_comments(include_str!("login.bash")) + "__rb_modules"
}
