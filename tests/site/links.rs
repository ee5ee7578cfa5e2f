use indoc::indoc;

use crate::{between, found, with_files};

fn targets(page: &str) -> Vec<String> {
    found(r#"<(?:a href|img src)="([^"]*)""#, between(page, "<article", "</article>"))
}

#[test]
fn links_to_sources_and_urls_become_relative_urls() {
    let page = indoc! {"
        [](../index.md) [](c%20%C3%A9.md?x#é) [](../../runbooks/g.md) [](/runbooks/g/) [](/docs/a/b/)
        [](../../runbooks/g) ![](plot.png) [](https://example.org/x.md) [](/elsewhere/) [](/old/)
    "};
    let project = with_files(&[
        ("runbook.toml", "base_url = 'https://example.org/docs/'\nredirects = { 'old.md' = 'index.md' }"),
        ("content/index.md", ""),
        ("content/a/b.md", page),
        ("content/a/c é.md", "<a id=\"é\"></a>"),
        ("content/a/plot.png", ""),
        ("runbooks/g.md", ""),
    ]);
    project.run(&["build", "--strict"]).exits(0);
    assert_eq!(
        targets(&project.read("public/a/b/index.html")).join(" "),
        "../../ ../c%20%C3%A9/?x#é ../../runbooks/g/ ../../runbooks/g/ ./ ../../runbooks/g/ ../plot.png \
         https://example.org/x.md /elsewhere/ ../../old/"
    );
}

#[test]
fn without_directory_urls_pages_are_html_files() {
    let project = with_files(&[
        ("runbook.toml", "directory_urls = false"),
        ("content/index.md", ""),
        ("content/a/b.md", "[](../index.md) [](c.md)"),
        ("content/a/c.md", ""),
    ]);
    assert_eq!(targets(&project.built("a/b.html")), ["../index.html", "c.html"]);
}

#[test]
fn broken_links_and_anchors_are_warnings_with_their_place_and_fail_strict() {
    let page = "# A\n\n[](b.md#limits) [](#a)\n\n[](quota.md)\n\n[](b.md#limit)\n\n![](gone.png)\n\n[](#nowhere)\n";
    let project = with_files(&[("content/a.md", page), ("content/b.md", "## Limits"), ("content/x/quota.md", "")]);
    project.run(&["build"]).exits(0).says("with 4 warnings");
    let ran = project.run(&["build", "--strict"]);
    ran.exits(1).says("did you mean `x/quota.md`?").says("did you mean `#limits`?");
    assert_eq!(found(r"--> content/a.md:(\d+)", &ran.stderr), ["5", "7", "9", "11"]);
    let expected = [
        "broken link to `quota.md`",
        "content/b.md has no anchor `#limit`",
        "broken link to `gone.png`",
        "content/a.md has no anchor `#nowhere`",
    ];
    assert_eq!(found("warning: (.*)", &ran.stderr), expected);
}

#[test]
fn links_to_a_guides_downloads_are_checked_too() {
    let project = with_files(&[
        (
            "content/index.md",
            "[](downloads/runbooks/g/a.c) [](badges/runbooks/g.svg) [](status/)\n\n[](downloads/runbooks/g/b.c)",
        ),
        ("runbooks/g.md", &crate::project::file("a.c", "int a;")),
    ]);
    let ran = project.run(&["build"]);
    assert_eq!(found("warning: (.*)", &ran.stderr), ["broken link to `downloads/runbooks/g/b.c`"]);
}

#[test]
fn an_autoref_finds_its_anchor_on_any_page() {
    let project = with_files(&[
        ("mkdocs.yml", "site_name: S\nplugins: [autorefs]\nmarkdown_extensions: [attr_list]"),
        ("docs/a.md", "[there][ref-b]\n\n[lost][ref-c]"),
        ("docs/x/b.md", "[](){#ref-b}\nText."),
    ]);
    project.run(&["build", "--strict"]).exits(1).says("no page has the anchor `ref-c`").says("docs/a.md:3");
    assert_eq!(targets(&project.read("public/a/index.html")), ["../x/b/#ref-b"]);
}

#[test]
fn a_redirect_leads_on_and_never_replaces_a_page() {
    let settings = "[redirects]\n'x/old.md' = 'new.md#top'\n'new.md' = 'https://example.org/'\n'lost.md' = 'gone.md'";
    let project = with_files(&[("runbook.toml", settings), ("content/new.md", "Kept.")]);
    project.run(&["build"]).says("runbook.toml:3").says("a page is served there").says("there is no page `gone.md`");
    assert!(project.read("public/x/old/index.html").contains("url=../../new/#top"));
    assert!(project.read("public/new/index.html").contains("Kept."));
}
