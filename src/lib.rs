//! The `runbook` program. Its interface is the command line: this library exports only the entry point.

mod cli;
mod diagnostic;
mod gpu;
mod markdown;
mod render;
mod serve;
mod site;

pub use cli::main;
