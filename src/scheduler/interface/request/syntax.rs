//! How scripts and commands ask one scheduler for a job. A page may be for any scheduler, whichever a cluster has.

use super::{Given, Name, Objection, Word};
use crate::scheduler::interface::Words;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Nothing else adds to these options.
    Whole,
    /// A script, or lines that the page leaves out, may add to them.
    Part,
    /// An `srun` within a job, which asks the scheduler for nothing new.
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
    /// The last one counts.
    pub fn given(&self, name: &str) -> Option<&Given<'a>> {
        self.options.iter().rfind(|given| matches!(given.name, Name::Known(known) if known == name))
    }

    pub fn value(&self, name: &str) -> Option<&'a str> {
        self.given(name)?.value
    }
}

/// The words of a command that asks for a job, from the first that is no option and no value of one.
pub fn operands<'a>(words: &'a [Word], request: Option<&Request>) -> &'a [Word] {
    let options = request.map_or(&[][..], |request| &request.options);
    let is_taken = |word: &Word| {
        let is_value = |value: &str| std::ptr::eq(value, word.text.as_str());
        options.iter().any(|given| std::ptr::eq(given.word, word) || given.value.is_some_and(is_value))
    };
    &words[words.iter().rposition(is_taken).map_or(1, |last| last + 1)..]
}
