//! Reads the `plugins` of `mkdocs.yml`. runbook does the work of a few plugins itself, and warns of all others.

use serde_json::{Map, Value};

use super::file::{File, components};
use super::site::docs_dir;
use crate::config::Settings;
use crate::config::tags::{TagIndex, Tags};
use crate::diagnostic::Result;
use crate::markdown::yaml::Yaml;
use crate::markdown::{Extensions, Macros};
use crate::names::is_in;

/// These plugins get no warning, because runbook's site has their effect anyway or a reader would see no difference.
const NEEDLESS: [&str; 5] = ["search", "section-index", "offline", "privacy", "minify"];

/// The plugins whose work runbook does, with the options that it reads or that no reader would notice.
const OPTIONS: [(&str, &str); 8] = [
    ("autorefs", ""),
    ("awesome-nav", "filename logs"),
    ("awesome-pages", "filename strict"),
    ("exclude", "glob regex"),
    ("include-markdown", ""),
    (
        "macros",
        "module_name modules include_yaml include_dir render_by_default on_error_fail on_undefined verbose \
         j2_block_start_string j2_block_end_string j2_variable_start_string j2_variable_end_string \
         j2_comment_start_string j2_comment_end_string",
    ),
    ("redirects", "redirect_maps"),
    (
        "tags",
        "tags_file tags_extra_files tags_allowed tags_name_property tags_slugify_format listings_map \
         listings_directive shadow_tags",
    ),
];

pub fn apply(yaml: &Yaml, file: &mut File, extensions: &mut Extensions, settings: &mut Settings) -> Result<()> {
    for plugin in components(yaml.get("plugins")) {
        let (name, options) = (plugin.name.trim_start_matches("material/"), plugin.options);
        for (_, known) in OPTIONS.iter().filter(|(plugin, _)| *plugin == name) {
            for (key, option) in options.entries().iter().filter_map(|(key, _)| Some((key, key.text()?))) {
                if option != "enabled" && !is_in(known, option) {
                    file.name(key, &format!("the {name} plugin's option `{option}` is not used"));
                }
            }
        }
        match name {
            "autorefs" => extensions.autorefs = true,
            "include-markdown" => extensions.include_markdown = true,
            "awesome-nav" | "awesome-pages" => {
                let usual = if name == "awesome-nav" { ".nav.yml" } else { ".pages" };
                settings.mkdocs_menu_file = Some(options.text_at("filename").unwrap_or(usual).to_owned());
            }
            "macros" => extensions.macros = macros(yaml, plugin.key, options, file)?,
            "tags" => settings.mkdocs_tags = Some(read_tags(options)),
            "redirects" => {
                for (from, to) in options.get("redirect_maps").into_iter().flat_map(Yaml::entries) {
                    let (Some(from), Some(to)) = (from.text(), to.text()) else {
                        return Err(file.error(from, "this redirect leads nowhere").help("write `old.md: new.md`"));
                    };
                    settings.redirects.entry(from.to_owned()).or_insert_with(|| to.to_owned());
                }
            }
            "exclude" => {
                let globs = options.get("glob").into_iter().flat_map(Yaml::items).filter_map(Yaml::text);
                // The plugin's patterns start at the top, and its `*` crosses directories.
                let pattern =
                    |glob: &str| if glob.starts_with('*') { format!("**/{glob}") } else { format!("/{glob}") };
                settings.exclude.splice(0..0, globs.map(pattern));
                if let Some(expressions) = options.get("regex") {
                    file.name(expressions, "files are not excluded by `regex`: list them under `exclude_docs`");
                }
            }
            name if NEEDLESS.contains(&name) => {}
            name => file.name(plugin.key, &format!("the plugin `{name}` is not run")),
        }
    }
    Ok(())
}

fn macros(yaml: &Yaml, key: &Yaml, options: &Yaml, file: &mut File) -> Result<Option<Macros>> {
    let is_delimiter = |name: &str| name.starts_with("j2_") && name.ends_with("_string");
    if let Some((option, _)) = options.entries().iter().find(|(option, _)| option.text().is_some_and(is_delimiter)) {
        file.name(option, "Jinja with other delimiters is not rendered");
        return Ok(None);
    }
    let module = options.text_at("module_name").unwrap_or("main");
    if file.holds(&format!("{module}.py")) || file.holds(&format!("{module}/__init__.py")) {
        file.name(key, &format!("the Python macros in `{module}` are not run"));
    }
    for pluglet in options.get("modules").into_iter().flat_map(Yaml::items) {
        file.name(pluglet, &format!("the Python macros in `{}` are not run", pluglet.text().unwrap_or_default()));
    }
    let object = |value: Value| if let Value::Object(map) = value { map } else { Map::new() };
    let mut variables = yaml.get("extra").map(Yaml::to_json).map(object).unwrap_or_default();
    variables.insert("extra".to_owned(), variables.clone().into());
    let shown = object(yaml.to_json())
        .into_iter()
        .filter(|(name, _)| !matches!(&**name, "nav" | "plugins" | "markdown_extensions"));
    variables.insert("config".to_owned(), shown.collect());
    for item in options.get("include_yaml").into_iter().flat_map(Yaml::items) {
        let (name, path) = item.entries().first().map_or((None, item), |(name, path)| (name.text(), path));
        match (name, path.text().filter(|path| file.holds(path))) {
            (Some(name), Some(path)) => drop(variables.insert(name.to_owned(), file.load(path)?.to_json())),
            (None, Some(path)) => variables.extend(object(file.load(path)?.to_json())),
            (_, None) => file.lacks(path, &format!("the project has no file {}", path.text().unwrap_or_default())),
        }
    }
    let directory = options.text_at("include_dir").filter(|directory| !directory.is_empty()).unwrap_or(docs_dir(yaml));
    Ok(Some(Macros {
        directory: directory.into(),
        variables,
        by_default: options.flag_at("render_by_default") != Some(false),
    }))
}

/// Reads the options of Material for MkDocs' `tags` plugin.
fn read_tags(options: &Yaml) -> Tags {
    let text = |name, default: &str| options.text_at(name).unwrap_or(default).to_owned();
    let entries = |name| options.get(name).into_iter().flat_map(Yaml::entries);
    let of_all_tags = options.text_at("tags_file").map(|location| (location.to_owned(), TagIndex::default()));
    let of_some_tags = entries("tags_extra_files").filter_map(|(location, tags)| {
        Some((location.text()?.to_owned(), TagIndex { include: tags.texts(), ..TagIndex::default() }))
    });
    Tags {
        property: text("tags_name_property", "tags"),
        directive: text("listings_directive", "material/tags"),
        id_format: text("tags_slugify_format", "tag:{slug}"),
        allowed: options.texts_at("tags_allowed"),
        hidden: options.texts_at("shadow_tags"),
        named: entries("listings_map")
            .filter_map(|(name, options)| Some((name.text()?.to_owned(), TagIndex::of(options))))
            .collect(),
        files: of_all_tags.into_iter().chain(of_some_tags).collect(),
    }
}
