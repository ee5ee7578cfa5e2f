//! Who looks after a page: the `owner` at its top, or else the repository's CODEOWNERS file.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{Config, stated};
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Source;
use crate::system;

/// Where GitHub and GitLab look, from the top of the repository. The first that exists counts.
const FILES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

#[derive(Debug, Default)]
pub struct Owners {
    /// The path from the top of the repository to the project, with a final `/` unless it is empty.
    project: String,
    /// GitHub's format has one section. In GitLab's, each section adds its own owners to a file.
    sections: Vec<Section>,
}

#[derive(Debug, Default)]
struct Section {
    name: String,
    rules: Vec<Rule>,
}

#[derive(Debug)]
struct Rule {
    paths: GlobSet,
    owners: Vec<String>,
    /// GitLab's `!pattern`: the section gives these files no owner, wherever the line stands.
    excludes: bool,
}

impl Owners {
    pub fn read(config: &Config) -> Result<Self> {
        let root = std::path::absolute(&config.root).unwrap_or_else(|_| config.root.clone());
        let top = root.ancestors().find(|directory| directory.join(".git").exists()).unwrap_or(&root);
        let Some(file) = FILES.iter().find(|file| top.join(file).is_file()) else { return Ok(Self::default()) };
        let project = root.strip_prefix(top).unwrap_or(Path::new("")).join("");
        Ok(Self { project: system::with_slashes(&project), sections: sections(&Source::read(top, file)?)? })
    }

    /// The owners as they are written, such as `@gpu-team` or a mail address. Empty if the page has none.
    pub fn of(&self, page: &Source) -> Vec<String> {
        let stated = Vec::from_iter(stated(page, &["owner", "owners"]).iter().flat_map(|value| names(value)));
        if stated.is_empty() { self.of_path(&page.path) } else { stated }
    }

    /// What CODEOWNERS alone says. `path` is from the project's root.
    pub fn of_path(&self, path: &str) -> Vec<String> {
        let (path, mut owners) = (format!("{}{path}", self.project), Vec::new());
        for section in &self.sections {
            let matching = || section.rules.iter().filter(|rule| rule.paths.is_match(&path));
            let rule = matching().next_back().filter(|_| !matching().any(|rule| rule.excludes));
            for owner in rule.iter().flat_map(|rule| &rule.owners) {
                if !owners.contains(owner) {
                    owners.push(owner.clone());
                }
            }
        }
        owners
    }
}

/// `@ana @ben` is two owners, and `GPU team` is one.
fn names(text: &str) -> Vec<String> {
    if text.split_whitespace().all(|word| word.contains('@')) {
        text.split_whitespace().map(str::to_owned).collect()
    } else {
        vec![text.trim().to_owned()]
    }
}

fn sections(file: &Source) -> Result<Vec<Section>> {
    let (mut sections, mut current, mut defaults, mut start) = (vec![Section::default()], 0, Vec::new(), 0);
    for whole_line in file.text.split_inclusive(['\n', '\r']) {
        let (line, span) = (whole_line.trim(), start..start + whole_line.trim_end().len());
        start += whole_line.len();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some((name, rest)) = heading(line) {
            let known = sections.iter().position(|section| section.name == name);
            current = known.unwrap_or(sections.len());
            sections.extend(known.is_none().then(|| Section { name, rules: Vec::new() }));
            defaults = owners_in(rest);
            continue;
        }
        let ends_pattern = |(at, _): &(usize, &str)| !line[..*at].ends_with('\\');
        let end = line.match_indices(char::is_whitespace).find(ends_pattern).map_or(line.len(), |(at, _)| at);
        let paths = paths(line[..end].trim_start_matches('!')).map_err(|error| {
            Diagnostic::error(format!("this pattern cannot be read: {}", error.kind()))
                .at(file.place(span))
                .help("write a path as in a .gitignore file, and then its owners")
        })?;
        let owners = Some(owners_in(&line[end..])).filter(|owners| !owners.is_empty());
        let owners = owners.unwrap_or_else(|| defaults.clone());
        sections[current].rules.push(Rule { paths, owners, excludes: line.starts_with('!') });
    }
    Ok(sections)
}

/// Reads GitLab's `[Name] @owner`, `^[Name]` and `[Name][2]`. Returns the name, and the text that holds the owners.
fn heading(line: &str) -> Option<(String, &str)> {
    let (name, rest) = line.trim_start_matches('^').strip_prefix('[')?.split_once(']')?;
    (rest.is_empty() || rest.starts_with([' ', '\t', '['])).then(|| (name.to_lowercase(), rest))
}

fn owners_in(text: &str) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(str::to_owned).collect()
}

/// The rules are those of a `.gitignore`, except that `docs/*` does not reach into the directories in `docs`.
fn paths(pattern: &str) -> Result<GlobSet, globset::Error> {
    let bare = pattern.trim_matches('/');
    let is_anchored = pattern.starts_with('/') || bare.contains('/');
    let glob = if is_anchored { bare.to_owned() } else { format!("**/{bare}") };
    let inside = if bare.is_empty() { "**".to_owned() } else { format!("{glob}/**") };
    let mut set = GlobSetBuilder::new();
    for (glob, applies) in [(glob, !pattern.ends_with('/')), (inside, !pattern.ends_with("/*"))] {
        if applies {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    set.build()
}

#[cfg(test)]
mod tests {
    use super::{Owners, Source, sections};

    fn owners(file: &str, page: &str, text: &str) -> String {
        let sections = sections(&Source::new("CODEOWNERS", file)).unwrap();
        Owners { project: "site/".to_owned(), sections }.of(&Source::new(page, text)).join("|")
    }

    #[test]
    fn the_last_matching_line_names_the_owners() {
        let file =
            "* @all\r\n# gpu/ @no\r\ngpu/ @gpu a@b.org # @no\r\n/site/top/* @top\r\nmy\\ page.md @me\r\nfree.md\r\n";
        for (page, expected) in [
            ("a.md", "@all"),
            ("docs/gpu/deep/a.md", "@gpu|a@b.org"),
            ("top/a.md", "@top"),
            ("top/deep/a.md", "@all"),
            ("my page.md", "@me"),
            ("gpu/free.md", ""),
        ] {
            assert_eq!(owners(file, page, ""), expected, "{page}");
        }
    }

    #[test]
    fn each_gitlab_section_adds_its_owners() {
        let file = "[Docs][2] @docs\n!secret.md\n*.md\n^[GPU]\ngpu/ @gpu\n[docs]\nold/ @archive\n";
        for (page, expected) in [("gpu/a.md", "@docs|@gpu"), ("gpu/secret.md", "@gpu"), ("old/a.md", "@archive")] {
            assert_eq!(owners(file, page, ""), expected, "{page}");
        }
    }

    #[test]
    fn a_page_may_name_its_own_owners() {
        for (page, text, expected) in [
            ("a.md", "---\nowner: GPU team\n---\n", "GPU team"),
            ("a.md", "---\r\nowners: ['@a', '@b @c']\r\n---\r\n", "@a|@b|@c"),
            ("a.rst", ":orphan:\n:owner: @a, GPU team\n\nTitle\n=====\n", "@a|GPU team"),
            ("a.rst", "Title\n=====\n\n:owner: @a\n", "@all"),
        ] {
            assert_eq!(owners("* @all\n", page, text), expected, "{text}");
        }
    }

    #[test]
    fn a_pattern_that_cannot_be_read_is_an_error_at_its_line() {
        let error = sections(&Source::new("CODEOWNERS", "* @a\ndocs/[a @b\n")).unwrap_err().to_string();
        assert!(error.contains("CODEOWNERS:2") && error.contains("unclosed character class"), "{error}");
    }
}
