//! Tables of every kind: as rows of cells with their true positions, and the edits that change them.

mod arrange;
mod cell;
pub mod drawing;
mod limits;
mod model;
pub mod plain;
#[cfg(test)]
mod property_tests;
pub mod read;
#[cfg(test)]
mod tests;
pub mod write;

pub use arrange::{Written, WrittenRow};
pub use cell::Cell;
pub use model::{Kind, Refusal, Row, Table};
