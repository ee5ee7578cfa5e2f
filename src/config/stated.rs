//! What a page says about itself: in its front matter, or in the field list that opens a reStructuredText page.

use serde_json::Value;

use crate::markdown::{Dialect, Source, Summary};

/// The values of the first of these fields that the page has. Commas part them too.
pub fn stated(page: &Source, names: &[&str]) -> Vec<String> {
    let values: Vec<String> = if page.path.ends_with(".rst") {
        let fields = page.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let fields = fields.map_while(|line| line.strip_prefix(':')?.split_once(':'));
        fields.filter(|(name, _)| names.contains(name)).map(|(_, value)| value.to_owned()).collect()
    } else if page.text.starts_with("---") && names.iter().any(|name| page.text.contains(name)) {
        let front_matter = Summary::of(page, &Dialect::default()).front_matter;
        let value = names.iter().find_map(|name| front_matter.get(*name));
        let values = value.map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
    } else {
        Vec::new()
    };
    let parts = values.iter().flat_map(|value| value.split(',')).map(str::trim);
    parts.filter(|value| !value.is_empty()).map(str::to_owned).collect()
}
