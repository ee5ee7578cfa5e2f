//! Runs the shells. A `Session` is an interactive bash on a pty, which runbook follows into nested shells. A `Host` is
//! a plain bash beside it, for runbook's own commands.

mod escapes;
mod exchange;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod host;
mod launch;
mod login;
mod marks;
#[cfg_attr(not(target_os = "linux"), path = "no_terminal.rs")]
mod pty;
mod quote;
#[cfg(target_os = "linux")]
mod reader;
mod screen;
mod session;
mod talk;
mod typing;
#[cfg(target_os = "linux")]
mod visit;

pub use host::{Host, Reply};
pub use launch::{Environment, Route};
pub use login::LoginSpec;
pub use quote::{for_printf, quote, script};
use screen::Screen;
pub use session::{Level, Session};
pub use typing::{Ending, Opening, Typing, Watcher};
