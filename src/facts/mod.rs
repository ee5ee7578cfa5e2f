//! What a page states in a table or in a few words, and how that is held against a cluster and written anew.
//! Nothing here asks a cluster or touches a file.
//!
//! A [`Listing`] is what the cluster has, as plain rows. [`revise`] holds the author's table against it.

mod choice;
mod delimited;
mod field;
mod hardware;
mod labels;
mod listing;
pub mod loose;
mod marked;
mod pairing;
#[cfg(test)]
mod pbs_tests;
pub mod recognise;
mod restyle;
mod revision;
mod software;
mod subject_path;
#[cfg(test)]
mod tests;
mod totals;
pub mod units;
mod value;
mod words;

pub use choice::{Choice, Topic};
pub use delimited::rows_in;
pub use field::spaced;
pub use hardware::listing_of;
pub use listing::Listing;
pub use pairing::name_column;
pub use restyle::restyled_words;
pub use revision::revise;
pub use software::Software;
pub use subject_path::SubjectPath;
pub use value::Value;
pub use words::{Occurrence, occurrences, same_words};
