//! The `runbook` program. Its interface is the command line: this library exports only the entry point.

// Elsewhere no shell is ever started, so much of what follows one is unused.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unreachable_code, unused_mut, unused_variables))]

mod atomic;
mod audit;
mod bash;
mod bytes;
mod cli;
mod compare;
mod config;
mod diagnostic;
mod example;
mod facts;
#[cfg(any(test, fuzzing))]
mod fuzz;
mod gpu;
mod guide;
mod health;
mod markdown;
mod names;
mod nightly;
mod output;
mod page;
mod placeholder;
mod record;
mod render;
mod report;
mod scheduler;
mod serve;
mod shell;
mod site;
mod software;
mod system;
mod update;
mod verify;
mod web;

pub use cli::main;

/// Property tests draw the same cases on every run. `PROPTEST_CASES` draws more.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
