//! Reads from a page what the other pages need to know about it.

use super::evidence::attachment_paths;
use super::page::{Facts, Page, stem, title_of_name};
use super::{tags, url};
use crate::config::Config;
use crate::guide::Guide;
use crate::health::Audited;
use crate::markdown::{Source, Summary};
use crate::names::last_part;

/// Reads a page's facts. A page that cannot be read gets its title from its file name, and is reported later when it is
/// rendered.
pub fn read(config: &Config, audits: &Audited, page: &Page) -> Facts {
    let source = Source::read(&config.root, &page.path).unwrap_or_else(|_| Source::new(&page.path, ""));
    let Summary { title, front_matter } = Summary::of(&source, &config.dialect);
    let fallback = || match url::directory(&page.location).trim_end_matches('/') {
        "" if page.is_index() => "Home".to_owned(),
        directory if page.is_index() => title_of_name(last_part(directory)),
        _ => title_of_name(stem(&page.location)),
    };
    let guide = Guide::read(config, &source);
    let (is_guide, is_audited) = (!guide.as_ref().is_ok_and(|guide| guide.steps.is_empty()), audits.has(&page.path));
    let of_tags = config.settings.mkdocs_tags.as_ref();
    Facts {
        tags: of_tags.map(|settings| tags::tags_of(settings, &front_matter)).unwrap_or_default(),
        tag_indexes: of_tags.map(|settings| tags::indexes_in(config, settings, page, &source)).unwrap_or_default(),
        bytes: source.text.len(),
        is_titled: title.is_some(),
        title: title.unwrap_or_else(fallback),
        description: front_matter.get("description").and_then(|text| Some(text.as_str()?.trim().to_owned())),
        weight: front_matter.get("weight").and_then(serde_json::Value::as_i64),
        is_guide,
        is_audited,
        attachments: if is_guide || is_audited {
            attachment_paths(config, page, &guide.unwrap_or_default())
        } else {
            Vec::new()
        },
    }
}
