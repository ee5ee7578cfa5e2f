//! What `build` does to the directory that it writes.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use crate::project::names_in;
use crate::with_files;

#[test]
fn pages_no_longer_made_go_and_other_peoples_files_stay() {
    let project = with_files(&[("content/index.md", ""), ("content/a/old.md", ""), ("content/b/old.md", "")]);
    project.write("public/CNAME", "docs.example.org");
    project.built("a/old/index.html");
    project.write("public/b/old/notes.txt", "mine");
    ["content/a", "content/b"].iter().for_each(|directory| fs::remove_dir_all(project.root.join(directory)).unwrap());
    assert_eq!(project.built("CNAME"), "docs.example.org");
    assert!(!project.has("public/a"));
    assert_eq!(names_in(&project.root.join("public/b/old")), ["notes.txt"]);
}

#[test]
fn someone_elses_file_is_never_overwritten() {
    for theirs in ["public/a/index.html", "public/a"] {
        let project = with_files(&[("content/a.md", ""), (theirs, "mine")]);
        project.run(&["build"]).exits(2).says("a file that runbook did not write is in the way of");
        assert_eq!(project.read(theirs), "mine");
        assert_eq!(names_in(&project.root.join("public")), ["a"]);
    }
}

#[test]
fn the_list_of_built_files_cannot_reach_outside_the_directory() {
    let project = with_files(&[("content/index.md", ""), ("thesis.tex", "")]);
    fs::write(project.outside.join("data"), "").unwrap();
    project.write("public/.runbook-files", format!("../thesis.tex\n{}/data\nlink/data\n", project.outside.display()));
    symlink(&project.outside, project.root.join("public/link")).unwrap();
    project.built("index.html");
    assert!(project.has("thesis.tex"));
    assert_eq!(project.traces(), ["data"]);
}

#[test]
fn a_failed_build_changes_nothing() {
    let project = with_files(&[("content/a.md", "Old."), ("content/b.md", "")]);
    project.built("a/index.html");
    let before = names_in(&project.root.join("public"));
    project.write("content/a.md", "New.");
    project.write("content/b.md", "a\0b");
    project.run(&["build"]).exits(2).says("content/b.md:1").says("1 page cannot be built, so nothing was written");
    assert!(project.read("public/a/index.html").contains("Old."));
    assert_eq!(names_in(&project.root.join("public")), before);
    project.run(&["build", "--out", "fresh"]).exits(2);
    assert!(!project.has("fresh"));
}

#[test]
fn a_second_build_leaves_unchanged_files_alone() {
    let project =
        with_files(&[("content/a.md", "Some words."), ("content/b.md", "More words."), ("content/a.png", "")]);
    let inodes = || {
        let files = project.built(".runbook-files");
        files.lines().map(|file| project.root.join("public").join(file).metadata().unwrap().ino()).collect::<Vec<_>>()
    };
    assert_eq!(inodes(), inodes());
}

#[test]
fn a_file_may_become_a_page_and_back() {
    let project = with_files(&[("content/a", "A file.")]);
    project.built("a");
    fs::rename(project.root.join("content/a"), project.root.join("content/a.md")).unwrap();
    assert!(project.built("a/index.html").contains("A file."));
    fs::rename(project.root.join("content/a.md"), project.root.join("content/a")).unwrap();
    assert_eq!(project.built("a"), "A file.");
}

#[test]
fn the_sources_are_no_place_for_the_site() {
    let project = with_files(&[("content/x/a.md", "")]);
    for directory in [".", "content", "content/x"] {
        project.run(&["build", "--out", directory]).exits(2).says("holds the site's own sources");
    }
}

#[test]
fn a_directory_that_holds_someone_elses_file_does_not_give_way_to_a_file() {
    let project = with_files(&[("content/data/a.txt", ""), ("content/old.md", "")]);
    project.built("data/a.txt");
    project.write("public/data/mine.txt", "mine");
    fs::remove_dir_all(project.root.join("content")).unwrap();
    project.write("content/data", "now a file");
    project.run(&["build"]).exits(2).says("is in the way of");
    assert!(project.has("public/data/a.txt") && project.has("public/old/index.html"));
}

#[test]
fn a_file_that_changed_but_kept_its_size_and_time_is_copied_again() {
    let project = with_files(&[("content/a.txt", "old")]);
    let time = project.root.join("content/a.txt").metadata().unwrap().modified().unwrap();
    project.built("a.txt");
    let changed =
        |path: &str| project.root.join(path).metadata().map(|file| (file.ctime(), file.ctime_nsec())).unwrap();
    crate::project::eventually("the clock has moved on", || {
        project.write("content/a.txt", "new");
        fs::File::open(project.root.join("content/a.txt")).unwrap().set_modified(time).unwrap();
        changed("content/a.txt") > changed("public/a.txt")
    });
    assert_eq!(project.built("a.txt"), "new");
}
