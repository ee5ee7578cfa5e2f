//! Reads `runbook.toml`, and refuses what is valid TOML but cannot be what was meant.

use super::settings::Settings;
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::markdown::Source;

pub fn settings(source: &Source) -> Result<Settings> {
    let settings: Settings = toml::from_str(&source.text).map_err(|error| explain(source, &error))?;
    let fault =
        [bad_cluster, bad_address, bad_color, bad_source, bad_start].into_iter().find_map(|fault| fault(&settings));
    if let Some((text, error)) = fault.or_else(|| misplaced(source, &settings)) {
        return Err(error.at(place_of(source, text)));
    }
    Ok(settings)
}

/// Returns the first place where `text` stands outside a comment line.
fn place_of(source: &Source, text: &str) -> Place {
    let is_in_comment =
        |start: usize| source.text[..start].rsplit('\n').next().is_some_and(|line| line.starts_with('#'));
    let start = source
        .text
        .match_indices(text)
        .map(|(start, _)| start)
        .find(|start| !is_in_comment(*start))
        .unwrap_or_default();
    source.place(start..start + text.len())
}

/// A mistake in the settings: the text to point at, and the error.
type Fault<'a> = Option<(&'a str, Diagnostic)>;

fn bad_cluster(settings: &Settings) -> Fault<'_> {
    // A cluster's name becomes the name of its record files.
    let is_file_name = |name: &str| {
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    if let Some(name) = settings.cluster.keys().find(|name| !is_file_name(name)) {
        let error = Diagnostic::error(format!("`{name}` cannot be a cluster's name"));
        return Some((name, error.help("use letters, digits, `-`, `_` and `.`")));
    }
    let clusters = settings.cluster_names();
    let primary = settings.primary.as_deref().filter(|primary| !clusters.contains(primary))?;
    let error = Diagnostic::error(format!("`primary` names `{primary}`, which is no cluster"));
    Some(("primary", error.suggest(primary, clusters)))
}

fn bad_address(settings: &Settings) -> Fault<'_> {
    let mut addresses = [&settings.base_url, &settings.repo_url, &settings.edit_url].into_iter().flatten();
    let url = addresses.find(|url| url.starts_with(char::is_alphanumeric) && !url.contains(['@', ':']))?;
    Some((url, Diagnostic::error(format!("`{url}` is no whole address")).help(format!("write `https://{url}`"))))
}

fn bad_color(settings: &Settings) -> Fault<'_> {
    let mut colors = [&settings.primary_color, &settings.accent_color].into_iter().flatten();
    let color = colors.find(|color| !color.is_empty() && color.chars().all(|c| c.is_ascii_hexdigit()))?;
    Some((color, Diagnostic::error(format!("`{color}` is no colour in CSS")).help(format!("write `#{color}`"))))
}

fn bad_source(settings: &Settings) -> Fault<'_> {
    let directory = settings
        .sources
        .iter()
        .skip(1)
        .find(|path| path.starts_with('/') || path.split('/').any(|part| part == ".."))?;
    let error = Diagnostic::error(format!("`{directory}` is served under its name, so it must be in the project"));
    Some((directory, error.help("move the directory, or put it first")))
}

fn bad_start(settings: &Settings) -> Fault<'_> {
    let has_password = |url: &str| {
        url.split('/').nth(2).and_then(|host| host.split_once('@')).is_some_and(|(user, _)| user.contains(':'))
    };
    settings.start.iter().find_map(|start| {
        let (message, help) = match () {
            () if start.is_repository() && has_password(&start.copy) => (
                "readers see the address of `[[start]]`, and this one holds a password",
                "give git a credential helper",
            ),
            () if [".", ".."].contains(&start.name()) || start.copy.is_empty() => {
                ("the `copy` of `[[start]]` has no name", "name the directory that holds the examples")
            }
            () => return None,
        };
        Some(("[[start]]", Diagnostic::error(message).help(help)))
    })
}

/// Finds a setting that was added at the end of the file and so fell into the last table. `[fill]` and `[languages]`
/// accept any name, so nothing else would report it.
fn misplaced<'a>(source: &Source, settings: &'a Settings) -> Fault<'a> {
    let fills =
        settings.cluster.values().map(|cluster| &cluster.fill).chain([&settings.fill]).flat_map(|fill| fill.keys());
    let is_bare = |name: &&String| source.text.lines().any(|line| line.split('=').next().map(str::trim) == Some(name));
    let is_setting = |name: &&String| schemars::schema_for!(Settings).pointer(&format!("/properties/{name}")).is_some();
    let name = fills.chain(settings.languages.keys()).filter(is_bare).find(is_setting)?;
    let error = Diagnostic::error(format!("the setting `{name}` stands in a table, where it has no effect"));
    Some((name, error.help("move it above the first `[table]`; a placeholder of that name goes in quotes")))
}

fn explain(source: &Source, error: &toml::de::Error) -> Diagnostic {
    let (place, message) = (source.place(error.span().unwrap_or_default()), error.message().trim());
    // serde's message looks like this: unknown field `titel`, expected one of `title`, `base_url`
    let mut quoted = message.split('`').skip(1).step_by(2);
    if let Some(name) = quoted.next().filter(|_| message.starts_with("unknown field")) {
        return Diagnostic::error(format!("unknown setting `{name}`")).at(place).suggest(name, quoted);
    }
    let line = source.text.lines().nth(place.line - 1).unwrap_or_default();
    let help = if line.contains('\u{a0}') {
        "this line has a no-break space: type an ordinary one"
    } else if line.contains(['“', '”', '‘', '’']) {
        "this line has typographic quotes: type straight ones"
    } else {
        "the manual's configuration page lists the settings"
    };
    Diagnostic::error(message).at(place).help(help)
}
