//! Snippets, include-markdown and Jinja: what they bring in, and what they may not.

use crate::project::{Project, block};
use crate::{article, code, mkdocs};

const SNIPPETS: &str = "markdown_extensions: [pymdownx.snippets]";
const MACROS: &str = "plugins: [macros]";
const PLUGIN: &str = "plugins: [include-markdown]";

/// A project for each way of including, whose home page includes `docs/NAME`, and that way's syntax.
fn every_way(name: &str) -> [(Project, impl Fn(&str) -> String); 3] {
    [(SNIPPETS, "--8<-- \"docs/@\"\n"), (MACROS, "{% include '@' %}\n"), (PLUGIN, "{% include-markdown '@' %}\n")]
        .map(|(settings, form)| (mkdocs(settings, &form.replace('@', name)), move |name: &str| form.replace('@', name)))
}

#[test]
fn a_snippet_can_be_a_file_a_section_or_lines() {
    let page = "!!! tip \"\"\n    ---8<--- \"a.txt:part\"\n\n```\n-8<-\na.txt:1:1\n; a.txt\na.txt:-1\n-8<-\n;--8<-- \"a.txt\"\n```\n";
    let project = mkdocs(SNIPPETS, page);
    project.write("a.txt", "one\r\n# --8<-- [start:part]\r*two*\n# --8<-- [end:part]\r\nthree\r\n");
    let fence = code("one\nthree\n--8&lt;-- \"a.txt\"");
    assert_eq!(article(&project), format!("<div class=\"admonition tip\"><p><em>two</em></p></div>{fence}"));
}

#[test]
fn a_glossary_is_appended_to_every_page() {
    let project =
        mkdocs("markdown_extensions: [abbr, pymdownx.snippets: {base_path: parts, auto_append: [g.md]}]", "HPC");
    project.write("parts/g.md", "*[HPC]: Computing\n");
    assert_eq!(article(&project), "<p><abbr title=\"Computing\">HPC</abbr></p>");
}

#[test]
fn include_markdown_cuts_moves_headings_and_mends_links() {
    let project =
        mkdocs(PLUGIN, "{%\n  include-markdown './a/b.md'\n  start='<!--s-->' end='<!--e-->' heading-offset=1\n%}\n");
    project.write("docs/a/b.md", "no\n<!--s-->\n# H\n[c](c.md)\n<!--e-->\nno\n");
    project.write("docs/a/c.md", "# C\n");
    assert_eq!(article(&project), "<h2 id=\"h\">H</h2><p><a href=\"a/c/\">c</a></p>");
}

#[test]
fn jinja_sees_extra_front_matter_and_its_own_variables() {
    let project = mkdocs("extra: {gcc: 12.10}\nplugins: [macros: {include_dir: parts}]", "");
    let page = "---\nqueue: debug\n---\n# T\n{% set sizes = [1, 2] %}\n{% include 'p.md' %}\n\n\
                {% for size in sizes -%}\n- {{ size }}\n{% endfor %}\n{% raw %}{{ a }}{% endraw %}{# b #} {{ '{%' }}\n";
    project.write("docs/index.md", page);
    project.write("parts/p.md", "{{ gcc }} {{ queue | upper }} {{ config.site_name }} {{ sizes[1] }}\n");
    assert_eq!(article(&project), "<p>12.10 DEBUG Centre 2</p><ul><li>1</li><li>2</li></ul><p>{{ a }} {%</p>");
}

#[test]
fn a_python_macro_is_named_and_the_rest_of_its_page_is_rendered() {
    let project = mkdocs(MACROS, "{{ 1 + 1 }}\n{{ table() }}\n{{ 2 + 2 }}\n");
    project.write("main.py", "open('ran', 'w')\n");
    assert_eq!(article(&project), "<p>2\n{{ table() }}\n4</p>");
    project.run(&["build"]).says("docs/index.md:4").says("the Python macros in `main` are not run");
}

#[test]
fn an_include_cannot_leave_the_project() {
    for name in ["../../outside/secret.txt", "link.txt"] {
        for (project, _) in every_way(name) {
            std::fs::write(project.outside.join("secret.txt"), "hunter2").unwrap();
            std::os::unix::fs::symlink(project.outside.join("secret.txt"), project.root.join("docs/link.txt")).unwrap();
            let ran = project.run(&["build"]);
            ran.says("is outside the project, and cannot be included").says("docs/index.md:3");
            assert_ne!(ran.code, 0);
        }
    }
}

#[test]
fn a_cycle_is_an_error() {
    for (project, include) in every_way("a.txt") {
        project.write("docs/a.txt", include("b.txt"));
        project.write("docs/b.txt", include("a.txt"));
        assert_ne!(project.run(&["build"]).says("form a cycle").says("docs/index.md:3").code, 0);
    }
}

#[test]
fn includes_may_nest_to_the_limit_and_no_further() {
    for (project, include) in every_way("1.txt") {
        (1..16).for_each(|depth| project.write(&format!("docs/{depth}.txt"), include(&format!("{}.txt", depth + 1))));
        project.write("docs/16.txt", "deep\n");
        assert_eq!(article(&project), "<p>deep</p>");
        (16..20).for_each(|depth| project.write(&format!("docs/{depth}.txt"), include(&format!("{}.txt", depth + 1))));
        assert_ne!(project.run(&["build"]).says("include depth limit of 16").code, 0);
    }
}

#[test]
fn a_missing_file_is_named_and_with_check_paths_is_an_error() {
    for (project, _) in every_way("gone.txt") {
        project.run(&["build"]).exits(0).says("gone.txt").says("docs/index.md:3");
    }
    let project = mkdocs("markdown_extensions: [pymdownx.snippets: {check_paths: true}]", "--8<-- \"gone.txt\"\n");
    assert_ne!(project.run(&["build"]).says("error: there is no file gone.txt to include").code, 0);
}

#[test]
fn a_url_is_named_and_not_downloaded() {
    let project = mkdocs(SNIPPETS, "--8<-- \"https://docs.invalid/a.sh\"\n");
    assert_eq!(article(&project), "<p>See https://docs.invalid/a.sh</p>");
    project.run(&["build"]).says("https://docs.invalid/a.sh is not included").says("docs/index.md:3");
}

#[test]
fn an_included_step_counts_once_and_a_second_copy_is_named() {
    for (project, include) in every_way("step.txt") {
        project.write("docs/step.txt", block("run", "", "false"));
        project.write("docs/index.md", format!("{0}\n{0}\n", include("step.txt")) + &block("run", "sh", "true"));
        project.run(&["build"]).says("this includes a directive that does not count here");
        project.report(&["verify", "index.md"]).ends(1, "fail blocked");
    }
}

#[test]
fn a_step_whose_include_is_missing_does_not_run() {
    let project = mkdocs(SNIPPETS, &block("run", "sh", "true\n--8<-- \"gone.sh\""));
    project.run(&["verify", "index.md"]).exits(2).says("its step would not be whole").says("docs/index.md:6");
}

#[test]
fn a_step_runs_what_it_includes_and_its_output_never_becomes_an_include() {
    let page = "1. Show it:\n\n    <!-- runbook: file a.txt -->\n    ```\n    --8<-- \"shown.txt\"\n    ```\n\n    \
                <!-- runbook: run -->\n    ```console\n    $ cat a.txt\n@    ```\n";
    let project = mkdocs(&format!("{SNIPPETS}\n{MACROS}"), &page.replace('@', ""));
    project.write("shown.txt", ";--8<-- \"mkdocs.yml\"\n{{ 1 }}\n");
    project.report(&["verify", "index.md", "--update"]).ends(0, "pass pass");
    let output = "    ;--8<-- \"mkdocs.yml\"\n    {{ '{{' }} 1 }}\n";
    assert_eq!(project.read("docs/index.md"), format!("# T\n\n{}", page.replace('@', output)));
    project.report(&["verify", "index.md"]).ends(0, "pass pass");
}

#[test]
fn a_stray_marker_cannot_swallow_a_step() {
    let project = mkdocs(SNIPPETS, &[block("run", "sh", "true"), block("run", "sh", "false")].join("--8<--\n"));
    project.run(&["verify", "index.md"]).exits(2).says("this directive stands in a list of files to include");
}

#[test]
fn one_build_names_every_missing_file() {
    let settings = "markdown_extensions: [pymdownx.snippets: {check_paths: true}]";
    let project = mkdocs(settings, "--8<-- \"one.txt\"\n\n--8<-- \"two.txt\"\n");
    let step = |name: &str| format!("<!-- runbook: run -->\n```bash\n--8<-- \"{name}\"\n```\n\n");
    project.write("docs/guide.md", step("three.sh") + &step("four.sh"));
    let built = project.run(&["build"]);
    built.exits(2).says("2 pages cannot be built");
    for name in ["one.txt", "two.txt", "three.sh", "four.sh"] {
        built.says(&format!("there is no file {name} to include"));
    }
}

#[test]
fn a_page_whose_include_fails_is_no_guide() {
    for included in ["gone.txt", "docs/index.md"] {
        let settings = "markdown_extensions: [pymdownx.snippets: {check_paths: true}]";
        let project = mkdocs(settings, &format!("<!-- a note -->\n\n--8<-- \"{included}\"\n"));
        project.write("docs/guide.md", "<!-- runbook: run -->\n```bash\ntrue\n```\n");
        let status = project.run(&["status"]).says("guide.md").said();
        assert!(!status.contains("index.md"), "{status}");
    }
}

/// The expected text is what Jinja2 renders.
#[test]
fn jinja_has_its_filters_and_pythons_methods() {
    for (jinja, expected) in [
        (
            "{{ 1500000|filesizeformat }} {{ 2147483648|filesizeformat(true) }} {{ 1|filesizeformat }}",
            "1.5 MB 2.0 GiB 1 Byte",
        ),
        (
            "{{ 300|filesizeformat }} {{ '5000'|filesizeformat }} {{ 1024|filesizeformat(binary=true) }}",
            "300 Bytes 5.0 kB 1.0 KiB",
        ),
        ("{{ '{:,} cores, {:.1f}% {name}'.format(12288, 99.26, name='x') }}", "12,288 cores, 99.3% x"),
        ("{{ '%05.1f'|format(2.5) }} {{ 'a b'.split()[1].upper() }} {{ 'a b c'|wordcount }}", "002.5 B 3"),
        (
            "{{ 'one two three four'|truncate(9) }} {{ 'one two three four'|truncate(9, true, end='!') }}",
            "one... one two !",
        ),
        ("{% for name, size in {'z': 1, 'a': 2}.items() %}{{ name }}{{ size }}{% endfor %}", "z1a2"),
        (
            "{{ 'a b'|urlencode }} {{ [1]|tojson }} {{ '<b>c</b>'|striptags }} -{{ 'd'|center(3) }}-",
            "a%20b [1] c - d -",
        ),
    ] {
        assert_eq!(article(&mkdocs("plugins: [macros]", jinja)), format!("<p>{expected}</p>"));
    }
}

#[test]
fn a_tag_that_fails_leaves_the_markdown_after_it_whole() {
    for (page, expected) in [
        ("{{ table() -}}\n\n*a*\n", "<p>{{ table() -}}</p><p><em>a</em></p>"),
        ("{{ table() }}\n- a\n", "<p>{{ table() }}</p><ul><li>a</li></ul>"),
        ("{% if a %}\n\n{{ 1 + 1 }}\n", "<p>{% if a %}</p><p>2</p>"),
    ] {
        assert_eq!(article(&mkdocs(MACROS, page)), expected);
    }
}

#[test]
fn an_unknown_option_of_a_known_plugin_is_named() {
    let project = mkdocs("plugins: [redirects: {redirect_maps_file: moved.yml}]", "");
    project.run(&["build"]).exits(0).says("the redirects plugin's option `redirect_maps_file` is not used");
}
