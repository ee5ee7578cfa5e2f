//! What `runbook.toml` can hold. The comments on the fields become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::nightly::Nightly;
use super::{Audit, Cluster, Duration, Fill, LOCAL, Links, NavEntry, Start, Tags};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The name of the site.
    pub title: Option<String>,
    /// The address at which the site is published.
    pub base_url: Option<String>,
    /// The directories that hold pages. The first is served at the top of the site, the others under their names.
    pub sources: Vec<String>,
    /// Files in those directories that are no part of the site, as patterns in the form of a `.gitignore`.
    pub exclude: Vec<String>,
    /// The order and titles of the sidebar. Without it, they come from the files.
    pub nav: Vec<NavEntry>,
    /// Whether `a/b.md` is served at `a/b/`, as it is by default, or at `a/b.html`.
    pub directory_urls: Option<bool>,
    /// Pages that have moved, and the page or URL that each now leads to.
    pub redirects: BTreeMap<String, String>,
    /// One sentence about the site, for search engines and `llms.txt`.
    pub description: Option<String>,
    /// The language of the pages, such as `en`.
    pub language: Option<String>,
    /// HTML for the foot of every page.
    pub copyright: Option<String>,
    /// Where the pages' sources are kept.
    pub repo_url: Option<String>,
    /// The address for editing a page, up to its path in the first directory of pages.
    pub edit_url: Option<String>,
    /// The name of a directory in `themes/`.
    pub theme: Option<String>,
    /// An image among the pages, for the header.
    pub logo: Option<String>,
    /// An image among the pages, for the browser's tab.
    pub favicon: Option<String>,
    /// The colour of the header, in CSS.
    pub primary_color: Option<String>,
    /// The colour of links, in CSS.
    pub accent_color: Option<String>,
    /// Style sheets among the pages, to load on every page.
    pub extra_css: Vec<String>,
    /// Scripts among the pages, to load on every page.
    pub extra_javascript: Vec<String>,
    /// MkDocs' `custom_dir`, from the project root. Its images, styles and scripts are published, not its templates.
    #[serde(skip)]
    pub mkdocs_overrides: Option<String>,
    /// The settings of MkDocs' `tags` plugin, if the project uses it.
    #[serde(skip)]
    pub mkdocs_tags: Option<Tags>,
    /// The name of the file that orders a directory's menu, if the project has `awesome-nav` or `awesome-pages`.
    #[serde(skip)]
    pub mkdocs_menu_file: Option<String>,
    /// A verdict older than this is stale.
    pub max_age: Option<Duration>,
    /// The cluster whose output is compared with the pages and written into them.
    pub primary: Option<String>,
    /// What runbook could not see fails its step, unless the step has the option `lenient`.
    pub strict: bool,
    /// Variables whose values must reach no page, record, report or log.
    pub secrets: Vec<String>,
    /// The site's own commands that open a shell.
    pub shells: Vec<String>,
    /// Values for placeholders, on every cluster.
    pub fill: BTreeMap<String, Fill>,
    /// The files that some pages take for granted.
    pub start: Vec<Start>,
    /// The command that runs a program in each language. `{file}` is the source, and `{program}` a name for a binary.
    pub languages: BTreeMap<String, String>,
    /// The places where guides can run.
    pub cluster: BTreeMap<String, Cluster>,
    /// What `runbook nightly` does after it has run the guides.
    pub nightly: Nightly,
    /// What `check` and `audit` keep quiet about.
    pub audit: Audit,
    /// How the links to other sites are checked.
    pub links: Links,
}

impl Settings {
    /// `local` and every configured cluster, sorted.
    pub fn cluster_names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.cluster.keys().map(String::as_str).chain([LOCAL]).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
