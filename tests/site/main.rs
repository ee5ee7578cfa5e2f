//! `runbook build` and `runbook serve`, through the real binary. The theme's scripts are tested in `tests/browser/`.

#[path = "../project/mod.rs"]
mod project;

mod evidence;
mod files;
mod guide_script;
mod headings;
mod links;
mod navigation;
mod output;
mod serve;
mod status;
mod themes;

use project::Project;
use regex::Regex;

fn with_files(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project
}

impl Project {
    /// Builds the site, and reads one of its files.
    #[track_caller]
    fn built(&self, file: &str) -> String {
        self.run(&["build"]).exits(0);
        self.read(&format!("public/{file}"))
    }

    fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }
}

/// The first group of every match.
fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|groups| groups[1].to_owned()).collect()
}

/// From `start` up to the next `end`.
#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let rest = &text[text.find(start).unwrap_or_else(|| panic!("no `{start}` in {text}"))..];
    &rest[..rest.find(end).unwrap()]
}

/// What a reader sees of some HTML, with single spaces.
fn visible(html: &str) -> String {
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, " ");
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace("&lt;", "<").replace("&gt;", ">")
}
