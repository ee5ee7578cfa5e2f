//! What is known about the whole site while its pages are rendered.

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock};

use super::catalog::Catalog;
use super::navigation::Navigation;
use super::theme::Theme;
use crate::config::{Config, Owners};
use crate::diagnostic::Diagnostic;
use crate::health::Audited;
use crate::software::Stock;

/// For each id, the numbers of the pages that have it.
pub type AutorefTargets = HashMap<String, Vec<usize>>;

pub struct Site {
    pub config: Config,
    /// Warnings about the settings and the files. A warning about a page's content comes with the rendered page.
    pub warnings: Vec<Diagnostic>,
    pub(super) audits: Audited,
    pub(super) stocks: Vec<Stock>,
    /// These are read on first use.
    pub(super) owners: OnceLock<Owners>,
    pub(super) catalog: Catalog,
    pub(super) navigation: Navigation,
    pub(super) theme: Theme,
    pub(super) title: String,
    pub(super) extra_css: Vec<String>,
    pub(super) extra_javascript: Vec<String>,
    /// This is made on first use, and dropped when a page changes.
    pub(super) autorefs: OnceLock<AutorefTargets>,
    /// The files of the search index by their paths, once a reader has searched under `serve`.
    pub(super) served_index: Mutex<Option<HashMap<String, Vec<u8>>>>,
}
