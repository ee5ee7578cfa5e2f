//! Names of files and programs, as text. They may be another machine's, so `Path` is not for them.

/// What follows the last `/`.
pub fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `list` has single spaces between its names, which keeps a long one short in the source.
pub fn is_in(list: &str, name: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|known| known == name.as_bytes())
}
