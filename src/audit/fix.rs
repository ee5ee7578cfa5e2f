//! `check --fix`: writes the one right edit for each finding that has one, and changes no other byte.

use std::ops::Range;

use super::Findings;
use crate::atomic;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::page::{Edit, Source};

/// Returns how many findings it mended. Of two edits that touch each other, the second waits for another pass.
pub fn apply(config: &Config, findings: &Findings) -> Result<usize> {
    let mut count = 0;
    // A page may also be reached through a symbolic link, and its edits must be made once.
    let mut done = std::collections::HashSet::new();
    for of_page in findings.shown.chunk_by(|one, next| one.path() == next.path()) {
        let mut edits: Vec<Edit> = of_page.iter().filter_map(|finding| finding.fix.clone()).collect();
        let (path, file) = (of_page[0].path(), config.root.join(of_page[0].path()));
        if edits.is_empty() || !done.insert(file.canonicalize().unwrap_or(file.clone())) {
            continue;
        }
        edits.sort_by_key(|(span, _)| span.start);
        edits.dedup_by(|(next, _), (before, _)| next.start <= before.end);
        let source = Source::read(&config.root, path)?;
        let mut fixable = of_page.iter().filter_map(|finding| Some((finding, &finding.fix.as_ref()?.0)));
        let is_as_read = |(finding, span): (&super::Finding, &Range<usize>)| {
            let place = source.place(span.clone());
            source.text.get(span.clone()).is_some()
                && finding
                    .diagnostic
                    .place
                    .as_ref()
                    .is_some_and(|read| (read.line, read.text()) == (place.line, place.text()))
        };
        if !fixable.all(is_as_read) {
            return Err(Diagnostic::error(format!("{path} changed while it was checked")).help("run the command again"));
        }
        count += edits.len();
        let bytes = source.encode(source.edited(edits).own_text()).ok_or_else(|| {
            Diagnostic::error(format!("{path} cannot be written back as {}", source.encoding()))
                .help("save it as UTF-8")
        })?;
        atomic::write(&file, &bytes).map_err(|cause| Diagnostic::io("update", path, &cause))?;
    }
    Ok(count)
}
