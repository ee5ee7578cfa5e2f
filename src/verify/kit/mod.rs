//! The kit: the bash files that keep a guide in its own account and watch its commands. They are in one directory,
//! which the compute nodes see too.
//!
//! The kit also holds the stand-ins. A stand-in is a script with the name of a program, such as `sbatch` or `ssh`, that
//! comes before that program on the PATH. It makes the call safe, and then runs the real program.

use super::account::{Account, Place};
use super::inside::{self, Written};
use crate::bash::without_comments;
use crate::output::secret;
use crate::scheduler::{ACCOUNTS, WORDS, words};
use crate::shell::quote;

/// The name of the kit's directory starts with this, wherever the directory is.
pub const NAME: &str = "runbook-kit";
/// The subdirectory for the copies of job scripts. Each copy is stored under its original's full path.
pub const COPIES: &str = "copies";
/// The subdirectory for notes.
pub const NOTES: &str = "notes";
/// The subdirectory with a file for each job. Each line has the size of one of its output files at its start, and the path.
pub const JOBS: &str = "jobs";
/// Each job whose script is bash adds its id to this file as it ends.
pub const ENDED: &str = "jobs/ended";
/// The subdirectory for the stand-ins.
pub const BIN: &str = "bin";
/// The file that every entry to the account reads.
pub const ACCOUNT: &str = "runbook-account";
/// The file that watches a shell or a script.
pub const FUNCTIONS: &str = "runbook-functions";
/// The file that [`Given::file`](super::account::Given::file) goes to.
pub const GIVEN: &str = "given";
/// The time of this file tells when the kit was made.
pub const KEEP: &str = "notes/keep";

/// Empty files that are written once. Most of them only make their directory.
pub const FIRST_FILES: [&str; 6] = ["no-note-is-lost", "bin/.keep", "hosts/last", ENDED, "scripts/0", KEEP];

/// The programs whose arguments `paths.bash` checks.
const ON_PATHS: &str = "cd pushd mkdir rm rmdir cp mv ln rsync touch chmod tar find";

/// What a kit is made from.
pub struct Kit<'a> {
    pub account: &'a Account,
    pub place: Place<'a>,
    pub written: &'a Written,
    /// The variables that the project calls secret.
    pub secrets: &'a [String],
}

impl Kit<'_> {
    /// The names and contents of the files that depend on the guide.
    pub fn files(&self) -> [(&'static str, String); 3] {
        let spooled = WORDS.map(|words| words.spooled_script).join("|");
        let stand_ins = Vec::from_iter(self.account.stand_ins()).join(" ");
        let on_paths = ON_PATHS.split(' ').map(|program| format!(r"{program}\ *\$*"));
        let used = self.account.used().flat_map(|name| [format!(r"*\${name}/*"), format!(r"*\$\{{{name}\}}/*")]);
        let on_paths = Vec::from_iter(on_paths.chain(used)).join("|");
        let fill = |script: &str| {
            script
                .replace("@JOB@", &words::job_expansion())
                .replace("@JOB_DIRECTORIES@", &WORDS.map(|words| words.directory_variable).join(" "))
                .replace("@SPOOLED@", &spooled)
                .replace("@STAND_INS@", &stand_ins)
                .replace("@NO_SECRET@", &quote(&format!("!{}", secret_names(self.secrets))))
                .replace("@ON_PATHS@", &on_paths)
                .replace("@PATH_PROGRAMS@", ON_PATHS)
                .replace("@SCRATCH_USED@", &Vec::from_iter(self.account.used()).join(" "))
                .replace("@TELLING@", &self.telling())
                .replace("@NAMES@", &self.written.pattern())
                .replace("@STRINGS@", &self.written.strings_pattern())
        };
        [
            ("runbook-env", fill(&without_comments(include_str!("env.bash")))),
            (ACCOUNT, fill(&(without_comments(include_str!("notes.bash")) + &self.account.file(&self.place)))),
            (FUNCTIONS, fill(&inside::traps())),
        ]
    }

    /// A `case` pattern for the commands that name a secret, or set a scratch variable.
    fn telling(&self) -> String {
        let signs = secret::signs_in_names().flat_map(|sign| [sign.to_owned(), sign.to_lowercase()]);
        // These short ones are in many ordinary words.
        let signs = signs.map(|sign| if sign.len() < 5 && sign.starts_with('_') { sign + "[!A-Za-z]" } else { sign });
        let assignments = self.account.assigned().map(|name| format!("{name}="));
        let all = signs.chain(self.secrets.iter().map(|name| quote(name))).chain(assignments);
        all.map(|sign| format!("*{sign}*"))
            .chain(["*_PAT".to_owned(), "*_PWD*".to_owned()])
            .collect::<Vec<_>>()
            .join("|")
    }
}

/// The kit's programs, which are the same for every guide.
pub fn programs() -> [(&'static str, String); 2] {
    let of_schedulers = ACCOUNTS.map(|account| {
        let valued = format!(" {} ", (account.valued_options)().join(" "));
        without_comments(account.stand_in_functions).replace("@VALUED@", &quote(&valued))
    });
    let parts = [
        include_str!("stand_ins/start.bash"),
        include_str!("stand_ins/submit.bash"),
        include_str!("stand_ins/cancel.bash"),
        include_str!("stand_ins/ssh.bash"),
        include_str!("stand_ins/small.bash"),
    ];
    let carried = ["runbook-*", BIN, NOTES, JOBS, "hosts", "scripts", FIRST_FILES[0], KEEP].join(" ");
    let stand_in = (parts.map(without_comments).concat() + &of_schedulers.concat())
        .replace("@JOB@", &words::job_expansion())
        .replace("@NEW_HOME@", &quote(&Account::new_home()))
        .replace("@REMOVE@", &quote(&remove()))
        .replace(
            "@OWN@",
            &Vec::from_iter(Account::own_variables().filter(|name| *name != "RUNBOOK_BASH_ENV")).join(" "),
        )
        .replace("@KIT@", &carried);
    let call = format!(
        "case $__rb_program in\n{}*) \"__rb_stand_in_$__rb_program\" \"$@\" ;;\nesac\n",
        Account::stand_in_branches()
    );
    let enter = without_comments(include_str!("enter.bash"))
        .replace("@JOB@", &words::job_expansion())
        .replace("@OTHER_PROLOG@", ACCOUNTS.iter().find_map(|account| account.other_task_prolog).unwrap_or("_none"));
    [("runbook-stand-in", stand_in + &call), ("runbook-enter", format!("#!/bin/bash\n{enter}"))]
}

/// Defines the bash function `remove`, which removes a run's directory and all else that its guide was given.
pub fn remove() -> String {
    without_comments(include_str!("remove.bash"))
}

/// An extended glob for the variables whose values may have to be hidden. `named` are those that the project names.
pub fn secret_names(named: &[String]) -> String {
    let signs = secret::signs_in_names().chain(["_PROXY", "_URL", "_URI"]);
    let signs = signs.flat_map(|sign| [sign.to_owned(), sign.to_lowercase()]);
    // Every search path would match otherwise.
    let globs =
        signs.map(|sign| if sign.eq_ignore_ascii_case("_PAT") { format!("*{sign}") } else { format!("*{sign}*") });
    format!("@({})", globs.chain(named.iter().cloned()).collect::<Vec<_>>().join("|"))
}
