//! Each guide passes on the test cluster, and shows the output that it really gives.

use crate::checkout::{on_test_cluster, verify};

/// `skipped` lists, in order, what each skipped step needs.
#[track_caller]
fn passes_unchanged(guide: &str, skipped: &[&str]) {
    let project = on_test_cluster();
    let path = format!("runbooks/{guide}");
    let before = project.read(&path);
    let ran = verify(&project, guide, &["--update"]);
    ran.exits(0);
    let after = project.read(&path);
    assert!(after == before, "{}", similar::TextDiff::from_lines(&before, &after).unified_diff());

    let steps = ran.report["guides"][0]["steps"].as_array().unwrap();
    let others: Vec<_> = steps.iter().filter(|step| step["verdict"] != "pass").collect();
    assert_eq!(others.len(), skipped.len(), "{}", ran.said());
    for (step, need) in others.iter().zip(skipped) {
        assert!(step["verdict"] == "skip" && step["reason"].as_str().unwrap().contains(need), "{step} for {need}");
    }
}

#[test]
fn osc_ruby_skips_only_cudnn_and_caffe() {
    passes_unchanged("osc-ruby.md", &[&["GPU"; 2][..], &["network"; 4]].concat());
}

#[test]
fn osc_glenn_skips_only_cuda() {
    passes_unchanged("osc-glenn.md", &[&["GPU"; 13][..], &["cuda"]].concat());
}

#[test]
fn harvard_odyssey_skips_only_what_runs_on_the_gpu() {
    passes_unchanged("harvard-odyssey.md", &[&["GPU"; 11][..], &["cuda"; 2]].concat());
}

#[test]
fn missouri_lewis_skips_only_cuda() {
    passes_unchanged("missouri-lewis.md", &[["GPU"; 3], ["cuda"; 3]].concat());
}

#[test]
fn tsukuba_mpi_skips_nothing() {
    passes_unchanged("tsukuba-mpi.md", &[]);
}

#[test]
fn osc_ruby_passes_with_no_cluster_named() {
    let mut project = on_test_cluster();
    project.set("BASH_ENV", project.env["CLUSTER_LMOD_INIT"].clone());
    let ran = project.report(&["verify", "osc-ruby.md"]);
    let guide = &ran.exits(0).report["guides"][0];
    assert_eq!((&guide["cluster"], &guide["verdict"]), (&"local".into(), &"partial".into()));
}
