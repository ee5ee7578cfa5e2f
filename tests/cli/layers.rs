//! Which directory of `src/` may use which. Above all, nothing that builds or serves a page can run one.
//! And only `scheduler/` knows any scheduler.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Besides `diagnostic`, `atomic`, `bytes`, `names`, `placeholder`, `bash`, `config`, `system` and `scheduler`, which
/// all may use.
pub const MAY_USE: [(&str, &[&str]); 25] = [
    ("facts", &["software", "page"]),
    ("nightly", &["health", "report", "verify", "software", "record"]),
    ("serve", &["site", "render"]),
    ("health", &["example", "record", "guide", "page"]),
    ("site", &["facts", "software", "example", "health", "render", "record", "guide", "page", "markdown"]),
    ("render", &["markdown", "record"]),
    ("report", &["verify", "record", "guide", "page"]),
    ("compare", &["guide", "page"]),
    ("output", &["compare", "guide"]),
    ("update", &["compare", "output", "facts", "guide", "page"]),
    (
        "verify",
        &[
            "update",
            "output",
            "compare",
            "facts",
            "software",
            "example",
            "shell",
            "scheduler",
            "record",
            "guide",
            "page",
        ],
    ),
    (
        "audit",
        &[
            "facts",
            "verify",
            "output",
            "example",
            "health",
            "report",
            "web",
            "shell",
            "scheduler",
            "record",
            "guide",
            "page",
        ],
    ),
    ("software", &["record"]),
    ("example", &["guide", "page"]),
    ("guide", &["facts", "page", "record"]),
    ("page", &["markdown"]),
    ("config", &["markdown"]),
    ("bash", &[]),
    ("markdown", &[]),
    ("record", &[]),
    ("scheduler", &[]),
    ("shell", &[]),
    ("gpu", &[]),
    ("system", &[]),
    ("web", &["record"]),
];

/// The Rust and bash code in a directory, without its unit tests.
pub fn sources(directory: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        None if path.is_dir() && !path.to_string_lossy().ends_with("tests") => sources(path),
        Some(ending)
            if ["rs", "bash", "sh"].iter().any(|own| ending == *own)
                && !path.to_string_lossy().ends_with("tests.rs") =>
        {
            let code = std::fs::read_to_string(path).unwrap();
            vec![(path.display().to_string(), code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())]
        }
        _ => Vec::new(),
    };
    std::fs::read_dir(directory).unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn each_directory_uses_only_what_it_may() {
    for (directory, allowed) in MAY_USE {
        for (path, code) in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(directory)) {
            for rest in code.split("crate::").skip(1) {
                let names = rest
                    .strip_prefix('{')
                    .map_or(rest.split(|c: char| !c.is_alphanumeric()).next(), |list| list.split('}').next());
                for name in names.unwrap().split(',').map(str::trim) {
                    let is_allowed = [
                        directory,
                        "diagnostic",
                        "atomic",
                        "bytes",
                        "names",
                        "placeholder",
                        "bash",
                        "config",
                        "system",
                        "scheduler",
                    ]
                    .contains(&name)
                        || allowed.contains(&name);
                    assert!(is_allowed, "{path} uses {name}");
                }
            }
            let starts_processes = ["duct::", "process::Command"].iter().any(|way| code.contains(way));
            assert!(
                !starts_processes || ["shell", "gpu", "nightly", "web"].contains(&directory),
                "{path} starts a process"
            );
        }
    }
}

/// A scheduler's commands, the prefixes of its option lines, and its variables.
const SCHEDULER_WORDS: &str = r"(?x)
    \b(?: sbatch | srun | salloc | squeue | sinfo | scancel | scontrol | sacct | sacctmgr | sstat | seff | sattach | sprio
        | sdiag | scrontab | qsub | qstat | qdel | qselect | qhold | qrls | qalter | qmgr | pbsnodes | bsub | condor_submit )\b
    | \#\S{0,4}(?: SBATCH | PBS | BSUB )
    | (?: \b | _ )(?: SLURMD? | SBATCH | SALLOC | SRUN | SQUEUE | SINFO | SCANCEL | PBS )_";

/// The lines of a file that hold one of a scheduler's words, but for comments.
fn scheduler_words<'a>(path: &str, code: &'a str) -> Vec<&'a str> {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| Regex::new(SCHEDULER_WORDS).unwrap());
    let comment = if path.ends_with(".rs") { "//" } else { "# " };
    code.lines().map(str::trim).filter(|line| !line.starts_with(comment) && WORDS.is_match(line)).collect()
}

#[test]
fn only_the_scheduler_directory_knows_a_schedulers_words() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    // `init --ci scrontab` writes a pipeline for one scheduler, by the user's choice.
    let is_exempt =
        |path: &str| ["scheduler", "cli/init"].iter().any(|directory| Path::new(path).starts_with(top.join(directory)));
    let mut found = Vec::new();
    for (path, code) in sources(&top).iter().filter(|(path, _)| !is_exempt(path)) {
        found.extend(scheduler_words(path, code).iter().map(|line| format!("{path}: {line}")));
    }
    assert!(found.is_empty(), "move these words into src/scheduler/:\n{}", found.join("\n"));
}

#[test]
fn a_schedulers_words_are_found_in_code_and_not_in_comments() {
    let rust = ["run(\"sbatch\");", "starts_with(\"#PBS\")", "var(\"SLURM_JOB_ID\")", "\"^#(?:SBATCH)\""];
    assert_eq!(scheduler_words("a.rs", &format!("// sbatch\nlet misrun = 1;\n{}", rust.join("\n"))), rust);
    assert_eq!(scheduler_words("a.bash", "# qsub\n#SBATCH -N1\n: ${PBS_JOBID-}"), ["#SBATCH -N1", ": ${PBS_JOBID-}"]);
}
