//! Faults found in real centres' guides, put into ours one at a time. Each must fail at the step that a reader would.

use crate::checkout::{on_test_cluster, verify};

/// Replaces the first `right` with `wrong`. The failed step's block must hold `command`, and its output `message`.
#[track_caller]
fn is_caught(guide: &str, (right, wrong): (&str, &str), command: &str, message: &str) {
    let project = on_test_cluster();
    let path = format!("runbooks/{guide}");
    let original = project.read(&path);
    assert!(original.contains(right), "{guide} no longer holds `{right}`");
    let faulty = original.replacen(right, wrong, 1);
    project.write(&path, &faulty);

    let ran = verify(&project, guide, &[]);
    let steps = ran.exits(1).report["guides"][0]["steps"].as_array().unwrap();
    let failed = steps.iter().find(|step| step["verdict"] == "fail").unwrap();
    let line = usize::try_from(failed["line"].as_u64().unwrap()).unwrap();
    let mut block = faulty.lines().skip(line + 1).take_while(|line| *line != "```");
    assert!(block.any(|line| line.contains(command)), "{failed}");
    ran.says(message);
}

#[test]
fn a_module_version_spelt_two_ways() {
    let fault = ("module load local/1.0", "module load local/1.0.0");
    is_caught("osc-ruby.md", fault, "module load deeplearning/1.0", "local/1.0.0");
}

#[test]
fn a_modulefile_without_its_first_line() {
    is_caught("osc-ruby.md", ("```tcl\n#%Module\n", "```tcl\n"), "module load deeplearning/1.0", "local/1.0");
}

#[test]
fn a_library_copied_to_the_prefix_and_not_to_its_lib() {
    let fault = ("cp libconv.a $(PREFIX)/lib", "cp libconv.a $(PREFIX)");
    is_caught("osc-ruby.md", fault, "cmake --build", "cannot find -lconv");
}

#[test]
fn a_static_library_built_without_fpic() {
    is_caught("osc-ruby.md", ("make CFLAGS=\"-O2 -fPIC\"", "make"), "cmake --build", "recompile with -fPIC");
}

#[test]
fn a_batch_script_that_asks_for_the_gpu_partition_but_no_gpu() {
    is_caught("missouri-lewis.md", ("#SBATCH --gres=gpu:1\n", ""), "sbatch check.sbatch", "this job has no GPU");
}
