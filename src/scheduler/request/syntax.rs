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

    /// How a batch script writes this option of a command, up to its value. `None` if a script has no such option.
    fn in_script(&self, given: &Given) -> Option<String>;

    /// Whether a job is too large to be run only as a test: an array, or more than `most_nodes` nodes.
    fn is_large(&self, request: &Request, most_nodes: u32) -> bool;

    /// The options that name another job, a node, a file or a time. A page's values for those are examples.
    fn example_options(&self) -> &'static [&'static str];

    /// Whether the value of this option is only a name for the job or for its files, so that any text will do.
    fn is_label(&self, option: &str) -> bool;

    /// Whether the job sends mail or opens windows.
    fn involves_a_person(&self, request: &Request) -> bool;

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

    /// Whether white space may stand before [`Words::directive`].
    fn reads_indented_lines(&self) -> bool;

    /// Whether a backslash continues a line of options.
    fn continues_lines(&self) -> bool;

    /// The options whose value is a file or a folder.
    fn path_options(&self) -> &'static [&'static str];

    /// Whether the scheduler itself fills in `variable`, such as `$NAME`, in the value of this option.
    fn expands(&self, _option: &str, _variable: &str) -> bool {
        false
    }

    fn needs_value(&self, option: &str) -> bool;

    /// How to write the value of this option, if the scheduler surely cannot read `value`.
    fn form_of_value(&self, option: &str, value: &str) -> Option<&'static str>;

    /// Whether giving this option again adds to it, and does not replace it.
    fn adds_up(&self, option: &str) -> bool;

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
