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
mod pty;
mod quote;
mod reader;
mod screen;
mod session;
mod talk;
mod typing;
mod visit;

pub use host::{Host, Reply};
pub use launch::{Environment, Route};
pub use login::LoginSpec;
pub use quote::{for_printf, quote, script, without_comments};
use screen::Screen;
pub use session::{Level, Session};
pub use typing::{Ending, Opening, Typing, Watcher};
