//! Tables of every kind: as rows of cells with their true positions, and the edits that change them.

mod arrange;
mod cell;
mod model;
pub mod plain;
pub mod read;
pub mod write;

pub use arrange::{Written, WrittenRow};
pub use cell::Cell;
pub use model::{Kind, MOST_COLUMNS, Refusal, Row, Table};
