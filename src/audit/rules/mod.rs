//! The rules that need no cluster. Each is a function from a page, or from one of its blocks, to findings.

mod background;
mod characters;
mod continuation;
mod escapes;
mod figures;
mod jobs;
mod link_markup;
mod markup;
pub(super) mod modules;
mod operators;
mod options;
mod records;
mod references;
mod runtime;
mod shebang;
mod sphinx;
mod subject;
mod submissions;
mod syntax;
mod variables;
mod versions;

use super::finding::Finding;
use super::links::Text;
use super::page::{Form, Page};
use crate::config::Config;
use crate::page::MOST_WARNINGS;
pub use sphinx::Index;
pub use subject::Subject;

pub type Rule = fn(&Subject) -> Vec<Finding>;

/// These also read code within a sentence.
const FOR_ANY_CODE: [Rule; 6] = [
    characters::dashes,
    characters::others,
    operators::unquoted,
    options::unknown,
    modules::garbled,
    variables::unknown,
];

const FOR_BLOCKS: [Rule; 10] = [
    syntax::unparsable,
    shebang::damaged,
    continuation::broken,
    background::unawaited,
    options::unread_lines,
    options::misread_lines,
    figures::contradicted,
    variables::foreign,
    escapes::from_home,
    jobs::unchecked,
];

const FOR_PAGES: [fn(&Config, &Page) -> Vec<Finding>; 7] = [
    records::stale,
    markup::unclosed_fences,
    markup::broken_blocks,
    markup::merge_conflicts,
    versions::mixed,
    runtime::misspelt,
    submissions::foreign,
];

/// What keeps `audit` from asking the cluster the right question.
pub const BEFORE_ASKING: [Rule; 2] = [characters::dashes, modules::garbled];

/// `sphinx` is the index of the site, if Sphinx builds it.
pub fn on_page(config: &Config, sphinx: Option<&Index>, page: &Page) -> Vec<Finding> {
    let mut found: Vec<Finding> = FOR_PAGES.iter().flat_map(|rule| rule(config, page)).collect();
    let text = Text::of(page);
    found.extend(link_markup::wrong_forms(page, &text));
    found.extend(references::undefined(config, page, &text));
    found.extend(sphinx.into_iter().flat_map(|index| sphinx::on_page(index, page, &text)));
    found.iter_mut().for_each(|finding| drop(finding.fix.take_if(|(span, _)| !page.source.is_own(span.start))));
    for listing in page.all_code() {
        // Finding a place takes a pass over the page, and nobody reads so many.
        if found.len() < 10 * MOST_WARNINGS {
            found.extend(on_block(&Subject { config, page, listing }));
        }
    }
    found
}

pub fn on_block(subject: &Subject) -> Vec<Finding> {
    let for_blocks = if subject.listing.form == Form::Inline { &[][..] } else { &FOR_BLOCKS };
    apply(subject, FOR_ANY_CODE.iter().chain(for_blocks))
}

pub fn apply<'r>(subject: &Subject, rules: impl IntoIterator<Item = &'r Rule>) -> Vec<Finding> {
    let mut found: Vec<Finding> = rules.into_iter().flat_map(|rule| rule(subject)).collect();
    // Text that another file supplies is not where the finding points.
    let is_included = subject.listing.fence.lines.iter().any(|line| line.included);
    for finding in &mut found {
        finding.fix.take_if(|(span, _)| is_included || !subject.page.source.is_own(span.start));
    }
    found
}
