//! Finds the project's root, and loads its settings.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::cluster::{Cluster, LOCAL};
use super::settings::Settings;
use super::sphinx::{self, Sphinx};
use super::{mkdocs, parse};
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::markdown::{Dialect, Source};

pub const FILE_NAME: &str = "runbook.toml";

#[derive(Debug)]
pub struct Config {
    pub root: PathBuf,
    pub settings: Settings,
    pub dialect: Dialect,
    pub sphinx: Option<Sphinx>,
    pub docusaurus: Option<Docusaurus>,
    /// A warning for each thing that the settings ask for and runbook cannot do.
    pub warnings: Vec<Diagnostic>,
}

impl Config {
    /// Loads the project that holds the current directory.
    pub fn find() -> Result<Self> {
        Self::load(&Self::find_root()?)
    }

    /// The root of the project that holds the current directory.
    pub fn find_root() -> Result<PathBuf> {
        let here = std::env::current_dir().map_err(|cause| Diagnostic::io("find", "the current directory", &cause))?;
        Ok(Self::root_around(&here).unwrap_or(here))
    }

    /// `None` if no directory at or above `here` has settings.
    pub fn root_around(here: &Path) -> Option<PathBuf> {
        let is_root =
            |directory: &&Path| [FILE_NAME].iter().chain(&mkdocs::FILE_NAMES).any(|name| directory.join(name).exists());
        here.ancestors().find(is_root).or_else(|| sphinx::root_around(here)).map(Path::to_owned)
    }

    pub fn load(root: &Path) -> Result<Self> {
        let mut settings = if root.join(FILE_NAME).exists() {
            parse::settings(&Source::read(root, FILE_NAME)?)?
        } else {
            Settings::default()
        };
        let (dialect, warnings) = mkdocs::apply(root, &mut settings)?;
        let (sphinx, docusaurus) = match dialect {
            Dialect::CommonMark => (Sphinx::find(root, &settings.sources)?, Docusaurus::find(root)?),
            Dialect::Python(_) => (None, None),
        };
        Ok(Self { root: root.to_owned(), settings, dialect, sphinx, docusaurus, warnings })
    }

    pub fn cluster(&self, name: &str) -> Result<Cluster> {
        match self.settings.cluster.get(name) {
            Some(cluster) => Ok(Cluster { name: name.to_owned(), ..cluster.clone() }),
            None if name == LOCAL => Ok(Cluster::default()),
            None => {
                let error = Diagnostic::error(format!("{FILE_NAME} has no cluster `{name}`"));
                Err(if self.settings.cluster.is_empty() && nearest(name, [LOCAL]).is_none() {
                    error.help(format!("add the line `[cluster.{name}]` at its end, or use `{LOCAL}`"))
                } else {
                    error.suggest(name, self.cluster_names())
                })
            }
        }
    }

    /// Whether runs on this cluster are someone's trials. That is so for `local`, unless the settings name it.
    pub fn is_trial(&self, cluster: &str) -> bool {
        cluster == LOCAL
            && !self.settings.cluster.contains_key(LOCAL)
            && self.settings.primary.as_deref() != Some(LOCAL)
    }

    /// The site's name in the settings of Hugo, Jekyll or Docusaurus.
    pub fn title_of_builder(&self) -> Option<String> {
        static TITLE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)^ {0,2}title\s*[:=] *(?:"([^"\n]+)"|'([^'\n]+)'|([^#\n>|]+)$)"#).unwrap()
        });
        let mut names = ["hugo.toml", "hugo.yaml", "config.toml", "_config.yml"].into_iter().chain(DOCUSAURUS_FILES);
        let text = names.find_map(|name| Source::read(&self.root, name).ok())?.text;
        Some(TITLE.captures(&text)?.iter().skip(1).flatten().next()?.as_str().trim().to_owned())
    }

    /// Returns the time before which a verdict is stale, if `max_age` is set.
    pub fn oldest_fresh(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::now().checked_sub(self.settings.max_age?.0).ok()
    }

    /// Returns `local` and every configured cluster, sorted.
    pub fn cluster_names(&self) -> Vec<&str> {
        self.settings.cluster_names()
    }
}

const DOCUSAURUS_FILES: [&str; 4] =
    ["docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs", "docusaurus.config.cjs"];

/// A Docusaurus project, which reads its `.md` files as MDX. Its settings are a program, and are never run.
#[derive(Debug)]
pub struct Docusaurus {
    /// This is true unless `markdown.format` says otherwise.
    pub reads_md_as_mdx: bool,
}

impl Docusaurus {
    pub fn find(root: &Path) -> Result<Option<Self>> {
        static PLAIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\bformat\s*:\s*["'](?:md|detect)["']"#).unwrap());
        let Some(name) = DOCUSAURUS_FILES.iter().find(|name| root.join(name).is_file()) else { return Ok(None) };
        Ok(Some(Self { reads_md_as_mdx: !PLAIN.is_match(&Source::read(root, name)?.text) }))
    }
}
