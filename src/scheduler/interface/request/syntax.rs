//! A request for a job, and the syntax in which one scheduler takes it. A page may be written for any scheduler, not
//! only for the one that the cluster has.

use super::{Given, Name, Word};
use crate::diagnostic::Diagnostic;
use crate::scheduler::interface::Words;

pub trait Syntax: Sync {
    fn words(&self) -> &'static Words;

    /// The language names that authors give to code blocks with this scheduler's job scripts.
    fn fence_labels(&self) -> &'static [&'static str];

    /// Whether `prefix`, which is in upper case, is [`Words::directive`] or a misspelling of it.
    fn resembles_directive(&self, prefix: &str) -> bool;

    /// Whether an option line that starts with this word begins the next component of a heterogeneous job.
    fn starts_component(&self, _word: &str) -> bool {
        false
    }

    /// Reads options up to the first word that is not an option. `program` is one of [`Words::job_commands`].
    fn options<'a>(&self, program: &'static str, words: &'a [Word], in_script: bool) -> Vec<Given<'a>>;

    /// How much of a job a command line describes. `in_job` says that the command runs within another job.
    fn extent(&self, command: &Request, in_job: bool) -> Extent;

    /// Whether the commands after this one run within the job that it asks for.
    fn opens_allocation(&self, _command: &Request) -> bool {
        false
    }

    /// Returns how a job script writes this command-line option, up to its value. Returns `None` if a job script cannot
    /// have the option.
    fn in_script(&self, given: &Given) -> Option<String>;

    /// Whether a job is too large to be run only as a test: an array, or more than `most_nodes` nodes.
    fn is_large(&self, request: &Request, most_nodes: u32) -> bool;

    /// The options that name another job, a node, a file or a time. A page's values for those are examples.
    fn example_options(&self) -> &'static [&'static str];

    /// Whether the value of this option is only a name for the job or for its files, so that any text will do.
    fn is_label(&self, option: &str) -> bool;

    /// Whether the job opens windows, or may send mail although `verify` turns off what it asks for.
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

    /// The options whose value is a file or a directory.
    fn path_options(&self) -> &'static [&'static str];

    /// Whether the scheduler itself fills in `variable`, such as `$NAME`, in the value of this option.
    fn expands(&self, _option: &str, _variable: &str) -> bool {
        false
    }

    fn needs_value(&self, option: &str) -> bool;

    /// If the scheduler certainly cannot read `value`, returns advice on how to write the value of this option.
    fn form_of_value(&self, option: &str, value: &str) -> Option<&'static str>;

    /// Whether giving this option again adds to it, and does not replace it.
    fn adds_up(&self, option: &str) -> bool;

    /// The commands that store settings for the user's account, outside any home directory.
    fn account_commands(&self) -> &'static [&'static str] {
        &[]
    }

    /// The command that a downloaded script uses to submit a job script, or only to check it if `is_dry` is set.
    fn reader_command(&self, is_dry: bool) -> &'static str;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// These are all the options that the job has.
    Whole,
    /// The job may get more options from a script, or from lines that the page leaves out.
    Part,
    /// This is an `srun` inside a job, so it asks the scheduler for no new resources.
    JobStep,
}

pub struct Request<'a> {
    pub syntax: &'static dyn Syntax,
    /// The command that takes these options.
    pub program: &'static str,
    pub extent: Extent,
    /// The options are on `#SBATCH` or `#PBS` lines.
    pub in_script: bool,
    pub may_fail: bool,
    pub options: Vec<Given<'a>>,
    pub first: &'a Word,
}

impl<'a> Request<'a> {
    /// If the option is given more than once, this returns the last one, as the scheduler does.
    pub fn given(&self, name: &str) -> Option<&Given<'a>> {
        self.options.iter().rfind(|given| matches!(given.name, Name::Known(known) if known == name))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.given(name)?.value
    }
}

/// Returns the words of a command that come after its options and their values.
pub fn operands<'a>(words: &'a [Word], request: Option<&Request>) -> &'a [Word] {
    let options = request.map_or(&[][..], |request| &request.options);
    let is_taken = |word: &Word| {
        let is_value = |value: &str| std::ptr::eq(value, word.text.as_str());
        options.iter().any(|given| std::ptr::eq(given.word, word) || given.value.is_some_and(is_value))
    };
    &words[words.iter().rposition(is_taken).map_or(1, |last| last + 1)..]
}

/// A mistake in the options of a request.
pub struct Objection<'a> {
    pub mistake: Mistake,
    /// The word that has to change.
    pub word: &'a Word,
    pub diagnostic: Diagnostic,
    pub(in crate::scheduler::interface) meant: Option<String>,
}

impl Objection<'_> {
    /// The option that should replace the one in the word, if there is no doubt about it.
    pub fn meant(&self) -> Option<&str> {
        self.meant.as_deref()
    }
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
        Objection { mistake: self, word, diagnostic, meant: None }
    }
}
