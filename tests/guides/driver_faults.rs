//! `runbook gpu` where no GPU works: each cause has its own message, and none is a panic.

use std::path::Path;

use serde_json::{Value, json};

use crate::project::Project;

const STUB: &str = "-DINIT=34";

fn build_driver(project: &Project, path: &str, definitions: &[&str]) {
    project.write("driver.c", include_str!("broken_driver.c"));
    project.write(path, "");
    let arguments = [&["-shared", "-fPIC", "-o", path, "driver.c"], definitions].concat();
    assert!(project.command("cc", &arguments).status().expect("this test needs a C compiler").success());
}

fn with_driver(definitions: &[&str]) -> Project {
    let mut project = Project::new();
    build_driver(&project, "lib/libcuda.so", definitions);
    project.set("LD_LIBRARY_PATH", project.root.join("lib"));
    project
}

#[track_caller]
fn cannot_start(project: &Project, reason: &str) {
    let ran = project.report(&["gpu"]);
    ran.exits(2).says(&format!("error: {reason}\n")).says("help: ");
    assert_eq!(ran.report, json!({"format": 1, "verdict": "unavailable", "reason": reason, "devices": []}));
    assert_eq!(project.run(&["gpu", "--probe"]).exits(2).says(reason).stdout, "");
}

#[track_caller]
fn fails(definitions: &[&str], reason: &str) {
    let ran = with_driver(definitions).report(&["gpu"]);
    ran.exits(1).says("GPU 0: Broken\n").says(&format!("error: GPU 0: {reason}\n"));
    let device = &ran.report["devices"][0];
    assert_eq!([&ran.report["verdict"], &device["verdict"], &device["reason"]], ["fail", "fail", reason]);
}

#[test]
fn no_driver() {
    let mut project = Project::new();
    project.set("CUDA_VISIBLE_DEVICES", "");
    // A driver cannot be hidden from the loader, so where there is one, its GPUs are.
    if Path::new("/dev/nvidiactl").exists() {
        cannot_start(&project, "no GPU is visible, because CUDA_VISIBLE_DEVICES is \"\"");
    } else {
        cannot_start(&project, "no NVIDIA driver: libcuda.so.1 cannot be loaded on this machine");
    }
}

#[test]
fn the_toolkits_stub() {
    let project = with_driver(&[STUB]);
    std::os::unix::fs::symlink("libcuda.so", project.root.join("lib/libcuda.so.1")).unwrap();
    cannot_start(&project, "the libcuda.so that was found is the CUDA toolkit's stub, not an NVIDIA driver");
}

#[test]
fn a_stub_for_linking_does_not_hide_the_driver_behind_it() {
    let mut project = with_driver(&[STUB]);
    build_driver(&project, "driver/libcuda.so", &[]);
    std::os::unix::fs::symlink("libcuda.so", project.root.join("driver/libcuda.so.1")).unwrap();
    project.set("LD_LIBRARY_PATH", format!("{0}/lib:{0}/driver", project.root.display()));
    project.run(&["-C", "lib", "gpu", "--probe"]).exits(0).says("Broken");
}

#[test]
fn a_driver_that_is_too_old() {
    let reason = "the NVIDIA driver is too old: it supports CUDA 10.2, and runbook needs 11.0";
    cannot_start(&with_driver(&["-DCUDA=10020"]), reason);
}

#[test]
fn a_library_that_lacks_a_function() {
    let reason = "the library libcuda is damaged or too old: it lacks cuDriverGetVersion";
    cannot_start(&with_driver(&["-DBARE"]), reason);
}

#[test]
fn a_library_newer_than_the_kernel_module() {
    cannot_start(&with_driver(&["-DINIT=803"]), "the NVIDIA driver's library and its kernel module do not match");
}

#[test]
fn an_error_with_no_message_of_its_own() {
    cannot_start(&with_driver(&["-DINIT=802"]), "the NVIDIA driver reports error 802");
}

#[test]
fn no_device() {
    cannot_start(&with_driver(&["-DINIT=100"]), "the NVIDIA driver finds no GPU");
    cannot_start(&with_driver(&["-DDEVICES=0"]), "the NVIDIA driver finds no GPU");
}

#[test]
fn devices_hidden_by_the_scheduler() {
    let mut project = with_driver(&["-DINIT=100"]);
    project.set("CUDA_VISIBLE_DEVICES", "NoDevFiles");
    cannot_start(&project, "no GPU is visible, because CUDA_VISIBLE_DEVICES is \"NoDevFiles\"");
}

#[test]
fn a_busy_gpu_in_exclusive_mode() {
    fails(&["-DMODE=3", "-DOPEN=46"], "the GPU is busy: it is in exclusive mode, and another process holds it");
}

#[test]
fn a_prohibited_gpu() {
    fails(&["-DMODE=2", "-DOPEN=46"], "the GPU's compute mode prohibits all use");
}

#[test]
fn a_full_gpu() {
    fails(&["-DALLOCATE=2"], "the GPU has too little free memory");
}

#[test]
fn a_gpu_that_reports_success_and_computes_nothing() {
    fails(&[], "the kernel gave a wrong result");
}

#[test]
fn one_failed_gpu_does_not_stop_the_next_from_being_tried() {
    let ran = with_driver(&["-DDEVICES=2"]).run(&["gpu", "--json", "-"]);
    let report: Value = serde_json::from_str(&ran.exits(1).stdout).unwrap();
    assert_eq!(report["devices"][1]["reason"], "the kernel gave a wrong result");
}

#[test]
fn a_probe_lists_even_a_busy_gpu_on_one_line() {
    let ran = with_driver(&["-DMODE=3", "-DOPEN=46"]).run(&["gpu", "--probe"]);
    assert_eq!(ran.exits(0).stdout.lines().count(), 1);
    let probe: Value = serde_json::from_str(&ran.stdout).unwrap();
    let device = json!({
        "index": 0, "name": "Broken", "compute_capability": "8.0", "memory_mib": 1024, "compute_mode": "exclusive",
    });
    assert_eq!((&probe["cuda"], &probe["devices"]), (&json!("12.4"), &json!([device])));
}

#[test]
fn an_nvrtc_that_lacks_a_function() {
    let project = with_driver(&[]);
    build_driver(&project, "lib/libnvrtc.so", &["-DBARE"]);
    project.write("k.cu", "__global__ void k() {}");
    project
        .run(&["gpu", "--load", "k.cu"])
        .exits(2)
        .says("libnvrtc is damaged or too old: it lacks nvrtcCreateProgram");
}
