//! Why a step failed, in words that are the same for every guide that the same fault breaks.

use std::sync::LazyLock;

use regex::Regex;

use super::{StepRecord, Verdict};
use crate::scheduler::WORDS;

const LONGEST: usize = 160;

/// A missing file, as the C library, Python and Perl's programs tell it. One of the two groups has its path.
const MISSING: &str =
    r#"[\s'"`‘](/[^\s:'"`’]+)['"`’]?: No such file or directory|No such file or directory: '(/[^']+)'"#;

/// Error messages, and the cause that each one tells of. The first that matches wins, because a missing module also
/// leads to missing commands and libraries. Lmod breaks its lines at any space.
const MESSAGES: [(&str, &str); 12] = [
    (r#"module\(s\)\s+are\s+unknown:\s+"([^"]+)""#, "module `$1` is gone"),
    (r"Unable to locate a modulefile for '([^']+)'", "module `$1` is gone"),
    (r#"cannot\s+be\s+loaded\s+as\s+requested:\s+"([^"]+)""#, "module `$1` cannot be loaded"),
    (r"is over the limit of (\S+) in partition (`[^`]+`)", "the time limit of partition $2 is $1"),
    (r"; (`/[^`]+`) does not exist$", "$1: No such file or directory"),
    (r"(Disk quota exceeded|No space left on device|Stale file handle)", "$1"),
    (r"([^\s:`]+): [Cc]ommand not found", "command `$1` is not found"),
    (r"[0-9]+: ([^\s:]+): not found", "command `$1` is not found"),
    (r"error while loading shared libraries: ([^\s:]+)", "library `$1` is missing"),
    (r"No module named '([^']+)'", "Python package `$1` is missing"),
    (r"Could not resolve host: ([^\s;]+)", "host `$1` cannot be resolved"),
    (r"job \S+ can never start: (.+)", "a job can never start: $1"),
];

/// These count only after the scheduler's refusals, since a site's banner may look like any of them.
const LAST_MESSAGES: [(&str, &str); 5] = [
    (MISSING, "`$1$2`: No such file or directory"),
    (r#"[\s'"`‘](/[^\s:'"`’]+)['"`’]?: Permission denied"#, "`$1`: Permission denied"),
    (r"(?m)(?:^|: )([a-z]+: error: .+)", "$1"),
    (r"^(the prerequisite .+ did not pass): ", "$1"),
    (r"(?im)^(.*\b(?:error|fatal|failed|cannot|denied|no such)\b.*)\s*\z", "$1"),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let refusals = WORDS.iter().flat_map(|words| words.refusal_causes).map(|pattern| (*pattern, "$1"));
    let all = MESSAGES.into_iter().chain(refusals).chain(LAST_MESSAGES);
    all.map(|(pattern, words)| (Regex::new(pattern).unwrap(), words)).collect()
});

static ONLY_AN_EXIT_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&Vec::from_iter(WORDS.iter().filter_map(|words| words.task_exit)).join("|")).unwrap());

/// Job ids and process ids differ from one guide to the next.
static LONG_NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"((?i:job|pid|process)[ =]*)[0-9]+").unwrap());

/// `None` if nothing tells more than "the command exited 1" does. Such failures are not known to share a cause.
pub fn cause(reason: &str, output: &str) -> Option<String> {
    let [reason, output] = [reason, output].map(|text| ONLY_AN_EXIT_CODE.replace_all(text, ""));
    let (reason, output) = (&*reason, &*output);
    let found = |(number, (pattern, words)): (usize, &(Regex, &str))| {
        // The last pattern takes any line that looks like an error, and runbook's own reasons all look like one.
        let reason = Some(reason).filter(|_| number + 1 < PATTERNS.len());
        let groups = reason.and_then(|reason| pattern.captures(reason)).or_else(|| pattern.captures(output))?;
        let mut cause = String::new();
        groups.expand(words, &mut cause);
        Some(cause)
    };
    let cause = PATTERNS.iter().enumerate().find_map(found)?;
    Some(LONG_NUMBER.replace_all(cause.trim(), "${1}N").chars().take(LONGEST).collect())
}

/// Whether a cause names a module, a command or the like. Such a cause reads the same every night.
pub fn names_a_thing(cause: &str) -> bool {
    MESSAGES
        .iter()
        .filter_map(|(_, words)| words.split_once(" `$1`"))
        .any(|(kind, _)| cause.starts_with(&format!("{kind} `")))
}

/// Whether a cause is in runbook's or the scheduler's words, and not any program's error line.
fn is_known(cause: &str) -> bool {
    let start = |words: &'static str| words.split('$').next().filter(|start| !start.is_empty());
    let refusals = &PATTERNS[MESSAGES.len()..PATTERNS.len() - LAST_MESSAGES.len()];
    PATTERNS.iter().filter_map(|(_, words)| start(words)).any(|start| cause.starts_with(start))
        || refusals.iter().any(|(pattern, _)| pattern.is_match(cause))
}

/// Whether two nights' causes are one. Numbers and temporary names in a program's error differ from night to night.
pub fn is_same_cause(one: Option<&str>, other: Option<&str>) -> bool {
    fn steady(cause: &str) -> impl Iterator<Item = &str> {
        cause.split(' ').filter(|word| !word.contains(|c: char| c.is_ascii_digit()) && !word.contains("/tmp"))
    }
    match (one, other) {
        (Some(one), Some(other)) if !is_known(one) => steady(one).eq(steady(other)),
        _ => one == other,
    }
}

/// The absolute path that `said` calls missing.
pub fn missing_path(said: &str) -> Option<&str> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(MISSING).unwrap());
    PATH.captures(said)?.iter().skip(1).flatten().next().map(|path| path.as_str())
}

/// The line of a failed command's output that most likely says why: the last complaint, or else the last line.
fn telling_line(output: &str) -> Option<&str> {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        let words = "fatal|failed|cannot|can't|could not|unable to|denied|no such|not found|unrecogni[sz]ed|unknown|\
                     invalid|illegal|unsupported|not supported|missing|required|abort(?:ed)?|killed|segmentation fault";
        Regex::new(&format!(r"(?i)(?:error|exception)\b|\b(?:{words})\b")).unwrap()
    });
    let mut lines = output
        .lines()
        .rev()
        .map(str::trim)
        .filter(|line| line.contains(char::is_alphabetic) && !ONLY_AN_EXIT_CODE.is_match(line));
    lines.clone().find(|line| COMPLAINT.is_match(line)).or_else(|| lines.next())
}

impl StepRecord {
    /// The reason of a failure, for someone who does not see the page. It names the `command` that failed, and quotes
    /// the line that tells why.
    pub fn explanation(&self, command: Option<&str>) -> String {
        let mut text = self.reason.clone().unwrap_or_default();
        let cut = |text: &str| String::from_iter(text.trim().chars().take(LONGEST));
        if let Some(command) = command.map(cut).filter(|command| !text.contains(command)) {
            let command = format!("`{}`", command.replace('`', "'"));
            text = text.strip_prefix("the command").map_or(format!("{text}, at {command}"), |rest| command + rest);
        }
        text + &self.telling_line().map(|line| format!(": {}", cut(line))).unwrap_or_default()
    }

    /// `None` if the reason has that line already, or if the cause says more.
    pub fn telling_line(&self) -> Option<&str> {
        let line = telling_line(self.evidence.as_ref()?.outputs.last()?)?;
        let says_more = |cause: String| !line.contains(&cause);
        (!self.reason.as_ref()?.contains(line) && !self.cause().is_some_and(says_more)).then_some(line)
    }

    /// The line of output that says why the step failed, unless its reason tells the cause already.
    pub fn complaint(&self) -> Option<&str> {
        let (reason, line) = (self.reason.as_ref()?, telling_line(self.evidence.as_ref()?.outputs.last()?)?);
        (cause(reason, "").is_none() && !reason.contains(line)).then(|| &line[..line.floor_char_boundary(2 * LONGEST)])
    }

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
    use super::{cause, is_same_cause, telling_line};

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
    fn a_sites_banner_is_no_cause() {
        let banner = "sbatch: error: *** Maintenance on Friday ***\nsbatch: error: -----\n";
        let refused = "sbatch: error: Batch job submission failed:";
        for (rest, expected) in [
            (format!("{refused} Invalid qos specification"), format!("{refused} Invalid qos specification")),
            (
                format!("sbatch: error: invalid partition specified: gpu\n{refused} Invalid partition name specified"),
                "sbatch: error: invalid partition specified: gpu".to_owned(),
            ),
            (
                format!("sbatch: error: Name a project\nsbatch: error: -----\n{refused} Unspecified error"),
                "sbatch: error: Name a project".to_owned(),
            ),
        ] {
            assert_eq!(cause("the command exited 1", &format!("{banner}{rest}")), Some(expected));
        }
    }

    #[test]
    fn causes_that_differ_only_in_numbers_are_one_unless_they_name_a_thing() {
        assert!(is_same_cause(Some("error at 0x7f21 in /tmp/x.AbC"), Some("error at 0x55aa in /tmp/x.QrS")));
        assert!(!is_same_cause(Some("error: bad licence"), Some("error: bad input")));
        assert!(!is_same_cause(Some("module `a/1` is gone"), Some("module `a/2` is gone")));
        for (one, other) in [
            ("sbatch: error: invalid partition specified: gpu1", "sbatch: error: invalid partition specified: gpu2"),
            ("the time limit of partition `a` is 2:00:00", "the time limit of partition `a` is 1:00:00"),
            ("`/data/v1`: Permission denied", "`/data/v2`: Permission denied"),
        ] {
            assert!(!is_same_cause(Some(one), Some(other)), "{one}");
        }
        assert!(!is_same_cause(None, Some("error: bad input")));
    }

    #[test]
    fn the_last_complaint_tells_more_than_the_last_line() {
        assert_eq!(telling_line("a\nunknown option -q\nTry --help.\n"), Some("unknown option -q"));
        assert_eq!(telling_line("starting\nno licence\n42\n"), Some("no licence"));
    }

    #[test]
    fn an_exit_code_alone_is_no_cause() {
        assert_eq!(cause("the command exited 1", "0 errors so far\n42"), None);
        let of_task = "no licence\nsrun: error: node1: tasks 0-3: Exited with exit code 2";
        assert_eq!((cause("the command exited 2", of_task), telling_line(of_task)), (None, Some("no licence")));
        assert_eq!(cause("job 7 ended FAILED (exit 1)", ""), None);
    }
}
