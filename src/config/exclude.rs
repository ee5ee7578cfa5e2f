//! The `exclude` setting: patterns as in a `.gitignore`.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::{Diagnostic, Result};

/// As in MkDocs, the last pattern that matches a file or a directory above it decides. So `!` can take back one file of
/// an excluded directory, which git does not allow. That is why each pattern has a matcher of its own.
pub struct Exclusions(Vec<Gitignore>);

impl Exclusions {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let matcher = |line: &str| {
            let pattern = line.split(" #").next().unwrap_or_default().trim();
            GitignoreBuilder::new("").allow_unclosed_class(false).add_line(None, pattern)?.build()
        };
        patterns.into_iter().map(matcher).collect::<Result<_, _>>().map(Self).map_err(|cause| {
            Diagnostic::error(format!("cannot read the patterns of excluded files: {cause}"))
                .help("write them as in a .gitignore")
        })
    }

    /// An excluded directory must still be entered if some pattern may take one of its files back.
    pub fn excludes_directory(&self, path: &str) -> Option<bool> {
        let may_take_back = || self.0.iter().any(|pattern| pattern.num_whitelists() > 0);
        self.excludes(&format!("{path}/*")).filter(|&excluded| !excluded || !may_take_back())
    }

    /// Whether the file at `path` is excluded, or `None` if no pattern matches it.
    pub fn excludes(&self, path: &str) -> Option<bool> {
        let path = path.trim_start_matches('/');
        let mut matches = self.0.iter().rev().map(|pattern| pattern.matched_path_or_any_parents(path, false));
        matches.find(|found| !found.is_none()).map(|found| found.is_ignore())
    }
}

#[cfg(test)]
mod tests {
    use super::Exclusions;

    #[test]
    fn patterns_work_as_in_a_gitignore() {
        let exclusions = Exclusions::new(["drafts/", "/top.md", "*.py  # scripts", "!keep.py"]).unwrap();
        let paths = ["a/drafts/b.md", "drafts", "top.md", "a/top.md", "a/b.py", "a/keep.py"];
        let expected = [Some(true), None, Some(true), None, Some(true), Some(false)];
        assert_eq!(paths.map(|path| exclusions.excludes(path)), expected);
    }

    #[test]
    fn the_last_pattern_decides_even_inside_an_excluded_directory() {
        let taken_back = Exclusions::new(["drafts/", "!ready.md"]).unwrap();
        assert_eq!(
            (taken_back.excludes("drafts/ready.md"), taken_back.excludes_directory("drafts")),
            (Some(false), None)
        );
        assert_eq!(Exclusions::new(["!ready.md", "drafts/"]).unwrap().excludes("drafts/ready.md"), Some(true));
        assert_eq!(Exclusions::new(["drafts/"]).unwrap().excludes_directory("a/drafts"), Some(true));
        assert!(Exclusions::new(["a[.md"]).is_err());
    }
}
