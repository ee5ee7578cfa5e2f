//! The files and the shell that a page's steps would have left so far.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::examples::Examples;
use super::fills::Fills;
use super::obstacle::Content;
use super::risk::Surroundings;
use crate::config::Config;
use crate::names::{is_in, last_part};
use crate::scheduler::WORDS;
use crate::verify::is_scratch_variable;

pub struct Workspace<'a> {
    pub config: &'a Config,
    pub fills: &'a Fills,
    pub examples: Option<&'a Examples<'a>>,
    /// The text of the page.
    pub page: &'a str,
    /// Files and directories, by their path from the home or from a variable such as `$SCRATCH`.
    files: FxHashMap<String, Content>,
    /// Each path that was written, with what it held before.
    written: Vec<(String, Option<Content>)>,
    /// The text of each script that a block is saved as, by its name.
    pub scripts: FxHashMap<String, String>,
    /// The files that each of those scripts reads or runs.
    pub needs: FxHashMap<String, Vec<String>>,
    /// The files that commands have read or run.
    pub used: Vec<String>,
    pub shell: Shell,
}

#[derive(Clone, Default)]
pub struct Shell {
    /// The current directory, as a path of the workspace.
    pub directory: String,
    /// How many shells the steps have opened and not left.
    pub depth: isize,
    /// The job ids that the page's own submissions show.
    pub ids: Vec<String>,
    pub has_job: bool,
    /// The paths of what has come from the network.
    pub fetched: Vec<String>,
    pub surroundings: Surroundings,
    /// A variable that holds a path outside the home.
    pub leads_out: Option<String>,
    /// One that should lead into the guide's own directories, and may no longer.
    pub repointed: Option<String>,
}

/// A state to go back to.
pub struct Mark {
    written: usize,
    used: usize,
    shell: Shell,
}

impl<'a> Workspace<'a> {
    pub fn new(config: &'a Config, fills: &'a Fills, examples: Option<&'a Examples<'a>>, page: &'a str) -> Self {
        let shell = Shell { directory: examples.map(|own| own.setting.path()).unwrap_or_default(), ..Shell::default() };
        Self {
            config,
            fills,
            examples,
            page,
            files: FxHashMap::default(),
            written: Vec::new(),
            scripts: FxHashMap::default(),
            needs: FxHashMap::default(),
            used: Vec::new(),
            shell,
        }
    }

    pub fn log_in(&mut self) {
        let Shell { ids, has_job, fetched, .. } = std::mem::take(&mut self.shell);
        self.shell = Shell { ids, has_job, fetched, ..Shell::default() };
    }

    pub fn mark(&self) -> Mark {
        Mark { written: self.written.len(), used: self.used.len(), shell: self.shell.clone() }
    }

    pub fn go_back(&mut self, mark: &Mark) {
        for (path, before) in self.written.split_off(mark.written).into_iter().rev() {
            match before {
                Some(content) => self.files.insert(path, content),
                None => self.files.remove(&path),
            };
        }
        self.used.truncate(mark.used);
        self.shell = mark.shell.clone();
    }

    /// A script has a shell of its own, but its files and its job stay.
    pub fn leave_script(&mut self, mark: &Mark) {
        self.shell = Shell { has_job: self.shell.has_job, fetched: self.shell.fetched.clone(), ..mark.shell.clone() };
    }

    pub fn used_since(&self, mark: &Mark) -> &[String] {
        &self.used[mark.used..]
    }

    pub fn written_since(&self, mark: &Mark) -> impl Iterator<Item = &str> {
        self.written[mark.written..].iter().map(|(path, _)| path.as_str())
    }

    /// Whether a command since `mark` has needed the network, or what came from there.
    pub fn has_fetched_since(&self, mark: &Mark) -> bool {
        let is_fetched = |path: &String| {
            self.shell
                .fetched
                .iter()
                .any(|top| path.strip_prefix(top).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
        };
        self.shell.fetched.len() > mark.shell.fetched.len()
            || self.used_since(mark).iter().chain([&self.shell.directory]).any(is_fetched)
    }

    pub fn get(&self, path: &str) -> Option<Content> {
        let of_examples = || self.examples?.content(path);
        if path.is_empty() { Some(Vec::new()) } else { self.files.get(path).cloned().or_else(of_examples) }
    }

    pub fn script(&self, name: &str) -> Option<String> {
        self.scripts.get(last_part(name)).cloned().or_else(|| self.examples?.text(&self.resolve(name)?))
    }

    pub fn put(&mut self, path: String, content: Content) {
        let before = self.files.insert(path.clone(), content);
        self.written.push((path, before));
    }

    pub fn create(&mut self, name: &str, content: Content) {
        if let Some(path) = self.resolve(name) {
            self.put(path, content);
        }
    }

    /// `None` for a path that may lead out of the guide's own directories.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let (first, rest) = name.split_once('/').unwrap_or((name, ""));
        let variable = first.strip_prefix('$').map(|variable| variable.trim_matches(['{', '}']));
        let (mut path, rest) = match variable {
            _ if first == "~" => (String::new(), rest),
            Some("HOME") => (String::new(), rest),
            Some("PWD") => (self.shell.directory.clone(), rest),
            Some(variable) if is_scratch_variable(self.config, variable) => (format!("${variable}"), rest),
            _ if name.starts_with(['/', '~']) => return None,
            _ => (self.shell.directory.clone(), name),
        };
        if self.may_lead_anywhere(&rest.trim_start_matches("./").replace("$USER", "u")) {
            return None;
        }
        for part in rest.split('/').filter(|part| !["", "."].contains(part)) {
            match (part, path.rfind('/')) {
                ("..", None) if path.is_empty() || path.starts_with('$') => return None,
                ("..", slash) => path.truncate(slash.unwrap_or(0)),
                _ => path.extend([if path.is_empty() { "" } else { "/" }, part]),
            }
        }
        Some(path)
    }

    /// The first variable that [`Self::resolve`] or `cd` relies on, and that `code` may point elsewhere.
    pub fn repointed_by(&self, code: &str) -> Option<String> {
        static SETTING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\b([A-Z]\w*)(?:[:+]?=([^\s;]*))|\b(?:for|read(?: -\w+)*|printf -v|setenv) ([A-Z]\w*)").unwrap()
        });
        let is_relied_on = |name: &str| {
            is_in("HOME PWD OLDPWD CDPATH USER", name)
                || is_scratch_variable(self.config, name)
                || WORDS.iter().any(|words| words.directory_variable == name)
        };
        let stays_inside = |value: regex::Match| {
            let value = value.as_str().replace(['"', '\''], "");
            !value.is_empty() && !value.contains(':') && self.resolve(&value).is_some()
        };
        let leaving = SETTING.captures_iter(code).filter(|found| !found.get(2).is_some_and(stays_inside));
        let mut names = leaving.filter_map(|found| Some(found.get(1).or(found.get(3))?.as_str()));
        names.find(|name| is_relied_on(name)).map(String::from)
    }

    /// A variable is harmless as a part of a file's name, as in `bin/hello_$ARCH`, if the page cannot have set it.
    fn may_lead_anywhere(&self, path: &str) -> bool {
        static VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$(?:([A-Za-z]\w*)|\{([A-Za-z]\w*)\})").unwrap());
        // As in `{a,/b}`.
        if path.contains('{')
            && path.split(['{', ',']).skip(1).any(|choice| choice.starts_with(['/', '~']) || choice.starts_with(".."))
        {
            return true;
        }
        if !path.contains('$') {
            return path.contains('`');
        }
        let is_only_read = |name: &str| {
            self.page.match_indices(name).all(|(at, _)| self.page[..at].trim_end_matches('{').ends_with('$'))
        };
        let (name, without) = (last_part(path), VARIABLE.replace_all(last_part(path), ""));
        path.starts_with('$')
            || path[..path.len() - name.len()].contains(['$', '`'])
            || without.contains(['$', '`'])
            || !without.contains(|c| c != '.')
            || !VARIABLE.captures_iter(name).all(|found| is_only_read(found.extract::<1>().1[0]))
    }
}
