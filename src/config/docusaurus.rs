//! Finds a Docusaurus project, which reads its `.md` files as MDX. Its settings are a program, and are never run.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Result;
use crate::markdown::Source;

const FILE_NAMES: [&str; 4] =
    ["docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs", "docusaurus.config.cjs"];

#[derive(Debug)]
pub struct Docusaurus {
    /// This is true unless `markdown.format` says otherwise.
    pub reads_md_as_mdx: bool,
}

impl Docusaurus {
    pub fn find(root: &Path) -> Result<Option<Self>> {
        static PLAIN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"\bformat\s*:\s*["'](?:md|detect)["']"#).unwrap());
        let Some(name) = FILE_NAMES.iter().find(|name| root.join(name).is_file()) else { return Ok(None) };
        Ok(Some(Self { reads_md_as_mdx: !PLAIN.is_match(&Source::read(root, name)?.text) }))
    }
}
