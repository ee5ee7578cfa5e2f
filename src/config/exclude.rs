//! The `exclude` setting: patterns as in a `.gitignore`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::diagnostic::{Diagnostic, Result};

pub struct Exclusions {
    globs: GlobSet,
    /// For each glob, whether it takes files back in.
    negated: Vec<bool>,
}

impl Exclusions {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let invalid = |cause| {
            Diagnostic::error(format!("cannot read the patterns of excluded files: {cause}"))
                .help("write them as in a .gitignore")
        };
        let (mut globs, mut negated) = (GlobSetBuilder::new(), Vec::new());
        for line in patterns {
            let line = line.split(" #").next().unwrap_or_default().trim();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let pattern = line.trim_start_matches('!');
            let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let glob = format!("{anywhere}{}", pattern.trim_matches('/'));
            let as_file = (!pattern.ends_with('/')).then(|| glob.clone());
            for glob in [format!("{glob}/**")].into_iter().chain(as_file) {
                globs.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(invalid)?);
                negated.push(line.starts_with('!'));
            }
        }
        Ok(Self { globs: globs.build().map_err(invalid)?, negated })
    }

    /// An excluded folder must still be entered if some pattern may take one of its files back in.
    pub fn excludes_folder(&self, path: &str) -> Option<bool> {
        self.excludes(&format!("{path}/*")).filter(|&excluded| !excluded || !self.negated.contains(&true))
    }

    /// What the last pattern that matches the file at `path` says, if one does.
    pub fn excludes(&self, path: &str) -> Option<bool> {
        if self.negated.is_empty() {
            return None;
        }
        self.globs.matches(path).into_iter().max().map(|last| !self.negated[last])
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
}
