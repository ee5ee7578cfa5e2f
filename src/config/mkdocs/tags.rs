//! Reads the options of Material for MkDocs' `tags` plugin.

use super::file::File;
use crate::config::tags::{TagIndex, Tags};
use crate::markdown::yaml::Yaml;
use crate::names::is_in;

const KNOWN: &str = "enabled tags_file tags_extra_files tags_allowed tags_name_property tags_slugify_format listings_map \
    listings_directive shadow_tags";

pub fn read(options: &Yaml, file: &mut File) -> Tags {
    for (key, _) in options.entries() {
        if let Some(name) = key.text().filter(|name| !is_in(KNOWN, name)) {
            file.name(key, &format!("the tags plugin's option `{name}` is not used"));
        }
    }
    let text = |name, default: &str| options.text_at(name).unwrap_or(default).to_owned();
    let entries = |name| options.get(name).into_iter().flat_map(Yaml::entries);
    let of_all_tags = options.text_at("tags_file").map(|location| (location.to_owned(), TagIndex::default()));
    let of_some_tags = entries("tags_extra_files").filter_map(|(location, tags)| {
        Some((location.text()?.to_owned(), TagIndex { include: tags.texts(), ..TagIndex::default() }))
    });
    Tags {
        property: text("tags_name_property", "tags"),
        directive: text("listings_directive", "material/tags"),
        id_format: text("tags_slugify_format", "tag:{slug}"),
        allowed: options.texts_at("tags_allowed"),
        hidden: options.texts_at("shadow_tags"),
        named: entries("listings_map")
            .filter_map(|(name, options)| Some((name.text()?.to_owned(), TagIndex::of(options))))
            .collect(),
        files: of_all_tags.into_iter().chain(of_some_tags).collect(),
    }
}
