//! The settings of Material for MkDocs' `tags` plugin.

use std::collections::BTreeMap;

use crate::markdown::yaml::Yaml;

#[derive(Clone, Debug, Default)]
pub struct Tags {
    /// The key in a page's front matter that holds its tags.
    pub property: String,
    /// The word that starts a comment which asks for an index, such as `material/tags`.
    pub directive: String,
    /// The id of a tag's heading in an index, with `{slug}` for the tag.
    pub id_format: String,
    /// If this is not empty, any other tag is reported.
    pub allowed: Vec<String>,
    /// These tags are shown nowhere.
    pub hidden: Vec<String>,
    /// The indexes that a comment may ask for by name.
    pub named: BTreeMap<String, TagIndex>,
    /// The pages that get an index without a comment, by their paths in the directory of pages.
    pub files: BTreeMap<String, TagIndex>,
}

/// Which tags and pages one index lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TagIndex {
    /// If this is not empty, only these tags are listed.
    pub include: Vec<String>,
    /// A page with one of these tags is left out.
    pub exclude: Vec<String>,
    /// Only the pages in the index's own directory and below it are listed.
    pub is_scoped: bool,
}

impl TagIndex {
    pub fn of(options: &Yaml) -> Self {
        Self {
            include: options.texts_at("include"),
            exclude: options.texts_at("exclude"),
            is_scoped: options.flag_at("scope") == Some(true),
        }
    }
}
