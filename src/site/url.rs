//! Paths within the site, and URLs between them. A path has no leading `/` and is not percent-encoded.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::bytes::find_any;

/// These bytes are percent-encoded. The others need no escaping in HTML or XML either.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b'+');

pub fn encode(path: &str) -> String {
    utf8_percent_encode(path, ENCODED).collect()
}

pub fn decode(url: &str) -> String {
    if url.contains('%') { percent_decode_str(url).decode_utf8_lossy().into_owned() } else { url.to_owned() }
}

/// Returns whether `url` names a scheme or a host.
pub fn is_external(url: &str) -> bool {
    let is_scheme = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    url.starts_with("//") || find_any(url.as_bytes(), *b":").is_some_and(|colon| is_scheme(&url[..colon]))
}

/// The id that `url` leads to. Browsers take an empty one and `top` to the top of any page, and `:~:` starts a text to
/// look for, so none of those must exist.
pub fn anchor(url: &str) -> Option<String> {
    let anchor = decode(url.split_once('#')?.1.split(":~:").next()?);
    (!anchor.is_empty() && anchor != "top").then_some(anchor)
}

/// Returns `path` up to and including its last `/`.
pub fn directory(path: &str) -> &str {
    &path[..path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)]
}

/// Returns the path that `target` leads to from the file `from`, with no final `/`. Returns `None` if it leads above
/// the top of the site.
pub fn join(from: &str, target: &str) -> Option<String> {
    let mut path = String::with_capacity(from.len() + target.len());
    for mut rest in [directory(from), target] {
        while !rest.is_empty() {
            let part = &rest[..find_any(rest.as_bytes(), *b"/").unwrap_or(rest.len())];
            rest = rest.get(part.len() + 1..).unwrap_or_default();
            match part {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path.truncate(directory(&path).len().saturating_sub(1)),
                _ => {
                    path.extend((!path.is_empty()).then_some('/'));
                    path.push_str(part);
                }
            }
        }
    }
    Some(path)
}

/// Returns the URL of the front page as seen from `from`. It ends in `/`.
pub fn root(from: &str) -> String {
    match from.bytes().filter(|&byte| byte == b'/').count() {
        0 => "./".to_owned(),
        depth => "../".repeat(depth),
    }
}

/// Returns the shortest URL that leads from `from` to `to`. Both are encoded already.
pub fn relative(from: &str, to: &str) -> String {
    let mut url = String::with_capacity(to.len() + 16);
    push_relative(from, to, &mut url);
    url
}

pub fn push_relative(from: &str, to: &str, out: &mut String) {
    let (mut shared, mut climbs) = (directory(from), 0);
    while !to.starts_with(shared) {
        (shared, climbs) = (directory(&shared[..shared.len() - 1]), climbs + 1);
        out.push_str("../");
    }
    let shared = shared.len();
    // An empty path would mean the page itself, which is not the directory's page when `from` is a file in that
    // directory.
    if climbs == 0 && (shared == to.len() || to[shared..].starts_with(['#', '?'])) {
        out.push_str("./");
    }
    out.push_str(&to[shared..]);
}

/// Returns the file that a web server answers `path` with.
pub fn file(path: &str) -> String {
    if path.is_empty() || path.ends_with('/') { [path, "index.html"].concat() } else { path.to_owned() }
}

/// Returns the path of `base_url`, with a `/` at each end.
pub fn base_path(base_url: &str) -> String {
    let path = base_url.split_once("//").map_or(base_url, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    match path.trim_matches('/') {
        "" => "/".to_owned(),
        path => format!("/{path}/"),
    }
}

#[cfg(test)]
mod tests {
    use super::{base_path, join, relative};

    #[test]
    fn relative_urls_climb_only_as_far_as_they_must() {
        assert_eq!(relative("a/bc/", "a/bd/"), "../bd/");
        assert_eq!(relative("a/b.html", "a/c.html"), "c.html");
        assert_eq!(relative("a/b/", ""), "../../");
        assert_eq!(relative("a/", "a/"), "./");
    }

    #[test]
    fn a_target_cannot_climb_out_of_the_top() {
        assert_eq!(join("a/b.md", "./../c//d/").as_deref(), Some("c/d"));
        assert_eq!(join("a/b.md", "../../c"), None);
    }

    #[test]
    fn the_base_path_has_a_slash_at_each_end() {
        assert_eq!(["https://a.org", "https://a.org/x/y", "/x/"].map(base_path), ["/", "/x/y/", "/x/"]);
    }
}
