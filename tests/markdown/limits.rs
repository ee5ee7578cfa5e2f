//! Pages far beyond real use are refused by name, and those just within the limits build.

use crate::{article, mkdocs, plain};

const EVERYTHING: &str = "markdown_extensions: [extra, pymdownx.snippets, pymdownx.arithmatex]\nplugins: [macros]";

#[test]
fn absurd_nesting_is_refused_by_name() {
    let boxes: String = (0..300).map(|depth| format!("{}!!! note\n", "    ".repeat(depth))).collect();
    let emphasis = "*a **b ".repeat(5000) + &" b** a*".repeat(5000);
    for page in [">".repeat(200_000) + " deep", "- ".repeat(100_000) + "deep", boxes, emphasis] {
        for project in [plain(&page), mkdocs(EVERYTHING, &page)] {
            assert_ne!(project.run(&["build"]).says("nesting limit of 100 levels").says("index.md:").code, 0);
        }
    }
    assert_ne!(mkdocs(EVERYTHING, &"<div markdown>\n".repeat(5000)).run(&["build"]).says("nesting limit").code, 0);
}

/// A page that nests one kind of block, or emphasis, `depth` times around the word `deep`.
fn nested(kind: &str, depth: usize) -> String {
    let indented = |opening: &str| -> String {
        (0..depth).map(|level| format!("{}{opening}\n\n", "    ".repeat(level))).collect::<String>()
            + &"    ".repeat(depth)
            + "deep"
    };
    match kind {
        ">" | "- " => kind.repeat(depth) + " deep",
        "*" => "*a ".repeat(depth) + "deep" + &" a*".repeat(depth),
        "<div markdown>" => "<div markdown>\n".repeat(depth) + "deep\n" + &"</div>\n".repeat(depth),
        opening => indented(opening),
    }
}

#[test]
fn the_nesting_limit_is_100_levels_of_any_kind() {
    for kind in [">", "- ", "-   item", "!!! note", "??? tip", "=== \"Tab\"", "*", "<div markdown>"] {
        let projects = |page: &str| {
            let commonmark = (kind != "<div markdown>").then(|| plain(page));
            commonmark.into_iter().chain([mkdocs(EVERYTHING, page)]).collect::<Vec<_>>()
        };
        for project in projects(&nested(kind, 100)) {
            assert!(article(&project).contains("deep"), "{kind}");
        }
        for project in projects(&nested(kind, 101)) {
            assert!(project.run(&["build"]).said().contains("nesting limit of 100 levels"), "{kind}");
        }
    }
}

#[test]
fn includes_may_nest_16_levels_deep() {
    for (settings, include) in [
        ("markdown_extensions: [pymdownx.snippets: {base_path: docs}]", "--8<-- \"N\"\n"),
        ("plugins: [macros]", "{% include \"N\" %}"),
        ("plugins: [include-markdown]", "{% include \"N\" %}"),
    ] {
        let project = mkdocs(settings, &include.replace('N', "1"));
        (1..16)
            .for_each(|level| project.write(&format!("docs/{level}"), include.replace('N', &(level + 1).to_string())));
        project.write("docs/16", "deep");
        assert_eq!(article(&project), "<p>deep</p>", "{settings}");
        project.write("docs/16", include.replace('N', "17"));
        project.write("docs/17", "deep");
        project.run(&["build"]).exits(2).says("include depth limit of 16");
    }
}

#[test]
fn a_page_may_have_100_jinja_tags_that_fail() {
    mkdocs(EVERYTHING, &"{{ unknown() }}\n".repeat(100)).run(&["build"]).exits(0);
    mkdocs(EVERYTHING, &"{{ unknown() }}\n".repeat(101)).run(&["build"]).exits(2).says("limit of 100 Jinja tags");
}

#[test]
fn includes_that_multiply_are_refused_by_name() {
    let project = mkdocs(EVERYTHING, "--8<-- \"0\"\n");
    (0..9).for_each(|level| project.write(&level.to_string(), format!("--8<-- \"{}\"\n", level + 1).repeat(10)));
    project.write("9", "");
    assert_ne!(project.run(&["build"]).says("limit of 10000 includes").code, 0);
}

#[test]
fn jinja_that_does_not_end_is_refused_by_name() {
    let page = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    assert_ne!(mkdocs(EVERYTHING, page).run(&["build"]).says("limit of 1000000 steps").code, 0);
}

#[test]
fn aliases_that_multiply_are_refused_by_name() {
    let levels: String =
        (1..12).map(|level| format!("  a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(10))).collect();
    mkdocs(&format!("extra:\n  a0: &a0 x\n{levels}"), "").run(&["build"]).exits(2).says("1000000 values");
}

#[test]
fn a_formula_that_nests_or_expands_without_end_is_shown_as_typed() {
    for tex in ["{".repeat(5000) + &"}".repeat(5000), "\\sqrt".repeat(3000) + " x", "\\def\\a{\\a\\a}\\a".to_owned()] {
        plain(&format!("$${tex}$$")).run(&["build"]).exits(0).says("this formula is shown as it was typed");
    }
}

#[test]
fn a_formula_may_nest_to_the_limit() {
    let project = plain(&format!("$${} x$$", "\\sqrt".repeat(300)));
    assert_eq!(article(&project).matches("<msqrt>").count(), 300);
}

#[test]
fn wide_tables_of_short_rows_are_refused_by_name() {
    let table = format!("{}\n{}\n{}\n", "|a".repeat(500), "|-".repeat(500), "a\n".repeat(500));
    assert_ne!(plain(&table.repeat(5)).run(&["build"]).says("limit of 1000000 table cells").code, 0);
}
