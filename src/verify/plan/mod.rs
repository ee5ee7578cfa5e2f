//! A guide made ready for one cluster: what will run, in what order, with which placeholders filled.

mod closing;
mod describe;
mod fills;
mod left_out;
mod make;
mod order;
mod planned;

pub(super) use left_out::LeftOut;
pub(super) use order::{Item, Task};
pub use planned::{Plan, Request};
