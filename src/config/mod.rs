//! The project: its root, its settings and its pages.

mod audit;
mod cluster;
mod directory;
mod duration;
mod exclude;
mod files;
mod links;
mod mkdocs;
mod nav;
mod nightly;
mod owners;
mod pages;
mod parse;
mod patterns;
mod project;
mod settings;
mod sphinx;
mod start;
mod stated;
mod tags;
mod walk;

pub use audit::{Audit, Headings, Ignore, Level};
pub use cluster::{Cluster, Fill, Home, LOCAL};
pub use duration::Duration;
pub use files::{BUILT_FILES, is_hidden, is_markdown, is_page, stays_in};
pub use links::{HostPattern, Links, own_path};
pub use nav::{NavEntry, NavTarget};
pub use owners::Owners;
pub use patterns::{page_patterns, place_in_settings};
pub use project::{Config, FILE_NAME};
pub use settings::Settings;
pub use sphinx::SphinxLinks;
pub use start::Start;
pub use stated::stated;
pub use tags::{TagIndex, Tags};
