//! Tests the blocks of a page and their places, from which guides are read.

use std::sync::Arc;

use super::{Block, Dialect, Document, Extensions, Fence, Macros, Snippets, Source, Summary};

/// Returns the MkDocs dialect with includes and Jinja enabled, for a project that holds no files.
pub fn mkdocs() -> Dialect {
    let mut extensions = Extensions {
        root: "/nonexistent".into(),
        snippets: Some(Snippets { directories: vec!["".into()], ..Snippets::default() }),
        macros: Some(Macros { by_default: true, ..Macros::default() }),
        autorefs: true,
        abbreviations: true,
        definition_lists: true,
        markdown_in_html: true,
        math: true,
        annotations: true,
        ..Extensions::default()
    };
    let text = &mut extensions.text;
    (text.attribute_lists, text.bare_urls, text.shortcodes, text.keys, text.smart_quotes) =
        (true, true, true, true, true);
    text.pairs = vec![("**", "strong"), ("~~", "del"), ("~", "sub")];
    Dialect::Python(Arc::new(extensions))
}

pub fn dialects() -> [Dialect; 2] {
    [Dialect::CommonMark, mkdocs()]
}

fn blocks(page: &str, dialect: &Dialect) -> Vec<Block> {
    Document::parse(&Source::new("g.md", page), dialect).unwrap().blocks()
}

pub fn only_fence(page: &str, dialect: &Dialect) -> Fence {
    let fences = blocks(page, dialect)
        .into_iter()
        .filter_map(|block| if let Block::Fence(fence) = block { Some(fence) } else { None });
    <[Fence; 1]>::try_from(fences.collect::<Vec<_>>()).unwrap_or_else(|_| panic!("not one fence in {page:?}"))[0]
        .clone()
}

fn outline(page: &str, dialect: &Dialect) -> String {
    let words = blocks(page, dialect).into_iter().map(|block| match block {
        Block::Heading { level } => format!("h{level}"),
        Block::Comment { span, .. } => page[span].to_owned(),
        Block::Fence(fence) => format!("{:?}", fence.text()),
        Block::TabStart { title } => format!("tab:{title}"),
        Block::TabEnd => "end".to_owned(),
        Block::Indented(_) => "indented".to_owned(),
        Block::Broken(error) | Block::Misplaced(error) => error.message,
        Block::Prose => "prose".to_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_comment_and_its_fence_are_found_in_every_container_and_with_any_line_end() {
    let containers = [
        ("Text\n", ""),
        ("Text\n\n", "> "),
        ("1. Text\n", "   "),
        ("1. Text\n", "    "),
        ("- Text\n\n", "    "),
        ("- Text\n\n", "\t"),
        ("!!! note\n", "    "),
        ("??? note\n\n    - Text\n\n", "        "),
        ("- Text\n\n    !!! tip\n\n", "        "),
    ];
    for (dialect, (lead, prefix), end) in
        dialects().iter().flat_map(|d| containers.map(|c| ["\n", "\r\n", "\r"].map(|end| (d, c, end)))).flatten()
    {
        let lines =
            ["<!-- c -->", "```Make title=\"x\"", "all:", "\tcc a.c", "```"].map(|line| format!("{prefix}{line}\n"));
        let page = format!("{lead}{}", lines.concat()).replace('\n', end);
        assert_eq!(outline(&page, dialect), r#"prose <!-- c --> "all:\n\tcc a.c\n""#, "{page:?}");
        let fence = only_fence(&page, dialect);
        assert_eq!((fence.language.as_str(), fence.prefix.as_str()), ("make", prefix));
        assert_eq!(page[fence.lines[1].span.clone()], format!("{prefix}\tcc a.c{end}"));
        assert_eq!(&page[fence.close.unwrap().start..], format!("```{end}"));
    }
}

#[test]
fn tabs_and_headings_mark_where_defaults_end() {
    for dialect in dialects() {
        let page = "## A\n\n=== \"Slurm\"\n    <!-- c -->\n\n=== \"PBS\"\n\n    Text\n\n### B\n";
        assert_eq!(outline(page, &dialect), "h2 tab:Slurm <!-- c --> end tab:PBS prose end h3");
    }
}

#[test]
fn a_comment_in_code_is_none() {
    for dialect in dialects() {
        let page = "`<!-- a -->`\n\n    <!-- b -->\n    ```\n    x\n    ```\n\n<pre><!-- c --></pre>\n\n````\n<!-- d -->\n````\n";
        assert_eq!(outline(page, &dialect), r#"prose indented prose "<!-- d -->\n""#);
    }
}

#[test]
fn a_fence_in_a_comment_is_none() {
    for dialect in dialects() {
        assert_eq!(outline("<!--\n\n```\nx\n```\n-->\n", &dialect), "<!--\n\n```\nx\n```\n-->");
    }
}

#[test]
fn a_comment_over_several_lines_loses_the_markers_of_its_quote() {
    for dialect in dialects() {
        let page = "> <!-- runbook: run\n> quiet -->\n> ```\n> x\n> ```\n";
        let Block::Comment { text, span } = blocks(page, &dialect).remove(0) else { panic!("no comment") };
        assert_eq!((text.split_whitespace().collect::<Vec<_>>(), span), (vec!["runbook:", "run", "quiet"], 2..31));
    }
}

#[test]
fn a_marker_in_a_fence_is_left_alone() {
    for dialect in dialects() {
        let page = "!!! note\n    ```\n    === \"é\"\n    !!! tip\n    ```\n";
        assert_eq!(only_fence(page, &dialect).text(), "=== \"é\"\n!!! tip\n");
    }
}

#[test]
fn a_fence_on_the_line_of_a_list_marker_continues_with_spaces() {
    assert_eq!(only_fence("> 1. ```\n>    x\n>    ```\n", &Dialect::CommonMark).prefix, ">    ");
}

#[test]
fn a_fence_that_the_page_ends_has_no_close() {
    assert_eq!(only_fence("```\nx", &Dialect::CommonMark).close, None);
}

#[test]
fn jinja_moves_no_offset_and_what_it_writes_is_not_the_pages_own() {
    let page = "{% set version = '12.10' %}\n\n```\nload {{ version }}\n${#list[@]}\n```\n";
    let fence = only_fence(page, &mkdocs());
    let lines: Vec<_> =
        fence.lines.iter().map(|line| (line.text.as_str(), &page[line.span.clone()], line.included)).collect();
    assert_eq!(lines, [("load 12.10", "load {{ version }}\n", true), ("${#list[@]}", "${#list[@]}\n", false)]);
}

/// Returns `line` as it is written in a fence after the text `before`.
pub fn written(dialect: &Dialect, before: &str, line: &str) -> String {
    dialect.escape(&Source::new("g.md", before), before.len(), vec![line.to_owned()]).concat()
}

#[test]
fn only_what_would_be_expanded_is_escaped() {
    let lines = ["--8<-- \"a\"", "  ;-8<-", "# --8<-- [end:a]", "{{ a }}", "8<- {a}"];
    let expected = [";--8<-- \"a\"", "  ;;-8<-", "# ;--8<-- [end:a]", "{{ '{{' }} a }}", "8<- {a}"];
    assert_eq!(lines.map(|line| written(&mkdocs(), "", line)), expected);
    assert_eq!(written(&Dialect::CommonMark, "", lines[0]), lines[0]);
}

#[test]
fn jinja_is_not_escaped_where_it_is_not_rendered() {
    for before in ["{% raw %}\n", "---\nrender_macros: false\n---\n"] {
        assert_eq!(written(&mkdocs(), before, "{{.Name}}"), "{{.Name}}");
        assert_eq!(written(&mkdocs(), before, "{% endraw %}"), "{{ '{%' }} endraw %}");
    }
    assert_eq!(written(&mkdocs(), "{% raw %}{%- endraw %}\n", "{{.Name}}"), "{{ '{{' }}.Name}}");
}

#[test]
fn the_title_is_the_front_matters_or_else_the_first_top_heading() {
    let pages = [
        ("---\r\ntitle: 12.10\r\n---\r\n# No\r\n", Some("12.10")),
        ("\n# Using `srun` *well*\n", Some("Using srun well")),
        ("```\n# no\n```\n\nJobs {#x}\n====\n", Some("Jobs")),
        ("---\nA rule\n\n---\n## No\n", None),
    ];
    for dialect in dialects() {
        for (page, title) in pages {
            assert_eq!(Summary::of(&Source::new("g.md", page), &dialect).title.as_deref(), title, "{page:?}");
        }
    }
}

#[test]
fn a_tag_that_ends_inside_a_fence_takes_the_fence_with_it() {
    assert_eq!(outline("<div markdown a='\n```\n'>\n<p>\n```\n</p>\n</div>\n", &mkdocs()), "prose");
}

#[test]
fn a_comment_keeps_its_place_in_what_only_looks_like_a_link() {
    for page in ["](a b \"<!-- c -->\")", "<mailto:<!-- c -->"] {
        assert!(outline(page, &mkdocs()).starts_with("prose <!-- c -->"), "{page}");
    }
    assert_eq!(outline("<!--](a b--)", &mkdocs()), "prose");
}

#[test]
fn math_beside_a_stray_backtick_opens_no_fence() {
    assert_eq!(outline("`$$\na$$\n\n<!-- c -->", &Dialect::CommonMark), "prose <!-- c -->");
}
