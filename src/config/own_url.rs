//! Tells the URLs of the site's own pages from others.

use std::sync::LazyLock;

use regex::Regex;

/// What follows `base_url` in `url`, if that is a part of this site. Another version or language is built by itself.
pub fn own_path<'u>(base_url: &str, url: &'u str) -> Option<&'u str> {
    static EDITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^(?:latest|stable|dev|v?[0-9][0-9.]*|[a-z]{2}(?:[-_][A-Z]{2})?)(?:$|[/#?])").unwrap()
    });
    let (base, url) = (without_scheme(base_url)?.trim_end_matches('/'), without_scheme(url)?);
    let rest = url.strip_prefix(base).filter(|rest| rest.is_empty() || rest.starts_with(['/', '#', '?']))?;
    Some(rest.trim_start_matches('/')).filter(|path| !EDITION.is_match(path))
}

fn without_scheme(url: &str) -> Option<&str> {
    url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))
}

#[cfg(test)]
mod tests {
    use super::own_path;

    #[test]
    fn only_what_is_below_the_base_is_the_sites_own() {
        let own = |url| own_path("https://a.org/hpc/", url);
        assert_eq!(["http://a.org/hpc/jobs/#x", "https://a.org/hpc"].map(own), [Some("jobs/#x"), Some("")]);
        let others = ["https://a.org/hpc2/", "https://a.org/", "https://a.org/hpc/fi/jobs/", "https://a.org/hpc/v2.1/"];
        assert_eq!(others.map(own), [None; 4]);
    }
}
