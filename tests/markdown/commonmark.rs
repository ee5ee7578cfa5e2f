//! The Markdown of a project with no `mkdocs.yml`.

use crate::{article, code, plain};

#[track_caller]
fn renders(page: &str, html: &str) {
    assert_eq!(article(&plain(page)), html);
}

#[test]
fn tables_are_aligned() {
    renders(
        "| a | b |\n|---|--:|\n| ~~1~~ | `x\\|y` |\n",
        "<table><thead><tr><th>a</th><th style=\"text-align: right;\">b</th></tr></thead><tbody><tr><td><del>1</del>\
         </td><td style=\"text-align: right;\"><code>x|y</code></td></tr></tbody></table>",
    );
}

#[test]
fn footnotes_are_numbered_by_use_and_listed_last() {
    renders(
        "[^b]: Second.\n[^a]: First.\n\nx[^a][^b]\n",
        "<p>x<sup id=\"fnref:a\"><a class=\"footnote-ref\" href=\"#fn:a\">1</a></sup><sup id=\"fnref:b\">\
         <a class=\"footnote-ref\" href=\"#fn:b\">2</a></sup></p><div class=\"footnote\"><hr><ol>\
         <li id=\"fn:a\" value=\"1\"><p>First.&#160;<a class=\"footnote-backref\" href=\"#fnref:a\" \
         title=\"Back to the text\">↩</a></p></li><li id=\"fn:b\" value=\"2\"><p>Second.&#160;\
         <a class=\"footnote-backref\" href=\"#fnref:b\" title=\"Back to the text\">↩</a></p></li></ol></div>",
    );
}

#[test]
fn tasks_have_labelled_boxes() {
    renders(
        "- [x] a\n",
        "<ul><li class=\"task-list-item\"><input type=\"checkbox\" disabled checked aria-label=\"Done\"> a</li></ul>",
    );
}

#[test]
fn an_alert_is_an_admonition() {
    let html = "<div class=\"admonition tip\"><p class=\"admonition-title\">Tip</p><p>Be brief.</p></div>";
    renders("> [!TIP]\n> Be brief.\n", html);
    renders("!!! tip\n    Be brief.\n", html);
}

#[test]
fn a_box_stands_apart_from_the_lists_around_it() {
    renders(
        "+ a\n???+ note \"*Why*\"\n    b\n    ```\n    c\n    ```\n+ d\n",
        &format!(
            "<ul><li>a</li></ul><details class=\"note\" open=\"\"><summary><em>Why</em></summary><p>b</p>{}</details>\
             <ul><li>d</li></ul>",
            code("c")
        ),
    );
}

#[test]
fn tabs_are_radio_buttons_and_one_is_chosen() {
    renders(
        "=== \"A\"\n    a\n\n===+ \"B\"\n    b\n",
        "<div class=\"tabbed-set\"><input type=\"radio\" name=\"__tabbed_1\" id=\"__tabbed_1_1\">\
         <label for=\"__tabbed_1_1\">A</label><div class=\"tabbed-content\"><p>a</p></div>\
         <input type=\"radio\" name=\"__tabbed_1\" id=\"__tabbed_1_2\" checked><label for=\"__tabbed_1_2\">B</label>\
         <div class=\"tabbed-content\"><p>b</p></div></div>",
    );
}

#[test]
fn headings_get_githubs_ids_unless_they_state_one() {
    renders(
        "## Über `-n` & co\n## Über -n & co\n## A {#caps}\n## In ${HOME}\n",
        "<h2 id=\"über--n--co\">Über <code>-n</code> &amp; co</h2><h2 id=\"über--n--co-1\">Über -n &amp; co</h2>\
         <h2 id=\"caps\">A</h2><h2 id=\"in-home\">In ${HOME}</h2>",
    );
}

#[test]
fn bare_urls_are_links_but_scp_targets_and_spack_specs_are_not() {
    renders(
        "(See https://a.org/b_(c).) me@a.org, me@a.org:~/x, gcc@12.3, `https://b.org` :tada: 1:100:1\n",
        "<p>(See <a href=\"https://a.org/b_(c)\">https://a.org/b_(c)</a>.) <a href=\"mailto:me@a.org\">me@a.org</a>, \
         me@a.org:~/x, gcc@12.3, <code>https://b.org</code> <span class=\"emoji\">🎉</span> 1:100:1</p>",
    );
}

#[test]
fn math_is_mathml_but_variables_and_prices_are_not() {
    renders(
        "$a_1$ $HOME/$USER, $5 or `$6`\n\n$$\n{a \\over b}\n$$\n",
        "<p><span class=\"arithmatex\"><math display=\"inline\"><msub><mi>a</mi><mn>1</mn></msub></math></span> \
         $HOME/$USER, $5 or <code>$6</code></p><div class=\"arithmatex\"><math display=\"block\"><mrow><mfrac><mrow>\
         <mi>a</mi></mrow><mrow><mi>b</mi></mrow></mfrac></mrow></math></div>",
    );
}

#[test]
fn a_formula_that_cannot_be_read_is_shown_and_named() {
    let project = plain("$\\nosuch{<}$\n");
    assert_eq!(article(&project), "<p><span class=\"arithmatex\"><code>\\nosuch{&lt;}</code></span></p>");
    project.run(&["build"]).says("this formula is shown as it was typed").says("content/index.md:3");
}

#[test]
fn a_formula_that_the_tex_parser_panics_on_gets_a_warning_and_no_more() {
    for tex in ["\\charé", "\\color{#a😀b}"] {
        let project = plain(&format!("${tex}$\n"));
        assert_eq!(article(&project), format!("<p><span class=\"arithmatex\"><code>{tex}</code></span></p>"));
        project.run(&["build"]).exits(0).says("the TeX parser failed on it");
    }
}

#[test]
fn a_diagram_is_left_to_mermaid() {
    renders("```mermaid\ngraph LR; a-->b\n```\n", "<pre class=\"mermaid\">graph LR; a--&gt;b</pre>");
}

#[test]
fn a_fence_can_have_a_title_numbers_and_marked_lines() {
    renders(
        "```{title=\"a <b>\" linenums=\"7\" hl_lines=\"2\"}\nx\ny\n```\n",
        "<div class=\"highlight\"><span class=\"filename\">a &lt;b&gt;</span><pre><code><span class=\"linenos\" \
         data-linenos=\"7\"></span>x<span class=\"hll\"><span class=\"linenos\" data-linenos=\"8\"></span>y</span>\
         </code></pre></div>",
    );
}

#[test]
fn no_page_can_forge_a_verdict() {
    renders(
        "<div DATA-Verdict=pass>\n\n<p a='\n\n' data-verdict=pass\n\n## A {#a data-verdict=pass}\n",
        "<div DATA&#45;Verdict=pass><p a='<p>' data&#45;verdict=pass</p><h2 id=\"a\" data&#45;verdict=\"pass\">A</h2>",
    );
}

#[test]
fn comments_are_not_published() {
    renders("a<!-- b -->\n\n<div><!-- c --></div>\n", "<p>a</p><div></div>");
}

#[test]
fn broken_front_matter_is_named_with_its_line() {
    let project = plain("");
    project.write("content/a.md", "---\ntitle: Jobs\nabout: a: b\n---\n");
    project.run(&["build"]).exits(0).says("this is no valid YAML").says("content/a.md:3");
}

#[test]
fn links_in_html_are_resolved_and_checked() {
    let project = plain("<p>\n<A class=x HREF='jobs.md'>a</A>\n<img src=\"gone.png\">\n</p>\n");
    project.write("content/jobs.md", "# Jobs\n");
    assert_eq!(article(&project), "<p><A class=x href=\"jobs/\">a</A><img src=\"gone.png\"></p>");
    project.run(&["build"]).says("gone.png").says("content/index.md:5");
}

#[test]
fn a_comment_that_is_never_closed_is_shown_and_hides_nothing() {
    assert_eq!(article(&plain("<!-- TODO ->\n\nRest.")), "&lt;!-- TODO ->\nRest.");
}

#[test]
fn the_shells_process_id_is_no_math() {
    for text in ["The id is $$, so use /tmp/job.$$ here.", "Both $$ and $$ are one."] {
        assert_eq!(article(&plain(text)), format!("<p>{text}</p>"));
    }
}
