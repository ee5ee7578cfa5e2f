//! Reads what `list.bash` prints for Environment Modules. For each directory, that is the modules that open it, its
//! `module -t avail`, and the lines of `module show` that matter.

use std::collections::HashMap;

use super::modulefile::Modulefile;

/// The error is the text that cannot be read.
pub fn modulefiles(reply: &str) -> Result<Vec<Modulefile<'_>>, &str> {
    let mut files = Vec::new();
    for section in reply.split("\n~directory ").skip(1) {
        let (directory, rest) = section.split_once("\n~after").ok_or(section)?;
        let (listing, shown) = rest.split_once("\n~shown").ok_or(section)?;
        let (after, listing) = listing.split_once('\n').unwrap_or((listing, ""));
        let mut listed: HashMap<&str, Modulefile> = listing.lines().filter_map(entry).collect();
        describe(&mut listed, directory, shown);
        files.extend(listed.into_values().map(|mut file| {
            file.after.push(after.split_whitespace().collect());
            file
        }));
    }
    Ok(files)
}

/// A line such as `gcc/12(default:stable) <S>`. There is none for a directory, an alias or a forbidden module.
fn entry(line: &str) -> Option<(&str, Modulefile<'_>)> {
    let (full, marks) = line.split_at(line.find(['(', ' ']).unwrap_or(line.len()));
    let has = |mark: &str| marks.split(['(', ')', '<', '>', ':']).any(|own| own == mark);
    let is_sentence = marks.trim_start().starts_with(|first| first != '(' && first != '<');
    if is_sentence || full.ends_with([':', '/']) || has("@") || has("F") {
        return None;
    }
    let (package, version) = full.rsplit_once('/').unwrap_or((full, ""));
    let mut file = Modulefile::named(package, version);
    file.weight = if has("default") { "default" } else { "" };
    Some((full, file))
}

fn describe<'a>(listed: &mut HashMap<&'a str, Modulefile<'a>>, directory: &str, shown: &'a str) {
    let mut current = "";
    for line in shown.lines() {
        if let Some(path) = line.strip_suffix(':').filter(|_| line.starts_with('/')) {
            current = path.strip_prefix(directory).unwrap_or_default().trim_start_matches('/');
        } else if let Some(denied) = line.trim_start().strip_prefix("ERROR: Access to module ") {
            // Version 4.6 forbids modules, and does not mark them in its listing.
            listed.remove(denied.split(' ').next().unwrap_or_default().trim_matches('\''));
        } else if let Some(file) = listed.get_mut(current) {
            match line.strip_prefix("module-whatis").map(str::trim) {
                // Later versions show an argument as Tcl would write it.
                Some(text) => {
                    file.whatis
                        .push(text.strip_prefix('{').and_then(|text| text.rsplit_once('}')).map_or(text, |it| it.0));
                }
                None => file.note_line(line),
            }
        }
    }
}
