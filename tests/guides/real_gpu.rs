//! What only a GPU can show. With one, and the CUDA toolkit: `cargo test --test guides real_gpu -- --ignored`.

use crate::project::{Project, block};

fn with_gpu() -> Project {
    let mut project = Project::new();
    let inherited = ["LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_VISIBLE_DEVICES"];
    project.env.extend(std::env::vars().filter(|(name, _)| inherited.contains(&name.as_str())));
    project
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_gpu_computes_and_is_the_one_that_nvidia_smi_names() {
    let project = with_gpu();
    let ran = project.report(&["gpu"]);
    let (report, device) = (&ran.exits(0).report, &ran.report["devices"][0]);
    assert_eq!([&report["verdict"], &device["verdict"]], ["pass", "pass"]);

    let query = ["--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"];
    let listed = String::from_utf8(project.command("nvidia-smi", &query).output().unwrap().stdout).unwrap();
    let found = [&device["name"], &device["compute_capability"], &report["driver"]].map(|text| text.as_str().unwrap());
    assert!(listed.lines().any(|line| line == found.join(", ")), "{found:?} in {listed}");
}

#[test]
#[ignore = "needs an NVIDIA GPU and the CUDA toolkit"]
fn a_kernel_with_no_main_is_loaded_and_its_errors_name_the_guides_line() {
    let good = block("run", "cuda", "#include <cuda_fp16.h>\n__global__ void clear(__half *x) { *x = __half(0.f); }");
    let bad = block("run", "cuda", "__global__ void clear(float *x)\n{\n    *x = nought;\n}");
    with_gpu().verify(good + &bad, &[]).ends(1, "pass fail").says("g.md(11)").says("\"nought\" is undefined");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn needs_gpu_is_judged_where_the_step_runs() {
    let steps = ["needs=gpu", "needs=gpu:99"].map(|need| block(&format!("run {need}"), "bash", "true"));
    let hide = block("run", "bash", "export CUDA_VISIBLE_DEVICES=");
    with_gpu().verify(steps.concat() + &hide + &steps[0], &[]).ends(0, "pass skip pass skip");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_step_that_ends_before_the_driver_has_started_names_the_gpu_too() {
    for (command, code) in [("true", 0), ("false", 1)] {
        let project = with_gpu();
        let name = project.report(&["gpu"]).report["devices"][0]["name"].to_string();
        project.verify(block("run", "bash", command), &[]).exits(code);
        assert!(project.read(".runbook/records/runbooks/g.md/local.json").contains(&name));
    }
}
