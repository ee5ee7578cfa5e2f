//! Finds the links of a page in any format, as its author wrote them.

mod text;
mod urls;

pub use text::Text;
pub use urls::{Url, urls};
