//! `verify --shell`: connects the user's own terminal to a guide's shell, until they leave it.

use std::io::Write;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::stdio::stdin;
use rustix::termios::{OptionalActions, Termios, tcgetattr, tcgetwinsize, tcsetattr};

use super::marks::{Mark, Piece};
use super::pty::SIZE;
use super::quote;
use super::session::{Event, Session};
use crate::bash::without_comments;

const CTRL_D: &[u8] = b"\x04";
/// How soon a signal or a new window size is noticed.
const TICK: Duration = Duration::from_millis(100);

/// While this value exists, the user's terminal passes on every key as it is typed, including Ctrl-C.
struct RawKeys(Termios);

impl RawKeys {
    fn start() -> Option<Self> {
        let before = tcgetattr(stdin()).ok()?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(stdin(), OptionalActions::Now, &raw).ok().map(|()| Self(before))
    }
}

impl Drop for RawKeys {
    fn drop(&mut self) {
        let _ = tcsetattr(stdin(), OptionalActions::Now, &self.0);
    }
}

impl Session {
    /// Lets the user type in the innermost shell. Returns when they leave it, it closes, or `is_stopped`.
    pub fn visit(&mut self, is_stopped: impl Fn() -> bool) {
        let term = std::env::var("TERM").ok().filter(|term| !term.is_empty()).unwrap_or_else(|| "dumb".to_owned());
        let script = format!("__rb_visitor={}\n{}", quote(&term), without_comments(include_str!("visit.bash")));
        let Some(shell) = self.levels.last().map(|level| level.id) else { return };
        if self.source(&script, "").and_then(|_| self.source("set -o emacs", "")).is_err() {
            return;
        }
        if let Some(_raw) = RawKeys::start() {
            // The shell may have printed its prompt already, unseen. An empty line brings another.
            self.press("\n");
            if !self.relay(shell, is_stopped) {
                self.interrupt();
            }
        }
        self.pty.resize(SIZE);
        println!();
        if self.levels.last().is_some_and(|level| level.id == shell) {
            let _ = self.source("__rb_end_visit", "");
        }
    }

    /// Returns false if a command may still be running.
    fn relay(&mut self, shell: u32, is_stopped: impl Fn() -> bool) -> bool {
        let (mut screen, mut keys) = (std::io::stdout(), [0; 4096]);
        // Nothing is shown before the first prompt. Ctrl-D leaves only at a prompt where nothing has been typed.
        let (mut has_prompted, mut is_at_prompt) = (false, false);
        while !is_stopped() {
            match self.next_event(Duration::ZERO) {
                Event::Piece(Piece::Text(text)) if has_prompted => {
                    let _ = screen.write_all(&text).and_then(|()| screen.flush());
                }
                Event::Piece(Piece::Mark(Mark::Prompt(prompt))) => {
                    let has_closed = prompt.shell != shell;
                    self.note_prompt(prompt);
                    if has_closed {
                        return true;
                    }
                    (has_prompted, is_at_prompt) = (true, true);
                }
                // The guard protects the user's other jobs from the guide. A cancel command that the user types is
                // always allowed.
                Event::Piece(Piece::Mark(Mark::Cancel(_))) => self.press("yes\n"),
                Event::Piece(Piece::Mark(Mark::Left)) | Event::Closed => return true,
                Event::Piece(_) | Event::Quiet => {}
            }
            let wait = if self.has_unread() { Duration::ZERO } else { TICK };
            if let Some(size) = tcgetwinsize(stdin()).ok().filter(|size| size.ws_col > 0) {
                self.pty.resize(size);
            }
            let mut files = [
                PollFd::from_borrowed_fd(self.pty.file(), PollFlags::IN),
                PollFd::from_borrowed_fd(stdin(), PollFlags::IN),
            ];
            let files = &mut files[..=usize::from(has_prompted)];
            let _ = rustix::event::poll(files, Timespec::try_from(wait).ok().as_ref());
            if files.get(1).is_some_and(|user| !user.revents().is_empty()) {
                match rustix::io::read(stdin(), &mut keys).map(|count| &keys[..count]) {
                    Ok(CTRL_D) if is_at_prompt => return true,
                    Ok([]) | Err(_) => return false,
                    Ok(typed) => self.pty.write(typed),
                }
                is_at_prompt = false;
            }
        }
        false
    }
}
