//! Reads included files: only from the project, never in a cycle, and within the limits.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result, Subject};
use crate::markdown::limits::{INCLUDE_DEPTH, INCLUDED_MIB, INCLUDES, MOST_WARNINGS};
use crate::markdown::python::extensions::Extensions;
use crate::markdown::source::{Source, with_line_feeds};
use crate::system;

pub struct Files<'p> {
    pub page: &'p Source,
    pub extensions: &'p Extensions,
    pub warnings: Vec<Diagnostic>,
    pub failed: Vec<Range<usize>>,
    /// Each file that has been read, and where the page asks for it.
    pub read: Vec<(Source, usize)>,
    /// The files being included, each with the part of it that was asked for.
    chain: Vec<(String, String)>,
    count: usize,
    size: usize,
}

impl<'p> Files<'p> {
    pub fn new(page: &'p Source, extensions: &'p Extensions) -> Self {
        Self {
            page,
            extensions,
            warnings: Vec::new(),
            failed: Vec::new(),
            read: Vec::new(),
            chain: Vec::new(),
            count: 0,
            size: 0,
        }
    }

    /// Reads `file`, which the page includes at `span`, and calls `expand` with its text.
    pub fn within<T>(
        &mut self,
        file: &Path,
        part: &str,
        span: &Range<usize>,
        expand: impl FnOnce(&mut Self, &str) -> Result<T>,
    ) -> Result<T> {
        let included = read(&self.extensions.root, file, self.page.included())
            .map_err(|error| error.at(self.page.place(span.clone())))?;
        let link = (included.path.clone(), part.to_owned());
        if self.chain.contains(&link) {
            let names: Vec<&str> = self.chain.iter().chain([&link]).map(|(path, _)| path.as_str()).collect();
            return Err(self.error(format!("includes form a cycle: {}", names.join(" → ")), span));
        }
        if self.chain.len() == INCLUDE_DEPTH {
            return Err(self.error(format!("includes pass the include depth limit of {INCLUDE_DEPTH}"), span));
        }
        self.count += 1;
        if self.count > INCLUDES {
            return Err(self.error(format!("this page passes the limit of {INCLUDES} includes"), span));
        }
        self.charge(included.text.len(), span)?;
        self.chain.push(link);
        let expanded = expand(self, &with_line_feeds(&included.text));
        self.read.push((included, span.start));
        self.chain.pop();
        expanded
    }

    /// Counts `size` more bytes against the limit on what a page includes.
    pub fn charge(&mut self, size: usize, span: &Range<usize>) -> Result<()> {
        self.size = self.size.saturating_add(size);
        if self.size > INCLUDED_MIB << 20 {
            return Err(self.error(format!("this page passes the limit of {INCLUDED_MIB} MiB of included text"), span));
        }
        Ok(())
    }

    pub fn error(&self, message: String, span: &Range<usize>) -> Diagnostic {
        Diagnostic::error(message).at(self.page.place(span.clone()))
    }

    /// Reports that the include or tag at `span` was not expanded.
    pub fn give_up(&mut self, warning: Diagnostic, span: &Range<usize>) {
        if self.warnings.len() < MOST_WARNINGS && self.warnings.iter().all(|known| known.message != warning.message) {
            self.warnings.push(warning.at(self.page.place(span.clone())));
        }
        self.failed.push(span.clone());
    }

    pub fn give_up_on_url(&mut self, url: &str, span: &Range<usize>) {
        let warning =
            Diagnostic::warning(format!("{url} is not included: runbook downloads nothing")).about(Subject::Unrendered);
        self.give_up(warning.help("keep a copy of the file in the project, and include that"), span);
    }
}

pub fn is_url(target: &str) -> bool {
    target.split_once("://").is_some_and(|(scheme, _)| matches!(&*scheme.to_lowercase(), "http" | "https"))
}

/// Reads `file`, unless it lies outside `root` once symbolic links are followed. A `known` file is not read again.
pub fn read<'s>(root: &Path, file: &Path, mut known: impl Iterator<Item = &'s Source>) -> Result<Source> {
    let resolve = |path: &Path| -> Result<PathBuf> {
        Path::new(".").join(path).canonicalize().map_err(|cause| Diagnostic::io("read", path, &cause))
    };
    let (real_root, real_file) = (resolve(root)?, resolve(file)?);
    let Ok(inside) = real_file.strip_prefix(&real_root) else {
        let name = file.strip_prefix(root).unwrap_or(file).display();
        return Err(Diagnostic::error(format!("{name} is outside the project, and cannot be included"))
            .help("copy the file into the project"));
    };
    let path = system::with_slashes(inside);
    known.find(|own| own.path == path).map_or_else(|| Source::read(&real_root, &path), |own| Ok(own.clone()))
}

/// Removes the indentation that all lines share.
pub fn dedent(text: &str) -> String {
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = text.lines().filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0);
    text.split_inclusive('\n').map(|line| &line[shared.min(indentation(line))..]).collect()
}
