//! `output image=` puts a step's picture on its page. The plots are matplotlib's, and two differ by 5% of noise.

use crate::cluster::Cluster;
use crate::nightly::{push_to_origin, sh};
use crate::project::{GUIDE, Project, block, names_in, run};

const IMAGE: &str = "<!-- runbook: output image=plot.png alt='A [plot]' -->\n";
const SHOWN: &str = "\n![A &#91;plot&#93;](g.md.output.plot.png)\n";
const FILE: &str = "runbooks/g.md.output.plot.png";
const DRAW: &str = "cp \"$OUTSIDE/plot\" plot.png";

fn plot(name: &str) -> String {
    format!("{}/tests/data/plots/{name}.png", env!("CARGO_MANIFEST_DIR"))
}

/// Makes [`DRAW`] give this plot.
fn measure(project: &Project, name: &str) {
    std::fs::copy(plot(name), project.outside.join("plot")).unwrap();
}

fn stored(project: &Project) -> Vec<u8> {
    std::fs::read(project.root.join(FILE)).unwrap()
}

#[test]
fn a_picture_loses_its_metadata_and_changes_only_for_more_than_noise() {
    let (project, guide) = (Project::new(), run("", DRAW) + IMAGE);
    let is_stale = || project.run(&["status"]).stdout.contains("stale");
    measure(&project, "first");
    project.verify(&guide, &[]).ends(3, "drift");
    assert_eq!(names_in(&project.root.join("runbooks")), ["g.md"]);
    project.verify_again(&["--update"]).ends(0, "pass");
    assert_eq!(project.read(GUIDE), guide.clone() + SHOWN);
    let first = stored(&project);
    assert!(!String::from_utf8_lossy(&first).contains("alice") && !is_stale());

    measure(&project, "noisy");
    project.verify_again(&["--update"]).ends(0, "pass");
    assert!(stored(&project) == first);
    measure(&project, "other");
    project.verify_again(&[]).ends(3, "drift");
    project.verify_again(&["--update"]).ends(0, "pass");
    assert!(stored(&project) != first && !is_stale());
    project.run(&["build", "--strict"]).exits(0);
    assert!(project.read("public/runbooks/g/index.html").contains("g.md.output.plot.png\""));

    project.write(FILE, first);
    assert!(is_stale());
    std::fs::remove_file(project.root.join(FILE)).unwrap();
    assert!(is_stale());
    project.verify_again(&["--update"]).ends(0, "pass");
    assert_eq!(project.read(GUIDE), guide + SHOWN);
}

#[test]
fn a_new_table_brings_its_picture_along() {
    let project = Project::new();
    let guide = run("", &format!("{DRAW}; cat \"$OUTSIDE/rows\"")) + "<!-- runbook: output table -->\n" + IMAGE;
    project.write(GUIDE, guide);
    let night = |name: &str, rows: &str| {
        measure(&project, name);
        std::fs::write(project.outside.join("rows"), rows).unwrap();
        project.verify_again(&["--update"]).ends(0, "pass");
        stored(&project)
    };
    let first = night("first", "ranks,time_s\n1,10.52\n");
    assert!(night("noisy", "ranks,time_s\n1,10.61\n") == first);
    assert!(night("noisy", "ranks,time_s\n1,10.61\n2,5.41\n") != first);
}

#[test]
fn a_file_that_is_no_new_picture_fails_the_step() {
    let project = Project::new();
    measure(&project, "first");
    std::fs::copy(plot("first"), project.outside.join("plot.png")).unwrap();
    for (command, cause) in [
        ("true", "the picture `plot.png` is missing after the step"),
        ("mkfifo plot.png", "is missing"),
        ("cd \"$OUTSIDE\"", "was not made or changed by this step"),
        ("echo '<svg/>' >plot.png", "is neither a PNG nor a JPEG"),
        ("head -c 200 \"$OUTSIDE/plot\" >plot.png", "cannot be read"),
        ("truncate -s 9G plot.png", "is over the limit of 1 MiB"),
        ("false", "exited 1"),
    ] {
        project.verify(run("", command) + IMAGE, &["--update"]).ends(1, "fail").says(cause);
    }
    project.verify(run("", DRAW) + &run("", "true") + IMAGE, &["--update"]).ends(1, "pass fail").says("was not made");
    for (words, cause) in
        [("image=a.svg", "save it as PNG"), ("alt=a", "names no picture"), ("table image=a.png", "own")]
    {
        project.verify(run("", "true") + &format!("<!-- runbook: output {words} -->\n"), &[]).exits(2).says(cause);
    }
    assert_eq!(names_in(&project.root.join("runbooks")), ["g.md"]);
}

#[test]
fn a_picture_overwrites_no_file_but_its_own() {
    let project = Project::new();
    measure(&project, "first");
    project.write(FILE, "the author's");
    let second = run("", &format!("{DRAW}; mkdir a; cd a")) + "<!-- runbook: output image=../plot.png -->\n";
    project.verify(run("", DRAW) + IMAGE + "\n" + &second, &["--update"]).ends(0, "pass pass");
    let names = ["g.md", "g.md.output.2.plot.png", "g.md.output.3.plot.png", "g.md.output.plot.png"];
    assert_eq!(names_in(&project.root.join("runbooks")), names);
    sh(&project, "ln -sf g.md.output.plot.png runbooks/g.md.output.2.plot.png");
    project.verify_again(&["--update"]).says("is a symbolic link");
    assert_eq!(project.read(FILE), "the author's");
}

#[test]
fn each_format_shows_a_picture_in_its_own_way() {
    let fenced = |open: &str, close: &str| {
        format!(
            "{open}runbook: run{close}\n```bash\n{DRAW}; mv plot.png a.jpg\n```\n\n{open}runbook: output image=a.jpg{close}\n"
        )
    };
    let rst = format!(".. runbook: run\n\n::\n\n  {DRAW}\n\n.. runbook: output image=plot.png\n");
    for (page, text, shown) in [
        ("docs/a b.rst", rst, "\n.. image:: a\\ b.rst.output.plot.png\n   :alt: plot.png\n"),
        ("docs/é.md", fenced("% ", ""), "\n![a.jpg](%C3%A9.md.output.a.jpg)\n"),
        ("docs/a.mdx", fenced("{/* ", " */}"), "\n![a.jpg](a.mdx.output.a.jpg)\n"),
    ] {
        let project = Project::new();
        measure(&project, "first");
        project.write("runbook.toml", "");
        project.write("docs/conf.py", "extensions = ['myst_parser']\n");
        project.write(page, &text);
        project.run(&["verify", "--update", page]).exits(0);
        project.run(&["verify", page]).exits(0);
        assert_eq!(project.read(page), text + shown);
    }
}

#[test]
fn a_picture_comes_from_a_job_a_compute_node_or_a_login_node() {
    let cluster = Cluster::up();
    let draw = format!("cp {} plot.png", plot("first"));
    let job = |options: &str| block(options, "bash", &format!("#!/bin/bash\nsleep 1; {draw}"));
    let on_node = run("", &format!("$ srun --pty bash\n$ mkdir node; cd node; {draw}"));
    for (project, guide, arguments) in [
        (cluster.project(), job("submit") + IMAGE, &[][..]),
        (cluster.project(), job("submit nowait") + IMAGE + "\n" + &run("", "mkdir away; cd away"), &[]),
        (cluster.project(), on_node + IMAGE, &[]),
        (cluster.project(), run("", &draw) + IMAGE, &["--in-job"]),
        (cluster.laptop(), job("submit") + IMAGE, &["--cluster", "far"]),
    ] {
        project.verify(&guide, &[arguments, &["--update"]].concat()).exits(0);
        assert!(project.read(GUIDE).contains(SHOWN) && stored(&project).starts_with(b"\x89PNG"), "{guide}");
    }
}

#[test]
fn the_nightly_offers_a_new_picture_and_keeps_it_while_it_waits() {
    let project = Project::new();
    measure(&project, "first");
    project.write("runbook.toml", "");
    project.write(GUIDE, run("", DRAW) + IMAGE);
    push_to_origin(&project);
    for options in ["", "", "-- --stale 7d"] {
        let (_, said) = sh(&project, &format!("runbook nightly --clone local {options}"));
        let offered = sh(&project, "git -C ../origin diff --name-only main runbook/local -- runbooks").1;
        assert_eq!(offered, format!("{GUIDE}\n{FILE}\n"), "{said}");
    }
}
