//! The targets that read a file of a project, by the same way as the commands.

use std::cell::RefCell;
use std::fs;
use std::thread::LocalKey;

use tempfile::TempDir;

use crate::audit::{Scope, adopt, check};
use crate::config::Config;
use crate::guide::Guide;
use crate::site::{Answer, Site};

const PAGE: &str = "docs/g.md";
const RECORD: &str = ".runbook/records/runbooks/g.md/local.json";
const EVERY_EXTENSION: &str = "theme: {features: [content.code.annotate]}
extra: {name: Ruby, sizes: [1, 2]}
plugins: [macros, autorefs, include-markdown]
markdown_extensions: [extra, smarty, sane_lists, toc, pymdownx.arithmatex, pymdownx.caret, pymdownx.emoji,
  pymdownx.inlinehilite, pymdownx.keys, pymdownx.magiclink, pymdownx.mark, pymdownx.smartsymbols, pymdownx.snippets,
  pymdownx.tilde, {pymdownx.tabbed: {slugify: x, combine_header_slug: true}}]";
const INCLUDED: &str = "# In\n--8<-- [start:a]\n[b](g.md) {{ name }}\n--8<-- [end:a]\n```sh\nls\n```\n";

struct Project {
    top: TempDir,
    site: Site,
}

thread_local! {
    static PLAIN: RefCell<Project> = Project::of(&[(PAGE, "")]).into();
    static MKDOCS: RefCell<Project> =
        Project::of(&[(PAGE, ""), ("mkdocs.yml", EVERY_EXTENSION), ("i", INCLUDED), ("docs/i", INCLUDED)]).into();
    static VERIFIED: RefCell<Project> = Project::of(&[
        ("runbook.toml", include_str!("../../tests/data/format-1/runbook.toml")),
        ("runbooks/g.md", include_str!("../../tests/data/format-1/runbooks/g.md")),
        ("runbooks/input.txt", include_str!("../../tests/data/format-1/runbooks/input.txt")),
        (RECORD, ""),
    ])
    .into();
}

impl Project {
    fn of(files: &[(&str, &str)]) -> Self {
        let top = TempDir::new().unwrap();
        for (path, content) in files {
            fs::create_dir_all(top.path().join(path).parent().unwrap()).unwrap();
            fs::write(top.path().join(path), content).unwrap();
        }
        Self { site: Site::load(Config::load(top.path()).unwrap()).unwrap(), top }
    }
}

fn with_file(project: &'static LocalKey<RefCell<Project>>, path: &str, bytes: &[u8], read: impl FnOnce(&Site)) {
    project.with_borrow_mut(|Project { top, site }| {
        fs::write(top.path().join(path), bytes).unwrap();
        site.notice(&top.path().join(path));
        read(site);
    });
}

/// A page with no record is shown or refused, and claims no pass whatever it holds.
fn show(site: &Site) {
    match site.answer("/g/") {
        Ok(Answer::Page(html, warnings)) => {
            assert!(memchr::memmem::find(&html, b"data-verdict=\"pass").is_none());
            warnings.iter().for_each(|warning| drop(warning.to_string()));
            assert!(matches!(site.answer("/assets/search/texts/0.js"), Ok(Answer::Content(_))));
        }
        Ok(_) => panic!("the page is not served"),
        Err(error) => drop(error.to_string()),
    }
}

pub fn commonmark(bytes: &[u8]) {
    with_file(&PLAIN, PAGE, bytes, show);
}

pub fn python_markdown(bytes: &[u8]) {
    with_file(&MKDOCS, PAGE, bytes, show);
}

/// A damaged record costs no page.
pub fn record(bytes: &[u8]) {
    with_file(&VERIFIED, RECORD, bytes, |site| {
        for url in ["/runbooks/g/", "/status/"] {
            assert!(matches!(site.answer(url), Ok(Answer::Page(..))));
        }
    });
}

pub fn settings(bytes: &[u8]) {
    thread_local!(static TOP: TempDir = TempDir::new().unwrap());
    TOP.with(|top| {
        for name in ["mkdocs.yml", "runbook.toml", "conf.py"] {
            fs::write(top.path().join(name), bytes).unwrap();
            let said = Config::load(top.path()).map_or_else(|error| vec![error], |config| config.warnings);
            said.iter().for_each(|diagnostic| drop(diagnostic.to_string()));
            fs::remove_file(top.path().join(name)).unwrap();
        }
    });
}

/// What `adopt` proposes must be a guide that can be read.
pub fn audit(bytes: &[u8]) {
    with_file(&PLAIN, PAGE, bytes, |Site { config, .. }| {
        let scope = Scope { pages: vec![PAGE.to_owned()], ..Scope::default() };
        let (findings, _) = check::run(
            config,
            &scope,
            Vec::new(),
            check::Stored { moves: &Default::default(), clusters: &Default::default() },
        )
        .unwrap();
        findings.shown.iter().for_each(|finding| drop(finding.diagnostic.to_string()));
        let (pages, _) = adopt::read_pages(config, &scope.pages).unwrap();
        let mut adoption = adopt::Adoption::new(config, &Default::default(), &[], pages, None).unwrap();
        adoption.choose();
        for (_, page) in adoption.finish().into_iter().flat_map(|(_, files)| files) {
            Guide::read(config, &page).unwrap();
        }
    });
}
