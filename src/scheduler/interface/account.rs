//! The table of what it takes to keep one scheduler's jobs and tasks inside a guide's own account.

/// The variable that `--in-job` sets in the job which carries a guide. As the second text of a stand-in, it means that
/// the stand-in is needed there.
pub const IN_JOB: &str = "RUNBOOK_IN_JOB";
/// As the second text of a stand-in, it means that `--watch` needs the stand-in to hold an allocation.
pub const HOLDS: &str = "RUNBOOK_HOLDS";

pub struct Account {
    /// The commands that get a stand-in. Some need one only if the guide holds the second text.
    pub stand_ins: &'static [(&'static str, &'static str)],
    /// Bash that defines `__rb_stand_in_NAME` for each of them. `@VALUED@` in it stands for [`Self::valued_options`].
    pub stand_in_functions: &'static str,
    /// The options of the submit command whose value may be the next word.
    pub valued_options: fn() -> Vec<String>,
    /// Bash that exports [`Self::own_variables`]. Every process of the guide gets them. `$__rb_signs` has
    /// those second texts of [`Self::stand_ins`] that the guide holds.
    pub exports: &'static str,
    /// The variable that holds the task prolog which runbook's has taken the place of.
    pub other_task_prolog: Option<&'static str>,
    /// The variable which tells a job that the variables of the account's own profile were added to those it was given.
    pub added_profile: Option<&'static str>,
    pub own_variables: &'static [&'static str],
    /// What the submit and cancel commands print if they are reached without their stand-ins. It is empty if nothing
    /// stops them then.
    pub unguarded: &'static [&'static str],
    /// A `case` pattern for the variables that describe the job which a process runs in.
    pub job_variables: &'static str,
    /// A `case` pattern for the variables that say how to reach the scheduler. It takes precedence.
    pub access_variables: &'static str,
    /// The starts of the names of the variables that stand for an option.
    pub option_prefixes: &'static [&'static str],
    pub option_of: fn(&str) -> Option<OptionVariable>,
}

/// What a variable such as `SBATCH_PARTITION` stands for.
pub struct OptionVariable {
    /// The command that reads it.
    pub command: &'static str,
    /// An extended regular expression for the ways to write the option. It holds no space.
    pub spellings: String,
}
