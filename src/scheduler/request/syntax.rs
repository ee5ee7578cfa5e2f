//! How scripts and commands ask one scheduler for a job. A page may be for any scheduler, whichever a cluster has.

use super::{Extent, Given, Request, Word};
use crate::scheduler::{Objection, Words, pbs, slurm};

pub trait Syntax: Sync {
    fn words(&self) -> &'static Words;

    /// The labels that authors give to fences with this scheduler's scripts.
    fn fence_labels(&self) -> &'static [&'static str];

    /// Whether a prefix, in upper case, is [`Words::directive`] or a slip for it.
    fn resembles_directive(&self, prefix: &str) -> bool;

    /// Whether an option line that starts with this word begins the next component of a heterogeneous job.
    fn starts_component(&self, _word: &str) -> bool {
        false
    }

    /// The options up to the first word that is none. `program` is one of [`Words::job_commands`].
    fn options<'a>(&self, program: &'static str, words: &'a [Word], in_script: bool) -> Vec<Given<'a>>;

    /// How much of a job a command line describes. `in_job` says that the command runs within another job.
    fn extent(&self, command: &Request, in_job: bool) -> Extent;

    /// Whether the commands after this one run within the job that it asks for.
    fn opens_allocation(&self, _command: &Request) -> bool {
        false
    }

    fn account_option(&self) -> &'static str;

    /// Whether another scheduler has a submit command of the same name, with other options.
    fn shares_submit_command(&self) -> bool {
        false
    }

    /// The values of options that are wrong on any cluster.
    fn wrong_values<'a>(&self, _request: &Request<'a>) -> Vec<Objection<'a>> {
        Vec::new()
    }

    fn needs_shebang(&self) -> bool;

    /// Why a batch job would work outside the home that it was submitted from, and the way out.
    /// `arguments` are those of the submit command.
    fn leaves_home(&self, _arguments: &[&str], _script: &str) -> Option<(String, &'static str)> {
        None
    }

    /// The commands that keep settings for the user's account, outside any home.
    fn account_commands(&self) -> &'static [&'static str] {
        &[]
    }

    /// What a reader's own script puts before the name of a batch script, to submit it or only to try it.
    fn reader_command(&self, is_dry: bool) -> &'static str;
}

/// The first is assumed for a script with no options.
pub const SYNTAXES: [&dyn Syntax; 2] = [&slurm::SlurmSyntax, &pbs::PbsSyntax];

pub fn is_fence_label(label: &str) -> bool {
    SYNTAXES.iter().any(|syntax| syntax.fence_labels().contains(&label))
}

/// Whether a comment is a line of options, for these schedulers or for LSF, Grid Engine or Flux.
pub fn is_option_line(comment: &str) -> bool {
    let own = SYNTAXES.iter().map(|syntax| syntax.words().directive);
    own.chain(["#BSUB", "#$ -", "#FLUX"]).any(|prefix| comment.starts_with(prefix))
}
