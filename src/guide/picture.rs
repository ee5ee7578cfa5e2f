//! The picture of an `output image=` directive, and the file beside the page that holds it.
//!
//! That file's name starts with the page's own. A directive owns it only while the page shows it right below that
//! directive, and a new picture gets a name that no file has. So no other file is ever overwritten.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::directive::Directive;
use crate::diagnostic::Result;
use crate::names::last_part;
use crate::page::{Below, Source};

/// A picture may grow when it is written anew.
pub const MOST_STORED_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The file that the step makes, from the shell's directory.
    pub made: String,
    pub is_jpeg: bool,
    pub alt: String,
    /// The page's directory.
    pub directory: PathBuf,
    /// The name of the directive's own file there, once the page shows it.
    pub file: Option<String>,
    /// That of the file's content. `None` if it is missing.
    pub digest: Option<String>,
}

impl Picture {
    pub(super) fn read(root: &Path, source: &Source, directive: &Directive, below: &Below) -> Result<Self> {
        let made = directive.value("image").unwrap_or_default().to_owned();
        let error = |word: &str, message: &str, help: &str| Err(directive.error(source, word, message).help(help));
        if made.is_empty() {
            return error("", "this `output` names no picture", "write `output image=plot.png`");
        }
        if directive.value("table").is_some() {
            return error("image", "an `output` shows a table or a picture", "give each a directive of its own");
        }
        if !source.is_own(directive.span.start) {
            return error("image", "an included file cannot hold a picture", "move the directive into the page");
        }
        let Some(is_jpeg) = is_jpeg(&made) else {
            let help = "save it as PNG, with a name that ends in `.png`; an SVG or a PDF can carry a script";
            return error(&made, "a picture must be a PNG or a JPEG", help);
        };
        let page = root.join(&source.path);
        let is_own = |name: &String| {
            page_of_picture(name) == Some(last_part(&source.path)) && self::is_jpeg(name) == Some(is_jpeg)
        };
        let mut picture = Self {
            alt: directive.value("alt").unwrap_or(last_part(&made)).to_owned(),
            directory: page.parent().unwrap_or(root).to_owned(),
            file: below.pictures(source).into_iter().find(is_own),
            digest: None,
            made,
            is_jpeg,
        };
        picture.digest = picture.stored().as_deref().map(Self::digest_of);
        Ok(picture)
    }

    /// The content of the directive's own file. A symbolic link is not followed.
    pub fn stored(&self) -> Option<Vec<u8>> {
        let path = self.directory.join(self.file.as_ref()?);
        fs::symlink_metadata(&path).ok().filter(|file| file.is_file() && file.len() <= MOST_STORED_BYTES)?;
        fs::read(path).ok()
    }

    pub fn digest_of(content: &[u8]) -> String {
        blake3::hash(content).to_hex()[..16].to_owned()
    }

    /// What stands for the picture with this digest in a diff.
    pub fn line(&self, digest: &str) -> String {
        format!("{} ({digest})", self.made)
    }

    /// The names that a new file may have beside `page`, the best first.
    pub fn names_beside(&self, page: &str) -> impl Iterator<Item = String> {
        let name = last_part(&self.made).replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-");
        let numbers = (1..).map(|number: usize| if number == 1 { String::new() } else { format!("{number}.") });
        numbers.map(move |number| format!("{}.output.{number}{name}", last_part(page)))
    }
}

/// The path of the page that a file belongs to, if it is named like the picture of a step.
pub fn page_of_picture(path: &str) -> Option<&str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.+?\.\w+)\.output\.[A-Za-z0-9._-]+$").unwrap());
    is_jpeg(path)?;
    Some(NAME.captures(path)?.get(1)?.as_str())
}

/// `None` if the name is that of neither a PNG nor a JPEG.
fn is_jpeg(name: &str) -> Option<bool> {
    match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "png" => Some(false),
        "jpg" | "jpeg" => Some(true),
        _ => None,
    }
}
