//! Reads the site's name, address, navigation and appearance from `mkdocs.yml`.

use super::file::File;
use super::palette;
use crate::config::{NavEntry, NavTarget, Settings};
use crate::diagnostic::Result;
use crate::markdown::yaml::{Value, Yaml};
use crate::names::is_in;

/// These settings get no warning. Either runbook reads them, or they change nothing that a reader sees.
const KNOWN: &str = "INHERIT site_name site_url site_description site_author repo_url repo_name edit_uri copyright nav \
    docs_dir use_directory_urls exclude_docs draft_docs not_in_nav extra extra_css extra_javascript theme plugins hooks \
    markdown_extensions validation watch strict dev_addr remote_branch remote_name";

/// Material's own templates read these keys of `extra`. runbook's theme does not.
const THEME_EXTRAS: [&str; 5] = ["alternate", "analytics", "consent", "social", "version"];

pub fn docs_dir(yaml: &Yaml) -> &str {
    yaml.text_at("docs_dir").unwrap_or("docs")
}

pub fn apply(yaml: &Yaml, file: &mut File, settings: &mut Settings) -> Result<()> {
    if settings.sources.is_empty() {
        if file.root.join(docs_dir(yaml)).is_dir() {
            settings.sources.push(docs_dir(yaml).to_owned());
        } else if let Some(stated) = yaml.get("docs_dir") {
            return Err(file
                .error(stated, "`docs_dir` names no directory")
                .help("give it from the directory of this file"));
        }
    }
    let theme = yaml.get("theme");
    let of_theme = |name| theme?.text_at(name);
    let edit_url = edit_url(yaml);
    let (primary, accent) = palette::colors(theme.and_then(|theme| theme.get("palette")));
    for (setting, value) in [
        (&mut settings.title, yaml.text_at("site_name")),
        (&mut settings.base_url, yaml.text_at("site_url")),
        (&mut settings.description, yaml.text_at("site_description")),
        (&mut settings.copyright, yaml.text_at("copyright")),
        (&mut settings.repo_url, yaml.text_at("repo_url")),
        (&mut settings.edit_url, edit_url.as_deref()),
        (&mut settings.language, of_theme("language").or(of_theme("locale"))),
        (&mut settings.logo, of_theme("logo")),
        (&mut settings.favicon, of_theme("favicon")),
        (&mut settings.mkdocs_overrides, of_theme("custom_dir")),
        (&mut settings.primary_color, primary),
        (&mut settings.accent_color, accent),
    ] {
        *setting = setting.take().or(value.map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned));
    }
    settings.directory_urls = settings.directory_urls.or(yaml.flag_at("use_directory_urls"));
    if let Some(nav) = yaml.get("nav").filter(|_| settings.nav.is_empty()) {
        let untitled = |item| file.error(item, "this part of `nav` has no title").help("write `- Title:` above it");
        settings.nav = nav_entries(nav).map_err(untitled)?;
    }
    // The last matching pattern wins, so the patterns of runbook.toml must stay at the end.
    let patterns = ["exclude_docs", "draft_docs"].into_iter().filter_map(|name| yaml.get(name)).flat_map(Yaml::items);
    let patterns = patterns.filter_map(Yaml::text).flat_map(str::lines);
    let patterns = patterns.map(|line| line.split(" #").next().unwrap_or(line).trim()).filter(|line| !line.is_empty());
    settings.exclude.splice(0..0, ["/templates/"].into_iter().chain(patterns).map(str::to_owned));
    for (setting, name) in
        [(&mut settings.extra_css, "extra_css"), (&mut settings.extra_javascript, "extra_javascript")]
    {
        if setting.is_empty() {
            *setting = local_files(yaml.get(name).map_or(&[], Yaml::items), file);
        }
    }
    name_the_rest(yaml, file);
    Ok(())
}

fn edit_url(yaml: &Yaml) -> Option<String> {
    let repository = yaml.text_at("repo_url").unwrap_or_default().trim_end_matches('/');
    let is_on = |host: &str| repository.split('/').nth(2) == Some(host);
    let path = match yaml.get("edit_uri") {
        Some(stated) => stated.text().filter(|path| !path.is_empty())?.trim_end_matches('/'),
        None if is_on("github.com") || is_on("gitlab.com") => "edit/master/docs",
        None if is_on("bitbucket.org") => "src/default/docs",
        None => return None,
    };
    if path.contains("://") {
        return Some(format!("{path}/"));
    }
    let separator = if path.starts_with(['?', '#']) { "" } else { "/" };
    (!repository.is_empty()).then(|| format!("{repository}{separator}{}/", path.trim_start_matches('/')))
}

/// The error is a list that has no title.
pub fn nav_entries(nav: &Yaml) -> Result<Vec<NavEntry>, &Yaml> {
    let mut found = Vec::new();
    for item in nav.items() {
        if let Value::List(_) = item.value {
            return Err(item);
        }
        // `awesome-nav` has this form for a pattern with options.
        let item = item.get("glob").filter(|glob| glob.text().is_some_and(|glob| glob.contains('*'))).unwrap_or(item);
        found.extend(item.text().map(|path| NavEntry { title: None, target: NavTarget::Path(path.to_owned()) }));
        for (title, target) in item.entries() {
            let target = match target.text() {
                Some(path) => NavTarget::Path(path.to_owned()),
                None => NavTarget::Section(nav_entries(target)?),
            };
            found.push(NavEntry { title: title.text().map(str::to_owned), target });
        }
    }
    Ok(found)
}

fn local_files(items: &[Yaml], file: &mut File) -> Vec<String> {
    let mut paths = Vec::new();
    for (item, path) in items.iter().filter_map(|item| Some((item, item.text().or(item.text_at("path"))?))) {
        if path.contains("://") || path.starts_with("//") {
            file.name(item, &format!("{path} is not loaded: the site takes nothing from another host"));
        } else {
            paths.push(path.to_owned());
        }
    }
    paths
}

fn name_the_rest(yaml: &Yaml, file: &mut File) {
    for (key, _) in yaml.entries() {
        match key.text() {
            Some("site_dir") => file.name(key, "`site_dir` is not used: `build` writes to public/, or to `--out`"),
            Some(name) if !is_in(KNOWN, name) => {
                file.name(key, &format!("the setting `{name}` is not carried over"));
            }
            _ => {}
        }
    }
    for hook in yaml.get("hooks").into_iter().flat_map(Yaml::items) {
        file.name(hook, &format!("the Python hook {} is not run", hook.text().unwrap_or_default()));
    }
    for (key, _) in yaml.get("extra").into_iter().flat_map(Yaml::entries) {
        if let Some(name) = key.text().filter(|name| THEME_EXTRAS.contains(name)) {
            file.name(key, &format!("Material's `extra.{name}` is not carried over"));
        }
    }
    for (key, value) in yaml.get("theme").into_iter().flat_map(Yaml::entries) {
        match (key.text(), value.text()) {
            (Some("custom_dir"), Some(directory)) => {
                file.name(
                    value,
                    &format!("the templates in {directory} are not used: runbook's go in themes/default/"),
                );
            }
            (Some("font"), None) => {
                file.name(key, "the theme's fonts are not loaded: the site takes nothing from another host")
            }
            _ => {}
        }
    }
}
