//! Names of files and programs, as text. `Path` is not used, because a name may belong to another machine.

/// What follows the last `/`.
pub fn last_part(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// Whether `name` is in `list`, whose names are separated by single spaces. That keeps a long list short in the source.
pub fn is_in(list: &str, name: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|known| known == name.as_bytes())
}

/// Returns a key that ignores case, and puts `node2` before `node10`.
pub fn natural_order(name: &str) -> Vec<u8> {
    let name = name.to_lowercase();
    let mut key = Vec::new();
    for run in name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(b'0', 12_usize.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}
