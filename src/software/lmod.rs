//! Reads what `spider.lua` prints: a key and a value on each line.

use super::modulefile::Modulefile;

/// The error is the line that cannot be read.
pub fn modulefiles(reply: &str) -> Result<Vec<Modulefile<'_>>, &str> {
    // A modulefile may have printed something before the mark.
    let Some((_, lines)) = reply.rsplit_once("\n~modules") else { return Ok(Vec::new()) };
    let mut files: Vec<Modulefile> = Vec::new();
    for line in lines.lines().filter(|line| !line.is_empty()) {
        match (line.split_once(' ').unwrap_or((line, "")), files.last_mut()) {
            (("module", full), _) => files.push(Modulefile::named(full, "")),
            (("name", name), Some(file)) => {
                let version = file.package.strip_prefix(name).ok_or(line)?;
                (file.package, file.version) = (name, version.trim_start_matches('/'));
            }
            (("weight", weight), Some(file)) => file.weight = weight,
            (("after", modules), Some(file)) => file.after.push(modules.split_whitespace().collect()),
            (("whatis", text), Some(file)) => file.whatis.push(text),
            (("line", text), Some(file)) => file.note_line(text),
            _ => return Err(line),
        }
    }
    Ok(files)
}
