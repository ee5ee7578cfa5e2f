//! The entries of a software list's feed: one for each reading of a cluster that found versions added or removed.

use std::cmp::Reverse;

use super::atom::Entry;
use super::markup::{count, on_cluster};
use crate::render::escaped;
use crate::software::{Change, Stock, full_name};

/// With more modules, a title only counts them.
const MOST_IN_TITLE: usize = 3;

/// The newest comes first. `is_listed` is given the name of a package.
pub fn entries<'s>(stocks: impl Iterator<Item = &'s Stock>, is_listed: impl Fn(&Stock, &String) -> bool) -> Vec<Entry> {
    let mut entries = Vec::new();
    for stock in stocks {
        let changes = Vec::from_iter(stock.changes.iter().filter(|change| is_listed(stock, &change.package)));
        entries.extend(changes.chunk_by(|one, next| one.time == next.time).map(|same| entry(&stock.cluster, same)));
    }
    entries.reverse();
    entries.sort_by_key(|entry| Reverse(entry.time));
    entries
}

/// There is at least one change, and all have the same time.
fn entry(cluster: &str, changes: &[&Change]) -> Entry {
    let modules = |versions: fn(&Change) -> &[String]| {
        let named = changes.iter().map(|change| versions(change).iter().map(|name| full_name(&change.package, name)));
        Vec::from_iter(named.flatten())
    };
    let (mut title, mut html) = (Vec::new(), String::new());
    for (verb, modules) in [("added", modules(|change| &change.added)), ("removed", modules(|change| &change.removed))]
    {
        if !modules.is_empty() {
            let named = if modules.len() > MOST_IN_TITLE { count(modules.len(), "module") } else { modules.join(", ") };
            title.push(format!("{verb} {named}"));
            let items = modules.iter().map(|module| format!("<li><code>{}</code></li>", escaped(module)));
            html += &format!("<p>{} {verb}:</p><ul>{}</ul>", count(modules.len(), "module"), String::from_iter(items));
        }
    }
    let time = changes[0].time;
    let title = format!("On {cluster}: {}", title.join("; "));
    Entry { identity: format!("{cluster} {time}"), title, time, query: on_cluster(cluster, None), html }
}
