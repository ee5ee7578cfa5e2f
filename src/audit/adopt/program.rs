//! Whether a program in another language than the shell's is whole, and needs only its language's own library.

use std::sync::LazyLock;

use regex::Regex;

use super::obstacle::Obstacle;
use crate::names::is_in;

/// Libraries that come with the compiler, the interpreter or MPI, and that reach no other machine.
const STANDARD: &str = "assert ctype errno float limits math stdbool stddef stdint stdio stdlib string time unistd \
    sched mpi omp algorithm array chrono cmath cstdio cstdlib iomanip iostream map memory numeric random thread \
    vector collections datetime functools itertools json os platform re statistics sys mpi_f08 omp_lib iso_fortran_env";

static LIBRARY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?m)^\s*(?:#\s*include\s*[<"]|import\s+|from\s+|(?i:use)\s+)([\w/]+)"#).unwrap());
/// Calls that start other programs, delete files or wait for input.
static REACHES_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"system|popen|exec\w*|spawn\w*|remove\w*|unlink|rmdir|kill|input|scanf|__import__|eval";
    Regex::new(&format!(r"\b({names})\s*\(")).unwrap()
});

/// Paths outside the home, addresses, and libraries that start or delete things.
static LEADS_OUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?m)(?:["'=]|^[^#\n]* )(/[a-z]\w+/)|(\w+://)|\b(subprocess|shutil|rmtree|install\.packages|Pkg\.add)\b"#,
    )
    .unwrap()
});

/// For a program or an input file in any language.
pub fn risk(text: &str) -> Option<Obstacle> {
    if let Some(found) = REACHES_OUT.captures(text) {
        return Some(Obstacle::Risk(format!("the program calls `{}`", &found[1])));
    }
    let found = LEADS_OUT.captures(text)?.iter().skip(1).flatten().next()?;
    Some(Obstacle::Risk(format!("the program names `{}`", found.as_str())))
}

pub fn obstacle(language: &str, text: &str) -> Option<Obstacle> {
    if let Some(risk) = risk(text) {
        return Some(risk);
    }
    let libraries = LIBRARY.captures_iter(text).map(|found| found[1].to_owned());
    let listed =
        text.lines().filter_map(|line| line.trim().strip_prefix("import ")).flat_map(|list| list.split(',').skip(1));
    let mut libraries = libraries.chain(listed.map(|name| name.trim().to_owned()));
    if let Some(obstacle) = undefined_in_python(if language.starts_with("py") { text } else { "" }) {
        return Some(obstacle);
    }
    if let Some(name) = libraries.find(|name| !is_in(STANDARD, name)) {
        return Some(Obstacle::doubt(format!("the program needs the library `{name}`")));
    }
    (text.contains("argv[") || text.contains("open(")).then(|| Obstacle::doubt("the program needs arguments or files"))
}

/// The first rule of a Makefile, which is what `make` runs, may only compile.
pub fn makefile_obstacle(text: &str) -> Option<Obstacle> {
    let rules = text.lines().take_while(|line| !line.starts_with("clean") && !line.starts_with("install"));
    let mut programs = rules.filter_map(|line| line.strip_prefix('\t')?.trim_start_matches('@').split(' ').next());
    let other =
        programs.find(|program| !is_in("$(CC) $(CXX) $(FC) cc gcc g++ gfortran mpicc mpicxx mpif90 echo", program));
    let has_more = text.contains(['`', ';', '|', '&']) || text.contains("$(shell") || text.contains("include ");
    other
        .map(|program| Obstacle::UnknownProgram(program.to_owned()))
        .or(has_more.then(|| Obstacle::UnknownProgram("make".to_owned())))
}

/// A name that Python code calls or looks into, and that nothing in it defines. It then goes on from an earlier block.
fn undefined_in_python(text: &str) -> Option<Obstacle> {
    static USED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(?:^|[^\w.])([A-Za-z_]\w*)(?:\(|\.[A-Za-z_]|\[)").unwrap());
    const BUILT_IN: &str = "abs all and any dict enumerate float format if in int len list map max min not or \
                            print range repr return round set sorted str sum tuple type zip";
    let has = |part: &str, name: &str| part.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    let defines = |line: &str, name: &str| match line.trim_start().split_once(' ') {
        Some(("import" | "from" | "def" | "class", rest)) => has(rest, name),
        Some(("for", rest)) => rest.split(" in ").next().is_some_and(|names| has(names, name)),
        _ => line.split_once('=').is_some_and(|(names, _)| !names.contains(['(', '.']) && has(names, name)),
    };
    let is_defined = |name: &str| text.lines().any(|line| defines(line, name));
    let mut used = USED.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).take(200);
    let name = used.find(|name| !is_in(BUILT_IN, name) && !is_defined(name))?;
    Some(Obstacle::doubt(format!("the program does not define `{name}`")))
}

pub fn is_whole(text: &str) -> bool {
    let text = text.to_lowercase();
    ["main(", "main (", "end program", "print(", "__main__"].iter().any(|sign| text.contains(sign))
}
