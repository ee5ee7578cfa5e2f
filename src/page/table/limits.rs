//! What keeps a small page from asking for a huge table.

/// The cells to the right of this many are not looked into.
pub const MOST_COLUMNS: usize = 100;
/// Cells that are repeated or filled in may take this many bytes of memory for each byte of the table.
pub const GROWTH: usize = 256;
