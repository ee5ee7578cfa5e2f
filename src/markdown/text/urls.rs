//! Makes links of bare URLs and mail addresses.

use std::ops::Range;

use super::rewrite::{Replacement, Scope, is_word, rewrite, wrapped};
use crate::bytes::find_any;
use crate::markdown::node::{Element, Kind, Node};

pub fn link(nodes: &mut Vec<Node>) {
    rewrite(nodes, Scope::OutsideLinks, find);
}

fn find(text: &str, from: usize) -> Option<Replacement> {
    let rest = &text[from..];
    // Most text has none of the signs that a URL or an address needs, or only a full stop at its end.
    find_any(rest.strip_suffix('.').unwrap_or(rest).as_bytes(), *b":.@")?;
    memchr::memchr3_iter(b':', b'.', b'@', rest.as_bytes()).find_map(|sign| {
        let (range, scheme) = match rest.as_bytes()[sign] {
            b':' if rest[sign..].starts_with("://") => (url(rest, sign, &["https", "http", "ftp"], 3)?, ""),
            b'.' => (url(rest, sign, &["www"], 1)?, "http://"),
            b'@' => (address(rest, sign)?, "mailto:"),
            _ => return None,
        };
        let typed = &rest[range.clone()];
        let link = Element::new(Kind::Link(format!("{scheme}{typed}").into()), 0);
        Some((from + range.start..from + range.end, wrapped(link, typed)))
    })
}

/// Returns the URL in which one of `heads` is followed by a sign of `length` bytes at the index `sign`.
fn url(text: &str, sign: usize, heads: &[&str], length: usize) -> Option<Range<usize>> {
    let before = heads.iter().find_map(|head| text[..sign].strip_suffix(head))?;
    if before.ends_with(|c| is_word(c) || "/.@".contains(c))
        || !text[sign + length..].starts_with(char::is_alphanumeric)
    {
        return None;
    }
    let mut url = text[before.len()..].split(|c: char| c.is_whitespace() || "<>\"".contains(c)).next()?;
    let mut unopened = url.matches(')').count().saturating_sub(url.matches('(').count());
    loop {
        url = url.trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*', '_', '~', ']']);
        match url.strip_suffix(')').filter(|_| unopened > 0) {
            Some(shorter) => (url, unopened) = (shorter, unopened - 1),
            None => return Some(before.len()..before.len() + url.len()),
        }
    }
}

fn address(text: &str, sign: usize) -> Option<Range<usize>> {
    let start = text[..sign].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || ".+-_".contains(c)).len();
    let after = text[sign + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ".-".contains(c));
    let domain = text[sign + 1..text.len() - after.len()].trim_end_matches('.');
    let (_, ending) = domain.rsplit_once('.')?;
    // `user@host:path` is an argument of scp, and `gcc@12.3` is one of Spack. Neither is a mail address.
    let is_remote = after.strip_prefix(':').is_some_and(|path| path.starts_with(|c: char| !c.is_whitespace()));
    let is_address = start < sign && ending.len() > 1 && ending.chars().all(char::is_alphabetic) && !is_remote;
    is_address.then_some(start..sign + 1 + domain.len())
}
