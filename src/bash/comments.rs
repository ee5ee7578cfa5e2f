//! Shortens the `.bash` files that are built into the program.

/// Strips the comments and indentation from one of runbook's own scripts, because every byte of it has to be typed.
/// A comment then changes no hash either.
pub fn without_comments(script: &str) -> String {
    let lines = script.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| [line, "\n"]).collect()
}
