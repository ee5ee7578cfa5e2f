//! The commands in any code block of a page, whether or not it is a step. Nothing here runs one.

mod jobs;
pub mod module_command;
mod needs;
pub mod passage;
pub mod programs;
mod reading;
mod shell_blocks;

pub use reading::{Call, Example, is_gap, is_plain_language, is_shell_language};
pub use shell_blocks::{ShellBlock, shell_blocks};
