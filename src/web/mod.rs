//! Asks other sites whether links still lead somewhere, and remembers the answers from one night to the next.

mod address;
mod cache;
mod curl;
mod follow;
mod guard;
mod hosts;
mod round;

pub use cache::{Cache, Known};
pub use round::run;
