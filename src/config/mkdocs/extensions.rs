//! Turns the `markdown_extensions` of `mkdocs.yml` into the settings of the Markdown parser.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::file::{Component, File, components};
use super::site::docs_dir;
use crate::markdown::yaml::Yaml;
use crate::markdown::{BoxType, Extensions, Slug, Snippets};
use crate::names::is_in;

/// runbook reads the syntax of these extensions even if `mkdocs.yml` does not list them.
const ALWAYS_ON: &str = "admonition codehilite fenced_code footnotes meta tables pymdownx.betterem pymdownx.details \
    pymdownx.highlight pymdownx.tasklist pymdownx.blocks.caption \
    pymdownx.blocks.definition pymdownx.blocks.html";

/// Each row has an extension, one of its options, the signs that the option enables, and the HTML element they make.
const PAIRS: [(&str, &str, &str, &str); 5] = [
    ("pymdownx.caret", "insert", "^^", "ins"),
    ("pymdownx.caret", "superscript", "^", "sup"),
    ("pymdownx.mark", "mark", "==", "mark"),
    ("pymdownx.tilde", "delete", "~~", "del"),
    ("pymdownx.tilde", "subscript", "~", "sub"),
];

/// Each row has an extension, one of its options, and the replacements that the option enables: a text, then its
/// symbol.
const SYMBOLS: [(&str, &str, &str); 10] = [
    ("smarty", "smart_dashes", "--- — -- –"),
    ("smarty", "smart_ellipses", "... …"),
    ("pymdownx.smartsymbols", "trademark", "(tm) ™"),
    ("pymdownx.smartsymbols", "copyright", "(c) ©"),
    ("pymdownx.smartsymbols", "registered", "(r) ®"),
    ("pymdownx.smartsymbols", "care_of", "c/o ℅"),
    ("pymdownx.smartsymbols", "plusminus", "+/- ±"),
    ("pymdownx.smartsymbols", "notequal", "=/= ≠"),
    ("pymdownx.smartsymbols", "arrows", "<--> ↔ --> → <-- ←"),
    (
        "pymdownx.smartsymbols",
        "fractions",
        "1/2 ½ 1/3 ⅓ 2/3 ⅔ 1/4 ¼ 3/4 ¾ 1/5 ⅕ 2/5 ⅖ 3/5 ⅗ 4/5 ⅘ 1/6 ⅙ 5/6 ⅚ 1/8 ⅛ 3/8 ⅜ 5/8 ⅝ 7/8 ⅞",
    ),
];

pub fn read(yaml: &Yaml, file: &mut File) -> Extensions {
    let mut extensions =
        Extensions { root: file.root.clone(), docs_dir: docs_dir(yaml).into(), ..Extensions::default() };
    let features = yaml.get("theme").and_then(|theme| theme.get("features")).map_or(&[][..], Yaml::items);
    extensions.annotations = features.iter().any(|feature| feature.text() == Some("content.code.annotate"));
    // Python-Markdown closes `**Note:**text`, which CommonMark leaves as it is.
    extensions.text.pairs.push(("**", "strong"));
    for component in components(yaml.get("markdown_extensions")) {
        let name = component.name.trim_start_matches("markdown.extensions.");
        let is_punctuation = add_punctuation(name, component.options, &mut extensions);
        if !switch_on(name, &component, file, &mut extensions) && !is_punctuation {
            file.name(component.key, &format!("the Markdown extension `{name}` is not carried over"));
        }
    }
    extensions.text.pairs.sort_by_key(|(signs, _)| std::cmp::Reverse(signs.len()));
    extensions.text.symbols.sort_by_key(|(typed, _)| std::cmp::Reverse(typed.len()));
    extensions
}

/// Enables `name` and returns true if it is one of the extensions in `PAIRS` or `SYMBOLS`.
fn add_punctuation(name: &str, options: &Yaml, extensions: &mut Extensions) -> bool {
    let is_on = |extension: &str, option: &str| extension == name && options.flag_at(option) != Some(false);
    for (_, _, signs, element) in PAIRS.iter().filter(|(extension, option, ..)| is_on(extension, option)) {
        extensions.text.pairs.push((signs, element));
    }
    for (_, _, table) in SYMBOLS.iter().filter(|(extension, option, _)| is_on(extension, option)) {
        extensions.text.symbols.extend(table.split(' ').step_by(2).zip(table.split(' ').skip(1).step_by(2)));
    }
    PAIRS.iter().any(|(extension, ..)| *extension == name) || SYMBOLS.iter().any(|(extension, ..)| *extension == name)
}

/// Enables the extension `name`. Returns false if runbook does not know it.
fn switch_on(name: &str, component: &Component, file: &mut File, extensions: &mut Extensions) -> bool {
    let options = component.options;
    match name {
        "extra" | "pymdownx.extra" => {
            extensions.nested_fences |= name != "extra";
            for part in ["abbr", "attr_list", "def_list", "md_in_html"] {
                switch_on(part, component, file, extensions);
            }
        }
        "abbr" => extensions.abbreviations = true,
        "attr_list" => extensions.text.attribute_lists = true,
        "def_list" => extensions.definition_lists = true,
        "md_in_html" => extensions.markdown_in_html = true,
        "nl2br" => extensions.line_breaks = true,
        "sane_lists" => extensions.sane_lists = true,
        "mdx_truly_sane_lists" => {
            let indent = options.text_at("nested_indent").and_then(|indent| indent.parse().ok()).unwrap_or(2_usize);
            (extensions.sane_lists, extensions.list_indent) = (true, Some(indent.clamp(1, 4)));
        }
        "smarty" => extensions.text.smart_quotes = options.flag_at("smart_quotes") != Some(false),
        "toc" => extensions.slug = slug(options, file),
        "pymdownx.arithmatex" | "mdx_math" => extensions.math = true,
        "pymdownx.blocks.admonition" => add_box_types(options, "!!!", extensions),
        "pymdownx.blocks.details" => add_box_types(options, "???", extensions),
        "pymdownx.emoji" => (extensions.text.shortcodes, extensions.text.icons) = (true, own_icons(options, file)),
        "pymdownx.escapeall" => extensions.escape_all = true,
        "pymdownx.inlinehilite" => extensions.inline_highlight = true,
        "pymdownx.keys" => extensions.text.keys = true,
        "pymdownx.magiclink" => extensions.text.bare_urls = true,
        "pymdownx.smartsymbols" => extensions.text.ordinals = options.flag_at("ordinal_numbers") != Some(false),
        "pymdownx.snippets" => extensions.snippets = Some(snippets(options)),
        "pymdownx.tabbed" | "pymdownx.blocks.tab" => {
            if options.get("slugify").is_some() {
                extensions.tab_slug = Some(slug(options, file));
                extensions.tabs_under_headings = options.flag_at("combine_header_slug") == Some(true);
            }
        }
        "pymdownx.superfences" => {
            extensions.nested_fences = true;
            let fences =
                options.get("custom_fences").into_iter().flat_map(Yaml::items).filter_map(|fence| fence.get("name"));
            for fence in fences.filter(|fence| !matches!(fence.text(), Some("mermaid" | "math"))) {
                file.name(fence, &format!("the custom fence `{}` is shown as code", fence.text().unwrap_or_default()));
            }
        }
        name => return is_in(ALWAYS_ON, name),
    }
    true
}

/// A type is a name, or a map of `name`, `class` and `title`.
fn add_box_types(options: &Yaml, sign: &'static str, extensions: &mut Extensions) {
    for stated in options.get("types").into_iter().flat_map(Yaml::items) {
        let Some(name) = stated.text().or(stated.text_at("name")) else { continue };
        let class = stated.text_at("class").unwrap_or(name).to_owned();
        let title = stated.text_at("title").map(str::to_owned);
        extensions.box_types.insert(name.to_owned(), BoxType { sign, class, title });
    }
}

fn slug(options: &Yaml, file: &mut File) -> Slug {
    let separator = options.text_at("separator").unwrap_or("-").to_owned();
    let Some(function) = options.get("slugify") else { return Slug::Python { separator, unicode: false } };
    let case = function.get("kwds").and_then(|arguments| arguments.text_at("case"));
    match function.tag.as_deref().and_then(|tag| tag.rsplit(':').next()).unwrap_or_default() {
        "pymdownx.slugs.slugify" => Slug::PyMdown { separator, lower_case: case.is_some_and(|case| case != "none") },
        "pymdownx.slugs.uslugify" | "pymdownx.slugs.gfm" => Slug::PyMdown { separator, lower_case: true },
        "pymdownx.slugs.uslugify_cased" => Slug::PyMdown { separator, lower_case: false },
        "markdown.extensions.toc.slugify_unicode" => Slug::Python { separator, unicode: true },
        other => {
            if other != "markdown.extensions.toc.slugify" {
                file.name(function, "this `slugify` function is not run, so ids may change");
            }
            Slug::Python { separator, unicode: false }
        }
    }
}

fn snippets(options: &Yaml) -> Snippets {
    let list = |name| options.get(name).into_iter().flat_map(Yaml::items);
    let directory = |item: &Yaml| {
        let path = item.text().unwrap_or_default();
        // `!relative $config_dir/x` means `x` in the project root.
        PathBuf::from(path.trim_start_matches("$config_dir").trim_start_matches(|c| c == '/' && path.starts_with('$')))
    };
    let directories: Vec<PathBuf> = list("base_path").map(directory).collect();
    Snippets {
        directories: if directories.is_empty() { vec![PathBuf::new()] } else { directories },
        appended: list("auto_append").filter_map(Yaml::text).map(str::to_owned).collect(),
        must_exist: options.flag_at("check_paths") == Some(true),
        dedent: options.flag_at("dedent_subsections") == Some(true),
    }
}

/// Lists the project's own icons. The file `DIRECTORY/a/b.svg` gets the shortcode `:a-b:`.
fn own_icons(emoji: &Yaml, file: &File) -> BTreeMap<String, PathBuf> {
    let directories =
        emoji.get("options").and_then(|options| options.get("custom_icons")).into_iter().flat_map(Yaml::items);
    let mut icons = BTreeMap::new();
    for directory in directories
        .filter_map(Yaml::text)
        .filter(|directory| file.holds(directory))
        .map(|directory| file.root.join(directory))
    {
        for entry in WalkDir::new(&directory).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            let name = entry
                .path()
                .strip_prefix(&directory)
                .ok()
                .and_then(Path::to_str)
                .and_then(|name| name.strip_suffix(".svg"));
            icons.extend(name.map(|name| (name.replace('/', "-"), entry.path().to_owned())));
        }
    }
    icons
}
