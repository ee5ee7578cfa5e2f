//! Lmod and Environment Modules.

use serde_json::json;

use crate::cluster::Cluster;
use crate::project::{Project, block, file, run};

pub fn under_each_system(test: impl Fn(&Project)) {
    let cluster = Cluster::up();
    for system in ["CLUSTER_LMOD_INIT", "CLUSTER_ENVIRONMENT_MODULES_INIT"] {
        let mut project = cluster.project();
        project.set("MODULESHOME", cluster.vars[system].trim_end_matches("/init/bash"));
        project.set("MODULEPATH", project.root.join("modules"));
        project.write("modules/cuda/13.0", "#%Module\nsetenv CUDA 13.0\n");
        let name = if system.contains("LMOD") { "Lua" } else { "Release" };
        project.verify(run(&format!("expect={name}"), "module --version"), &[]).ends(0, "pass");
        test(&project);
    }
}

#[test]
fn modules_load_are_recorded_and_a_missing_one_fails() {
    under_each_system(|project| {
        let guide = run("needs=module:cuda", "$ module load cuda/13.0\n$ module avail\n...")
            + &run("", "$ echo $CUDA\n13.0")
            + &run("needs=module:absent", "$ true")
            + &run("", "$ module load cuda/7.5; true");
        project.verify(guide, &[]).ends(1, "pass pass skip fail");
        let record: serde_json::Value =
            serde_json::from_str(&project.read(".runbook/records/runbooks/g.md/local.json")).unwrap();
        assert_eq!(record["steps"][1]["evidence"]["modules"], json!(["cuda/13.0"]));
    });
}

#[test]
fn a_private_modulefile_is_there_after_login() {
    under_each_system(|project| {
        let guide = file("~/modules/mine/1", "#%Module\nsetenv MINE yes")
            + &file("~/.profile append", "module use -a ~/modules")
            + "<!-- runbook: login -->\n"
            + &run("", "$ module load mine && echo $MINE\nyes");
        project.verify(guide, &[]).ends(0, "pass pass pass");
    });
}

#[test]
fn a_failed_module_command_fails_its_job_in_any_language() {
    under_each_system(|project| {
        let job =
            |line: &str| block("submit", "bash", &format!("#!/bin/bash\nexport LANG=de_DE.UTF-8\n{line}\necho done"));
        project.verify(job("module load cuda/13.0\nmodule is-loaded absent && module purge"), &[]).ends(0, "pass");
        for line in ["module load cuda/7.5", "module laod cuda", "ml absent", "module load absent && echo loaded"] {
            let ran = project.verify(job(&line.replacen(' ', " 2>/dev/null ", 1)), &[]);
            let reason = ran.ends(1, "fail").step(0)["reason"].as_str().unwrap();
            assert!(reason.contains("line 3, `m") && reason.contains("failed (exit 1)"), "{reason}");
        }
    });
}
