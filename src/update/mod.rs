//! What `--update` writes into a page: output, tables, facts and pictures. It changes no other byte.

pub mod edited;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod merge;
pub mod picture;
pub mod pictures;
#[cfg(test)]
mod property_tests;
pub mod restate;
pub mod rewrite;
#[cfg(test)]
mod target_tests;
mod targets;
mod text;
mod weave;
