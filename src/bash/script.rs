//! What a whole script says about how it is run.

use super::launchers::is_shell;
use super::word::has_flag;
use crate::names::last_part;

/// The first line, if it starts with `#!`.
pub fn shebang(script: &str) -> Option<&str> {
    script.lines().next().filter(|first| first.starts_with("#!"))
}

/// The first line, if it seems to name a shell.
pub fn shell_shebang(script: &str) -> Option<&str> {
    shebang(script).filter(|first| first.contains("sh"))
}

/// The shell that runs the script. It is `None` for a program in another language.
pub fn shell_of(script: &str) -> Option<&str> {
    let Some(first) = shebang(script) else { return Some("bash") };
    first[2..].split_whitespace().map(last_part).find(|word| is_shell(word))
}

/// True if the script has `set -e`. `settings` are the arguments of its `set` commands.
pub fn has_errexit<'a>(script: &'a str, settings: impl Iterator<Item = &'a str>) -> bool {
    let first = shebang(script).unwrap_or_default();
    first.split(' ').chain(settings).any(|word| word == "errexit" || has_flag(word, 'e'))
}
