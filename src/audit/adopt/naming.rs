//! What the words before a block say about it: the name of its file, or that it is output.

use std::collections::HashMap;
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

pub struct Names<'a> {
    page: &'a Page,
    /// For each word of a command, the last listing that has it.
    last_use: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn of(page: &'a Page) -> Self {
        let mut last_use = HashMap::new();
        for (index, listing) in page.listings.iter().enumerate() {
            let words = listing
                .example
                .calls
                .iter()
                .flat_map(|call| &call.words)
                .map(|word| word.text.trim_start_matches("./"));
            let inputs = listing.example.passages.iter().flat_map(|passage| &passage.line.inputs).map(String::as_str);
            last_use.extend(words.chain(inputs).map(|word| (if word == "make" { "Makefile" } else { word }, index)));
        }
        Self { page, last_use }
    }

    /// A name that a block's title or the words before it give, and that a later command uses.
    pub fn of_file(&self, index: usize) -> Option<&'a str> {
        file_name(self.page, index, |name| self.last_use.get(name).is_some_and(|last| *last > index))
    }
}

fn file_name(page: &Page, index: usize, is_used: impl Fn(&str) -> bool) -> Option<&str> {
    let listing = &page.listings[index];
    let (fence, example) = (&listing.fence, &listing.example);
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
