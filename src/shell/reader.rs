//! Tells a local command that waits for the keyboard from one that is merely quiet, by what /proc shows.

use std::fs;
use std::path::Path;

use rustix::termios::LocalModes;

use super::pty::Pty;
use crate::bash::launchers::relays_keys;
use crate::scheduler::words::asks_for_a_job;

impl Pty {
    /// Whether the command in the foreground can go on only when someone types.
    /// `has_asked` is true if its output ends in an unfinished line.
    pub fn waits_for_keys(&self, has_asked: bool) -> bool {
        let Some(foreground) = self.foreground() else { return false };
        let mut processes = descendants(self.leader());
        processes.retain(|process| group_of(*process) == Some(foreground.as_raw_pid()));
        let modes = self.modes();
        let reads = processes
            .iter()
            .any(|process| threads(*process).any(|thread| reads_terminal(*process, &thread, self.device())));
        if modes.contains(LocalModes::ICANON) {
            // A set-uid program such as sudo hides its system calls, but turns the echo off for a password.
            return reads || has_asked && !modes.contains(LocalModes::ECHO);
        }
        // A line editor waits in `select`, where the terminal cannot be told from a socket. It is recognised by the raw
        // mode that it has set.
        let is_relay = |process: &u32| {
            let program = read(format!("/proc/{process}/comm"));
            relays_keys(program.trim()) || asks_for_a_job(program.trim())
        };
        !processes.iter().any(is_relay)
            && (reads || has_asked && modes.contains(LocalModes::ISIG) && processes.iter().all(is_asleep))
    }
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn threads(process: u32) -> impl Iterator<Item = std::path::PathBuf> {
    fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten().map(|thread| thread.path())
}

fn descendants(leader: u32) -> Vec<u32> {
    let mut found = vec![leader];
    let mut next = 0;
    while let Some(&process) = found.get(next) {
        for thread in threads(process) {
            found
                .extend(read(thread.join("children")).split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
        }
        next += 1;
    }
    found
}

/// `index` counts from the field after the command's name, because the name may hold spaces.
fn stat_field(process: u32, index: usize) -> Option<String> {
    read(format!("/proc/{process}/stat")).rsplit_once(')')?.1.split_whitespace().nth(index).map(str::to_owned)
}

fn is_asleep(process: &u32) -> bool {
    stat_field(*process, 0).is_some_and(|state| state == "S")
}

fn group_of(process: u32) -> Option<i32> {
    stat_field(process, 2)?.parse().ok()
}

fn reads_terminal(process: u32, thread: &Path, terminal: &Path) -> bool {
    let call = read(thread.join("syscall"));
    let mut fields = call.split_whitespace();
    let is_read = fields
        .next()
        .and_then(|number| number.parse().ok())
        .is_some_and(|number: libc::c_long| [libc::SYS_read, libc::SYS_readv, libc::SYS_splice].contains(&number));
    let descriptor = fields.next().and_then(|hex| u32::from_str_radix(hex.strip_prefix("0x")?, 16).ok());
    let file = descriptor.and_then(|descriptor| fs::read_link(format!("/proc/{process}/fd/{descriptor}")).ok());
    is_read && file.is_some_and(|file| file == terminal || file == Path::new("/dev/tty"))
}
