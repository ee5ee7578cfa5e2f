//! `mkdocs.yml`: what carries over, and how the rest is named.

use indoc::indoc;

use crate::mkdocs;
use crate::project::{Project, names_in};

#[track_caller]
fn assert_holds(page: &str, parts: &[&str]) {
    for part in parts {
        assert!(page.contains(part), "no `{part}` in:\n{page}");
    }
}

#[test]
fn the_site_keeps_its_name_navigation_addresses_and_look() {
    let project = Project::new();
    project.write(
        "mkdocs.yml",
        indoc! {"
            site_name: Ruby guide
            site_url: https://docs.example.org/ruby/
            repo_url: https://github.com/centre/docs/
            edit_uri: edit/main/pages
            docs_dir: pages/
            nav:
              - index.md
              - Software:
                  - 12.10: gcc.md
            exclude_docs: |
              drafts/  # not yet
            extra_css: [our.css]
            extra_javascript: [{path: our.js, defer: true}]
            theme:
              logo: logo.svg
              palette: [{media: print}, {primary: Deep Purple}]
            plugins:
              redirects:
                redirect_maps: {old.md: gcc.md}
        "},
    );
    for file in ["index.md", "gcc.md", "drafts/a.md", "our.css", "our.js", "logo.svg"] {
        project.write(&format!("pages/{file}"), "\n");
    }
    project.run(&["build", "--strict"]).exits(0);
    let edit = "https://github.com/centre/docs/edit/main/pages/index.md";
    let parts = ["Ruby guide", "Software", ">12.10<", edit, "our.css", "our.js", "logo.svg", "#7e56c2"];
    assert_holds(&project.read("public/index.html"), &parts);
    assert_holds(&project.read("public/sitemap.xml"), &["https://docs.example.org/ruby/gcc/"]);
    assert_holds(&project.read("public/old/index.html"), &["../gcc/"]);
    assert!(names_in(&project.root.join("public/drafts")).is_empty());
}

#[test]
fn pages_can_be_served_as_html_files() {
    let project = mkdocs("use_directory_urls: false", "[a](a.md)");
    project.write("docs/a.md", "# A\n");
    project.run(&["build"]).exits(0);
    assert_holds(&project.read("public/a.html"), &["<h1 id=\"a\">"]);
}

#[test]
fn a_file_inherits_maps_and_takes_values_from_the_environment() {
    let settings = "INHERIT: shared/base.yml\nextra: {b: !ENV [UNSET, SET, x], c: !ENV [UNSET, y]}";
    let mut project = mkdocs(settings, "{{ a }} {{ b }} {{ c }} {{ d.e }}");
    project
        .write("shared/base.yml", "site_name: No\nplugins: [macros]\nextra: {a: 1, b: 2, f: &f {e: 3}, d: {<<: *f}}\n");
    project.set("SET", "z");
    project.run(&["build"]).exits(0);
    assert_holds(&project.read("public/index.html"), &["Centre", "<p>1 z y 3</p>"]);
}

#[test]
fn runbook_toml_wins() {
    let project = mkdocs("", "");
    project.write("runbook.toml", "title = \"Ours\"\n");
    project.run(&["build"]).exits(0);
    let page = project.read("public/index.html");
    assert!(page.contains("Ours") && !page.contains("Centre"), "{page}");
}

#[test]
fn what_is_not_carried_over_is_named_once_with_its_place() {
    let settings = indoc! {"
        INHERIT: absent.yml
        hooks: [hook.py]
        theme: {name: material, custom_dir: overrides}
        plugins: [search, glightbox, glightbox, tags: {enabled: false}]
        markdown_extensions: [pymdownx.critic, toc: {slugify: !!python/name:ours.slug ''}]
        extra_css: [https://cdn.invalid/a.css]
    "};
    let said = mkdocs(settings, "").run(&["build"]).exits(0).said();
    let lines: Vec<&str> = said.lines().collect();
    let mut named: Vec<String> = lines
        .windows(2)
        .filter_map(|pair| Some(format!("{} {}", pair[1].split(':').nth(1)?, pair[0].strip_prefix("warning: ")?)))
        .collect();
    named.sort();
    let expected = [
        "2 `INHERIT` is not followed: the project has no file absent.yml",
        "3 the Python hook hook.py is not run",
        "4 the templates in overrides are not used: runbook's go in themes/default/",
        "5 the plugin `glightbox` is not run",
        "6 the Markdown extension `pymdownx.critic` is not carried over",
        "6 this `slugify` function is not run, so ids may change",
        "7 https://cdn.invalid/a.css is not loaded: the site takes nothing from another host",
    ];
    assert_eq!(named, expected);
}

#[test]
fn broken_settings_stop_with_their_place() {
    let cases = [
        ("nav: [a.md\nb: c", "this is no valid YAML"),
        ("docs_dir:\u{a0}docs", "followed by a no-break space"),
        ("docs_dir: gone", "`docs_dir` names no directory"),
        ("INHERIT: mkdocs.yml", "`INHERIT` forms a cycle"),
    ];
    for (settings, message) in cases {
        mkdocs(settings, "").run(&["build"]).exits(2).says(message).says("mkdocs.yml:");
    }
}

#[test]
fn a_logo_among_the_theme_overrides_is_published() {
    let project = mkdocs("theme: {custom_dir: overrides, logo: images/logo.svg}", "");
    project.write("overrides/images/logo.svg", "<svg/>");
    project.run(&["build"]).exits(0);
    assert_eq!(project.read("public/images/logo.svg"), "<svg/>");
}

#[test]
fn exclusions_may_be_a_list_and_a_title_without_its_space_is_no_url() {
    let project = mkdocs("exclude_docs: [draft.md]\nnav: ['Jobs:index.md']", "");
    project.write("docs/draft.md", "");
    project.run(&["build"]).exits(0).says("`nav` names `Jobs:index.md`, which is no page");
    assert!(!project.root.join("public/draft").exists());
}
