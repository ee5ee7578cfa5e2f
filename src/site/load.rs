//! Loads a site: lists its pages, reads their titles, and sets up the navigation and the theme.

use std::sync::{Mutex, OnceLock};

use super::catalog::Catalog;
use super::model::Site;
use super::navigation::Navigation;
use super::theme::Theme;
use super::{facts, frame};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::health::Audited;
use crate::software::Stocks;

impl Site {
    pub fn load(config: Config) -> Result<Self> {
        let mut warnings = config.warnings.clone();
        let (audits, of_audits) = Audited::read(&config);
        let (stocks, of_stocks) = Stocks::new(&config.root).all();
        warnings.extend(of_audits.into_iter().chain(of_stocks));
        let (catalog, theme) = rayon::join(
            || Catalog::read(&config, |page| facts::read(&config, &audits, page), &mut warnings),
            || Theme::load(&config.root, config.settings.theme.as_deref().unwrap_or("default")),
        );
        let catalog = catalog?;
        let mut site = Self {
            navigation: Navigation::new(&config, &catalog, &mut warnings),
            theme: theme?,
            title: frame::site_title(&config, &catalog),
            extra_css: frame::own_files(&config, &catalog, &config.settings.extra_css, &mut warnings),
            extra_javascript: frame::own_files(&config, &catalog, &config.settings.extra_javascript, &mut warnings),
            autorefs: OnceLock::new(),
            served_index: Mutex::default(),
            owners: OnceLock::new(),
            config,
            audits,
            stocks,
            catalog,
            warnings,
        };
        site.describe_to_theme();
        Ok(site)
    }
}
