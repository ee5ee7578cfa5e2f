//! Finds the pages that have each id, for links of the form `[text][id]`.

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use super::model::{AutorefTargets, Site};
use super::page::Page;
use crate::markdown::{Document, Source};
use crate::render;

impl Site {
    pub(super) fn autoref_targets(&self) -> AutorefTargets {
        let ids = |page: &Page| {
            let source = Source::read(&self.config.root, &page.path).ok()?;
            let document = Document::parse(&source, &self.config.dialect).ok()?;
            Some(render::anchors(&document).map(String::from).collect::<Vec<_>>())
        };
        // This runs in a pool of its own, because every thread of the usual pool may be waiting for this table. A
        // thread that took up another page while it waited here would deadlock.
        let ids: Vec<_> = std::thread::scope(|scope| {
            let in_own_pool = || match rayon::ThreadPoolBuilder::new().build() {
                Ok(pool) => pool.install(|| self.catalog.pages.par_iter().map(ids).collect()),
                Err(_) => self.catalog.pages.iter().map(ids).collect(),
            };
            scope.spawn(in_own_pool).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        let mut targets = AutorefTargets::new();
        for (page, ids) in ids.into_iter().enumerate() {
            for id in ids.into_iter().flatten() {
                targets.entry(id).or_default().push(page);
            }
        }
        targets
    }
}
