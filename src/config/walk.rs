//! Lists a directory of pages. It skips files that are hidden, excluded or outside the project.

use std::path::{Path, PathBuf};
use std::{fs, io};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::directory::Directory;
use super::exclude::Exclusions;
use super::files::{BUILT_FILES, is_hidden, is_markdown, stays_in};
use super::sphinx::Sphinx;
use crate::diagnostic::{Diagnostic, Result};
use crate::names::last_part;

/// What a directory holds. Every path starts at the project root.
#[derive(Debug, Default)]
pub struct Contents {
    pub pages: Vec<String>,
    /// The files that are not Markdown.
    pub files: Vec<String>,
    /// The directories that `serve` must watch, because a change in one of them could change these lists.
    pub directories: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

pub fn contents(
    root: &Path,
    directory: &str,
    sources: Vec<Directory>,
    exclude: &[String],
    sphinx: Option<&Sphinx>,
) -> Result<Contents> {
    let top = root.join(directory);
    let walk = Walk::new(root, &top, sources, exclude, sphinx)?;
    let mut contents = Contents::default();
    walk.directory(directory.trim_end_matches('/'), &mut contents)?;
    contents.pages.sort();
    contents.files.sort();
    Ok(contents)
}

/// Whether `contents` would list the file at `path`, which is from the project root.
pub fn lists(root: &Path, path: &str, sources: Vec<Directory>, exclude: &[String], sphinx: Option<&Sphinx>) -> bool {
    let Some(within) = sources.iter().find_map(|source| source.within(path)) else { return false };
    let Ok(walk) = Walk::new(root, root, sources, exclude, sphinx) else { return false };
    let mut directories = within.match_indices('/').map(|(end, _)| &path[..path.len() - within.len() + end]);
    !walk.is_left_out(path, false) && !directories.any(|directory| walk.is_left_out(directory, true))
}

struct Walk<'a> {
    root: &'a Path,
    top: &'a Path,
    sources: Vec<Directory>,
    exclusions: Exclusions,
    /// The patterns that start with a directory of pages, as the paths of all other settings do.
    from_root: Exclusions,
    sphinx: Option<(&'a Sphinx, GlobSet)>,
}

/// Sphinx takes a pattern that is no valid glob as plain text, which then names no page.
fn excluded_by(sphinx: &Sphinx) -> GlobSet {
    let mut globs = GlobSetBuilder::new();
    for pattern in &sphinx.excluded {
        // To Sphinx, `**` matches across directories wherever it stands.
        let is_deep = pattern.contains("**");
        let glob = GlobBuilder::new(&pattern.replace("**", "*")).literal_separator(!is_deep).build();
        if let Ok(glob) = glob {
            globs.add(glob);
        }
    }
    globs.build().unwrap_or_default()
}

impl<'a> Walk<'a> {
    fn new(
        root: &'a Path,
        top: &'a Path,
        sources: Vec<Directory>,
        exclude: &[String],
        sphinx: Option<&'a Sphinx>,
    ) -> Result<Self> {
        let patterns = || exclude.iter().map(String::as_str);
        let is_from_root = |pattern: &&str| {
            let path = pattern.trim_start_matches(['!', '/']);
            sources.iter().filter_map(|source| source.within(path)).any(|rest| !rest.is_empty() && rest != path)
        };
        let (exclusions, from_root) = (Exclusions::new(patterns())?, Exclusions::new(patterns().filter(is_from_root))?);
        Ok(Self {
            root,
            top,
            sources,
            exclusions,
            from_root,
            sphinx: sphinx.map(|sphinx| (sphinx, excluded_by(sphinx))),
        })
    }

    fn directory(&self, directory: &str, contents: &mut Contents) -> Result<()> {
        let unreadable = |cause| Diagnostic::io("list", if directory.is_empty() { "." } else { directory }, &cause);
        let absolute = self.root.join(directory);
        let entries = fs::read_dir(&absolute).and_then(Iterator::collect::<io::Result<Vec<_>>>).map_err(unreadable)?;
        // Beside a Sphinx site there may be its built pages, and a Python environment.
        let marks: &[&str] =
            if self.sphinx.is_some() { &[BUILT_FILES, ".buildinfo", "pyvenv.cfg"] } else { &[BUILT_FILES] };
        if absolute != self.top && entries.iter().any(|entry| marks.iter().any(|mark| entry.file_name() == *mark)) {
            return Ok(());
        }
        contents.directories.push(absolute);
        for entry in entries {
            let name = entry.file_name();
            let path = format!("{directory}{}{}", if directory.is_empty() { "" } else { "/" }, name.to_string_lossy());
            let mut kind = entry.file_type().map_err(unreadable)?;
            if self.is_left_out(&path, kind.is_dir()) {
                continue;
            }
            let problem = if name.to_str().is_none() {
                Some("its name is not UTF-8")
            } else if kind.is_symlink() {
                self.follow(&entry.path(), contents).map(|target| kind = target).err()
            } else {
                None
            };
            match problem {
                Some(problem) => contents.warnings.push(Diagnostic::warning(format!("{path} is left out: {problem}"))),
                None if kind.is_dir() => self.directory(&path, contents)?,
                None if !kind.is_file() => {}
                None if is_markdown(&path) => contents.pages.push(path),
                None => contents.files.push(path),
            }
        }
        Ok(())
    }

    /// Returns the kind of file that a symbolic link leads to, or why it is not followed.
    fn follow(&self, link: &Path, contents: &mut Contents) -> Result<fs::FileType, &'static str> {
        let (Ok(target), Ok(metadata)) = (link.canonicalize(), link.metadata()) else {
            return Err("it is a link that leads nowhere");
        };
        if !stays_in(self.root, &target) && !stays_in(self.top, &target) {
            return Err("it is a link that leads out of the project");
        }
        if link
            .ancestors()
            .skip(1)
            .filter_map(|above| above.canonicalize().ok())
            .any(|above| above.starts_with(&target))
        {
            return Err("it is a link to a directory that holds it");
        }
        contents.directories.extend(target.parent().map(Path::to_owned));
        Ok(metadata.file_type())
    }

    fn is_left_out(&self, path: &str, is_directory: bool) -> bool {
        let name = last_part(path);
        let within = self.sources.iter().find_map(|source| source.within(path)).unwrap_or(path);
        let by = |patterns: &Exclusions, path| {
            if is_directory { patterns.excludes_directory(path) } else { patterns.excludes(path) }
        };
        let stated = by(&self.from_root, path).or_else(|| by(&self.exclusions, within));
        let of_sphinx = self.sphinx.as_ref().and_then(|(sphinx, globs)| Some(globs.is_match(sphinx.within(path)?)));
        stated.unwrap_or(is_hidden(name) || of_sphinx == Some(true) || ["public", "target", "themes"].contains(&path))
    }
}
