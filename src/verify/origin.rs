//! One of the run's shells, as a scheduler sees it.

use std::time::Instant;

use crate::scheduler::Job;

/// How many seconds two clocks may differ, for a job that only seems to be the run's. It is small because a busy node reuses a session id
/// within a minute.
pub const NARROW_SLACK: i64 = 2;

#[derive(Clone, Debug)]
pub struct Origin {
    pub session: u32,
    pub host: String,
    /// When the shell opened and closed. A job from outside that time with this session id is someone else's.
    pub since: i64,
    pub until: Option<i64>,
    /// When `since` was read.
    pub measured: Instant,
    /// True if the run started this session, and so may end it. The session of a nested shell may be anyone's.
    pub is_outermost: bool,
}

impl Origin {
    /// In seconds since 1970, by the shell's own clock.
    pub fn now(&self) -> i64 {
        self.since + self.measured.elapsed().as_secs().cast_signed()
    }

    /// Whether this shell submitted `job`. The controller finds the host's name from its address, and may get another
    /// of its names. So if a job `is_expected`, any host is accepted.
    pub fn submitted(&self, job: &Job, is_expected: bool) -> bool {
        let short = |host: &str| host.split('.').next().unwrap_or_default().to_owned();
        let was_open = job.submitted >= self.since - NARROW_SLACK
            && self.until.is_none_or(|until| job.submitted <= until + NARROW_SLACK);
        job.origin.as_ref().is_some_and(|(session, host)| {
            *session == self.session
                && was_open
                && (is_expected || short(host).starts_with(&short(&self.host)) || short(host) == "localhost")
        })
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::Origin;
    use crate::scheduler::{Job, JobId, State};

    #[test]
    fn a_session_id_counts_only_while_its_shell_was_open() {
        let shell = Origin {
            session: 7,
            host: "login1".to_owned(),
            since: 1000,
            until: Some(1100),
            measured: Instant::now(),
            is_outermost: true,
        };
        let job = |session, host: &str, submitted| Job {
            submitted,
            origin: Some((session, host.to_owned())),
            ..Job::example(JobId::new("1").unwrap(), State::Running)
        };
        let jobs = [
            job(7, "login1-ib.x", 1050),
            job(7, "login1", 970),
            job(7, "login1", 1130),
            job(8, "login1", 1050),
            job(7, "login2", 1050),
        ];
        assert_eq!(jobs.map(|job| shell.submitted(&job, false)), [true, false, false, false, false]);
    }
}
