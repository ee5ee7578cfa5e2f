//! The theme: Tera templates, and assets. A project's own files replace the built-in ones, one by one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};
use tera::{Context, ErrorKind, Tera};
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Place, Result};
use crate::markdown::Source;
use crate::system;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes/default");

pub const DIRECTORY: &str = "themes";
/// These assets are large, so a site has them only if one of its pages has a diagram.
pub const DIAGRAM_ASSETS: &str = "assets/mermaid/";
const ASSETS: &str = "assets/";

struct ThemeFile {
    content: Cow<'static, [u8]>,
    /// The path in the project, or `None` for a built-in file.
    path: Option<String>,
}

pub struct Theme {
    tera: Tera,
    files: BTreeMap<String, ThemeFile>,
    /// A hash that changes whenever a file of the theme does.
    pub version: String,
}

impl Theme {
    pub fn load(root: &Path, name: &str) -> Result<Self> {
        let mut files = BTreeMap::new();
        add_built_in(&BUILT_IN, &mut files);
        let directory = format!("{DIRECTORY}/{name}");
        if root.join(&directory).is_dir() {
            add_own(root, &directory, &mut files)?;
        } else if name != "default" {
            return Err(Diagnostic::error(format!("there is no theme `{name}`"))
                .help(format!("create {directory}/, or remove `theme` from runbook.toml")));
        }
        let mut digest = blake3::Hasher::new();
        for (_, file) in files.iter().filter(|(name, _)| !name.starts_with(DIAGRAM_ASSETS)) {
            digest.update(&file.content);
        }
        let mut theme = Self { tera: Tera::new(), files, version: digest.finalize().to_hex()[..8].to_owned() };
        let templates = theme.files.iter().filter(|(name, _)| is_template(name));
        let added = theme.tera.add_raw_templates(templates.map(|(name, file)| (name, file.text())));
        added.map_err(|error| theme.explain(&error))?;
        Ok(theme)
    }

    /// Gives every template this variable.
    pub fn set(&mut self, name: &'static str, value: tera::Value) {
        self.tera.global_context().insert_value(name, value);
    }

    /// Renders `template`, or `page.html` if the theme has no such template.
    pub fn render(&self, template: &str, context: &Context, capacity: usize) -> Result<Vec<u8>> {
        let template = if self.tera.contains_template(template) { template } else { "page.html" };
        let mut html = Vec::with_capacity(capacity);
        self.tera.render_to(template, context, &mut html).map_err(|error| self.explain(&error))?;
        Ok(html)
    }

    /// Returns each asset's path in the site, and its content.
    pub fn assets(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let assets = self.files.iter().filter(|(name, _)| name.starts_with(ASSETS));
        assets.map(|(name, file)| (name.as_str(), &*file.content))
    }

    fn explain(&self, error: &tera::Error) -> Diagnostic {
        let (message, place) = match error.kind() {
            ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
                (report.message().to_owned(), self.place(report.filename(), |_| Some(report.span().range.start)))
            }
            ErrorKind::MissingParent { current, parent } => {
                (error.to_string(), self.place(current, |text| text.find(parent)))
            }
            ErrorKind::CircularExtend { tpl, .. } => (error.to_string(), self.place(tpl, |text| text.find("extends"))),
            ErrorKind::CircularInclude { tpl, .. } => (error.to_string(), self.place(tpl, |text| text.find("include"))),
            _ => {
                let report = error.to_string();
                self.read_report(&report).unwrap_or((report, None))
            }
        };
        let error = Diagnostic::error(format!("in a template: {message}"));
        match place {
            Some(place) => error.at(place),
            None => error,
        }
    }

    /// Reads the message and the place from one of Tera's reports. For unknown filters, functions and includes, Tera
    /// gives only that text: `error: …`, then `--> name:line:column`.
    fn read_report(&self, report: &str) -> Option<(String, Option<Place>)> {
        let (message, rest) = report.strip_prefix("error: ")?.split_once("--> ")?;
        let mut parts = rest.lines().next()?.rsplitn(3, ':');
        let (column, line): (usize, usize) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let offset = |text: &str| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum::<usize>();
        let place = self.place(parts.next()?, |text| Some(offset(text) + column.saturating_sub(1)));
        Some((message.trim().to_owned(), place))
    }

    fn place(&self, template: &str, offset: impl FnOnce(&str) -> Option<usize>) -> Option<Place> {
        let file = self.files.get(template)?;
        let path = file.path.clone().unwrap_or_else(|| format!("(built-in)/{template}"));
        let text = file.text();
        let offset = offset(&text).unwrap_or(0);
        Some(Place::new(&path, &text, offset..offset + 1))
    }
}

impl ThemeFile {
    fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.content)
    }
}

fn is_template(name: &str) -> bool {
    name.ends_with(".html") && !name.starts_with(ASSETS)
}

fn add_built_in(directory: &'static Dir, files: &mut BTreeMap<String, ThemeFile>) {
    for entry in directory.entries() {
        match entry {
            DirEntry::Dir(inner) => add_built_in(inner, files),
            DirEntry::File(file) => {
                let content = Cow::Borrowed(file.contents());
                files.insert(file.path().to_string_lossy().into_owned(), ThemeFile { content, path: None });
            }
        }
    }
}

fn add_own(root: &Path, directory: &str, files: &mut BTreeMap<String, ThemeFile>) -> Result<()> {
    let top = root.join(directory);
    let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    for entry in WalkDir::new(&top).into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|cause| Diagnostic::io("read", directory, &cause.into()))?;
        let Ok(name) = entry.path().strip_prefix(&top).map(system::with_slashes) else { continue };
        let path = format!("{directory}/{name}");
        if entry.path_is_symlink() && entry.depth() > 0 && !crate::config::stays_in(root, entry.path()) {
            return Err(Diagnostic::error(format!("{path} is a link that leads out of the project, or nowhere"))
                .help("copy the file into the theme"));
        }
        if entry.path().is_file() {
            let content = std::fs::read(entry.path()).map_err(|cause| Diagnostic::io("read", &path, &cause))?;
            let content = if is_template(&name) { Source::decode(&path, content)?.text.into_bytes() } else { content };
            files.insert(name, ThemeFile { content: content.into(), path: Some(path) });
        }
    }
    Ok(())
}
