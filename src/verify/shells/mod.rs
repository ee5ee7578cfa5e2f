//! The shells of one part of a guide: it opens them, logs them in to the guide's account, and leaves them.

mod equip;
mod facts;
pub mod files;
pub mod needs;
mod prepare;
mod state;
mod survey;
mod terminal;

pub use facts::Facts;
pub use state::{Bookmark, Login, Shells};
pub use terminal::Terminal;
