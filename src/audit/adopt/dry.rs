//! Whether the scheduler can try the jobs of a block that cannot be run.

use super::obstacle::Obstacle;
use crate::audit::page::Listing;
use crate::guide::trials;
use crate::scheduler::request::{Extent, Given, Name, OptionLine, Request};

/// `is_job` says that the block is a batch script or a part of one, and not commands.
pub fn is_possible(listing: &Listing, requests: &[Request], is_job: bool) -> bool {
    let (example, text) = (&listing.example, listing.fence.text());
    let mut jobs = requests.iter().filter(|request| request.in_script == is_job);
    let has_options = |request: &Request| {
        request.extent != Extent::JobStep
            && request.options.iter().any(|given| request.syntax.in_script(given).is_some())
    };
    let is_whole = |line: &OptionLine| {
        line.words.first().is_some_and(|word| word.text.starts_with('-') || line.syntax.starts_component(&word.text))
    };
    jobs.clone().any(has_options)
        && jobs.all(|request| objection(request).is_none() && !request.may_fail)
        && example.headers.len() == usize::from(is_job)
        && example.headers.iter().flat_map(|header| &header.lines).all(is_whole)
        // `verify` must find the same commands.
        && (is_job || trials(&text, &example.prompts) != [text])
}

/// Why the scheduler would refuse a request, or why its consent would not cover all that the page shows.
fn objection(request: &Request) -> Option<Obstacle> {
    request.options.iter().find_map(|given| of_option(request, given))
}

/// A command that really runs can wait for a job of the page.
pub fn objection_to_running(request: &Request) -> Option<Obstacle> {
    let (awaiting, others): (Vec<_>, Vec<_>) =
        request.options.iter().partition(|given| !request.in_script && awaited(request, given).is_some());
    let doubt = || awaiting.first().map(|given| Obstacle::doubt(format!("`{}` names another job", given.written())));
    others.into_iter().find_map(|given| of_option(request, given)).or_else(doubt)
}

/// The value of a dependency, such as `afterok:221`.
pub fn awaited<'r>(request: &Request, given: &Given<'r>) -> Option<&'r str> {
    let is_of_jobs = matches!(given.name, Name::Known(name) if request.syntax.example_options().contains(&name));
    given.value.filter(|value| is_of_jobs && value.contains("after") && value.contains(':'))
}

fn of_option(request: &Request, given: &Given) -> Option<Obstacle> {
    let (written, value) = (given.written(), given.value.unwrap_or_default());
    let reason = match given.name {
        Name::Known(name) if request.syntax.example_options().contains(&name) => {
            "names a job, a node or a time that is an example"
        }
        Name::Known(name)
            if request.given(name).is_some_and(|last| last.value != given.value) && !request.syntax.adds_up(name) =>
        {
            "is shown with several values"
        }
        // The scheduler does not look for a directory before the job starts.
        _ if request.syntax.in_script(given).is_none() || value.starts_with("$HOME") => return None,
        Name::Known(name) if request.syntax.is_label(name) => return None,
        Name::Known(name) if value.is_empty() && request.syntax.needs_value(name) => "has no value",
        _ if value.contains(['$', '`', '['])
            || value.contains("...")
            || value.len() == 1 && value.starts_with(char::is_alphabetic) && value != "n" =>
        {
            "has a variable or a pattern for its value"
        }
        _ => return None,
    };
    Some(Obstacle::other(format!("`{written}` {reason}")))
}
