use crate::{found, with_files};

#[test]
fn a_projects_theme_replaces_the_built_in_one_file_by_file() {
    let project = with_files(&[
        ("content/a.md", "---\nowner: <Ada>\n---\n# A"),
        ("themes/default/footer.html", "\u{feff}<p>{{ page.title }} by {{ page.front_matter.owner or 'us' }}</p>"),
        ("themes/default/assets/css/base.css", "body {}"),
    ]);
    let page = project.built("a/index.html");
    assert!(page.contains("</article>\n<p>A by &lt;Ada&gt;</p>") && page.contains("site-header"), "{page}");
    assert_eq!(project.read("public/assets/css/base.css"), "body {}");
}

#[test]
fn a_named_theme_may_have_its_own_404_page() {
    let project = with_files(&[("runbook.toml", "theme = 'ours'"), ("content/a.md", "")]);
    project.run(&["build"]).exits(2).says("there is no theme `ours`");
    project.write("themes/ours/404.html", "{{ page.title }} at {{ root }}");
    assert_eq!(project.built("404.html"), "Page not found at /");
}

#[test]
fn every_kind_of_template_error_names_its_file_and_line() {
    let mistakes = [
        "{% if %}",
        "{{ nothing }}",
        "{{ page.title | shout }}",
        "{% include \"gone.html\" %}",
        "{% extends \"gone.html\" %}",
    ];
    for mistake in mistakes {
        let project = with_files(&[("content/a.md", ""), ("themes/default/page.html", &format!("\n\n{mistake}"))]);
        project.run(&["build"]).exits(2).says("--> themes/default/page.html:3");
        assert!(!project.has("public"));
    }
}

#[test]
fn settings_bring_a_logo_colours_styles_and_scripts_but_nothing_from_another_host() {
    let settings = "logo = 'l.png'\nprimary_color = '#800'\nextra_css = ['s.css']\nextra_javascript = ['https://example.org/s.js']";
    let project =
        with_files(&[("runbook.toml", settings), ("content/a.md", ""), ("content/l.png", ""), ("content/s.css", "")]);
    project.run(&["build"]).says("`https://example.org/s.js` is not loaded").says("runbook.toml:4");
    let page = project.read("public/a/index.html");
    for part in [r#"<img src="../l.png""#, "--md-primary-fg-color: #800;", r#"href="../s.css""#] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("example.org") && !project.has("public/assets/mermaid"));
}

#[test]
fn the_manual_lists_exactly_the_template_variables() {
    let listing = "{% for name, _ in site %}`site.{{ name }}` {% endfor %}{% for name, _ in page %}`page.{{ name }}` {% endfor %}";
    let project = with_files(&[("content/index.md", ""), ("themes/default/page.html", listing)]);
    let mut given = found(r"`(\S+)`", &project.built("index.html"));
    let mut listed = found(r"(?m)^\| `((?:site|page)\.\w+)` \|", include_str!("../../content/themes.md"));
    listed.retain(|name| name != "page.html");
    given.sort();
    listed.sort();
    assert_eq!(given, listed);
}

#[test]
fn a_template_is_read_in_the_encoding_that_it_was_saved_in() {
    let project = with_files(&[("content/index.md", "")]);
    project.write("themes/default/footer.html", b"<footer>\xa9 Universit\xe9</footer>");
    assert!(project.built("index.html").contains("© Université"));
}

#[test]
fn check_finds_the_template_error_that_would_stop_a_build() {
    let project = with_files(&[("content/index.md", ""), ("themes/default/footer.html", "{{ absent }}")]);
    project.run(&["check"]).exits(2).says("themes/default/footer.html:1");
}
