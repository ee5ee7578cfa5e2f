//! A page with a run's output in it. Nothing is written unless the new page reads back as it should.

use super::pictures::NewPicture;
use super::{merge, targets, text};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Guide, Step};
use crate::page::Source;
use crate::update::rewrite::{Content, Rewrite};

/// `None` if nothing changes. `rewrites` are about steps of `guide`, in the order of the page.
pub fn edited(
    config: &Config,
    (source, guide): (&Source, &Guide),
    rewrites: &[(&Step, &Rewrite)],
    pictures: &[NewPicture],
) -> Result<Option<(Source, Guide)>> {
    let of_text = Vec::from_iter(rewrites.iter().copied().filter(|(_, rewrite)| rewrite.target.is_none()));
    let mut edits = [text::edits(config, source, &of_text)?, targets::edits(source, guide, rewrites)?].concat();
    edits.extend(pictures.iter().flat_map(|picture| picture.edits.clone()));
    let new = source.edited(edits);
    if new.text == source.text && pictures.is_empty() {
        return Ok(None);
    }
    // A file that is included twice must get the same output in both places.
    let after = Guide::with_includes(config, new.clone()).ok().filter(|(read, _)| read.text == new.text);
    let reads_back = |after: &Guide| {
        let shows = |(step, rewrite): &(&Step, &Rewrite)| {
            let Some((index, Content::Rows { .. } | Content::Words(_))) = &rewrite.target else { return true };
            after.steps.iter().any(|after| after.hash == step.hash && after.targets[*index].lines() == rewrite.live)
        };
        merge::have_same_steps(after, guide)
            && rewrites.iter().all(shows)
            && pictures.iter().all(|picture| picture.is_shown_in(after))
    };
    let Some((_, after)) = after.filter(|(_, after)| reads_back(after)) else {
        let help = match of_text[..] {
            [] => "make the command print plain words, or move the directive",
            _ => "mark the step `quiet`, or give it an `output` block",
        };
        return Err(refusal(source, "its steps would read differently with this output in it").help(help));
    };
    Ok(Some((new, after)))
}

pub fn refusal(source: &Source, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("{} was not updated: {cause}", source.path))
}
