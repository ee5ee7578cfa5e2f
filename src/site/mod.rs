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
mod frame;
mod links;
mod listings;
mod navigation;
mod output;
mod page;
mod search;
mod setting;
mod sidebar;
mod sourceless;
mod text;
mod theme;
mod url;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
pub use answer::Answer;
use autorefs::AutorefTargets;
use catalog::Catalog;
pub use change::Change;
use navigation::Navigation;
use theme::Theme;

pub struct Site {
    pub config: Config,
    /// About the settings and the files. Those about a page come with the page.
    pub warnings: Vec<Diagnostic>,
    catalog: Catalog,
    navigation: Navigation,
    theme: Theme,
    title: String,
    extra_css: Vec<String>,
    extra_javascript: Vec<String>,
    /// Made on first use, and dropped when a page changes.
    autorefs: OnceLock<AutorefTargets>,
    served_index: Mutex<Option<answer::SearchFiles>>,
}

/// A file that comes with a page, and its path in the site.
type Attachment = (String, Vec<u8>);

impl Site {
    pub fn load(config: Config) -> Result<Self> {
        let mut warnings = config.warnings.clone();
        let catalog = Catalog::read(&config, &mut warnings)?;
        let mut site = Self {
            navigation: Navigation::new(&config, &catalog, &mut warnings),
            theme: Theme::load(&config.root, config.settings.theme.as_deref().unwrap_or("default"))?,
            title: frame::site_title(&config, &catalog),
            extra_css: frame::own_files(&config, &catalog, &config.settings.extra_css, &mut warnings),
            extra_javascript: frame::own_files(&config, &catalog, &config.settings.extra_javascript, &mut warnings),
            autorefs: OnceLock::new(),
            served_index: Mutex::default(),
            config,
            catalog,
            warnings,
        };
        site.describe_to_theme();
        Ok(site)
    }
}

/// What these locks guard stays usable even if a holder panicked.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
