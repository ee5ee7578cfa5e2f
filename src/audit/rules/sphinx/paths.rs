//! Links that give a path: MyST's, which Sphinx resolves, and URLs, which it copies without a look.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::files;
use super::index::name_of;
use super::names::{normal, similar};
use super::place::{Place, is_path, join};
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::links::urls;
use crate::config::{is_page, own_path};
use crate::diagnostic::{Diagnostic, Severity};
use crate::names::is_in;
use crate::page::{Format, MOST_WARNINGS};

pub fn broken(place: &Place) -> Vec<Finding> {
    static IN_MYST: LazyLock<Regex> = LazyLock::new(|| {
        let inline = r#"(?:(?<image>!)\[[^\[\]]*)?\]\( *(?:<(?<long>[^<>\r\n]+)>|(?<to>[^\s()<>]+))(?: +["'][^\r\n]*?["'])? *\)"#;
        Regex::new(&format!(r"(?mR){inline}|^ {{0,3}}\[[^\^\]][^\]]*\]: +(?<defined>[^\s<>]+) *$")).unwrap()
    });
    static AS_URL: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"<([^<>`\s]*[^<>`\s_])>`_",
            r"(?mR)^ *\.\. +_[^:\r\n]+: +([^\s`]*[^\s`_]) *$",
            r#"<a [^<>]*href="([^"]+)""#,
        ];
        Regex::new(&forms.join("|")).unwrap()
    });
    let Place { page, text, .. } = place;
    let in_myst = IN_MYST.captures_iter(if page.format == Format::Myst { text } else { "" }).filter_map(|groups| {
        let to = ["to", "long", "defined"].iter().find_map(|name| groups.name(name))?;
        // The class `external` has MyST copy the target as a URL.
        let attributes =
            text[groups.get_match().end()..].strip_prefix('{').and_then(|rest| rest.split(['}', '\n']).next());
        let is_external = attributes.is_some_and(|attributes| is_in(attributes, ".external"));
        match groups.name("image") {
            _ if !text.is_prose(to.start()) => None,
            Some(_) => files::file(place, &to.range(), to.as_str()),
            None if is_external || place.index.settings.copies_links => relative_url(place, &to.range()),
            None => myst_link(place, &to.range()),
        }
    });
    let as_url = AS_URL
        .captures_iter(text)
        .filter_map(|groups| relative_url(place, &groups.iter().skip(1).flatten().next()?.range()));
    let own = urls(text, page.format).into_iter().filter_map(|url| {
        let path = own_path(place.index.base_url()?, &url.address)?;
        let route = percent_decode_str(path.split('?').next()?).decode_utf8_lossy();
        let mut finding = served(place, &url.span, &[join("", &route)], url.fragment.as_deref().unwrap_or_default())?;
        // The web server may have a redirect of its own.
        finding.diagnostic.severity = Severity::Warning;
        Some(finding)
    });
    in_myst.chain(as_url).chain(own).take(MOST_WARNINGS).collect()
}

/// The path and the anchor of a link within the site.
fn parts(written: &str) -> Option<(String, &str)> {
    let (path, anchor) = written.split_once('#').unwrap_or((written, ""));
    let path = percent_decode_str(path.split('?').next()?).decode_utf8_lossy().into_owned();
    (path.is_empty() || is_path(&path)).then_some((path, anchor))
}

fn myst_link(place: &Place, span: &Range<usize>) -> Option<Finding> {
    let (index, written) = (place.index, &place.text[span.clone()]);
    let (path, anchor) = parts(written)?;
    let is_label = |name: &str| index.labels.contains(&normal(name));
    if path.is_empty() {
        let may_be_elsewhere = is_label(anchor) || index.settings.knows_other_sites && anchor.contains('.');
        return if may_be_elsewhere { None } else { in_page(place, span, place.here, anchor, true) };
    }
    let paths = place.resolved(&path, span.start);
    let mut names = paths.iter().flat_map(|path| [path.as_str(), if is_page(path) { name_of(path) } else { path }]);
    if let Some(name) = names.find(|name| index.may_have_page(name)) {
        return in_page(place, span, name, anchor, true);
    }
    // A bare word may be any name that Sphinx knows, also one of another site.
    let may_be_elsewhere = index.settings.knows_other_sites && !path.contains('/') && !is_page(&path);
    if may_be_elsewhere || is_label(&path) || paths.iter().any(|path| index.may_have_file(path)) {
        return None;
    }
    let mut finding = place.no_page(span, written, name_of(&paths[0]));
    if path.ends_with(".html") && index.may_have_page(name_of(&paths[0])) {
        finding.diagnostic.help = Some("MyST wants the page's source: write its ending in place of `.html`".to_owned());
    }
    Some(finding)
}

fn relative_url(place: &Place, span: &Range<usize>) -> Option<Finding> {
    // What else the host serves is unknown.
    let (path, anchor) = parts(&place.text[span.clone()]).filter(|(path, _)| !path.starts_with('/'))?;
    if path.is_empty() {
        return in_page(place, span, place.here, anchor, false);
    }
    // The builder `dirhtml` serves a page as a directory.
    let routes = [join(place.here, &path), join(&format!("{}/", place.here), &path)];
    served(place, span, &routes, anchor).filter(|_| !routes[0].starts_with(".."))
}

/// Reports a link if the built site has none of these `routes`.
fn served(place: &Place, span: &Range<usize>, routes: &[String], anchor: &str) -> Option<Finding> {
    let (index, written) = (place.index, &place.text[span.clone()]);
    let names = |route: &String| {
        let name = route.strip_suffix(".html").unwrap_or(route);
        [name.to_owned(), join("", &format!("{name}/index")), name.trim_end_matches("/index").to_owned()]
    };
    if let Some(name) = routes.iter().flat_map(names).find(|name| index.may_have_page(name)) {
        return in_page(place, span, &name, anchor, false);
    }
    if routes.iter().any(|route| index.may_serve(route)) {
        return None;
    }
    let mut finding = place.no_page(span, written, name_of(&routes[0]));
    let role = match &routes[0] {
        _ if index.labels.contains(&normal(written)) => "ref",
        route if !index.may_have_file(route) => return Some(finding),
        route if is_page(route) => "doc",
        _ => "download",
    };
    finding.diagnostic.help = Some(format!("Sphinx copies this target as a URL; use the role `{role}`"));
    Some(finding)
}

fn in_page(place: &Place, span: &Range<usize>, name: &str, anchor: &str, is_myst: bool) -> Option<Finding> {
    let anchor = percent_decode_str(anchor.split(":~:").next()?).decode_utf8_lossy();
    // Sphinx numbers what has no name of its own, and gives each kind of object a prefix.
    let kind = anchor.split(|c: char| c == '-' || c.is_ascii_digit()).next().filter(|kind| kind.len() < anchor.len());
    let is_made = kind.is_some_and(|kind| is_in("id index term module cmdoption envvar equation footnote", kind));
    if anchor.is_empty() || anchor == "top" || is_made || place.index.settings.generates_pages && anchor.contains('.') {
        return None;
    }
    let names = place.index.documents.get(name).filter(|names| !names.has_unknown_ids)?;
    // MyST numbers the second heading of the same name.
    let unnumbered = anchor.rsplit_once('-').filter(|(_, number)| number.parse::<u8>().is_ok());
    let is_meant = |slug: String| slug == anchor || unnumbered.is_some_and(|(first, _)| slug == first);
    if names.anchors().contains(&*anchor) || is_myst && names.slugs().any(is_meant) {
        return None;
    }
    let help = match similar(&anchor.to_lowercase(), names.anchors()) {
        Some(meant) => format!("did you mean `#{meant}`?"),
        None => "link to one of that page's headings".to_owned(),
    };
    let warning = Diagnostic::warning(format!("the page `{name}` has no anchor `#{anchor}`")).help(help);
    Some(place.page.finding(Code::BrokenAnchor, span, warning))
}
