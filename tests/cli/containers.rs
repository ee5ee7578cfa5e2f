//! Steps inside a real Apptainer container, whose image is a directory of this machine's own programs.

use std::path::Path;

use crate::project::{Project, file, run};

/// A project with Apptainer on its `PATH`, and in `$IMAGE` an image that has the file `/in-container`.
fn with_apptainer() -> Project {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/target/test-cluster");
    let programs = std::env::var("RUNBOOK_TEST_CACHE").unwrap_or_else(|_| default.to_owned()) + "/apptainer/bin";
    assert!(Path::new(&programs).join("apptainer").exists(), "no Apptainer; run tests/cluster/install");
    let mut project = Project::new();
    project.set("PATH", format!("{}:{programs}", project.env["PATH"]));
    project.set("IMAGE", project.home.with_file_name("image"));
    // Root would otherwise ask for every capability, which a CI container does not have.
    project.set("APPTAINER_USERNS", "1");
    let build = r#"mkdir -p "$IMAGE"/{bin,dev,etc,home,proc,root,sys,tmp,var/tmp}; cd "$IMAGE"
        touch etc/{passwd,group} in-container
        for name in bash sh cat env ls mkdir touch; do
            cp "$(type -P "$name")" bin
            ldd "bin/$name" | grep -o '/[^ ]*' | xargs -I {} cp --parents {} .
        done
        apptainer exec "$IMAGE" ls /in-container"#;
    let built = project.command("bash", &["-ec", build]).output().unwrap();
    assert!(built.status.success(), "Apptainer needs user namespaces: {}", String::from_utf8_lossy(&built.stderr));
    project
}

const WHERE: &str = "$ [ -e /in-container ] && echo inside || echo outside";

#[test]
fn steps_run_inside_apptainer_shell_and_come_out() {
    let guide = run("", "$ apptainer shell $IMAGE\nApptainer> ls /in-container\n/in-container")
        + &run("", &format!("{WHERE}\ninside\nApptainer> touch made"))
        + &run("", "Apptainer> exit\n...")
        + &run("", &format!("{WHERE}\noutside\n$ ls made\nmade"));
    with_apptainer().verify(guide, &[]).ends(0, "pass pass pass pass");
}

#[test]
fn a_command_that_fails_inside_the_shell_fails_its_step() {
    let guide =
        run("", "$ apptainer shell $IMAGE") + &run("", "Apptainer> ls /usr/bin/env") + &run("", "Apptainer> exit");
    with_apptainer().verify(guide, &[]).ends(1, "pass fail blocked").says("No such file or directory");
}

#[test]
fn steps_for_a_container_that_does_not_start_never_run_outside() {
    let project = with_apptainer();
    let guide = run("", "$ apptainer shell gone.sif") + &run("", "$ touch $OUTSIDE/ran") + &run("", "$ exit");
    project.verify(guide, &[]).ends(1, "fail blocked blocked");
    assert_eq!(project.traces(), [""; 0]);
}

#[test]
fn apptainer_exec_is_judged_by_the_command_inside() {
    let project = with_apptainer();
    let guide = run("", "$ apptainer exec $IMAGE ls /in-container\n/in-container")
        + &file("solve.sh", "#!/bin/bash\nls /in-container\nexit 3")
        + &run("exit=3", "$ apptainer exec $IMAGE ./solve.sh\n/in-container")
        + &run("", "$ apptainer exec $IMAGE ./solve.sh");
    project.verify(guide, &[]).ends(1, "pass pass pass fail");
}

#[test]
fn apptainer_exec_of_bash_opens_a_shell() {
    let guide = run("", "$ apptainer exec --cleanenv $IMAGE bash")
        + &run("", &format!("{WHERE}\ninside\n$ exit\n..."))
        + &run("", &format!("{WHERE}\noutside"));
    with_apptainer().verify(guide, &[]).ends(0, "pass pass pass");
}
