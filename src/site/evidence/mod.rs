//! What records and audits prove, put on the site: steps, headings, notices, downloads, badges and the status page.
//!
//! Nothing here judges a page. Every verdict comes from `health/`, put into words.

mod atom;
mod badge;
mod claims;
mod details;
mod downloads;
mod embed;
mod label;
mod markup;
mod notices;
mod placeholders;
mod placing;
mod script;
mod software;
mod software_feed;
mod spots;
mod stated;
mod status;
mod step;
mod summary;
mod view;

pub use downloads::attachment_paths;
pub use embed::{Builder, embed, write_status};
pub use placing::{Notice, place};
pub use status::{KnownTracks, Status, StatusFile};
pub use view::PageView;
