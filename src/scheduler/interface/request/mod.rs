//! What a job script or a scheduler command asks for, option by option.

mod components;
mod given;
mod objection;
mod script;
mod syntax;
mod word;

pub use components::components;
pub use given::{Given, Name};
pub use objection::{Mistake, Objection};
pub use script::{Header, OptionLine, Script, headers_for};
pub use syntax::{Extent, Request, Syntax, operands};
pub use word::{Origin, Word, is_typographic_dash};
