//! The programs that list processes, sessions, jobs or people.

use crate::names::{is_in, last_part};
use crate::scheduler::printed::{self, Query, Subject, values};

/// What a command lists, if it does. `words` start with its program.
pub fn query<'a>(words: &[&'a str], has_terminal: bool) -> Option<Query<'a>> {
    let (program, arguments) = (last_part(words.first()?), &words[1..]);
    let has = |options: &str| arguments.iter().any(|word| is_in(options, word.split('=').next().unwrap_or_default()));
    if has("--help --usage --version -V") {
        return None;
    }
    let processes = Query::of(Subject::Processes);
    match program {
        "ps" => Some(ps(arguments, has_terminal)),
        "top" | "htop" => Some(Query { only: values(arguments, "-p"), is_cut: true, ..processes }),
        "pstree" if has("-s --show-parents") => Some(processes),
        "pstree" => {
            Some(Query { only: arguments.iter().copied().filter(|word| word.starts_with('$')).collect(), ..processes })
        }
        "pgrep" => Some(Query { is_counted: has("-c --count"), ..processes }),
        "lsof" => Some(processes),
        "nvidia-smi" if has("pmon --query-compute-apps --query-accounted-apps") => Some(processes),
        "who" if has("-b --boot -r --runlevel") => None,
        "w" | "who" | "last" => Some(Query { has_known_rows: arguments.is_empty(), ..Query::of(Subject::Sessions) }),
        "users" | "finger" | "pinky" | "lastlog" => Some(Query::of(Subject::Sessions)),
        _ => printed::query(program, arguments),
    }
}

/// Unless an option selects processes, `ps` lists those of its terminal.
fn ps<'a>(arguments: &[&'a str], has_terminal: bool) -> Query<'a> {
    let mut only = values(arguments, "-p -fp -q --pid --ppid");
    let formats = values(arguments, "-o -O -fo o --format --sort");
    let only_formats = |word: &&str| {
        only.iter().chain(&formats).any(|value| word == value || word.starts_with('-') && word.ends_with(value))
            || is_in("--pid --ppid --format --sort --forest --no-header --no-headers o f", word)
            || word
                .strip_prefix('-')
                .is_some_and(|letters| letters.chars().all(|letter| "fFHjlLMoOpqTwy".contains(letter)))
    };
    if !arguments.iter().all(only_formats) {
        only.clear();
    } else if only.is_empty() && has_terminal {
        only.push("$$");
    }
    let users = values(arguments, "-u -fu -U -C");
    let keeps_rows = |word: &&str| users.contains(word) || word.chars().all(|letter| "-AaCefUuwx".contains(letter));
    Query { only, has_known_rows: arguments.iter().all(keeps_rows), ..Query::of(Subject::Processes) }
}
