//! The table of one scheduler's commands, variables and messages.

pub struct Words {
    /// The scheduler's name in a step option, as in `needs=slurm`.
    pub need: &'static str,
    pub title: &'static str,
    /// The `need` of another scheduler whose commands this one may provide as wrappers.
    pub imitates: Option<&'static str>,
    /// The prefix of an option line in a job script.
    pub directive: &'static str,
    /// The command that submits a job script.
    pub submit: &'static str,
    pub cancel: &'static str,
    /// The commands that ask for a job of any kind.
    pub job_commands: &'static [&'static str],
    /// The commands that only show the queue or the nodes.
    pub listing_commands: &'static [&'static str],
    /// The commands whose arguments may be job ids.
    pub id_commands: &'static [&'static str],
    /// Whether a command line submits a batch job, given the words after [`Self::submit`].
    pub submits: fn(&[&str]) -> bool,
    /// The commands to which a command line may give the terminal, in a job. An empty one stands for the user's shell.
    pub interactive_commands: for<'a> fn(&'a [&'a str]) -> Vec<&'a [&'a str]>,
    /// The `sh` commands that a command line submits in place of a script.
    pub inline_script: for<'a> fn(&[&'a str]) -> Option<&'a str>,
    /// Whether a command line sends its job to another cluster.
    pub goes_elsewhere: fn(&[&str]) -> bool,
    /// A script that prints the account's default `project=` and `partition=`. A value is empty if there is none.
    pub defaults: &'static str,
    /// The variable that holds the id of the job that a process runs in.
    pub job_variable: &'static str,
    /// The variable that holds the directory that a job was submitted from.
    pub directory_variable: &'static str,
    /// More commands that only show information, besides [`Self::listing_commands`]. An entry may include the first
    /// argument.
    pub showing_commands: &'static [&'static str],
    /// These take over the terminal until a person ends them.
    pub terminal_commands: &'static [&'static str],
    /// The variable that holds the scheduler's name for the node, if that name may differ from the host name.
    pub node_variable: Option<&'static str>,
    /// The variables that choose which controller the commands talk to.
    pub controller_variables: &'static [&'static str],
    /// Patterns for the variables that a clean login shell keeps.
    pub kept_variables: &'static [&'static str],
    /// A `case` pattern for the path from which a node runs a job script.
    pub spooled_script: &'static str,
    /// The text that comes before the id in a message about a new job.
    pub announcements: &'static [&'static str],
    /// Parts of the messages which mean that the cluster is at fault, and not the job.
    pub outages: &'static [&'static str],
    /// Parts of the messages which mean the same, unless one of [`Self::allocations`] follows.
    pub delays: &'static [&'static str],
    /// Parts of the refusals which mean that the account has as many jobs as it may.
    pub job_limits: &'static [&'static str],
    /// Parts of the messages which say that a job has got its nodes.
    pub allocations: &'static [&'static str],
    /// Parts of the messages which say that an interactive job was cancelled, or ran out of time.
    pub endings: &'static [&'static str],
    /// Parts of the messages in which one of [`Self::job_commands`] refuses a job.
    pub refusals: &'static [&'static str],
    /// The start of every error message of [`Self::submit`]. A site's plugins may start advice in the same way and
    /// still accept the job.
    pub submission_error: &'static str,
    /// The start of the only refusal that does not begin with the program's name.
    pub trial_refusal: Option<&'static str>,
    /// The start of the message which says that a task of a job has failed.
    pub task_error: Option<&'static str>,
    /// A pattern for the line that follows a task's own error, and adds only its exit code.
    pub task_exit: Option<&'static str>,
    /// Patterns whose first group says why a job was refused. The most telling comes first.
    pub refusal_causes: &'static [&'static str],
    /// Parts of the refusals which may be about a time limit, and do not name it.
    pub time_refusals: &'static [&'static str],
    /// Questions that a command asks after Ctrl-C, to which the answer is `y`.
    pub questions: &'static [&'static str],
}
