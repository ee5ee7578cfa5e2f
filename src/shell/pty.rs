//! A process on a terminal of its own. A pipe would not do: `srun` and `ssh` would read the following commands as their
//! input.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, Signal};
use rustix::pty::OpenptFlags;
use rustix::termios::{LocalModes, Winsize};

/// `ls` and `module avail` lay out their output by the terminal's size, so the size is the same everywhere.
pub const SIZE: Winsize = Winsize { ws_row: 50, ws_col: 100, ws_xpixel: 0, ws_ypixel: 0 };

pub struct Pty {
    master: OwnedFd,
    child: duct::Handle,
    device: PathBuf,
}

pub enum Read {
    Bytes(usize),
    Nothing,
    Closed,
}

impl Pty {
    pub fn spawn(program: &duct::Expression) -> io::Result<Self> {
        let master = rustix::pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        rustix::pty::grantpt(&master)?;
        rustix::pty::unlockpt(&master)?;
        rustix::termios::tcsetwinsize(&master, SIZE)?;
        rustix::io::ioctl_fionbio(&master, true)?;
        let device = PathBuf::from(OsStr::from_bytes(rustix::pty::ptsname(&master, Vec::new())?.as_bytes()));
        let slave =
            File::from(rustix::fs::open(&device, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty())?);
        let attached = program.stdin_file(slave.try_clone()?).stdout_file(slave.try_clone()?).stderr_file(slave);
        let child = attached.unchecked().before_spawn(lead_a_session).start()?;
        Ok(Self { master, child, device })
    }

    pub fn read(&self, buffer: &mut [u8], wait: Duration) -> Read {
        if !is_ready(self.master.as_fd(), PollFlags::IN, wait) {
            // A process left in the background keeps the terminal open after the shell has gone.
            let ended = !matches!(self.child.try_wait(), Ok(None));
            return if ended && !is_ready(self.master.as_fd(), PollFlags::IN, wait) {
                Read::Closed
            } else {
                Read::Nothing
            };
        }
        match rustix::io::read(&self.master, buffer) {
            Err(Errno::AGAIN | Errno::INTR) => Read::Nothing,
            Ok(0) | Err(_) => Read::Closed,
            Ok(count) => Read::Bytes(count),
        }
    }

    /// Gives up if nothing reads the keys. The caller then sees no answer, as it would if they had arrived.
    pub fn write(&self, mut keys: &[u8]) {
        let deadline = Instant::now() + Duration::from_secs(5);
        while !keys.is_empty() && Instant::now() < deadline {
            match rustix::io::write(&self.master, keys) {
                Ok(count) => keys = &keys[count..],
                Err(Errno::AGAIN | Errno::INTR) => {
                    is_ready(self.master.as_fd(), PollFlags::OUT, Duration::from_millis(50));
                }
                Err(_) => return,
            }
        }
    }

    pub fn file(&self) -> BorrowedFd<'_> {
        self.master.as_fd()
    }

    pub fn resize(&self, size: Winsize) {
        let _ = rustix::termios::tcsetwinsize(&self.master, size);
    }

    pub fn device(&self) -> &Path {
        &self.device
    }

    pub fn leader(&self) -> u32 {
        self.child.pids()[0]
    }

    pub fn modes(&self) -> LocalModes {
        rustix::termios::tcgetattr(&self.master).map_or(LocalModes::all(), |settings| settings.local_modes)
    }

    pub fn foreground(&self) -> Option<Pid> {
        rustix::termios::tcgetpgrp(&self.master).ok()
    }

    /// Kills the command that holds the terminal, but not the shell.
    pub fn kill_foreground(&self) {
        if let Some(group) = self.foreground().filter(|group| group.as_raw_pid().unsigned_abs() != self.leader()) {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }

    /// The exit code of a process that has closed the terminal.
    pub fn exit_status(&self) -> Option<i32> {
        self.child.wait_timeout(Duration::from_secs(5)).ok()??.status.code()
    }
}

impl Drop for Pty {
    /// Sends SIGHUP first, because bash passes that on to its jobs, and ssh to the remote side.
    fn drop(&mut self) {
        if let (Ok(None), Some(leader)) = (self.child.try_wait(), Pid::from_raw(self.leader().cast_signed())) {
            let _ = rustix::process::kill_process(leader, Signal::HUP);
            if !matches!(self.child.wait_timeout(Duration::from_secs(2)), Ok(Some(_))) {
                let _ = self.child.kill().and_then(|()| self.child.wait().map(drop));
            }
        }
    }
}

pub fn can_be_read(pipe: &io::PipeReader, wait: Duration) -> bool {
    is_ready(pipe.as_fd(), PollFlags::IN, wait)
}

/// With a process group of its own, a program survives Ctrl-C.
pub fn set_apart(command: &mut std::process::Command) -> io::Result<()> {
    command.process_group(0);
    Ok(())
}

fn is_ready(file: BorrowedFd, event: PollFlags, wait: Duration) -> bool {
    let wait = Timespec::try_from(wait).ok();
    rustix::event::poll(&mut [PollFd::new(&file, event)], wait.as_ref()).is_ok_and(|ready| ready > 0)
}

#[expect(unsafe_code, reason = "a controlling terminal can only be taken between fork and exec")]
fn lead_a_session(command: &mut std::process::Command) -> io::Result<()> {
    let in_child = || {
        rustix::process::setsid()?;
        rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
        // Under nohup or in the background these are ignored, and would stay so for everything in the guide.
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT] {
            // SAFETY: restoring the default action installs no handler, and `signal` is async-signal-safe.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        // runbook's allocator turns transparent huge pages off, and children inherit that. It would slow the guide's
        // programs down, and change what they measure.
        // SAFETY: this option takes no pointer, and only clears a flag of this process.
        unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 0_usize, 0_usize, 0_usize, 0_usize) };
        Ok(())
    };
    // SAFETY: the closure only makes system calls. It takes no lock and allocates nothing.
    unsafe { command.pre_exec(in_child) };
    Ok(())
}
