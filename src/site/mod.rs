//! The site: pages, navigation, links, search and theme.
//!
//! A [`Site`] knows only where each page is and what it is called. Pages are read and rendered one at a time, when
//! asked for and independently of each other, so memory stays small and an edit costs one page.

mod anchors;
mod answer;
mod article;
mod autorefs;
mod build;
mod catalog;
mod change;
mod evidence;
mod facts;
mod frame;
mod links;
mod listings;
mod load;
mod lock;
mod menu_files;
mod model;
mod navigation;
mod output;
mod page;
mod search;
mod setting;
mod sidebar;
mod sourceless;
mod tags;
mod text;
mod theme;
mod url;
mod values;

pub use answer::Answer;
pub use change::Change;
pub use evidence::{Builder, Notice, embed, place, write_status};
use lock::lock;
pub use model::Site;
use output::Attachment;
pub use output::install;
pub use values::without_values;
