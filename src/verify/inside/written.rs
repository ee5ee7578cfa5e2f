//! The files that a guide writes. Only these scripts are watched, because an error that a system script ignores is not
//! the guide's fault.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::guide::syntax::Line;
use crate::names::last_part;
use crate::scheduler::WORDS;
use crate::shell::quote;

#[derive(Debug, Default)]
pub struct Written {
    /// The files by name, where `*` stands for an expansion. A script has its text if the guide spells it out.
    files: BTreeMap<String, Option<String>>,
    /// The names of the files that mention a scheduler's submit command.
    submitters: Vec<String>,
}

impl Written {
    pub fn add_file(&mut self, path: &str, text: Option<&str>) {
        static EXPANSION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{[^}]*\}|\$\([^)]*\)|\$\w+").unwrap());
        let path = if path.contains('$') { EXPANSION.replace_all(path, "*") } else { path.into() };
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
                    && ["echo", "printf"].contains(&printer.program()) =>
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
        let names = self.files.keys().map(|name| quote(name).replace('*', "'*$'"));
        names.fold("/".to_owned(), |pattern, name| format!("{pattern}|{name}"))
    }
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
