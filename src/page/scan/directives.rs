//! Sphinx's own directives, which reStructuredText and MyST share: what each holds, and its options.

use std::ops::Range;

use crate::names::is_in;

const CODE: &str = "code-block sourcecode code code-tab code-cell parsed-literal";
const TABS: &str = "tab group-tab tab-item";
/// Their content is in another language than the page's, and it is no code for a reader to run.
const OPAQUE: &str = "raw math toctree image csv-table graphviz digraph graph mermaid uml plot role meta contents \
    autosummary testsetup testcleanup testcode testoutput doctest productionlist line-block bibliography";
/// Their content may start on the directive's own line.
const WITHOUT_ARGUMENTS: &str = "note warning tip hint important caution danger error attention seealso todo tabs \
    tab-set tab-set-code glossary epigraph highlights pull-quote compound grid-item hlist";
/// They take children of one kind only, and their builder objects to a comment among those.
const STRICT: &str = "tab-set tab-set-code grid card-carousel list-table hlist";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Code,
    LiteralInclude,
    Include,
    /// `highlight`, which sets the language of later blocks.
    Language,
    /// `index`, which shows nothing and applies to the next block.
    Label,
    Tab,
    Opaque,
    /// More of the page. A directive that is not known here is taken to hold that.
    Blocks,
}

impl Holds {
    /// `name` is in lower case.
    pub fn of(name: &str) -> Self {
        match name {
            "literalinclude" => Self::LiteralInclude,
            "include" => Self::Include,
            "highlight" => Self::Language,
            "index" => Self::Label,
            _ if is_in(CODE, name) => Self::Code,
            _ if is_in(TABS, name) => Self::Tab,
            _ if is_in(OPAQUE, name) => Self::Opaque,
            _ => Self::Blocks,
        }
    }
}

pub fn takes_arguments(name: &str) -> bool {
    name != "parsed-literal" && !is_in(WITHOUT_ARGUMENTS, name)
}

pub fn takes_no_comments(name: &str) -> bool {
    is_in(STRICT, name)
}

/// All of a directive but its content.
#[derive(Default)]
pub struct Head {
    pub name: String,
    pub argument: String,
    pub options: Vec<(String, String)>,
    /// The signs that open it.
    pub open: Range<usize>,
}

impl Head {
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// The first word of the argument, as the language of a block.
    pub fn language(&self) -> Option<String> {
        self.argument.split_whitespace().next().map(language)
    }

    /// The label of a tab. That of a `code-tab` follows its language.
    pub fn tab_title(&self) -> String {
        let label = self.argument.split_once(' ').filter(|_| self.name == "code-tab");
        label.map_or(&*self.argument, |(_, label)| label).trim().to_owned()
    }

    /// How many columns the option `dedent` takes from lines that all have at least `least`.
    pub fn dedent(&self, least: usize) -> usize {
        self.option("dedent").map_or(0, |columns| columns.parse().unwrap_or(least))
    }

    /// Why a block of this directive cannot be a step.
    pub fn refusal(&self) -> Option<&'static str> {
        (self.name == "parsed-literal").then_some("`parsed-literal` holds markup; make it a `code-block`")
    }
}

/// Sphinx's `default` is no language: it is a guess.
pub fn language(name: &str) -> String {
    Some(name.to_lowercase()).filter(|name| name != "default").unwrap_or_default()
}
