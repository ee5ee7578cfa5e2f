//! The files that a guide writes. Only these scripts are watched, because an error that a system script ignores is not
//! the guide's fault.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::bash::word::has_flag;
use crate::bash::{Line, Simple};
use crate::names::last_part;
use crate::scheduler::WORDS;
use crate::shell::quote;

#[derive(Debug, Default)]
pub struct Written {
    /// The files by name, where `*` stands for an expansion. A script has its text if the guide spells it out.
    files: BTreeMap<String, Option<String>>,
    /// The names of the files that mention a scheduler's submit command.
    submitters: Vec<String>,
    /// The commands that the guide gives to another bash as a string, where `*` stands for an expansion.
    strings: BTreeSet<String>,
    /// True if the guide may send a signal to one of its commands.
    pub may_signal: bool,
}

impl Written {
    pub fn add_file(&mut self, path: &str, text: Option<&str>) {
        let path = without_expansions(path);
        let name = last_part(&path);
        if name.contains(char::is_alphanumeric) && !path.starts_with("/dev/") {
            if text.is_some_and(names_submit) {
                self.submitters.push(name.to_owned());
            }
            let known = self.files.entry(name.to_owned()).or_default();
            if let Some(text) = text.filter(|text| text.starts_with("#!") || known.is_none()) {
                *known = Some(text.to_owned());
            }
        }
    }

    /// Adds what these commands write by a redirection or `tee`, and their copies of written files.
    pub fn add_commands(&mut self, text: &str) {
        let line = Line::scan(text);
        let mut targets: Vec<&String> = line.targets.iter().collect();
        for simple in &line.commands {
            self.strings.extend(string_of(simple).map(|string| without_expansions(string).replace("{}", "*")));
            let names = || simple.words[1..].iter().filter(|word| !word.starts_with('-'));
            match simple.program() {
                "tee" => targets.extend(names()),
                "cp" | "mv" | "ln" | "install" if names().any(|name| self.files.contains_key(last_part(name))) => {
                    targets.extend(names().next_back());
                }
                _ => {}
            }
        }
        let document = match (&targets[..], &line.documents[..]) {
            ([_], [document]) => Some(text[document.clone()].to_owned()),
            ([_], [])
                if let [printer] = &line.commands[..]
                    && printer.is_echo() =>
            {
                let start = printer.words.iter().position(|word| word.starts_with("#!"));
                start.map(|start| printer.words[start..].join("\n").replace("\\n", "\n"))
            }
            _ => None,
        };
        targets.into_iter().for_each(|target| self.add_file(target, document.as_deref()));
    }

    /// The text of the script at `path`, if it starts with `#!`.
    pub fn script(&self, path: &str) -> Option<&str> {
        self.text(path).filter(|text| text.starts_with("#!"))
    }

    /// The text of the file at `path`, if the guide spells it out.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.files.get(last_part(path))?.as_deref()
    }

    /// Whether `command` names a file that mentions a submit command.
    pub fn leads_to_submit(&self, command: &str) -> bool {
        self.submitters.iter().any(|name| command.contains(name))
    }

    /// A `case` pattern for the names.
    pub fn pattern(&self) -> String {
        pattern_for(self.files.keys())
    }

    /// A `case` pattern for the strings.
    pub fn strings_pattern(&self) -> String {
        pattern_for(self.strings.iter())
    }
}

fn pattern_for<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    // `@` starts the blanks of the kit's files, which are filled in one after the other.
    let globs = texts.map(|text| quote(text).replace('*', "'*$'").replace('@', r"\100"));
    globs.fold("/".to_owned(), |pattern, glob| format!("{pattern}|{glob}"))
}

fn without_expansions(text: &str) -> Cow<'_, str> {
    static EXPANSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}|\$\([^)]*\)|\$\w+").unwrap());
    if text.contains('$') { EXPANSION.replace_all(text, "*") } else { text.into() }
}

/// The string of `bash -c STRING` or `ssh HOST STRING`. A single command is left out: its exit code says all, and bash
/// gives way to it only if it has no trap.
fn string_of(simple: &Simple) -> Option<&str> {
    let is_flag = |word: &String| has_flag(word, 'c') && word.ends_with('c');
    let mut after_bash =
        simple.words.iter().skip_while(|word| last_part(word) != "bash").skip_while(|word| !is_flag(word));
    let string = after_bash.nth(1).or(simple.words.last().filter(|_| simple.program() == "ssh"))?;
    let commands = Line::scan(string).commands;
    (commands.len() > 1 || commands.iter().any(|simple| simple.nested)).then_some(string)
}

pub fn names_submit(text: &str) -> bool {
    WORDS.iter().any(|words| text.contains(words.submit))
}

#[cfg(test)]
mod tests {
    use super::Written;

    #[test]
    fn redirections_tee_and_copies_of_written_files_count() {
        let mut written = Written::default();
        written.add_commands("cat >jobs/a.sh <<'END'\n#!/bin/sh\nls\nEND");
        written.add_commands(
            "sed s/x/y/ a.sh >\"b-$n.sh\" 2>/dev/null; echo | tee -a c >$out; cp a.sh d; cp /usr/bin/ldd e",
        );
        assert_eq!(written.pattern(), "/|$'a.sh'|$'b-'*$'.sh'|$'c'|$'d'");
        assert_eq!((written.script("./a.sh"), written.script("d")), (Some("#!/bin/sh\nls\n"), None));
    }
}
