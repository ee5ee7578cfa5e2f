//! Handles Ctrl-C, SIGTERM and SIGHUP. After the first signal, `cleanup` steps still run. A second signal stops them
//! too. Jobs are cancelled in either case.

use std::sync::atomic::{AtomicU8, Ordering};
use std::time::Duration;

use crate::diagnostic::Result;

static FIRST: AtomicU8 = AtomicU8::new(0);
static COUNT: AtomicU8 = AtomicU8::new(0);

/// Signals within this time count as one, because a closing terminal and `timeout` both send theirs twice.
const ECHO: Duration = Duration::from_millis(500);

/// No job is ever started there, so a signal may end the program at once.
#[cfg(not(unix))]
pub fn catch() -> Result<()> {
    Ok(())
}

#[cfg(unix)]
pub fn catch() -> Result<()> {
    use std::time::Instant;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    use crate::diagnostic::Diagnostic;

    let wanted = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|signal| *signal != SIGHUP || !is_ignored(SIGHUP));
    let mut signals =
        Signals::new(wanted).map_err(|cause| Diagnostic::error(format!("cannot catch signals: {cause}")))?;
    std::thread::spawn(move || {
        let mut first = None;
        for signal in &mut signals {
            if first.is_none() {
                first = Some(Instant::now());
                FIRST.store(u8::try_from(signal).unwrap_or_default(), Ordering::SeqCst);
                COUNT.store(1, Ordering::SeqCst);
            } else if first.is_some_and(|first| first.elapsed() > ECHO) {
                COUNT.store(2, Ordering::SeqCst);
            }
        }
    });
    Ok(())
}

/// The number of the signal that is ending the run.
pub fn received() -> Option<u8> {
    Some(FIRST.load(Ordering::SeqCst)).filter(|signal| *signal != 0)
}

/// Whether a step must stop now.
pub(super) fn stops(is_cleanup: bool) -> bool {
    count() > u8::from(is_cleanup)
}

pub(super) fn count() -> u8 {
    COUNT.load(Ordering::SeqCst)
}

/// `nohup` has SIGHUP ignored.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & (1 << (signal - 1)) != 0)
}
