//! The `nav` setting, in the shape that MkDocs gives it: `"a.md"`, `{ Title = "a.md" }` or `{ Title = [ … ] }`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct NavEntry {
    pub title: Option<String>,
    pub target: NavTarget,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum NavTarget {
    /// A page, a directory of pages, or a URL.
    Path(String),
    Section(Vec<NavEntry>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = r#"expected "page.md", { "Title" = "page.md" } or { "Title" = [ … ] }"#)]
enum Written {
    Bare(String),
    Titled(BTreeMap<String, NavTarget>),
}

impl TryFrom<Written> for NavEntry {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        match written {
            Written::Bare(path) => Ok(Self { title: None, target: NavTarget::Path(path) }),
            Written::Titled(mut titles) => match titles.pop_first() {
                Some((title, target)) if titles.is_empty() => Ok(Self { title: Some(title), target }),
                _ => Err("an entry of `nav` has exactly one title"),
            },
        }
    }
}
