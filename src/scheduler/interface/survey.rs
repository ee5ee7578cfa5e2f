//! How `audit` holds a page's requests against a cluster, without queueing anything.

use super::Unreadable;
use super::request::{Mistake, Name, Objection, Request, is_typographic_dash};
use crate::diagnostic::Diagnostic;
use crate::placeholder::looks_made_up;

/// What a scheduler has learnt about its cluster.
pub trait Survey {
    /// Adds what is wrong with a request to `found`. The error says why some of it could not be judged.
    /// `account` is the placeholder that the page gives for the account, and its value.
    fn judge<'r>(
        &self,
        request: &Request<'r>,
        account: Option<(&str, &str)>,
        found: &mut Vec<Objection<'r>>,
    ) -> Result<(), Doubt>;

    /// Those options of a request that the site's plugins add.
    fn added_options<'r>(&self, _request: &'r Request) -> Vec<&'r str> {
        Vec::new()
    }
}

/// The login node, through which a survey asks its questions. It runs no script twice.
pub trait LoginNode {
    /// The cluster's name, for messages.
    fn cluster(&self) -> &str;

    /// All the names that the cluster goes by, in lower case.
    fn names(&self) -> Vec<String>;

    /// Runs a script that the scheduler's server has no part in.
    fn run(&self, script: &str) -> Result<Answer, Doubt>;

    /// Runs a script that the server must answer, at the pace that the cluster allows.
    fn query(&self, script: &str) -> Result<Answer, Doubt>;

    /// Notes that the cluster is unavailable.
    fn note_outage(&self, cause: Unreadable) -> Doubt;
}

pub struct Answer {
    pub status: i32,
    pub text: String,
}

/// Why a request could not be judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Placeholder,
    OtherCluster,
    OtherScheduler,
    /// The page shows only a part of the job.
    Incomplete,
    /// The scheduler refuses this user, or refuses for the time being.
    Account,
    JobStep,
    Unavailable,
}

/// The options and values of a request that are wrong on any cluster. `own` are the options that the site adds.
pub fn slips<'r>(request: &Request<'r>, own: &[String]) -> Vec<Objection<'r>> {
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
            // The start of a long option stands for the whole.
            _ if own.iter().any(|own| own == written || written.len() > 3 && own.starts_with(written)) => continue,
            (Name::Slip { help, meant }, _) => (error.help(help), Some(meant.clone())),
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
