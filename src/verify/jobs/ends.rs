//! Learns from the jobs themselves that they have ended. That only says when to ask the scheduler, which has the verdict.

use std::time::{Duration, Instant};

use crate::shell::quote;
use crate::verify::kit;
use crate::verify::shells::Terminal;

/// Each look may be a request to a shared file system.
const BETWEEN_LOOKS: (Duration, Duration) = (Duration::from_millis(25), Duration::from_millis(500));

pub struct Ends {
    began: Instant,
    last_look: Instant,
    /// The file as it was when it last named all the jobs. A job that is requeued writes its id again.
    told: String,
}

impl Ends {
    pub fn new() -> Self {
        Self { began: Instant::now(), last_look: Instant::now(), told: String::new() }
    }

    /// True once, when the last of these jobs has written its id.
    pub fn have_come<'j>(&mut self, terminal: Option<&mut Terminal>, mut jobs: impl Iterator<Item = &'j str>) -> bool {
        if self.last_look.elapsed() < (self.began.elapsed() / 20).clamp(BETWEEN_LOOKS.0, BETWEEN_LOOKS.1) {
            return false;
        }
        self.last_look = Instant::now();
        let Some(ended) = terminal.filter(|terminal| terminal.is_idle()).and_then(read) else { return false };
        let is_news = ended != self.told && jobs.all(|job| ended.lines().any(|line| line == job));
        if is_news {
            self.told = ended;
        }
        is_news
    }
}

fn read(terminal: &mut Terminal) -> Option<String> {
    let file = format!("{}/{}", terminal.facts()?.kit, kit::ENDED);
    if terminal.is_here() {
        std::fs::read_to_string(file).ok()
    } else {
        Some(terminal.ask(&format!("cat {}", quote(&file))).ok()?.text)
    }
}
