//! `include` and `literalinclude`: finds the file, and adds it to the page's text.

use std::path::{Component, Path};

use super::directives::{Head, language};
use super::excerpt;
use super::found::Found;
use crate::config::stays_in;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::{INCLUDE_DEPTH, INCLUDED_MIB, INCLUDES, Layout, Syntax};
use crate::names::last_part;
use crate::page::{Block, Fence, FenceLine, Format, Source};

impl Found<'_> {
    /// `layout` is that of the directive, and `end` is where it ends. `format` is the one that it is written in.
    pub fn include(&mut self, head: &Head, layout: Layout, end: usize, format: Format) -> Result<()> {
        // `<isonum.txt>` is one of docutils' own lists of symbols.
        if head.argument.starts_with('<') || head.option("diff").is_some() {
            return Ok(());
        }
        let is_code = head.name == "literalinclude" || head.option("literal").or(head.option("code")).is_some();
        let file = match self.read_file(&head.argument) {
            Ok(file) if is_code || !self.chain.contains(&file.path) => file,
            Ok(file) => {
                let error = Diagnostic::error(format!("{} includes itself", file.path));
                self.warn(head.open.clone(), error.help("remove this `include`"));
                return Ok(());
            }
            Err(error) => {
                self.warn(head.open.clone(), error);
                return Ok(());
            }
        };
        self.check_limits(head, &file)?;
        let (path, text) = (file.path.clone(), file.text.clone());
        let base = self.source.append(file, head.open.start).start;
        let shown = if is_code {
            let lines = self.lines(&text, base, Format::Rst)?;
            excerpt::of_code(head, &text, base, &lines, layout.is_rst)
                .map(|lines| self.push_file(head, lines, layout, base, end))
        } else {
            match excerpt::of_page(head, &text) {
                Ok(part) => {
                    let format = if head.option("parser").is_some_and(|name| name.contains("myst")) {
                        Format::Myst
                    } else {
                        format
                    };
                    let first = self.blocks.len();
                    self.chain.push(path);
                    self.nested(head.open.start, |found| {
                        found.read_text(&text[part.clone()], base + part.start, format)
                    })?;
                    self.chain.pop();
                    // New output would move the lines that these options count.
                    if head.option("start-line").or(head.option("end-line")).is_some() {
                        for layout in self.layouts_from(first) {
                            (layout.is_writable, layout.may_grow) = (false, false);
                        }
                    }
                    Ok(())
                }
                Err(error) => Err(error),
            }
        };
        if let Err(message) = shown {
            self.warn(head.open.clone(), Diagnostic::error(message).help("correct the option, or the file"));
        }
        Ok(())
    }

    fn push_file(&mut self, head: &Head, lines: Vec<FenceLine>, layout: Layout, start: usize, end: usize) {
        let named = head.option("language").or(head.option("code")).filter(|name| !name.is_empty());
        let caption = head.option("caption").filter(|caption| !caption.is_empty());
        let layout =
            Layout { syntax: Syntax::File, content_start: start, is_writable: excerpt::is_whole(head), ..layout };
        self.push(Block::Fence(Fence {
            language: named.map_or_else(|| self.language.clone(), language),
            title: Some(caption.unwrap_or(last_part(&head.argument)).to_owned()),
            open: head.open.clone(),
            close: Some(end..end),
            prefix: String::new(),
            lines,
            layout: Some(Box::new(layout)),
        }));
    }

    /// As in Sphinx, a path starts at the page, even in an included file. A leading `/` is the source directory.
    fn read_file(&self, name: &str) -> Result<Source> {
        let (root, page) = (&self.config.root, Path::new(&self.given.path));
        let top = self.config.sphinx.as_ref().map_or("", |sphinx| &sphinx.directory);
        let joined = match name.strip_prefix('/') {
            Some(name) => Path::new(top).join(name.trim_start_matches('/')),
            None => page.parent().unwrap_or(Path::new("")).join(name),
        };
        let outside = || {
            Diagnostic::error(format!("`{name}` is outside the project"))
                .help("put runbook.toml in a directory that holds both the page and this file")
        };
        let mut parts = Vec::new();
        for part in joined.components() {
            match part {
                Component::ParentDir => drop(parts.pop().ok_or_else(outside)?),
                Component::Normal(part) => parts.push(part.to_string_lossy()),
                _ => {}
            }
        }
        let path = parts.join("/");
        if let Some(file) = self.given.included().find(|file| file.path == path) {
            return Ok(file.clone());
        }
        if root.join(&path).exists() && !stays_in(root, &root.join(&path)) {
            return Err(outside());
        }
        Source::read(root, &path)
    }

    fn check_limits(&self, head: &Head, file: &Source) -> Result<()> {
        let included = self.source.text.len() - self.source.own_text().len() + file.text.len();
        if self.chain.len() <= INCLUDE_DEPTH
            && self.source.included().len() < INCLUDES
            && included <= INCLUDED_MIB << 20
        {
            return Ok(());
        }
        let message =
            format!("this passes the limit of {INCLUDES} includes, in {INCLUDE_DEPTH} levels and {INCLUDED_MIB} MiB");
        Err(self.error(head.open.clone(), message).help("split the page, or link to the data as a file"))
    }
}
