//! The account that a guide lives in: its home, its scratch directories, its variables and its guarded commands.
//!
//! [`Account`] describes it once, and becomes one bash file. Every shell, script, job, task and remote command of the
//! guide reads that file. What the file cannot make safe, [`refusal`] stops before it runs.

mod given;
pub mod refusal;

use std::collections::BTreeSet;

use crate::bash::script::shell_shebang;
use crate::bash::word::is_in_name;
use crate::bash::{Line, Simple, without_comments};
use crate::config::{Cluster, Config};
use crate::scheduler::words::job_expansion;
use crate::scheduler::{self, ACCOUNTS, IN_JOB};
use crate::shell::{LoginSpec, quote};
pub use given::Given;

/// The usual variables for a user's directories on other file systems. A name with `SCRATCH` in it counts too.
const SCRATCH: &str = "SCRATCH SCRATCHDIR SCRATCH_DIR MYSCRATCH PSCRATCH VSC_SCRATCH VSC_DATA WORK WORK2 WORKDIR WORK_DIR \
    WRKDIR HPCWORK MEMBERWORK PROJWORK PROJECT PROJECTDIR PROJECT_DIR STORE DATA ARCHIVE EPHEMERAL FAST GROUP_HOME";

/// These variables keep their value even if it lies in the real home, because they give access to something.
const KEPT: &str = "HOME|PWD|_|SHELL|ENV|BASH_ENV|RUNBOOK_*|SSH_*|KRB5*|XAUTHORITY|X509_*|*_CERT*|*_CA_*|*LICENSE*|LMOD_*|\
    MODULESHOME|MODULES_*|__*|_LMFILES_";

/// The variables that `account.bash` and the kit export, besides the schedulers'.
const OWN_VARIABLES: &str = "BASH_ENV RUNBOOK_BASH_ENV RUNBOOK_RUN RUNBOOK_JOB RUNBOOK_LABEL RUNBOOK_NONCE \
    GIT_CEILING_DIRECTORIES APPTAINER_HOME APPTAINER_CONFIGDIR APPTAINER_CACHEDIR SINGULARITY_HOME \
    SINGULARITY_CONFIGDIR SINGULARITY_CACHEDIR";

/// The programs that get a stand-in, besides the schedulers', each with the function that it calls. A program with a
/// second text gets one only if the guide holds that.
const STAND_INS: [(&str, &str, &str); 11] = [
    ("ssh", "", "__rb_ssh"),
    ("scp", "", "__rb_copy_by_ssh"),
    ("sftp", "", "__rb_copy_by_ssh"),
    ("ssh-keygen", "", "__rb_ssh_keygen"),
    ("env", "env -", "__rb_env"),
    ("java", "java ", "__rb_java"),
    ("mvn", "mvn ", "__rb_java"),
    ("tmux", "", "__rb_own_sessions"),
    ("screen", "", "__rb_own_sessions"),
    ("rsync", "/usr/bin/ssh", "__rb_rsync"),
    ("which", "which ", "__rb_which"),
];

/// The first line of a profile in the guide's home, for the sh family and for csh.
pub const PROFILE_HOOKS: [&str; 2] = [
    r#"[ ! -x ~/../runbook-kit/runbook-enter ] || eval "$(~/../runbook-kit/runbook-enter sh)""#,
    r#"if ( -x ~/../runbook-kit/runbook-enter ) eval "`~/../runbook-kit/runbook-enter csh`""#,
];

/// Where one run's account is.
pub struct Place<'a> {
    /// The name of the run's directory.
    pub room: &'a str,
    /// `None` if guides run in the real home.
    pub home: Option<&'a str>,
    pub real_home: &'a str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// The variables that point to a directory of the guide's own.
    scratch: BTreeSet<String>,
    /// Those of them that the guide sets itself.
    assigned: BTreeSet<String>,
    /// Those of them that it uses.
    used: BTreeSet<String>,
    /// The cluster's `keep`.
    kept: Vec<String>,
    /// The texts from the tables of stand-ins that the guide holds.
    signs: BTreeSet<&'static str>,
    /// The shells besides bash that the guide names.
    shells: BTreeSet<&'static str>,
    finds_java: bool,
    /// True if the guide may write a profile of its own.
    pub names_a_profile: bool,
}

/// Whether each guide gets its own directory for this variable, on every cluster.
pub fn is_scratch_variable(config: &Config, name: &str) -> bool {
    let (clusters, is_it) = (config.settings.cluster.values(), |own: &String| own == name);
    let is_usual = name.contains("SCRATCH") || SCRATCH.split_whitespace().any(|usual| usual == name);
    (is_usual || clusters.len() > 0 && clusters.clone().all(|cluster| cluster.scratch.iter().any(is_it)))
        && !clusters.flat_map(|cluster| &cluster.keep).any(is_it)
}

impl Account {
    pub fn on(cluster: &Cluster) -> Self {
        let scratch = SCRATCH.split_whitespace().map(str::to_owned).chain(cluster.scratch.iter().cloned());
        let scratch = scratch.filter(|name| !cluster.keep.contains(name)).collect();
        let signs = BTreeSet::from_iter(std::env::var_os(IN_JOB).map(|_| IN_JOB));
        Self { scratch, signs, kept: cluster.keep.clone(), ..Self::default() }
    }

    /// Takes in text that the guide types, writes or copies.
    pub fn read(&mut self, text: &str) {
        for word in text.split_inclusive(|c: char| !is_in_name(c)) {
            let name = word.trim_end_matches(|c: char| !is_in_name(c));
            let is_a_variable = !name.starts_with(|c: char| c.is_ascii_digit());
            if name.contains("SCRATCH") && is_a_variable && !self.kept.iter().any(|kept| kept == name) {
                self.scratch.insert(name.to_owned());
            }
            if self.scratch.contains(name) {
                if word.ends_with('=') { &mut self.assigned } else { &mut self.used }.insert(name.to_owned());
            }
        }
        self.signs.extend(all_stand_ins().map(|(_, sign)| sign).filter(|sign| text.contains(sign)));
        // A stand-in would give a guide that looks for Java's directory the wrong one.
        self.finds_java |= ["-v java", "-p java", "-P java"].iter().any(|lookup| text.contains(lookup));
        self.shells.extend(["csh", "zsh"].into_iter().filter(|shell| text.contains(shell)));
        self.names_a_profile |= ["profile", "_login", "cshrc", "zshenv"].iter().any(|name| text.contains(name));
    }

    /// The bash that defines the functions which enter the account. [`Self::FIRST_LOGIN`] and others call them.
    pub fn file(&self, place: &Place) -> String {
        let access = ACCOUNTS.iter().map(|account| account.access_variables.to_owned());
        let kept = [KEPT.to_owned()].into_iter().chain(access).chain(self.kept.iter().map(|name| quote(name)));
        let assigned = self.assigned.iter().fold("/".to_owned(), |pattern, name| format!("{pattern}|:{name}"));
        let functions = without_comments(include_str!("account.bash"))
            .replace("@KEPT@", &kept.collect::<Vec<_>>().join("|"))
            .replace("@SCRATCH@", &self.scratch.iter().map(String::as_str).collect::<Vec<_>>().join(" "))
            .replace("@ASSIGNED@", &assigned)
            .replace("@SCHEDULERS@", &ACCOUNTS.map(|account| without_comments(account.exports)).join("\n"))
            .replace("@ADDED_PROFILE@", ACCOUNTS.iter().find_map(|account| account.added_profile).unwrap_or("_none"))
            .replace("@SH_HOOK@", &quote(PROFILE_HOOKS[0]))
            .replace("@CSH_HOOK@", &quote(PROFILE_HOOKS[1]));
        let [room, home, real_home] = [place.room, place.home.unwrap_or_default(), place.real_home].map(quote);
        format!(
            "__rb_room={room} __rb_home={home} __rb_real_home={real_home} __rb_signs={}\n{}{}\n{functions}",
            quote(&String::from_iter(self.signs.iter().copied())),
            LoginSpec::profile(),
            job_leaver()
        )
    }

    /// Moves a shell that runbook has started out of the real home. The cluster's `setup` may run after this.
    pub const FIRST_LOGIN: &str = "__rb_enter_home first";
    /// Moves a shell that the guide has opened out of the real home, if it is there.
    pub const NESTED_LOGIN: &str = "__rb_enter_home";

    /// Completes a login, up to the guide's profile.
    pub fn settle(&self) -> String {
        format!("{{ __rb_stay; {}; }} || :", self.hook_profiles())
    }

    /// Makes the login shells that the guide starts enter the account again.
    pub fn hook_profiles(&self) -> String {
        self.shells.iter().fold("__rb_hook_profiles".to_owned(), |command, shell| format!("{command} {shell}"))
    }

    /// The programs that get a stand-in if they exist.
    pub fn stand_ins(&self) -> BTreeSet<&'static str> {
        let names =
            all_stand_ins().filter(|(_, sign)| sign.is_empty() || self.signs.contains(sign)).map(|(name, _)| name);
        names.filter(|name| *name != "java" || !self.finds_java).collect()
    }

    /// The branches of a `case` that calls the function of a stand-in which is not a scheduler's.
    pub fn stand_in_branches() -> String {
        STAND_INS.iter().map(|(program, _, function)| format!("{program}) {function} \"$@\" ;;\n")).collect()
    }

    /// The variables whose value the guide may set to a directory of the real account.
    pub fn assigned(&self) -> impl Iterator<Item = &str> {
        self.assigned.iter().map(String::as_str)
    }

    /// The scratch variables that the guide uses.
    pub fn used(&self) -> impl Iterator<Item = &str> {
        self.used.iter().map(String::as_str)
    }

    /// Returns bash that prints the name of a scratch variable, if `script` would get its real value back from a site's
    /// profile. Only a watched bash puts that right.
    pub fn profile_probe(&self, script: &str) -> Option<String> {
        let first = shell_shebang(script)?;
        let is_watched = first.contains("bash") && !first.contains(" -v") && !script.contains("set -v");
        let names = Vec::from_iter(self.used().filter(|name| script.contains(name))).join(" ");
        if is_watched || names.is_empty() || first.contains("csh") {
            return None;
        }
        let profile = |simple: Simple| match &simple.words[..] {
            [source, path, ..] if [".", "source"].contains(&&**source) && path.starts_with("/etc/") => {
                Some(quote(path))
            }
            _ => None,
        };
        let read: String =
            Line::scan(script).commands.into_iter().filter_map(profile).map(|path| format!(". {path}; ")).collect();
        (!read.is_empty()).then(|| {
            format!(
                r#"{{ {read}}} >/dev/null 2>&1
                for name in {names}; do [[ ! -w ${{!name}} || ${{!name}} == *"$__rb_room"* ]] || echo "$name"; done"#
            )
        })
    }

    pub fn own_variables() -> impl Iterator<Item = &'static str> {
        let of_schedulers = ACCOUNTS.into_iter().flat_map(|account| account.own_variables).copied();
        OWN_VARIABLES.split_whitespace().chain(of_schedulers)
    }

    /// Bash that makes `$directory` with a new home in it.
    pub fn new_home() -> String {
        without_comments(include_str!("new_home.bash")).trim_end().to_owned()
    }

    /// Bash that notes the job which runbook itself runs in, such as that of a nightly run. Unless `--in-job` asked for
    /// it, the shell forgets that job: a reader is in none.
    pub fn leave_job(&self) -> String {
        let leave =
            if self.signs.contains(IN_JOB) { String::new() } else { format!("{}\n__rb_leave_job", job_leaver()) };
        format!("export RUNBOOK_JOB={}; unset {IN_JOB}\n{leave}", job_expansion())
    }
}

/// Defines `__rb_leave_job`.
fn job_leaver() -> String {
    let branch = |account: &scheduler::Account| {
        format!("{}) ;; {}) unset \"$__rb_each\" ;; ", account.access_variables, account.job_variables)
    };
    let branches = ACCOUNTS.map(branch).concat();
    format!(
        "__rb_leave_job() {{ [[ -z $RUNBOOK_JOB ]] || for __rb_each in $(compgen -e); do case $__rb_each in {branches}esac; done; }}"
    )
}

fn all_stand_ins() -> impl Iterator<Item = (&'static str, &'static str)> {
    let of_schedulers = ACCOUNTS.into_iter().flat_map(|account| account.stand_ins).copied();
    of_schedulers.chain(STAND_INS.map(|(program, sign, _)| (program, sign)))
}
