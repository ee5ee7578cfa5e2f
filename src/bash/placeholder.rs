//! Tells a `<placeholder>` from redirections.

/// Returns the length of the `<word>` or `<some words>` that `text` starts with. `<in >out` and `<in 2>log` are
/// redirections, and not placeholders.
pub fn placeholder(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let name = &inside[..inside.find(|c: char| !c.is_alphanumeric() && !"_-./ ".contains(c))?];
    let last_word = name.rsplit(' ').next()?;
    let is_name = name.starts_with(char::is_alphabetic) && !last_word.chars().all(|c| c.is_ascii_digit());
    (is_name && inside[name.len()..].starts_with('>')).then_some(name.len() + 2)
}
