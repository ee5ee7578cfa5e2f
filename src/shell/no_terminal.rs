//! Takes the place of the terminal on systems other than Linux. `Route::to` refuses every cluster there, so no value of
//! this type exists.

use std::io;
use std::time::Duration;

use super::Session;

pub enum Pty {}

pub enum Read {
    Bytes(usize),
    Nothing,
    Closed,
}

impl Pty {
    pub fn spawn(_: &duct::Expression) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn read(&self, _: &mut [u8], _: Duration) -> Read {
        match *self {}
    }

    pub fn write(&self, _: &[u8]) {}

    pub fn waits_for_keys(&self, _: bool) -> bool {
        match *self {}
    }

    pub fn kill_foreground(&self) {}

    pub fn exit_status(&self) -> Option<i32> {
        match *self {}
    }
}

impl Session {
    pub fn visit(&mut self, _: impl Fn() -> bool) {}
}

pub fn can_be_read(_: &io::PipeReader, _: Duration) -> bool {
    true
}

pub fn set_apart(_: &mut std::process::Command) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
