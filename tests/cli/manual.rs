//! The manual's examples, and the README's first command.

use std::collections::BTreeSet;

use regex::Regex;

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
            assert!(page.contains(&format!("`{name}`")) || page.contains(&format!("[{name}")), "{name}");
        }
    }
}

/// The first group of each match.
fn all(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_commands_page_has_the_options_of_each_command_and_no_others() {
    let (project, page) = (Project::new(), include_str!("../../content/commands.md"));
    let mut commands = all(r"(?m)^  ([a-z]+)  ", &project.run(&["--help"]).stdout);
    commands.remove("help");
    assert_eq!(all(r"(?m)^## `(\w+)`$", page), commands);
    for command in commands {
        let mut options = all(r"(?m)^ +(?:-\w, )?(--[a-z-]+)", &project.run(&[&command, "-h"]).stdout);
        options.retain(|option| !["--help", "--verbose"].contains(&option.as_str()));
        let section = page.split(&format!("## `{command}`\n")).nth(1).unwrap().split("\n#").next().unwrap();
        let first_cells = Vec::from_iter(all(r"(?m)^\| (`--[^|]*)", section)).join(" ");
        assert_eq!(all("`(--[a-z-]+)", &first_cells), options, "{command}");
    }
}
