//! Finds a Sphinx project by its `conf.py`, and reads the few settings that say what its pages are.
//!
//! The file is a program, and it is never run. Only settings that are written as plain strings are seen.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::files::stays_in;
use crate::diagnostic::Result;
use crate::markdown::Source;
use crate::system;

const FILE_NAME: &str = "conf.py";
/// Where `conf.py` is looked for, from the project root.
const USUAL_DIRECTORIES: [&str; 7] =
    ["docs/source", "doc/source", "docs/src", "docs", "doc", "source", "documentation"];

#[derive(Debug)]
pub struct Sphinx {
    /// The source directory, from the project root. It is empty for the root itself.
    pub directory: String,
    /// Its Markdown is MyST, as it is unless the project uses one of the older parsers.
    pub has_myst: bool,
    /// `highlight_language`: that of a block which names none.
    pub language: String,
    /// `exclude_patterns`, and the directories of templates and static files, as patterns from the source directory.
    pub excluded: Vec<String>,
    /// The endings in `source_suffix`, each with `true` if it is for reStructuredText.
    suffixes: Vec<(String, bool)>,
    pub links: SphinxLinks,
    pub substitutions: SphinxSubstitutions,
}

/// What `conf.py` says about the text that is put into code blocks.
#[derive(Debug)]
pub struct SphinxSubstitutions {
    /// From `rst_prolog` and `rst_epilog`, with their markup.
    pub of_rst: HashMap<String, String>,
    pub of_myst: HashMap<String, String>,
    /// A block takes them without asking.
    pub by_default: bool,
    /// Python code renders each page before Sphinx reads it.
    pub has_hook: bool,
}

impl SphinxSubstitutions {
    /// A name that is given two values has none, since only Python could tell which counts.
    fn read(text: &str, shared_text: &str) -> Self {
        static OF_RST: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?mR)(?:^|"{3}|'{3})[ \t]*\.\. \|([^|\n]+)\| +replace:: +([^"'\r\n]+)(?:"{3}|'{3})?$"#)
                .unwrap()
        });
        static OF_MYST: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"#.*|[{}]|["']([\w-]+)["']\s*:\s*(?:"([^"\\\n]*)"|'([^'\\\n]*)')\s*(?:,|(\})|#.*\s*(\}))"#)
                .unwrap()
        });
        let unique = |pairs: Vec<(&str, &str)>| {
            let is_alone = |(name, value): &&(&str, &str)| pairs.iter().all(|own| own.0 != *name || own.1 == *value);
            pairs.iter().filter(is_alone).map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
        };
        let (mut of_myst, mut depth) = (Vec::new(), 0);
        let setting = text.split_once("myst_substitutions = ").filter(|(_, rest)| !rest.contains("myst_substitutions"));
        for token in OF_MYST.captures_iter(setting.map_or("", |(_, rest)| rest)) {
            let pair = token.get(1).zip(token.get(2).or(token.get(3))).filter(|_| depth == 1);
            of_myst.extend(pair.map(|(name, value)| (name.as_str(), value.as_str())));
            depth +=
                i32::from(&token[0] == "{") - i32::from(&token[0] == "}" || token.get(4).or(token.get(5)).is_some());
            if depth <= 0 {
                break;
            }
        }
        let of_rst = OF_RST.captures_iter(shared_text).map(|found| found.extract().1.into());
        let mut code = text.lines().map(|line| line.split('#').next().unwrap_or_default());
        Self {
            of_rst: unique(of_rst.collect()),
            of_myst: unique(of_myst),
            by_default: code.clone().any(|line| line.replace(' ', "") == "substitutions_default_enabled=True"),
            has_hook: code.any(|line| line.contains("source-read"))
                && ["render", "jinja", "{{"].iter().any(|sign| text.contains(sign)),
        }
    }
}

/// What `conf.py` says about where links may lead.
#[derive(Debug)]
pub struct SphinxLinks {
    /// From `html_baseurl`, the theme's `canonical_url`, or a `CNAME` file.
    pub base_url: Option<String>,
    /// With intersphinx, a label may be another site's.
    pub knows_other_sites: bool,
    /// With autosectionlabel, every title is a label.
    pub labels_titles: bool,
    /// An extension writes pages or labels that no source has.
    pub generates_pages: bool,
    /// MyST takes every link for a URL.
    pub copies_links: bool,
    /// `html_extra_path`.
    pub extra_paths: Vec<String>,
    /// `conf.py` and the text files that it names. They hold `rst_prolog`, `rst_epilog` and the redirects.
    pub shared_text: String,
    /// Python code puts the names of link targets together.
    pub computes_targets: bool,
}

impl SphinxLinks {
    fn read(root: &Path, directory: &str, text: &str) -> Self {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9_./-]+\.(?:rst|txt|inc)").unwrap());
        static CANONICAL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?m)^[^#\n]*canonical_url["']\s*:\s*["']([^"']+)"#).unwrap());
        let read = |name: &str| {
            let path = Path::new(directory).join(name.trim_start_matches('/'));
            let source = stays_in(root, &root.join(&path)).then(|| Source::read(root, &system::with_slashes(&path)));
            Some(source?.ok()?.text)
        };
        let extensions = strings(text, "extensions");
        let has = |names: &str| names.split(' ').any(|name| extensions.iter().any(|own| own.contains(name)));
        let stated = strings(text, "html_baseurl").into_iter().find(|url| url.starts_with("http")).map(String::from);
        let named = NAMED.find_iter(text).filter_map(|name| read(name.as_str()));
        Self {
            base_url: stated
                .or_else(|| Some(CANONICAL.captures(text)?[1].to_owned()))
                .or_else(|| Some(format!("https://{}", read("CNAME")?.trim()))),
            knows_other_sites: has("intersphinx") && text.contains("intersphinx_mapping"),
            labels_titles: has("autosectionlabel"),
            generates_pages: has("autodoc autosummary autoapi automodapi gallery breathe exhale ablog tags jinja"),
            copies_links: text.lines().any(|line| line.starts_with("myst_all_links_external") && line.contains("True")),
            extra_paths: strings(text, "html_extra_path").into_iter().map(String::from).collect(),
            shared_text: named.fold(text.to_owned(), |all, more| all + "\n" + &more),
            computes_targets: [".. _{", ".. _%", ".. _'", ".. _\""].iter().any(|start| text.contains(start)),
        }
    }

    /// Whether the settings name `path` of the built site, as they do for a redirect or a file that a hook copies.
    pub fn may_make(&self, path: &str) -> bool {
        let name = path.strip_suffix(".html").unwrap_or(path);
        let ends = ["\"", "'", ".rst", ".md", ".html", "/index"];
        ends.iter()
            .any(|end| ["\"", "'", "\n"].iter().any(|start| self.shared_text.contains(&format!("{start}{name}{end}"))))
    }
}

impl Sphinx {
    /// `sources` is the setting of that name.
    pub fn find(root: &Path, sources: &[String]) -> Result<Option<Self>> {
        let stated = sources.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/'));
        let stated = stated.map(|path| if path == "." { "" } else { path });
        let mut directories = stated.chain([""]).chain(USUAL_DIRECTORIES);
        let Some(directory) = directories.find(|directory| is_source_directory(&root.join(directory))) else {
            return Ok(None);
        };
        let text = Source::read(root, &Path::new(directory).join(FILE_NAME).to_string_lossy())?.text;
        let lists = ["exclude_patterns", "templates_path", "html_static_path", "html_extra_path"];
        let excluded = lists.iter().flat_map(|name| strings(&text, name)).chain(["_build"]);
        let suffixes = strings(&text, "source_suffix");
        let suffix = |(index, ending): (usize, &&str)| {
            let kind = suffixes.get(index + 1).filter(|kind| !kind.starts_with('.'));
            let is_rst = kind.map_or(!super::is_markdown(ending), |kind| *kind == "restructuredtext");
            let is_text = is_rst || kind.is_none_or(|kind| *kind == "markdown");
            (ending.starts_with('.') && is_text).then(|| ((*ending).to_owned(), is_rst))
        };
        let is_old = |name: &&str| ["recommonmark", "m2r", "sphinx_mdinclude"].iter().any(|old| name.starts_with(old));
        let language = strings(&text, "highlight_language").first().map(|name| name.to_lowercase());
        let links = SphinxLinks::read(root, directory, &text);
        Ok(Some(Self {
            directory: directory.to_owned(),
            has_myst: !strings(&text, "extensions").iter().any(is_old),
            language: language.filter(|name| name != "default").unwrap_or_default(),
            excluded: excluded
                .map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/').to_owned())
                .collect(),
            suffixes: suffixes.iter().enumerate().filter_map(suffix).collect(),
            substitutions: SphinxSubstitutions::read(&text, &links.shared_text),
            links,
        }))
    }

    /// What follows the source directory in `path`, if `path` is in it.
    pub fn within<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.directory.is_empty() { Some(path) } else { path.strip_prefix(&self.directory)?.strip_prefix('/') }
    }

    pub fn holds(&self, path: &str) -> bool {
        self.within(path).is_some()
    }

    /// Whether `source_suffix` makes a page of this file.
    pub fn is_page(&self, path: &str) -> bool {
        self.holds(path) && self.suffixes.iter().any(|(ending, _)| path.ends_with(ending))
    }

    pub fn is_rst(&self, path: &str) -> bool {
        self.suffixes.iter().any(|(ending, is_rst)| *is_rst && path.ends_with(ending))
    }
}

/// The root of the Sphinx project that `here` is in, where no settings file marks one. It is the same from every
/// directory of the project, so that all runs find the same records.
pub fn root_around(here: &Path) -> Option<&Path> {
    let is_top = |directory: &Path| [".runbook", ".git"].iter().any(|name| directory.join(name).exists());
    // From `docs`, the source directory may be `docs/source`.
    let found = here.ancestors().find(|directory| is_top(directory) || is_source_directory(directory));
    let found =
        if is_source_directory(&here.join("source")) || is_source_directory(&here.join("src")) { here } else { found? };
    if is_top(found) {
        return USUAL_DIRECTORIES
            .iter()
            .chain(&[""])
            .any(|usual| is_source_directory(&found.join(usual)))
            .then_some(found);
    }
    let depth =
        USUAL_DIRECTORIES.iter().find(|usual| found.ends_with(usual)).map_or(0, |usual| usual.split('/').count());
    let above = found.ancestors().take(depth + 1);
    above.clone().find(|directory| is_top(directory)).or(above.last())
}

fn is_source_directory(directory: &Path) -> bool {
    directory.join(FILE_NAME).is_file()
}

/// The string literals in every statement that sets or extends the variable `name`.
fn strings<'t>(text: &'t str, name: &str) -> Vec<&'t str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"#[^\r\n]*|"([^"\r\n]*)"|'([^'\r\n]*)'|[\[\](){}\r\n]"#).unwrap());
    let (mut found, mut read) = (Vec::new(), 0);
    for (start, _) in
        text.match_indices(name).filter(|(start, _)| *start == 0 || text[..*start].ends_with(['\n', '\r']))
    {
        let (rest, mut depth) = (&text[start + name.len()..], 0_usize);
        if start < read || !["=", "+=", ".append(", ".extend("].iter().any(|sign| rest.trim_start().starts_with(sign)) {
            continue;
        }
        for token in TOKEN.captures_iter(rest) {
            read = start + name.len() + token.get(0).map_or(0, |token| token.start());
            match &token[0] {
                "[" | "(" | "{" => depth += 1,
                "]" | ")" | "}" => depth = depth.saturating_sub(1),
                "\r" | "\n" if depth == 0 => break,
                _ => found.extend(token.get(1).or(token.get(2)).map(|literal| literal.as_str())),
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{Sphinx, root_around};

    #[test]
    fn settings_are_read_from_plain_strings() {
        let top = tempfile::tempdir().unwrap();
        let text = "# exclude_patterns = ['no']\r\nexclude_patterns = [\r\n  'a/', # it's 'b'\r\n  \"**/c\"]\r\n\
                    exclude_patterns += ['d']\r\nsource_suffix = {'.txt': 'markdown', '.rest': 'restructuredtext', '.ipynb': 'myst-nb'}\r\n\
                    highlight_language = 'Bash'\r\n";
        fs::write(top.path().join("conf.py"), text).unwrap();
        let sphinx = Sphinx::find(top.path(), &[]).unwrap().unwrap();
        assert_eq!(sphinx.excluded, ["a", "**/c", "d", "_build"]);
        assert_eq!(sphinx.suffixes, [(".txt".to_owned(), false), (".rest".to_owned(), true)]);
        assert_eq!(sphinx.language, "bash");
    }

    #[test]
    fn the_root_is_the_same_from_every_directory_of_a_project() {
        for source in ["docs", "source", "docs/source"] {
            let top = tempfile::tempdir().unwrap();
            let deepest = top.path().join(source).join("jobs");
            fs::create_dir_all(&deepest).unwrap();
            fs::write(top.path().join(source).join("conf.py"), "").unwrap();
            for here in deepest.ancestors().take_while(|here| here.starts_with(top.path())) {
                assert_eq!(root_around(here).unwrap_or(here), top.path(), "{}", here.display());
            }
        }
    }
}
