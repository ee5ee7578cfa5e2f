//! The table of one scheduler's commands, variables and messages.

/// Tells something of a command line, given its words.
type CommandTest<'a> = &'a dyn Fn(&[&str]) -> bool;

pub struct Words {
    /// As in `needs=slurm`.
    pub need: &'static str,
    pub title: &'static str,
    /// The `need` of another scheduler whose commands this one may come with.
    pub imitates: Option<&'static str>,
    /// What starts a line of options in a batch script.
    pub directive: &'static str,
    /// The command that submits a batch script.
    pub submit: &'static str,
    pub cancel: &'static str,
    /// The commands that ask for a job of any kind.
    pub job_commands: &'static [&'static str],
    /// Those that only show the queue or the nodes.
    pub listing_commands: &'static [&'static str],
    /// Those whose arguments may be job ids.
    pub id_commands: &'static [&'static str],
    /// Whether a command line submits a batch job, given the words after [`Self::submit`].
    pub submits: fn(&[&str]) -> bool,
    /// A `case` pattern for the arguments of [`Self::submit`], with a space at each end, that ask for a terminal.
    pub interactive: &'static str,
    /// A `case` pattern for the options of [`Self::submit`] whose value may be a file, and is no batch script.
    pub file_options: &'static str,
    /// Whether a command line opens a shell. The second argument says that of the command which it starts.
    pub opens_shell: fn(&[&str], CommandTest) -> bool,
    /// The `sh` commands that a command line submits in place of a script.
    pub inline_script: for<'a> fn(&[&'a str]) -> Option<&'a str>,
    /// Whether a command line sends its job to another cluster.
    pub goes_elsewhere: fn(&[&str]) -> bool,
    /// Holds the id of the job that a process runs in.
    pub job_variable: &'static str,
    /// Holds the folder that a job was submitted from.
    pub folder_variable: &'static str,
    /// Commands, with their first word, that only show something, besides [`Self::listing_commands`].
    pub showing_commands: &'static [&'static str],
    /// Holds the scheduler's name for the node, where that may differ from the host name.
    pub node_variable: Option<&'static str>,
    /// These choose the controller that the commands talk to.
    pub controller_variables: &'static [&'static str],
    /// Patterns for the variables that a clean login shell keeps.
    pub kept_variables: &'static [&'static str],
    /// A `case` pattern for the path from which a node runs a batch script.
    pub spooled_script: &'static str,
    /// What stands before the id in a message about a new job.
    pub announcements: &'static [&'static str],
    /// Parts of the messages that blame the cluster.
    pub outages: &'static [&'static str],
    /// Parts of the messages in which one of [`Self::job_commands`] refuses a job.
    pub refusals: &'static [&'static str],
    /// What starts any error of [`Self::submit`]. A site's plugins print advice so too, and take the job.
    pub submission_error: &'static str,
    /// What starts the one refusal that does not start with the program's name.
    pub trial_refusal: Option<&'static str>,
    /// What starts the message that a task of a job has failed.
    pub task_error: Option<&'static str>,
    /// Questions that a command asks after Ctrl-C, to which the answer is `y`.
    pub questions: &'static [&'static str],
}
