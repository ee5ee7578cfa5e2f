//! Keeps `content/architecture.md` true when files move.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;

use crate::layers::MAY_USE;

const TOP: &str = env!("CARGO_MANIFEST_DIR");

fn page() -> String {
    std::fs::read_to_string(Path::new(TOP).join("content/architecture.md")).unwrap()
}

#[test]
fn every_path_that_the_page_names_exists() {
    let (page, code) = (page(), Regex::new("`([^`\n]+)`").unwrap());
    let words = code.captures_iter(&page).flat_map(|span| span.get(1).unwrap().as_str().split([' ', '(']));
    // Capital letters mark a placeholder, as in `GUIDE/CLUSTER.json`.
    let is_path = |word: &&str| (word.contains('/') || word.ends_with(".rs")) && !word.contains(char::is_uppercase);
    let paths: Vec<&str> = words.filter(is_path).collect();
    assert!(paths.contains(&"src/guide/hash.rs"), "{paths:?}");
    let missing: Vec<_> = paths.iter().filter(|path| !Path::new(TOP).join(path).exists()).collect();
    assert!(missing.is_empty(), "content/architecture.md names paths that do not exist: {missing:?}");
}

#[test]
fn the_table_has_every_directory_and_what_it_may_use() {
    let page = page();
    let entries = std::fs::read_dir(Path::new(TOP).join("src")).unwrap().map(Result::unwrap);
    for entry in entries.filter(|entry| entry.path().is_dir()) {
        let name = entry.file_name().into_string().unwrap();
        let row = page.lines().find(|line| line.starts_with(&format!("| `src/{name}/` |")));
        let cell = row.unwrap_or_else(|| panic!("the table lacks src/{name}/")).rsplit('|').nth(1).unwrap();
        let shown: BTreeSet<&str> = cell.split([',', ' ']).filter(|word| !word.is_empty()).collect();
        let allowed =
            MAY_USE.iter().find(|(directory, _)| *directory == name).map_or(&["All"][..], |(_, allowed)| allowed);
        // Every directory may use `scheduler`, so the table does not repeat it.
        assert_eq!(shown, allowed.iter().copied().filter(|used| *used != "scheduler").collect(), "src/{name}/");
    }
}
