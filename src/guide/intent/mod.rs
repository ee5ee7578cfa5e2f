//! Guesses from the text of a command what it will do to the shell and the scheduler.
//!
//! A guess may add a check or save time, but a step never passes because of one.

mod opening;

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::bash::{Line, Simple};
use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::scheduler::words::{asks_for_a_job, only_lists};
pub use opening::Move;
use opening::{asks_for_help, move_of};

/// Programs that start no other program and set no variable.
const INERT: &str = ": [ apropos basename bc c++ cat cc cd chmod cmp cp cut date df diff dirname du echo expr false file \
                     free g++ gcc gfortran grep gunzip gzip head hostname id kill ld ldd less ln ls lscpu mkdir mktemp more \
                     mpicc mpicxx mpif90 mv nm nproc nvcc nvidia-smi printenv printf ps pwd readlink realpath rm rmdir \
                     awk sed seq sleep sort ssh-keygen stat tail tar tee test touch tr tree true type uname \
                     uniq unzip wc which whoami yes";

/// These commands may set variables, but they never start a job.
const SETTERS: &str = "alias declare exit export local logout ml module read set shopt ulimit umask unalias unset";

/// A parsed line, which answers questions about what it will do.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    pub shell: Move,
    text: String,
    line: Line,
    /// The file that the line runs, if runbook has written it, and its commands, if it is a shell script.
    code: String,
    inside: Vec<Simple>,
    /// True if a name such as `cat` says nothing about what the line does.
    is_opaque: bool,
}

impl Intent {
    /// `shells` are the site's own commands that open a shell.
    pub fn of(command: &str, shells: &[String]) -> Self {
        let line = Line::scan(command);
        let shell = line.commands.iter().map(|simple| move_of(simple, shells)).find(|found| *found != Move::Stays);
        Self { shell: shell.unwrap_or_default(), text: command.to_owned(), line, ..Self::default() }
    }

    /// The intent of a line that is typed into a running program. It may do anything except open or close a shell.
    pub fn unknown() -> Self {
        Self { is_opaque: true, ..Self::default() }
    }

    /// Notes that the line runs a file with this `code`. In any language, it may call a submit command.
    pub fn runs(&mut self, code: &str, is_shell: bool) {
        self.inside = if is_shell { Line::scan(code).commands } else { Vec::new() };
        self.code = code.to_owned();
    }

    /// Notes that one of the line's programs is not what its name says.
    pub fn distrust(&mut self) {
        self.is_opaque = true;
    }

    pub fn commands(&self) -> &[Simple] {
        &self.line.commands
    }

    pub fn backgrounds(&self) -> bool {
        self.line.backgrounds
    }

    /// True if the line is only `exit`. The shell then ends with the exit code of the previous command.
    pub fn only_exits(&self) -> bool {
        self.shell == Move::Leaves && matches!(self.commands(), [only] if only.words.len() == 1)
    }

    /// True if the line is one program that only shows things. "command not found" in its output is then about some
    /// other command.
    pub fn only_shows(&self) -> bool {
        !self.is_opaque && matches!(self.commands(), [only] if is_inert(only))
    }

    /// True if the line may run shell code that it does not show, such as a function or a sourced file.
    pub fn hides_shell_code(&self) -> bool {
        self.is_opaque || self.commands().iter().any(hides_shell_code)
    }

    /// True if the line might start a job. Most programs might, because a wrapper script looks like any other program.
    pub fn may_submit(&self) -> bool {
        self.is_opaque || self.commands().iter().any(may_submit)
    }

    /// True if the line or its script names a command that asks for a job of any kind.
    pub fn names_job(&self) -> bool {
        let mut all = self.commands().iter().chain(&self.inside);
        all.any(|simple| may_submit(simple) && all_words(simple).any(asks_for_a_job))
            || WORDS.iter().any(|words| self.code.contains(words.submit))
    }

    /// True if they name a command that submits a batch job, and not only as a dry run.
    pub fn names_submit(&self) -> bool {
        self.commands().iter().chain(&self.inside).any(submits)
    }

    /// True if the line names a command that lists jobs. A job id in its output may then belong to any job.
    pub fn names_listing(&self) -> bool {
        self.commands().iter().flat_map(all_words).any(only_lists)
    }

    /// True if the line holds a submit command and nothing else.
    pub fn only_submits(&self) -> bool {
        matches!(self.commands(), [only] if self.is_submission(only))
    }

    /// True if the line always runs a submit command, so a job must appear.
    pub fn must_submit(&self) -> bool {
        // A variable may expand to an option that turns the submission into a dry run.
        let is_sure =
            |simple: &Simple| self.is_submission(simple) && !simple.words.iter().any(|word| word.starts_with('$'));
        let is_unconditional = || !self.text.contains("&&") && !self.text.contains("||");
        !self.backgrounds() && (self.only_submits() || is_unconditional() && self.commands().iter().any(is_sure))
    }

    /// True if the line says what to do when its jobs fail, for example with `||`. It looks at the commands that clearly
    /// ask for a job. If there are none, it looks at all commands that might start one.
    pub fn handles_failure(&self) -> bool {
        let mut might = self.commands().iter().filter(|simple| may_submit(simple));
        let asking =
            Vec::from_iter(might.clone().filter(|simple| simple.words.iter().any(|word| asks_for_a_job(word))));
        if asking.is_empty() {
            return might.any(|simple| simple.may_fail);
        }
        // The failure of the last fallback need not be handled, because its exit code becomes that of the line.
        let is_last =
            |simple: &Simple| !simple.nested && self.commands().last().is_some_and(|last| std::ptr::eq(last, simple));
        asking.iter().any(|simple| simple.may_fail) && asking.iter().all(|simple| simple.may_fail || is_last(simple))
    }

    /// A submit command that runs whenever the line does: at the top, or in a substitution at its end.
    fn is_submission(&self, simple: &Simple) -> bool {
        let (program, text) = (simple.program(), &self.text);
        let is_substituted = || {
            text.trim_end().trim_end_matches('"').ends_with([')', '`'])
                && !["()", "if ", "for ", "while ", "case "].iter().any(|word| text.contains(word))
        };
        (program == "ssh" || WORDS.iter().any(|words| words.submit == program))
            && (!simple.nested || is_substituted())
            && submits(simple)
    }

    /// The change in the number of nested shells after the command.
    pub fn depth_change(&self) -> isize {
        match self.shell {
            Move::Opens => 1,
            Move::Leaves => -1,
            Move::Stays | Move::Replaces => 0,
        }
    }
}

/// A name with a directory other than `/bin` or `/usr/bin` is not trusted: `./test` is a script, and not `test`.
fn is_inert(simple: &Simple) -> bool {
    let word = &simple.words[0];
    let name = word.strip_prefix("/usr/bin/").or_else(|| word.strip_prefix("/bin/")).unwrap_or(word);
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| INERT.split_whitespace().collect());
    NAMES.contains(name) || !name.contains('/') && only_lists(name)
}

fn hides_shell_code(simple: &Simple) -> bool {
    let is_spelt_out = |word: &String| {
        let name = word.split('=').next().unwrap_or_default();
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let first = &simple.words[0];
    let is_a_program = first.contains('/') && !first.contains(['$', '`']) || is_inert(simple);
    !(is_a_program || first == "export" && simple.words[1..].iter().all(is_spelt_out))
}

fn may_submit(simple: &Simple) -> bool {
    !is_inert(simple) && !is_in(SETTERS, &simple.words[0])
}

/// Returns all words, including those inside quotes, as in `ssh HOST 'cd run; COMMAND'`.
fn all_words(simple: &Simple) -> impl Iterator<Item = &str> {
    simple.words.iter().flat_map(|word| word.split([' ', ';']))
}

fn submits(simple: &Simple) -> bool {
    let words: Vec<&str> = all_words(simple).collect();
    let runs = |program: &str| words.iter().any(|word| last_part(word) == program);
    may_submit(simple)
        && simple.program() != "man"
        && !asks_for_help(&words)
        && WORDS.iter().any(|known| runs(known.submit) && (known.submits)(&words))
}

#[cfg(test)]
mod tests {
    use super::{Intent, Move};

    fn intent(command: &str) -> Intent {
        Intent::of(command, &["sinteractive".to_owned(), "uenv start".to_owned()])
    }

    #[test]
    fn these_open_a_shell() {
        for command in [
            "bash",
            "/bin/bash -l",
            "bash --rcfile rc -i",
            "zsh",
            "cd a && A=1 bash",
            "env -i bash",
            "srun -p gpu --gres=gpu:1 --pty /bin/bash",
            "srun --pty -t 5 $SHELL -l",
            "srun --pty apptainer shell a.sif",
            "salloc",
            "salloc -N2 -p gpu --time 10 --exclusive",
            "salloc -N 1 srun --pty bash",
            "qsub -I -l nodes=1",
            "qsub -l select=1 -IX",
            "ssh node1",
            "ssh -Y -F conf -p22 me@gw -i key",
            "ssh -t gw 'cd a; ssh node1'",
            "apptainer shell --nv a.sif",
            "singularity exec a.sif bash",
            "./sinteractive -A x",
            "uenv start prgenv",
        ] {
            assert_eq!(intent(command).shell, Move::Opens, "{command}");
        }
        assert_eq!(intent("exec bash").shell, Move::Replaces);
    }

    #[test]
    fn these_do_not() {
        for command in [
            "bash run.sh",
            "bash -lc date",
            "bash --version",
            "curl x | bash",
            "bash <<E\nE",
            "which bash",
            "f() { bash; }",
            "srun --pty hostname",
            "srun bash job.sh",
            "salloc -N2 srun hostname",
            "salloc --no-shell",
            "qsub job.pbs",
            "ssh node1 hostname",
            "ssh node1 bash",
            "ssh -fN -L 1:a:2 gw",
            "ssh -V",
            "apptainer exec a.sif python",
            "sinteractive --help",
            "uenv status",
            "if false; then exit; fi",
            "cd build || exit",
        ] {
            assert_eq!(intent(command).shell, Move::Stays, "{command}");
        }
    }

    #[test]
    fn only_what_stands_before_the_provision_is_provided_for() {
        for command in [
            "srun a || ./notify",
            "srun a | sort && echo ok || echo no",
            "id=$(sbatch a) || exit",
            "{ cd b; srun a; } || true",
            "if srun a; then ./b; fi",
            "until sbatch a; do sleep 1; done",
            "for n in 1; do srun a || break; done",
            "! srun a",
            "sbatch -p a b || sbatch b",
            "./submit || true",
        ] {
            assert!(intent(command).handles_failure(), "{command}");
        }
        for command in [
            "cd b || exit; sbatch a | tee log",
            "while read n; do srun a; done <list",
            "if true; then srun a; echo; fi",
            "for n in 1; do srun a; true || break; done",
            "true || srun a",
            "sbatch a || sbatch b | cat",
        ] {
            assert!(!intent(command).handles_failure(), "{command}");
        }
    }

    #[test]
    fn a_job_must_come_only_of_a_submission_on_no_condition() {
        for command in ["sbatch a | cut -c 1", "cd b; qsub a; echo", "id=$(sbatch a | cut -c 1)"] {
            assert!(intent(command).must_submit(), "{command}");
        }
        for command in [
            "[ -f a ] && sbatch a",
            "sbatch a &",
            "sbatch $T a | cat",
            "go() { sbatch a; }",
            "(for a in $b; do sbatch $a; done)",
        ] {
            assert!(!intent(command).must_submit(), "{command}");
        }
    }

    #[test]
    fn only_known_programs_are_trusted_not_to_submit() {
        for (command, may, names, only) in [
            ("module load gcc; echo sbatch | wc", false, false, false),
            ("./test", true, false, false),
            ("./submit.sh", true, false, false),
            ("sbatch --test-only job.sh", true, false, false),
            ("ssh gw 'sbatch job.sh'", true, true, true),
            ("go() { sbatch job.sh; }", true, true, false),
            ("id=$(sbatch --parsable job.sh)", true, true, true),
            ("/usr/bin/qsub -V job.pbs", true, true, true),
        ] {
            let found = intent(command);
            assert_eq!(
                (found.may_submit(), found.names_submit(), found.only_submits()),
                (may, names, only),
                "{command}"
            );
        }
    }
}
