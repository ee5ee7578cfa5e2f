//! Names of files and programs, as text. `Path` is not used, because a name may belong to another machine.

/// What follows the last `/`.
pub fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether `name` is in `list`, whose names are separated by single spaces. That keeps a long list short in the source.
pub fn is_in(list: &str, name: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|known| known == name.as_bytes())
}
