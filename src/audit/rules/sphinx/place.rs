//! One page of a Sphinx site, and where the paths on it lead.

use std::ops::Range;

use super::index::Index;
use super::names::similar;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::links::Text;
use crate::audit::page::Page;
use crate::diagnostic::Diagnostic;
use crate::names::last_part;

pub struct Place<'a> {
    pub index: &'a Index<'a>,
    pub page: &'a Page,
    pub text: &'a Text<'a>,
    /// The page's name.
    pub here: &'a str,
}

impl Place<'_> {
    /// Where `path` may lead, from the source directory. MyST can let a path in an included file start at that file.
    pub fn resolved(&self, path: &str, offset: usize) -> Vec<String> {
        let file = (!self.page.source.is_own(offset)).then(|| self.page.source.place(offset..offset).path);
        let of_file = file.as_deref().and_then(|file| self.index.document_of(file));
        [self.here].into_iter().chain(of_file).map(|from| join(from, path)).collect()
    }

    /// A page or a label that is missing is certain, unless an extension writes pages.
    pub fn missing(&self, message: String) -> Diagnostic {
        if self.index.settings.generates_pages { Diagnostic::warning(message) } else { Diagnostic::error(message) }
    }

    pub fn no_page(&self, span: &Range<usize>, written: &str, wanted: &str) -> Finding {
        let names = || self.index.documents.keys();
        let moved = Vec::from_iter(names().filter(|name| last_part(name) == last_part(wanted)));
        let help = match if let [only] = moved[..] { Some(only.as_str()) } else { similar(wanted, names()) } {
            Some(meant) => format!("did you mean the page `/{meant}`?"),
            None => "give the path of a page, from this page's directory".to_owned(),
        };
        self.page.finding(Code::BrokenLink, span, self.missing(format!("broken link to `{written}`")).help(help))
    }
}

/// Where `path` leads from the file `from`. A leading `/` is the top, and the result may climb above it.
pub fn join(from: &str, path: &str) -> String {
    let directory = from.rsplit_once('/').filter(|_| !path.starts_with('/')).map_or("", |(directory, _)| directory);
    let mut parts = Vec::new();
    for part in directory.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// False for a URL, a mail address, and text that is filled in when the site is built.
pub fn is_path(target: &str) -> bool {
    !target.is_empty() && !target.starts_with("//") && !target.contains([':', '@', '{', '|', '*', '$', '\u{1}'])
}

/// The target in `words <target>`, or else all of it.
pub fn target_of(content: &str) -> &str {
    content.strip_suffix('>').and_then(|start| start.rsplit_once('<')).map_or(content, |(_, target)| target).trim()
}
