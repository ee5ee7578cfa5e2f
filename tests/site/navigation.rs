use indoc::indoc;

use crate::project::Project;
use crate::{between, found, visible, with_files};

fn sidebar(page: &str) -> &str {
    between(page, "<nav class=\"site-nav\"", "</nav>")
}

#[test]
fn order_and_titles_come_from_the_files() {
    let project = with_files(&[
        ("content/index.md", "# Front"),
        ("content/node10.md", ""),
        ("content/node2.md", "---\ntitle: Stated\n---\n# Heading"),
        ("content/zebra.md", "---\nweight: 1\n---\n# Light"),
        ("content/batch-jobs/arrays.md", "# Arrays & <more>"),
        ("content/storage/README.md", "# Disks"),
        ("content/storage/quota.md", "# Quota"),
    ]);
    let page = project.built("storage/quota/index.html");
    assert_eq!(visible(sidebar(&page)), "Front Light Stated Node10 Batch jobs Arrays &amp; Disks Overview Quota");
    assert_eq!(found(r#"<a href="([^"]*)" aria-current"#, &page), ["./"]);
    assert!(between(&page, "class=\"breadcrumbs\"", "</nav>").contains(r#"<a href="../">Disks</a>"#));
    assert_eq!(found(r#"rel="(\w+" href="[^"]*)"#, between(&page, "neighbours", "</nav>")), [r#"prev" href="../"#]);
}

#[test]
fn nav_sets_order_and_titles_and_names_what_is_missing() {
    let settings = indoc! {r#"
        nav = [
            { "Start" = "b.md" },
            { "More" = ["a.md", { "Portal" = "https://example.org/?a&b" }] },
            "runbooks/",
            "gone.md",
        ]
    "#};
    let pages = [("content/a.md", "# A"), ("content/b.md", ""), ("content/unlisted.md", ""), ("runbooks/g.md", "# G")];
    let project = with_files(&[&pages[..], &[("runbook.toml", settings)]].concat());
    project.run(&["build", "--strict"]).exits(1).says("`nav` names `gone.md`").says("runbook.toml:5");
    assert!(project.read("public/b/index.html").contains("<h1>Start</h1>"));
    let page = project.read("public/unlisted/index.html");
    assert_eq!(visible(sidebar(&page)), "Start More A Portal Runbooks G");
    assert_eq!(
        found(r#"href="([^"]*)"#, sidebar(&page)),
        ["../b/", "../a/", "https://example.org/?a&amp;b", "../runbooks/g/"]
    );
}

#[test]
fn the_sidebar_of_a_large_directory_shows_the_pages_around_the_reader() {
    let project = Project::new();
    (1..=300).for_each(|number| project.write(&format!("content/flat/p{number}.md"), ""));
    project.write("content/other/x.md", "");
    let around: Vec<String> = (130..170).map(|number| format!("P{number}")).collect();
    let expected = format!("Flat 129 earlier … {} 131 more … Other", around.join(" "));
    assert_eq!(visible(sidebar(&project.built("flat/p150/index.html"))), expected);
}

#[test]
fn a_page_has_its_contents_and_an_edit_link_in_whichever_directory_it_is() {
    let project = with_files(&[
        ("runbook.toml", "edit_url = 'https://example.org/edit/main/content/'"),
        ("content/a b.md", "# A\n## B\n### C"),
        ("runbooks/g.md", "---\nhide: [toc]\n---\n## B"),
    ]);
    let (page, guide) = (project.built("a b/index.html"), project.read("public/runbooks/g/index.html"));
    assert_eq!(found(r##"href="#(\w+)"##, between(&page, "page-contents", "</nav>")), ["b", "c"]);
    assert!(!guide.contains("page-contents"));
    let edit = found(r#"edit-link" href="([^"]*)"#, &(page + &guide));
    assert_eq!(edit, ["https://example.org/edit/main/content/a%20b.md", "https://example.org/edit/main/runbooks/g.md"]);
}

#[test]
fn the_sitemap_llms_txt_and_404_page_use_the_base_url() {
    let project = with_files(&[
        ("runbook.toml", "title = 'Ruby'\ndescription = 'A cluster.'\nbase_url = 'https://example.org/ruby'"),
        ("content/index.md", "# Home"),
        ("content/jobs/a.md", "---\ndescription: About A.\n---\n# A"),
    ]);
    let urls = found("<loc>(.*)</loc>", &project.built("sitemap.xml"));
    assert_eq!(urls, ["https://example.org/ruby/", "https://example.org/ruby/jobs/a/"]);
    let expected = indoc! {"
        # Ruby

        > A cluster.

        ## Pages

        - [Home](https://example.org/ruby/)

        ## Jobs

        - [A](https://example.org/ruby/jobs/a/): About A.
    "};
    assert_eq!(project.read("public/llms.txt"), expected);
    assert!(project.read("public/404.html").contains(r#"href="/ruby/assets/css/base.css"#));
}

#[test]
fn a_site_without_a_front_page_gets_one() {
    let project = with_files(&[("runbooks/a.md", "# Notes")]);
    assert_eq!(visible(between(&project.built("index.html"), "<article", "</article>")), "Project Notes");
}

fn with_menu_entry(target: &str) -> Project {
    let settings =
        format!("site_name: C\nsite_url: https://example.org/docs/\nnav:\n  - index.md\n  - Part: '{target}'\n");
    with_files(&[("mkdocs.yml", &settings), ("docs/index.md", "# Home\n## News"), ("docs/a/b c.md", "# B\n## Quotas")])
}

#[test]
fn a_menu_entry_may_name_a_place_by_file_or_by_url() {
    for target in
        ["a/b c.md#quotas", "a/b c/#quotas", "a/b%20c#quotas", "/docs/a/b c/#quotas", "a/b c/index.html#quotas"]
    {
        let project = with_menu_entry(target);
        project.run(&["build", "--strict"]).exits(0);
        assert_eq!(
            found(r#"href="([^"]*)">Part"#, &project.read("public/index.html")),
            ["a/b%20c/#quotas"],
            "{target}"
        );
    }
    assert_eq!(found(r#"href="([^"]*)">Part"#, &with_menu_entry("#news").built("a/b c/index.html")), ["../../#news"]);
}

#[test]
fn a_dead_anchor_in_the_menu_or_in_a_redirect_is_reported() {
    for target in ["a/b c.md#quota", "a/b c/#quota", "/docs/a/b c/#quota"] {
        let built = with_menu_entry(target).run(&["build", "--strict"]);
        built
            .exits(1)
            .says("docs/a/b c.md has no anchor `#quota`")
            .says("mkdocs.yml:5")
            .says("did you mean `#quotas`?");
    }
    let project = with_files(&[("runbook.toml", "[redirects]\n\"old.md\" = \"a.md#gone\""), ("content/a.md", "# A")]);
    project.run(&["build"]).exits(0).says("content/a.md has no anchor `#gone`").says("runbook.toml:2");
}

#[test]
fn a_closed_section_of_a_large_menu_leads_to_a_page_that_unfolds_it() {
    let nav = r#"nav = ["index.md", "many", { Help = [{ Desk = "https://example.org" }, "index.md", "help.md"] }]"#;
    let project = with_files(&[("runbook.toml", nav), ("content/index.md", "# Home"), ("content/help.md", "# FAQ")]);
    (0..200).for_each(|number| project.write(&format!("content/many/{number}.md"), ""));
    assert_eq!(found(r#"href="([^"]*)" class="closed">Help"#, &project.built("index.html")), ["help/"]);
}
