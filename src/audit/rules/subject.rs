//! The input of a rule that checks one code block.

use crate::audit::page::{Listing, Page};
use crate::config::Config;

/// One block, with all that a rule may need to know about it.
pub struct Subject<'a> {
    pub config: &'a Config,
    pub page: &'a Page,
    pub listing: &'a Listing,
}
