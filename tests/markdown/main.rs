//! Pages and MkDocs projects, as the real binary builds them.

mod commonmark;
mod includes;
mod limits;
mod mkdocs_settings;
#[path = "../project/mod.rs"]
mod project;
mod python_markdown;
mod tags;

use project::Project;

/// A MkDocs project with these `settings`, whose home page is `page`.
fn mkdocs(settings: &str, page: &str) -> Project {
    let project = Project::new();
    project.write("mkdocs.yml", format!("site_name: Centre\n{settings}\n"));
    project.write("docs/index.md", format!("# T\n\n{page}"));
    project
}

/// A project with no settings, whose home page is `page`.
fn plain(page: &str) -> Project {
    let project = Project::new();
    project.write("content/index.md", format!("# T\n\n{page}"));
    project
}

/// Builds the site, and gives the home page's article after its title, without the headings' own links, the
/// TeX that formulas carry, and the line ends beside tags.
#[track_caller]
fn article(project: &Project) -> String {
    project.run(&["build"]).exits(0);
    let page = project.read("public/index.html");
    let article = page.split_once("</h1>").unwrap().1.split_once("</article>").unwrap().0;
    let noise = regex::Regex::new(
        r#"<a class="headerlink".*?</a>|<semantics><mrow>|</mrow><annotation (?s:.*?)</semantics>|\n(<)|(>)\n"#,
    )
    .unwrap();
    noise.replace_all(article.trim(), "$1$2").into_owned()
}

/// What an unlabelled fence of one line becomes.
fn code(text: &str) -> String {
    format!("<div class=\"highlight\"><pre><code>{text}</code></pre></div>")
}
