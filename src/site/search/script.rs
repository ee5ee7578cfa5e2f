//! Wraps a part of the index in a script. A browser loads a script from a `file:` URL too, but not a JSON file.

use serde::Serialize;

use crate::site::Attachment;

pub const DIRECTORY: &str = "assets/search/";

pub fn script(name: &str, data: &impl Serialize) -> Attachment {
    script_of_json(name, |json| serde_json::to_writer(json, data).expect("strings and numbers serialise"))
}

/// `write` appends the data as JSON.
pub fn script_of_json(name: &str, write: impl FnOnce(&mut Vec<u8>)) -> Attachment {
    let mut file = format!("runbookSearchData(\"{name}\",").into_bytes();
    write(&mut file);
    file.extend(b");\n");
    (format!("{DIRECTORY}{name}"), file)
}

/// Appends a JSON list. `push` appends one item.
pub fn push_list<T>(items: impl IntoIterator<Item = T>, json: &mut Vec<u8>, mut push: impl FnMut(T, &mut Vec<u8>)) {
    json.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            json.push(b',');
        }
        push(item, json);
    }
    json.push(b']');
}
