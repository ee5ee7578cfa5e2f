//! The ways in which a command's words can lead it to write outside the scratch home.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::adopt::obstacle::Obstacle;
use crate::audit::adopt::workspace::Workspace;
use crate::names::is_in;
use crate::scheduler::WORDS;

pub const SYSTEM_FILES: [&str; 7] =
    ["/bin/", "/dev/null", "/dev/std", "/etc/os-release", "/proc/cpuinfo", "/proc/meminfo", "/usr/bin/"];

/// Whether a word is a path that may be someone's real directory. An installation's own files are only read.
pub fn is_outside(workspace: &Workspace, word: &str) -> bool {
    let variable =
        word.strip_prefix('$').and_then(|rest| rest.split_once('/')).map(|(name, _)| name.trim_matches(['{', '}']));
    let is_harmless = |name: &str| {
        name.contains("ROOT") || name == "TMPDIR" || WORDS.iter().any(|words| words.directory_variable == name)
    };
    let is_path = word.starts_with(['/', '~']) && word.len() > 1
        || word.starts_with("..")
        || variable.is_some_and(|name| !is_harmless(name));
    let is_read_only = SYSTEM_FILES.iter().any(|start| word.starts_with(start)) || word.ends_with(".sif");
    let top = if variable.is_some() { word.split('/').next().unwrap_or(word) } else { word };
    is_path && !is_read_only && workspace.resolve(top).is_none()
}

/// The parts of an argument that may be paths, as in `--out=a,b`, `-o/a` and `print > "/a"`.
pub fn values_in(word: &str) -> impl Iterator<Item = &str> + Clone {
    word.split(['=', ':', ',', ' ', '"', '\'', '>', '(', ')', ';']).map(|part| match part.strip_prefix('-') {
        // These name where headers and libraries are.
        Some(option) if !option.starts_with(['I', 'L']) => {
            let value = option.trim_start_matches(|c: char| c.is_ascii_alphabetic());
            if value.starts_with(['/', '$', '~', '.']) { value } else { part }
        }
        _ => part,
    })
}

pub fn outside_among<'w>(workspace: &Workspace, arguments: &[&'w str]) -> Option<&'w str> {
    arguments.iter().flat_map(|word| values_in(word)).find(|value| is_outside(workspace, value))
}

/// For a program that may write to any path in its `arguments`.
pub fn risk_of(workspace: &Workspace, program: &str, arguments: &[&str]) -> Option<Obstacle> {
    outside_among(workspace, arguments).map(|path| writes_to(program, path))
}

pub fn writes_to(program: &str, path: &str) -> Obstacle {
    Obstacle::Risk(format!("`{program}` may write to `{path}`, outside the scratch home"))
}

/// Whether a program that mostly reads may also write a file or run a command.
pub fn may_write(program: &str, arguments: &[&str]) -> bool {
    static IN_AWK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"system|getline|print[^;}]*[>|]").unwrap());
    static IN_SED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(^|[/;{}$0-9 ])[gIp]*([wW] |e($|[ ;]))").unwrap());
    let has = |letters: &[char], long: &str| {
        arguments.iter().any(|word| match word.strip_prefix("--") {
            Some(name) => long.split(' ').any(|start| name.starts_with(start)),
            None => word.starts_with('-') && word.contains(letters),
        })
    };
    match program {
        "awk" => has(&['f', 'i'], "file include") || arguments.iter().any(|word| IN_AWK.is_match(word)),
        "sed" => has(&['f', 'i'], "file in") || arguments.iter().any(|word| IN_SED.is_match(word)),
        "sort" => has(&['o', 'T'], "out temp compress"),
        "uniq" => arguments.iter().filter(|word| !word.starts_with('-') && word.parse::<u32>().is_err()).count() > 1,
        _ => false,
    }
}

/// Whether `cp` or `mv` with these arguments writes just to its last one, and makes no link.
pub fn is_plain_copy(arguments: &[&str]) -> bool {
    let mut options = arguments.iter().filter_map(|word| word.strip_prefix('-'));
    options.all(|letters| letters.chars().all(|letter| "afiLnpRruv".contains(letter)))
}

/// Whether a compiler only reads the path in `word`, which follows `before`.
pub fn only_reads(before: &str, word: &str) -> bool {
    let is_input = |(_, ending)| is_in("a c cc cpp cxx f f90 F F90 h o so", ending);
    is_in("-I -L -isystem -include", before)
        || word.starts_with("-Wl,-rpath")
        || !word.starts_with('-') && word.rsplit_once('.').is_some_and(is_input)
}

/// Programs only look into the directories of such a variable. They may well write to a `DATA_PATH`.
pub fn is_search_path(name: &str, value: &str) -> bool {
    let usual =
        "PATH CPATH LD_LIBRARY_PATH LIBRARY_PATH MANPATH MODULEPATH PKG_CONFIG_PATH PYTHONPATH CMAKE_PREFIX_PATH";
    is_in(usual, name) || name.ends_with("PATH") && value.contains(':')
}
