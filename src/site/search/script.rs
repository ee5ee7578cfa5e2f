//! Wraps a part of the index in a script. A browser loads a script from a `file:` URL too, but not a JSON file.

use serde::Serialize;

use crate::site::Attachment;

pub const FOLDER: &str = "assets/search/";

pub fn script(name: &str, data: &impl Serialize) -> Attachment {
    let mut file = Vec::with_capacity(16 << 10);
    file.extend(format!("runbookSearchData(\"{name}\",").bytes());
    serde_json::to_writer(&mut file, data).expect("strings and numbers serialise");
    file.extend(b");\n");
    (format!("{FOLDER}{name}"), file)
}
