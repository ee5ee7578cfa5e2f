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
