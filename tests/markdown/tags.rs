//! Material for MkDocs' `tags` plugin.

use crate::project::Project;
use crate::{article, mkdocs};

fn tagged(options: &str, home: &str) -> Project {
    let project = mkdocs(&format!("plugins: [tags: {{{options}}}]"), home);
    project.write("docs/apps/vasp.md", "---\ntags: [Licensed, MD & more]\n---\n# VASP\n");
    project.write("docs/apps/amber.md", "---\ntags: Licensed\nhide: [tags]\n---\n# Amber\n");
    project
}

const LICENSED: &str = "<h2 id=\"tag:licensed\"><span class=\"md-tag\">Licensed</span></h2>\
    <ul><li><a href=\"apps/amber/\">Amber</a></li><li><a href=\"apps/vasp/\">VASP</a></li></ul>";
const MD: &str = "<h2 id=\"tag:md--more\"><span class=\"md-tag\">MD &amp; more</span></h2>\
    <ul><li><a href=\"apps/vasp/\">VASP</a></li></ul>";

#[test]
fn an_index_lists_the_pages_of_each_tag_wherever_it_is_asked_for() {
    for (options, home) in
        [("", "<!-- material/tags -->"), ("tags_file: index.md", "[TAGS]"), ("tags_file: index.md", "")]
    {
        let project = tagged(options, home);
        assert_eq!(article(&project), [LICENSED, MD].concat());
        project.run(&["build", "--strict"]).exits(0);
    }
}

#[test]
fn options_choose_tags_and_pages() {
    assert_eq!(article(&tagged("", "<!-- material/tags { include: [Licensed] } -->")), LICENSED);
    assert_eq!(article(&tagged("listings_map: {one: {include: [Licensed]}}", "<!-- material/tags one -->")), LICENSED);
    assert_eq!(article(&tagged("shadow_tags: [Licensed]", "<!-- material/tags -->")), MD);
    assert!(!article(&tagged("", "<!-- material/tags { exclude: [MD & more] } -->")).contains("VASP"));
    let project = tagged("", "");
    project.write("docs/other/index.md", "# Other\n\n<!-- material/tags { scope: true } -->");
    article(&project);
    assert!(!project.read("public/other/index.html").contains("tag:licensed"));
}

#[test]
fn a_page_shows_its_tags_as_links_to_their_index() {
    let project = tagged("", "<!-- material/tags { include: [Licensed] } -->");
    article(&project);
    let labels =
        "<a class=\"md-tag\" href=\"../../#tag:licensed\">Licensed</a> <span class=\"md-tag\">MD &amp; more</span>";
    assert!(project.read("public/apps/vasp/index.html").contains(labels));
    assert!(!project.read("public/apps/amber/index.html").contains("md-tag"));
}

#[test]
fn what_cannot_be_followed_is_named() {
    let project = tagged("tags_allowed: [Licensed], tags_hierarchy: true", "<!-- material/tags { include: [a -->");
    let built = project.run(&["build"]);
    built.exits(0).says("the tag `MD & more` is not in `tags_allowed`").says("docs/apps/vasp.md:2");
    built.says("option `tags_hierarchy` is not used").says("its options cannot be read").says("docs/index.md:3");
}
