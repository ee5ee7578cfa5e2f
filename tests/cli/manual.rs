//! The manual's examples, and the README's first command.

use crate::cluster::Cluster;
use crate::project::Project;

fn copy_checkout(project: &Project) {
    let paths = ["runbook.toml", "content", "runbooks"].map(|path| format!("{}/{path}", env!("CARGO_MANIFEST_DIR")));
    assert!(project.command("cp", &["-r", &paths[0], &paths[1], &paths[2], "."]).status().unwrap().success());
}

#[test]
fn every_example_in_the_manual_passes_with_the_output_that_it_shows() {
    let cluster = Cluster::up();
    let mut project = Project::new();
    project.env.extend(cluster.vars.clone());
    copy_checkout(&project);
    let ran =
        project.report(&["verify", "content", "--cluster", "test-cluster", "--update", "--no-skip", "--jobs", "2"]);
    let guides = ran.exits(0).report["guides"].as_array().unwrap();
    assert!(guides.len() >= 6 && guides.iter().all(|guide| guide["updated"] == false), "{}", ran.said());
}

#[test]
fn the_tour_passes_with_no_cluster_and_says_what_comes_next() {
    let project = Project::new();
    copy_checkout(&project);
    project.report(&["verify", "tour.md"]).ends(0, "pass pass pass pass").says("See the result with `runbook serve`");
}

#[test]
fn the_configuration_page_names_every_setting() {
    let schema: serde_json::Value = serde_json::from_str(&Project::new().run(&["generate", "schema"]).stdout).unwrap();
    let page = include_str!("../../content/configuration.md");
    for table in [&schema, &schema["$defs"]["Cluster"]] {
        for name in table["properties"].as_object().unwrap().keys() {
            assert!(page.contains(&format!("`{name}`")) || page.contains(&format!("`[{name}")), "{name}");
        }
    }
}
