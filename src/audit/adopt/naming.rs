//! What the words before a block say about it: the name of its file, or that it is output.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::page::Page;
use crate::example::is_plain_language;

static FILE_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[`"*]((?:[\w-][\w.-]*)?\w\.[A-Za-z]\w*|Makefile)[`"*]"#).unwrap());
static ANNOUNCES_OUTPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(outputs?|prints?|you (will|should) (see|get)|results?|gives|returns)\b").unwrap()
});

pub fn announces_output(lead: &str) -> bool {
    ANNOUNCES_OUTPUT.is_match(lead)
}

/// A name that the block's title or the words before it give, and that a later command uses.
pub fn file_name(page: &Page, index: usize) -> Option<&str> {
    let listing = &page.listings[index];
    let (fence, example) = (&listing.fence, &listing.example);
    let later =
        || page.listings[index + 1..].iter().flat_map(|later| &later.example.calls).flat_map(|call| &call.words);
    let is_used = |name: &str| {
        later().any(|word| word.text.trim_start_matches("./") == name || name == "Makefile" && word.text == "make")
    };
    if let Some(title) = fence.title.as_deref().filter(|title| !title.contains(['/', ' ', '<']) && is_used(title)) {
        return Some(title);
    }
    let is_commands = example.is_shell() && example.headers.is_empty() && !fence.text().starts_with("#!");
    let lead = Some(page.lead(fence)).filter(|_| !is_commands)?;
    if is_plain_language(&fence.language) && example.headers.is_empty() && announces_output(lead) {
        return None;
    }
    // A script's introduction often names the program that it runs.
    let is_run_by_it = |name: &str| !example.calls.is_empty() && fence.text().contains(name);
    let names: Vec<&str> = FILE_NAME.captures_iter(lead).filter_map(|found| Some(found.get(1)?.as_str())).collect();
    names.into_iter().rev().find(|name| is_used(name) && !is_run_by_it(name))
}
