//! The Markdown of a MkDocs project.

use crate::{article, code, mkdocs};

#[track_caller]
fn renders(extensions: &str, page: &str, html: &str) {
    assert_eq!(article(&mkdocs(&format!("markdown_extensions: [{extensions}]"), page)), html);
}

#[test]
fn lists_nest_by_four_spaces_and_cannot_interrupt_a_paragraph() {
    renders("", "a\n- b\n\n3. c\n  - d\n    - e\n", "<p>a\n- b</p><ol><li>c</li><li>d<ul><li>e</li></ul></li></ol>");
}

#[test]
fn only_the_items_beside_a_blank_line_get_paragraphs() {
    renders("", "- a\n- b\n\n- c\n- d\n", "<ul><li>a</li><li><p>b</p></li><li><p>c</p></li><li>d</li></ul>");
}

#[test]
fn sane_lists_keep_their_kind_number_and_indentation() {
    let html = "<ol start=\"3\"><li>a<ul><li>b</li></ul></li></ol><ul><li>c</li></ul>";
    renders("mdx_truly_sane_lists", "3. a\n  - b\n\n- c\n", html);
}

#[test]
fn a_fence_is_one_at_any_indentation_within_an_item() {
    renders(
        "",
        "- a\n        ```\n        x\n        ```\n- b\n",
        &format!("<ul><li>a{}</li><li>b</li></ul>", code("x")),
    );
}

#[test]
fn a_box_takes_what_is_indented_below_it() {
    renders(
        "",
        "1. a\n\n    !!! Note inline \"\"\n\n        b\n\n    c\n",
        "<ol><li><p>a</p><div class=\"admonition note inline\"><p>b</p></div><p>c</p></li></ol>",
    );
}

#[test]
fn headings_get_python_markdowns_ids() {
    renders(
        "attr_list",
        "##Über -n & co\n## Uber n co\n## Uber n co\n## 日本\n## A { #caps .x }\n",
        "<h2 id=\"uber-n-co\">Über -n &amp; co</h2><h2 id=\"uber-n-co_1\">Uber n co</h2>\
         <h2 id=\"uber-n-co_2\">Uber n co</h2><h2 id=\"_1\">日本</h2><h2 id=\"caps\" class=\"x\">A</h2>",
    );
    let toc = "toc: {separator: _, slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}";
    renders(toc, "## Über & co\n", "<h2 id=\"über__co\">Über &amp; co</h2>");
}

#[test]
fn toc_lists_the_headings() {
    renders(
        "",
        "[TOC]\n\n### A\n## B\n",
        "<div class=\"toc\"><ul><li><a href=\"#t\">T</a><ul><li><a href=\"#a\">A</a></li><li><a href=\"#b\">B</a></li>\
         </ul></li></ul></div><h3 id=\"a\">A</h3><h2 id=\"b\">B</h2>",
    );
}

#[test]
fn a_pipe_in_code_divides_no_cell() {
    renders(
        "",
        "a | b\n:-: | -\n`x | y` | z\nw\n",
        "<table><thead><tr><th style=\"text-align: center;\">a</th><th>b</th></tr></thead><tbody><tr>\
         <td style=\"text-align: center;\"><code>x | y</code></td><td>z</td></tr><tr>\
         <td style=\"text-align: center;\">w</td><td colspan=\"1\"></td></tr></tbody></table>",
    );
}

#[test]
fn inline_text_follows_python_markdown_where_it_differs() {
    renders(
        "",
        "**Note:**a \\$b \\* [c](https://a.org/d e) [f] [g] &#65\n\n[G]: https://g.org 'h'\n",
        "<p><strong>Note:</strong>a \\$b * <a href=\"https://a.org/d e\">c</a> \
         <a href=\"https://g.org\" title=\"h\">f</a> A</p>",
    );
}

#[test]
fn what_is_not_switched_on_stays_text() {
    let text = "*[A]: b ==c== ++d++ $e$ :tada: https://a.org -- (c) {.f}";
    renders("", text, &format!("<p>{text}</p>"));
}

#[test]
fn attribute_lists_apply_to_what_they_follow() {
    renders(
        "attr_list, smarty",
        "[a](https://a.org){: .md-button target=\"_blank\" } b {.no}\n{ #p }\n",
        "<p id=\"p\"><a href=\"https://a.org\" class=\"md-button\" target=\"_blank\">a</a> b {.no}</p>",
    );
}

#[test]
fn html_is_raw_unless_it_asks_for_markdown() {
    renders(
        "md_in_html",
        "<div>\n\n*a*\n</div>\n<div class=\"grid cards\" markdown>\n- *b*\n<p markdown>*c*</p>\n</div>\n",
        "<div>\n*a*</div><div class=\"grid cards\"><ul><li><em>b</em></li></ul><p><em>c</em></p></div>",
    );
}

#[test]
fn definitions_and_abbreviations() {
    renders(
        "abbr, def_list",
        "MPI\n:   MPI-IO, not MPICH or `MPI`\n\n*[MPI]: Messages\n*[MPI-IO]: Files\n",
        "<dl><dt><abbr title=\"Messages\">MPI</abbr></dt><dd><abbr title=\"Files\">MPI-IO</abbr>, not MPICH or \
         <code>MPI</code></dd></dl>",
    );
}

#[test]
fn a_footnote_takes_its_indented_paragraphs() {
    let html = article(&mkdocs("", "a[^n] [^none]\n\n[^n]: b\n\n    c\n\nd\n"));
    assert!(html.contains("1</a></sup> [^none]</p><p>d</p>") && html.contains("<p>b</p><p>c&#160;"), "{html}");
}

#[test]
fn typography() {
    renders(
        "smarty, pymdownx.smartsymbols",
        "\"It's\" -- *'a'*... (c) 1/2 11/24 --> 2nd `\"--\"`\n",
        "<p>“It’s” – <em>‘a’</em>… © ½ 11/24 → 2<sup>nd</sup> <code>&quot;--&quot;</code></p>",
    );
}

#[test]
fn marks_and_keys_but_no_paths_or_languages() {
    renders(
        "pymdownx.mark, pymdownx.caret, pymdownx.tilde, pymdownx.keys, pymdownx.inlinehilite",
        "==a *b*== x^2^ ~~c~~ ~/d ~/e C++/g++ ++ctrl+c++ `#!sh ls`\n",
        "<p><mark>a <em>b</em></mark> x<sup>2</sup> <del>c</del> ~/d ~/e C++/g++ <span class=\"keys\">\
         <kbd class=\"key-ctrl\">Ctrl</kbd><span>+</span><kbd class=\"key-c\">C</kbd></span> <code>ls</code></p>",
    );
}

#[test]
fn icons_come_from_three_sets_and_the_project() {
    let settings = "markdown_extensions: [attr_list, pymdownx.emoji: {options: {custom_icons: [icons]}}]";
    let page = ":material-check:{ .lg } :octicons-x-16: :fontawesome-solid-earth: :our-logo: :material-nosuch:\n";
    let project = mkdocs(settings, page);
    project.write("icons/our/logo.svg", "<svg id=\"ours\"></svg>");
    let html = article(&project);
    assert_eq!(html.matches("<svg").count(), 4, "{html}");
    assert!(html.starts_with("<p><span class=\"twemoji lg\"") && html.contains("<svg id=\"ours\">"), "{html}");
    project.run(&["build"]).says("runbook has no icon `:material-nosuch:`").says("docs/index.md:3");
}

#[test]
fn math_in_brackets_is_no_markdown() {
    renders(
        "pymdownx.arithmatex",
        "\\(a*b*c\\) 6$x$s\n\n\\[\nx\n=\ny\n\\]\n",
        "<p><span class=\"arithmatex\"><math display=\"inline\"><mi>a</mi><mo>∗</mo><mi>b</mi><mo>∗</mo><mi>c</mi>\
         </math></span> 6<span class=\"arithmatex\"><math display=\"inline\"><mi>x</mi></math></span>s</p>\
         <div class=\"arithmatex\"><math display=\"block\"><mi>x</mi><mo>=</mo><mi>y</mi></math></div>",
    );
}

#[test]
fn a_caption_makes_a_figure_of_the_block_before_it() {
    renders(
        "pymdownx.blocks.caption",
        "a\n/// figure-caption\nb\n///\n\n/// warning | c\nd\n///\n",
        "<figure id=\"__figure-caption_1\"><p>a</p><figcaption><span class=\"caption-prefix\">Figure 1.</span>b\
         </figcaption></figure><div class=\"admonition warning\"><p class=\"admonition-title\">c</p><p>d</p></div>",
    );
}

#[test]
fn an_annotation_becomes_a_badge() {
    let project = mkdocs("theme: {features: [content.code.annotate]}", "```\nf(1)\nls # (1)!\n```\n\n1. Lists.\n");
    assert_eq!(
        article(&project),
        "<div class=\"highlight annotated\"><pre><code>f(1)\nls <span class=\"annotation\" data-annotation=\"1\"></span>\
         </code></pre></div><ol class=\"annotations\"><li>Lists.</li></ol>"
    );
}

#[test]
fn an_autoref_finds_an_anchor_on_another_page() {
    let project = mkdocs("plugins: [autorefs]\nmarkdown_extensions: [attr_list]", "[a][ref-jobs] [Time limits][]\n");
    project.write("docs/jobs.md", "[](){#ref-jobs}\n# Jobs\n## Time limits\n");
    assert_eq!(
        article(&project),
        "<p><a href=\"jobs/#ref-jobs\">a</a> <a href=\"jobs/#time-limits\">Time limits</a></p>"
    );
}

#[test]
fn tabs_keep_the_ids_that_links_use() {
    let settings = "markdown_extensions:\n- pymdownx.tabbed:\n    combine_header_slug: true\n    \
                    slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}";
    let html = article(&mkdocs(settings, "## Log in\n=== \"On *Ruby*\"\n=== \"On Ruby\"\n"));
    assert!(html.contains("for=\"log-in-on-ruby\"") && html.contains("id=\"log-in-on-ruby_1\""), "{html}");
}

#[test]
fn footnotes_are_numbered_as_they_are_defined() {
    assert!(article(&mkdocs("", "[^b]\n\n[^a]: A\n[^b]: B\n")).contains("href=\"#fn:b\">2</a>"));
}

#[test]
fn a_description_right_after_a_heading_keeps_its_paragraphs_and_fences() {
    let html =
        article(&mkdocs("markdown_extensions: [def_list]", "## H\n: text\n\n    more\n\n    ```\n    x\n    ```\n"));
    assert_eq!(html, format!("<h2 id=\"h\">H</h2><dl><dd><p>text</p><p>more</p>{}</dd></dl>", code("x")));
}

#[test]
fn a_define_block_makes_terms_of_paragraphs_and_descriptions_of_items() {
    renders(
        "pymdownx.blocks.definition",
        "/// define\nApple\n\n- A fruit\n- A firm\n\nPear\n\n- Another\n///\n",
        "<dl><dt>Apple</dt><dd>A fruit</dd><dd>A firm</dd><dt>Pear</dt><dd>Another</dd></dl>",
    );
}

#[test]
fn a_project_may_name_its_own_slash_blocks() {
    renders(
        "pymdownx.blocks.admonition: {types: [gpu]}, pymdownx.blocks.details: {types: [{name: more, class: tip, title: More}]}",
        "/// gpu\na\n///\n\n/// more\nb\n///\n\n/// unknown\n",
        "<div class=\"admonition gpu\"><p class=\"admonition-title\">Gpu</p><p>a</p></div>\
         <details class=\"tip\"><summary>More</summary><p>b</p></details><p>/// unknown</p>",
    );
}
