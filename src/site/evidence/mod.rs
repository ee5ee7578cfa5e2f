//! What records prove, put on the site: steps, a guide's summary, downloads, badges and the status page.
//!
//! Nothing here judges a run. Every claim comes from `Record::standing` or from `health/`, put into words.

mod badge;
mod claim;
mod details;
mod downloads;
mod embed;
mod markup;
mod notices;
mod overall;
mod placeholders;
mod script;
mod status;
mod step;
mod summary;
mod view;

pub use downloads::attachment_paths;
pub use embed::{Builder, embed, write_status};
pub use status::{Status, StatusFile};
pub use view::{GuideView, records};
