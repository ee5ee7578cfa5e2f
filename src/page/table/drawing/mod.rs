//! The tables that reStructuredText draws with characters, where a cell is known by the columns that it stands in.

mod frame;
mod grid;
mod ruler;
mod simple;

pub use frame::Drawing;
pub use grid::scan as grid;
pub use ruler::{Ruler, TAB};
pub use simple::{EMPTY, scan as simple};
