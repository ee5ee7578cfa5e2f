//! What a job script or a scheduler command asks for, option by option.

mod script;
mod syntax;
mod word;

pub use script::{Header, OptionLine, Script, components, headers_for};
pub use syntax::{Extent, Mistake, Objection, Request, Syntax, operands};
pub use word::{Given, Name, Origin, Word, is_typographic_dash};
