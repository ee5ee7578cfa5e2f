//! What goes wrong under a run, and when.

use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::cluster::{Cluster, signal};
use crate::trace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    None,
    ControllerStopped,
    JobKilled,
    SshCut,
    Signal(&'static str),
}

pub const KINDS: [Kind; 8] = [
    Kind::None,
    Kind::ControllerStopped,
    Kind::JobKilled,
    Kind::SshCut,
    Kind::Signal("INT"),
    Kind::Signal("TERM"),
    Kind::Signal("HUP"),
    Kind::Signal("KILL"),
];

#[derive(Debug)]
pub struct Fault {
    pub kind: Kind,
    /// It comes `delay` after the trace has this many lines. A time alone would mostly land in the longest wait.
    after_notes: usize,
    delay: Duration,
    /// How long a daemon stays down.
    pause: Duration,
}

impl Kind {
    /// Whether the manual lets a run leave things for the next one to clear up.
    pub fn defers_cleaning(self) -> bool {
        matches!(self, Self::ControllerStopped | Self::SshCut | Self::Signal("KILL"))
    }
}

impl Fault {
    /// `notes` is the number of lines in the trace of a run with no fault.
    pub fn draw(random: &mut Rng, kind: Kind, notes: usize) -> Self {
        // Short delays find the moments between two commands.
        let longest = random.choice([20, 200, 800]).unwrap();
        Self {
            kind,
            // A job can be killed only while there is one, so that wait starts early.
            after_notes: random.usize(..if kind == Kind::JobKilled { notes / 2 } else { notes }),
            delay: Duration::from_millis(random.u64(..longest)),
            pause: Duration::from_millis(random.u64(200..6000)),
        }
    }

    /// Returns false if the run ended first. A daemon that it stops is running again when it returns.
    pub fn inflict(&self, cluster: &Cluster, runbook: &mut Child, directory: &Path, deadline: Instant) -> bool {
        let mut until = |interval: u64, holds: &dyn Fn() -> bool| loop {
            if runbook.try_wait().unwrap().is_some() || Instant::now() > deadline {
                return false;
            }
            if holds() {
                return true;
            }
            sleep(Duration::from_millis(interval));
        };
        if self.kind == Kind::None || !until(5, &|| trace::read(directory).len() >= self.after_notes) {
            return false;
        }
        let moment = Instant::now() + self.delay;
        if !until(1, &|| Instant::now() >= moment) {
            return false;
        }
        let daemon = match self.kind {
            Kind::ControllerStopped => "controller",
            Kind::SshCut => "sshd",
            Kind::JobKilled => return until(100, &|| kill_a_job(cluster)),
            Kind::Signal(name) => {
                signal(runbook, name);
                return true;
            }
            Kind::None => unreachable!(),
        };
        cluster.ctl("stop", daemon);
        let end = Instant::now() + self.pause;
        until(20, &|| Instant::now() >= end);
        cluster.ctl("start", daemon);
        true
    }
}

fn kill_a_job(cluster: &Cluster) -> bool {
    // The job may end by itself between the two commands.
    cluster.jobs("PD,R").first().is_some_and(|job| cluster.shell(&format!("scancel '{job}' || :")).is_empty())
}
