//! The status page as a small site of its own, with the styles and scripts that it needs.

use super::pages::HostedPage;
use crate::config::Config;
use crate::diagnostic::Result;
use crate::health::Audited;
use crate::render::escaped;
use crate::site::evidence::status::{KnownTracks, Status, StatusFile};
use crate::site::output::Output;
use crate::site::page::title_of_name;
use crate::site::theme::Theme;
use crate::site::url;

const STYLES: [&str; 6] = ["base", "prose", "boxes", "code", "evidence", "status"];
/// The last is only for the overview.
const SCRIPTS: [&str; 4] = ["base", "scheme", "evidence", "status"];

/// `route` is where the site serves the directory of `output`.
pub fn write(
    config: &Config,
    title: Option<&str>,
    audits: &Audited,
    pages: &[HostedPage],
    route: &str,
    output: &Output,
) -> Result<()> {
    let of_root = || title_of_name(&config.root.file_name().unwrap_or_default().to_string_lossy());
    let stated = config.settings.title.as_deref().or(title).map(str::to_owned);
    let site = stated.or_else(|| config.title_of_builder()).unwrap_or_else(of_root);
    let styles = STYLES.map(|name| format!("assets/css/{name}.css"));
    let scripts = SCRIPTS.map(|name| format!("assets/js/{name}.js"));
    let theme = Theme::load(&config.root, config.settings.theme.as_deref().unwrap_or("default"))?;
    let is_used = |name: &str| name == "assets/icon.svg" || styles.iter().chain(&scripts).any(|used| used == name);
    theme.assets().filter(|(name, _)| is_used(name)).try_for_each(|(name, content)| output.write(name, content))?;
    output.write("assets/js/scheme.js", include_bytes!("scheme.js"))?;
    let (overview, pages) = (format!("{route}index.html"), pages.iter().map(|hosted| &hosted.page));
    Status::new(config, &site, audits, pages, &overview).write(&KnownTracks::new(), |file| match file {
        StatusFile::Feed { route: path, xml } => output.write(&path[route.len()..], xml.as_bytes()),
        StatusFile::Page { route: path, title, article, is_overview } => {
            let path = &path[route.len()..];
            let (top, title, site) = (url::root(path), escaped(&title), escaped(&site));
            let styles = styles.iter().map(|name| format!("<link rel=\"stylesheet\" href=\"{top}{name}\">\n"));
            let scripts = scripts[..SCRIPTS.len() - usize::from(!is_overview)].iter();
            let head: String =
                styles.chain(scripts.map(|name| format!("<script defer src=\"{top}{name}\"></script>\n"))).collect();
            let html = format!(
                "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
                 <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
                 <title>{title} · {site}</title>\n<link rel=\"icon\" href=\"{top}assets/icon.svg\">\n{head}</head>\n\
                 <body style=\"max-width: 75rem; margin: auto; padding: 1rem\">\n\
                 <nav aria-label=\"Site\"><a href=\"{top}../\">← {site}</a></nav>\n\
                 <main><article>{article}</article></main>\n</body>\n</html>\n"
            );
            output.write(path, html.as_bytes())
        }
    })
}
