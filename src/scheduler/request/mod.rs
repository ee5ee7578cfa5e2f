//! Reads the job scripts and commands on a page, whichever scheduler they are written for.

mod amounts;
mod reading;
mod recognise;
mod size;
mod trial;

pub use super::interface::request::{Extent, Given, Header, Name, OptionLine, Origin, Request, Script, Word, operands};
pub use super::known::SYNTAXES;
pub use amounts::{Amount, Resource, amounts};
pub use reading::{Misreading, misreadings};
pub use recognise::{headers, is_fence_label, is_option_line};
pub use size::Size;
pub use trial::{of_command as trial_of_command, of_lines as trial_of_lines};
