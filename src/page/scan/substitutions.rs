//! Fills in the code blocks to which Sphinx applies substitutions, so that a step runs as its reader sees it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::directives::Head;
use crate::config::Sphinx;
use crate::markdown::{Source, front_matter_of};
use crate::page::{Block, Fence, Format};

const UNKNOWN: &str =
    "one of its substitutions has no plain value; define that as plain text, on the page or in conf.py";
const BY_A_HOOK: &str = "a hook in conf.py may fill in its Jinja, which runbook cannot run; use `:substitutions:`";

static IN_RST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\|([\w.-]+)\|").unwrap());
static IN_MYST: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\|([\w.-]+)\||\{\{([\w.-]+)\}\}").unwrap());
static JINJA: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{.*\}\}|\{%.*%\}").unwrap());

#[derive(Default)]
pub struct Substitutions {
    /// The page's own definitions. One that is no plain text has no value.
    defined: HashMap<String, Option<String>>,
    /// Where each block that takes substitutions is opened.
    takers: Vec<usize>,
}

impl Substitutions {
    /// `text` is all of a definition, from its first `|`.
    pub fn define(&mut self, text: &str) {
        if let Some((name, rest)) = text.strip_prefix('|').and_then(|text| text.split_once('|')) {
            self.defined.insert(name.to_owned(), rest.trim_start().strip_prefix("replace::").and_then(plain));
        }
    }

    pub fn note(&mut self, head: &Head, sphinx: Option<&Sphinx>) {
        let has = |names: [&str; 2]| names.iter().any(|name| head.option(name).is_some());
        let by_default = ["code-block", "literalinclude"].contains(&&*head.name)
            && sphinx.is_some_and(|sphinx| sphinx.substitutions.by_default);
        if (by_default || has(["substitutions", "content-substitutions"]))
            && !has(["nosubstitutions", "nocontent-substitutions"])
        {
            self.takers.push(head.open.start);
        }
    }

    pub fn fill(&self, sphinx: Option<&Sphinx>, source: &Source, format: Format, blocks: &mut [Block]) {
        let settings = sphinx.map(|sphinx| &sphinx.substitutions);
        let front_matter = (format == Format::Myst && !self.takers.is_empty()).then(|| front_matter_of(source));
        let value = |name: &str| match &front_matter {
            Some(front_matter) => match front_matter.get("myst").and_then(|own| own.get("substitutions")?.get(name)) {
                Some(value) => Some(value.as_str()?.to_owned()).filter(|value| !value.contains('\n')),
                None => settings?.of_myst.get(name).cloned(),
            },
            None => self.defined.get(name).cloned().unwrap_or_else(|| plain(settings?.of_rst.get(name)?)),
        };
        for block in blocks {
            let Block::Fence(fence) = block else { continue };
            if self.takers.contains(&fence.open.start) {
                substitute(fence, if format == Format::Myst { &IN_MYST } else { &IN_RST }, value);
            }
            if settings.is_some_and(|settings| settings.has_hook) && JINJA.is_match(&fence.text()) {
                refuse(fence, BY_A_HOOK);
            }
        }
    }
}

fn substitute(fence: &mut Fence, reference: &Regex, value: impl Fn(&str) -> Option<String>) {
    let mut is_unknown = false;
    for line in &mut fence.lines {
        let text = reference.replace_all(&line.text, |found: &Captures| {
            let known = found.get(1).or(found.get(2)).and_then(|name| value(name.as_str()));
            is_unknown |= known.is_none();
            known.unwrap_or_else(|| found[0].to_owned())
        });
        if text != line.text {
            (line.text, line.included) = (text.into_owned(), true);
        }
    }
    if is_unknown {
        refuse(fence, UNKNOWN);
    }
}

fn refuse(fence: &mut Fence, reason: &'static str) {
    fence.layout.iter_mut().for_each(|layout| layout.refusal = layout.refusal.or(Some(reason)));
}

/// Markup shows other text than it is typed with, and Python may put something in place of a brace or `%`.
fn plain(value: &str) -> Option<String> {
    (!value.contains(['`', '*', '\\', '|', '{', '%', '\n'])).then(|| value.trim().to_owned())
}
