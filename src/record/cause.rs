//! Why a step failed, in words that are the same for every guide that the same fault breaks.

use std::sync::LazyLock;

use regex::Regex;

use super::{StepRecord, Verdict};

const LONGEST: usize = 160;

/// Error messages, and the cause that each one tells of. The first that matches wins, because a missing module also
/// leads to missing commands and libraries. Lmod breaks its lines at any space.
const MESSAGES: [(&str, &str); 14] = [
    (r#"module\(s\)\s+are\s+unknown:\s+"([^"]+)""#, "module `$1` is gone"),
    (r"Unable to locate a modulefile for '([^']+)'", "module `$1` is gone"),
    (r#"cannot\s+be\s+loaded\s+as\s+requested:\s+"([^"]+)""#, "module `$1` cannot be loaded"),
    (r"(Disk quota exceeded|No space left on device|Stale file handle)", "$1"),
    (r"([^\s:`]+): [Cc]ommand not found", "command `$1` is not found"),
    (r"[0-9]+: ([^\s:]+): not found", "command `$1` is not found"),
    (r"error while loading shared libraries: ([^\s:]+)", "library `$1` is missing"),
    (r"No module named '([^']+)'", "Python package `$1` is missing"),
    (r"Could not resolve host: ([^\s;]+)", "host `$1` cannot be resolved"),
    (r"job \S+ can never start: (.+)", "a job can never start: $1"),
    (r"(?m)(?:^|: )([a-z]+: error: .+)", "$1"),
    (r#"[\s'"`‘](/[^\s:'"`’]+)['"`’]?: (No such file or directory|Permission denied)"#, "`$1`: $2"),
    (r"^(the prerequisite .+ did not pass): ", "$1"),
    (r"(?im)^(.*\b(?:error|fatal|failed|cannot|denied|no such)\b.*)\s*\z", "$1"),
];

static PATTERNS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| MESSAGES.iter().map(|(pattern, _)| Regex::new(pattern).unwrap()).collect());

/// Job ids and process ids differ from one guide to the next.
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"((?i:job|pid|process)[ =]*)[0-9]+").unwrap());

/// `None` if nothing tells more than "the command exited 1" does. Such failures are not known to share a cause.
pub fn cause(reason: &str, output: &str) -> Option<String> {
    let found = |(number, (pattern, (_, words))): (usize, (&Regex, &(&str, &str)))| {
        // The last pattern takes any line that looks like an error, and runbook's own reasons all look like one.
        let reason = Some(reason).filter(|_| number + 1 < MESSAGES.len());
        let groups = reason.and_then(|reason| pattern.captures(reason)).or_else(|| pattern.captures(output))?;
        let mut cause = String::new();
        groups.expand(words, &mut cause);
        Some(cause)
    };
    let cause = PATTERNS.iter().zip(&MESSAGES).enumerate().find_map(found)?;
    Some(LONG_NUMBER.replace_all(cause.trim(), "${1}N").chars().take(LONGEST).collect())
}

/// Whether a cause names a module, a command or the like. Such a cause reads the same every night.
pub fn names_a_thing(cause: &str) -> bool {
    MESSAGES
        .iter()
        .filter_map(|(_, words)| words.split_once(" `$1`"))
        .any(|(kind, _)| cause.starts_with(&format!("{kind} `")))
}

impl StepRecord {
    /// The cause of the step's failure. For a step that then passed, it is the cause of its first failed try.
    pub fn cause(&self) -> Option<String> {
        let (reason, evidence) = match self.verdict {
            Verdict::Fail => (self.reason.as_ref()?, self.evidence.as_ref()),
            _ => self.failed_tries().first().map(|tried| (&tried.reason, Some(&tried.evidence)))?,
        };
        cause(reason, evidence.and_then(|evidence| evidence.outputs.last()).map_or("", String::as_str))
    }
}

#[cfg(test)]
mod tests {
    use super::cause;

    #[test]
    fn one_fault_has_one_cause_however_a_guide_meets_it() {
        let lmod = "Lmod has detected the following error: The following module(s) are\nunknown: \"cuda/12.1\"\n";
        for (reason, output) in [
            ("the command exited 1", lmod),
            ("in job 41, line 2 exited 1", &format!("{lmod}job.sh: line 3: nvcc: command not found")),
            ("the output has an error: ERROR: Unable to locate a modulefile for 'cuda/12.1'", ""),
        ] {
            assert_eq!(cause(reason, output).unwrap(), "module `cuda/12.1` is gone");
        }
    }

    #[test]
    fn common_errors_are_named() {
        for (reason, output, expected) in [
            ("the command exited 127: nvcc: command not found", "", "command `nvcc` is not found"),
            (
                "the command exited 127",
                "./a: error while loading shared libraries: libz.so.1: no",
                "library `libz.so.1` is missing",
            ),
            (
                "the command exited 1",
                "sbatch: error: invalid partition specified: gpu\nmore",
                "sbatch: error: invalid partition specified: gpu",
            ),
            ("job 12 can never start: PartitionConfig", "", "a job can never start: PartitionConfig"),
            (
                "the command exited 2",
                "ls: cannot access '/data/ref': No such file or directory",
                "`/data/ref`: No such file or directory",
            ),
            ("the command exited 3", "starting\nFatal: job 991 has no licence", "Fatal: job N has no licence"),
        ] {
            assert_eq!(cause(reason, output).as_deref(), Some(expected));
        }
    }

    #[test]
    fn an_exit_code_alone_is_no_cause() {
        assert_eq!(cause("the command exited 1", "0 errors so far\n42"), None);
        assert_eq!(cause("job 7 ended FAILED (exit 1)", ""), None);
    }
}
