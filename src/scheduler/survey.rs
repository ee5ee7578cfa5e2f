//! How `audit` holds a page's requests against a cluster, without queueing anything.

use super::Unreadable;
use super::request::{Name, Request, Word};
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

pub struct Objection<'a> {
    pub mistake: Mistake,
    /// The word that has to change.
    pub word: &'a Word,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    UnknownOption,
    UnknownPartition,
    UnknownQos,
    UnknownConstraint,
    UnavailableGpus,
    OverTimeLimit,
    RejectedJob,
}

impl Mistake {
    pub fn at(self, word: &Word, diagnostic: Diagnostic) -> Objection<'_> {
        Objection { mistake: self, word, diagnostic }
    }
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

/// The options and values of a request that are wrong on any cluster.
pub fn slips<'r>(request: &Request<'r>) -> Vec<Objection<'r>> {
    if request.may_fail || request.syntax.shares_submit_command() && !request.in_script {
        return Vec::new();
    }
    let mut found = Vec::new();
    for given in request.options.iter().filter(|given| !given.written().contains(is_typographic_dash)) {
        let (program, written) = (request.program, given.written());
        let diagnostic = match &given.name {
            Name::Wrong(help) => Diagnostic::error(format!("{program} has no option `{written}`")).help(help),
            Name::Foreign if request.in_script && !looks_made_up(written) => {
                Diagnostic::warning(format!("`{written}` is none of {program}'s own options")).help(format!(
                    "if your site adds it, put {{ text = \"{written}\" }} in `ignore` under [audit] in runbook.toml"
                ))
            }
            _ => continue,
        };
        found.push(Mistake::UnknownOption.at(given.word, diagnostic));
    }
    found.extend(request.syntax.wrong_values(request));
    found
}

/// An option that has one is reported as that, and not as unknown.
pub fn is_typographic_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '\u{2212}')
}
