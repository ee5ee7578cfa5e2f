//! The interface through which `audit` checks a page's requests against a cluster, without putting a job in the queue.

use std::collections::{BTreeMap, BTreeSet};

use super::request::{Mistake, Name, Objection, Request, is_typographic_dash};
use super::{Resources, Unreadable};
use crate::diagnostic::Diagnostic;
use crate::placeholder::looks_made_up;

/// What a scheduler has reported about its cluster.
pub trait Survey {
    fn resources(&self) -> &Resources;

    /// Adds the mistakes in a request to `found`. The error says why a part of the request could not be checked.
    /// `account` is the page's placeholder for the account, and the real account.
    fn judge<'r>(
        &self,
        request: &Request<'r>,
        account: Option<(&str, &str)>,
        found: &mut Vec<Objection<'r>>,
    ) -> Result<(), Doubt>;

    /// Returns those options of a request that come from the site's plugins.
    fn added_options<'r>(&self, _request: &'r Request) -> Vec<&'r str> {
        Vec::new()
    }

    /// `None` if the scheduler has no such resources, or does not show its nodes.
    fn choices(&self) -> Option<&Choices> {
        None
    }
}

/// The words that a job may give as the value of a site's own resource, as in `gpu_type=a100`.
#[derive(Debug, Default)]
pub struct Choices(pub BTreeMap<String, BTreeSet<String>>);

impl Choices {
    /// `None` if no node has the resource.
    pub fn has(&self, resource: &str, value: &str) -> Option<bool> {
        self.0.get(resource).map(|values| values.iter().any(|known| known.eq_ignore_ascii_case(value)))
    }

    /// It is a warning, because a site's hook may translate the value.
    pub fn missing(&self, cluster: &str, resource: &str, value: &str) -> Diagnostic {
        let known = self.0.get(resource).into_iter().flatten().map(String::as_str);
        Diagnostic::warning(format!("no node of {cluster} has `{resource}={value}`")).suggest(value, known)
    }
}

/// The login node on which a survey runs its queries. It never runs the same script twice.
pub trait LoginNode {
    /// The cluster's name, for messages.
    fn cluster(&self) -> &str;

    /// All the names that the cluster goes by, in lower case.
    fn names(&self) -> Vec<String>;

    /// Runs a script that does not contact the scheduler's server.
    fn run(&self, script: &str) -> Result<Answer, Doubt>;

    /// Runs a script that contacts the server. These queries are spaced out as the cluster's settings require.
    fn query(&self, script: &str) -> Result<Answer, Doubt>;

    /// Notes that the cluster is unavailable.
    fn note_outage(&self, cause: Unreadable) -> Doubt;
}

pub struct Answer {
    pub status: i32,
    pub text: String,
}

/// Why a request could not be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Placeholder,
    OtherCluster,
    OtherScheduler,
    /// The page shows only a part of the job.
    Incomplete,
    /// The scheduler refuses the job only for this user, or only for now.
    Account,
    JobStep,
    Unavailable,
}

/// Returns the options and values of a request that are wrong on any cluster. `own` lists the options that the site
/// adds.
pub fn misspellings<'r>(request: &Request<'r>, own: &[String]) -> Vec<Objection<'r>> {
    if request.may_fail || request.syntax.shares_submit_command() && !request.in_script {
        return Vec::new();
    }
    let mut found = Vec::new();
    for given in request.options.iter().filter(|given| !given.written().contains(is_typographic_dash)) {
        let (program, written) = (request.program, given.written());
        let near = own.iter().find(|own| written.len() > 3 && strsim::damerau_levenshtein(own, written) == 1);
        let error = Diagnostic::error(format!("{program} has no option `{written}`"));
        let (diagnostic, meant) = match (&given.name, near) {
            (Name::Known(_), _) => continue,
            // A long option may be shortened to its first letters.
            _ if own.iter().any(|own| own == written || written.len() > 3 && own.starts_with(written)) => continue,
            (Name::Misspelt { help, meant }, _) => (error.help(help), Some(meant.clone())),
            (Name::Wrong(help), _) => (error.help(help), None),
            (Name::Foreign, Some(near)) => (error.help(format!("did you mean `{near}`?")), None),
            (Name::Foreign, None) if request.in_script && !looks_made_up(written) => {
                let help =
                    format!("if your site adds it, add \"{written}\" to `options` under [audit] in runbook.toml");
                (Diagnostic::warning(format!("`{written}` is none of {program}'s own options")).help(help), None)
            }
            (Name::Foreign, None) => continue,
        };
        found.push(Objection { meant, ..Mistake::UnknownOption.at(given.word, diagnostic) });
    }
    found.extend(request.syntax.wrong_values(request));
    found
}
