//! The pictures that steps make: how they are cleaned, and when two show the same.

mod coding;
mod likeness;
mod look;
mod taken;
#[cfg(test)]
mod tests;

pub use look::Look;
pub use taken::{Pictures, Taken};
