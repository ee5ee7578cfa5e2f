//! The files that start `runbook nightly`. Each names its clusters on one line, so that one can be added later.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Pipeline {
    Github,
    Gitlab,
    Scrontab,
}

impl Pipeline {
    pub fn path(self) -> &'static str {
        match self {
            Self::Github => ".github/workflows/nightly.yml",
            Self::Gitlab => ".gitlab-ci.yml",
            Self::Scrontab => ".runbook/scrontab",
        }
    }

    /// What the user must do next.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Github => {
                "Give a runner on the login node the label `runbook`, and set Pages to deploy from GitHub Actions.\nFor pull requests, set the variable RUNBOOK_PACKAGE."
            }
            Self::Gitlab => {
                "Give a protected runner on the login node the tag `runbook`, set RUNBOOK_TOKEN, and add a pipeline schedule.\nFor merge requests, set the variable RUNBOOK_PACKAGE."
            }
            Self::Scrontab => "Commit and push, then run `scrontab -e` and paste in .runbook/scrontab.",
        }
    }

    pub fn text(self, root: &Path, clusters: &[&str]) -> String {
        let template = match self {
            Self::Github => include_str!("github.yml"),
            Self::Gitlab => include_str!("gitlab.yml"),
            Self::Scrontab => include_str!("scrontab"),
        };
        let root = shlex::try_quote(&root.to_string_lossy()).map(String::from).unwrap_or_default();
        template.replace("\"@CLUSTERS@\"", &self.list(clusters)).replace("@ROOT@", &root)
    }

    /// `text` with these clusters too, and every other byte as it was. `None` if it has no list of clusters.
    pub fn with_clusters(self, text: &str, clusters: &[&str]) -> Option<String> {
        static LIST: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?m)^[ -]*(?i:cluster): \[([^\]\n]+)\]|^[^#\n]* nightly [^\n]*--clone (\w[\w.-]*(?: \w[\w.-]*)*)",
            )
            .unwrap()
        });
        let runs_the_command = text.contains("runbook nightly") || self == Self::Scrontab;
        let list = LIST.captures(text).filter(|_| runs_the_command)?.iter().skip(1).flatten().next()?;
        let known: Vec<&str> = list.as_str().split([',', ' ', '"', '\'']).collect();
        let new: Vec<&str> = clusters.iter().copied().filter(|name| !known.contains(name)).collect();
        let separator = if new.is_empty() { "" } else { self.separator() };
        Some([&text[..list.end()], separator, &self.list(&new), &text[list.end()..]].concat())
    }

    fn separator(self) -> &'static str {
        if self == Self::Scrontab { " " } else { ", " }
    }

    fn list(self, clusters: &[&str]) -> String {
        let quote = if self == Self::Scrontab { "" } else { "\"" };
        clusters.iter().map(|name| format!("{quote}{name}{quote}")).collect::<Vec<_>>().join(self.separator())
    }
}
