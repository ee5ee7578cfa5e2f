//! The ways in which a block spells the reader's home. With the user's name filled in, those lead to the real one.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::audit::page::Listing;

static USER: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"<[a-z_ -]*(?:user|netid|login)[a-z_ -]*>|[a-z_-]*(?:user[-_]?(?:name|id)|netid|login)";
    Regex::new(&format!(r"^(/(?:\$USER|\$\{{USER\}}|(?i:{words})))(?:$|[^\w.-])")).unwrap()
});

/// Those for which `$HOME` can stand, such as `/users/<username>` if the homes are in the `parent` `/users`.
pub fn spellings(listing: &Listing, parent: &str) -> BTreeSet<String> {
    let (text, passages) = (listing.fence.text(), &listing.example.passages);
    let has_document = passages.iter().any(|passage| !passage.line.documents.is_empty());
    if !listing.example.is_shell() || has_document || !passages.iter().any(|passage| passage.text.contains(parent)) {
        return BTreeSet::new();
    }
    let whole = |at: usize| Some(&text[at..at + parent.len() + USER.captures(&text[at + parent.len()..])?[1].len()]);
    // The shell expands nothing in single quotes, and the scheduler nothing in its lines of options.
    let is_expanded = |at: usize| {
        let line = text[..at].rsplit('\n').next().unwrap_or_default();
        !line.contains('\'')
            && !line.trim_start().starts_with('#')
            && (line.is_empty() || line.ends_with([' ', '"', '=']))
    };
    let can_stand = |home: &&str| text.match_indices(home).all(|(at, _)| is_expanded(at) && whole(at) == Some(home));
    text.match_indices(parent).filter_map(|(at, _)| whole(at)).filter(can_stand).map(String::from).collect()
}
