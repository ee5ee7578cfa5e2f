//! What one word of a command is, and how to write one.

/// True if `c` may be in the name of a variable.
pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// True if `word` uses the value of `variable`.
pub fn expands(word: &str, variable: &str) -> bool {
    word.split('$').skip(1).any(|rest| rest.trim_start_matches('{').split(|c| !is_in_name(c)).next() == Some(variable))
}

/// True if `word` is short options with `letter` among them, as `-eu` is for `e`.
pub fn has_flag(word: &str, letter: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(letter)
}

/// `text` as one word for any shell.
pub fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn is_assignment(word: &str) -> bool {
    let name = word.split_once('=').map(|(name, _)| name.split('[').next().unwrap_or(name).trim_end_matches('+'));
    name.is_some_and(|name| name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_in_name))
}

/// Returns the length of the `<word>` or `<some words>` that `text` starts with. `<in >out` and `<in 2>log` are
/// redirections, and not placeholders.
pub fn placeholder(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let name = &inside[..inside.find(|c: char| !c.is_alphanumeric() && !"_-./ ".contains(c))?];
    let last_word = name.rsplit(' ').next()?;
    let is_name = name.starts_with(char::is_alphabetic) && !last_word.chars().all(|c| c.is_ascii_digit());
    (is_name && inside[name.len()..].starts_with('>')).then_some(name.len() + 2)
}
