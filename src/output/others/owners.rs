//! Makes the owners of other people's files anonymous, in the output of `ls -l` and `find -ls`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::OwnedByRun;

const STAND_IN: &str = "other";

/// The groups are the owner and the group. `ls -o` and `ls -g` print only one of them, and a group may have spaces.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    let size = r"(?:[0-9]+, +)?[0-9][0-9.,]*[kKMGTP]?B?";
    let date = r"(?:[^ 0-9]+ +[0-9]|[0-9]{1,2}\.? +[^ 0-9]|[0-9]{2,4}-[0-9]{2})";
    Regex::new(&format!(r"^[ 0-9.,KMG]*[-a-z][-rwxsStT]{{9}}[.+@]? +[0-9]+ +([^ ]+) +(?:([^ ].*?) +)??{size} +{date}"))
        .unwrap()
});

pub fn anonymous<'a>(line: &'a str, own: &OwnedByRun) -> Cow<'a, str> {
    let mode = line.trim_start_matches(|c: char| c.is_ascii_digit() || " .,KMG".contains(c)).as_bytes().get(1..10);
    let has_mode = mode.is_some_and(|mode| mode.iter().all(|sign| b"-rwxsStT".contains(sign)));
    let Some(groups) = has_mode.then(|| ROW.captures(line)).flatten() else { return line.into() };
    let (owner, group) = (groups.get(1).expect("a row has an owner"), groups.get(2));
    let is_public = |name: &str| ["root", "0"].contains(&name) || own.is_user(name);
    // The group of a file of the account's is one of the account's.
    let hides_group = |group: &regex::Match| !own.is_user(owner.as_str()) && !is_public(group.as_str());
    let hidden = [Some(owner).filter(|_| !is_public(owner.as_str())), group.filter(hides_group)];
    if hidden.iter().all(Option::is_none) {
        return line.into();
    }
    let (mut shown, mut done) = (String::new(), 0);
    for name in hidden.into_iter().flatten() {
        // The padding of the name keeps the columns in line.
        let end = line.len() - line[name.end()..].trim_start_matches(' ').len() - 1;
        let end = if group.is_some_and(|group| group.start() > name.start()) { end } else { name.end() };
        shown += &format!("{}{STAND_IN:<1$}", &line[done..name.start()], end - name.start());
        done = end;
    }
    // A home directory has its owner's name.
    let words = line[done..].split_inclusive([' ', '/']).map(|word| match word.trim_end_matches([' ', '/']) {
        name if name == owner.as_str() && hidden[0].is_some() && name.contains(char::is_alphabetic) => {
            word.replace(name, STAND_IN)
        }
        _ => word.to_owned(),
    });
    shown.extend(words);
    shown.into()
}
