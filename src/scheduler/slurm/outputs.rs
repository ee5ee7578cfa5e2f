//! Finds the output files of a job. `squeue` prints only the patterns, such as `%x-%4j.out`, and not the file names.

/// The values that a pattern may refer to.
pub struct Names<'a> {
    pub own: &'a str,
    pub array: &'a str,
    pub task: Option<&'a str>,
    pub user: &'a str,
    pub name: &'a str,
    pub directory: &'a str,
}

/// The files for stdout and stderr, given what `squeue` says of each.
pub fn paths(stdout: &str, stderr: &str, names: &Names) -> Vec<String> {
    let directory = format!("{}/", names.directory.trim_end_matches('/'));
    // Slurm 22.05 prints this for both streams when neither was named, even for a task of an array.
    let unnamed = format!("{directory}slurm-{}.out", names.own);
    let named = |pattern| Some(pattern).filter(|pattern| ![&*unnamed, "", "N/A", "(null)"].contains(pattern));
    let default = if names.task.is_some() { "slurm-%A_%a.out" } else { "slurm-%j.out" };
    let path = |pattern: &str| match pattern.strip_prefix(&directory) {
        None if pattern.starts_with('/') => expand(pattern, names),
        relative => format!("{directory}{}", expand(relative.unwrap_or(pattern), names)),
    };
    let mut paths: Vec<String> =
        [named(stdout).unwrap_or(default)].into_iter().chain(named(stderr)).map(path).collect();
    paths.dedup();
    paths
}

/// Fills in a pattern. A part that only the compute node knows becomes NUL.
fn expand(pattern: &str, names: &Names) -> String {
    // A backslash anywhere turns off every replacement.
    if pattern.contains('\\') {
        return pattern.replace('\\', "");
    }
    let (mut path, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('%') {
        let (width, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        let width = width.parse().unwrap_or(0).min(10);
        let padded = |number: &str| format!("{number:0>width$}");
        let mut letters = after.chars();
        path.push_str(before);
        path.push_str(&match letters.next() {
            Some('%') | None => "%".to_owned(),
            Some('j') => padded(names.own),
            Some('J') => padded(names.own) + "\0",
            Some('A') => padded(names.array),
            Some('a') => padded(names.task.unwrap_or("4294967294")),
            Some('n' | 't') => padded("0"),
            Some('u') => names.user.to_owned(),
            Some('x') => names.name.to_owned(),
            Some(_) => "\0".to_owned(),
        });
        rest = letters.as_str();
    }
    path + rest
}

#[cfg(test)]
mod tests {
    use super::{Names, paths};

    #[test]
    fn output_names_are_filled_in_as_slurm_does() {
        let names = Names { own: "17", array: "17", task: None, user: "ann", name: "my job", directory: "/100%j" };
        assert_eq!(paths("/100%j/%x-%4j.%N.%%", "(null)", &names), ["/100%j/my job-0017.\0.%"]);
        assert_eq!(paths("slurm-%j.out", r"/a\%j", &names), ["/100%j/slurm-17.out", "/a%j"]);
    }
}
