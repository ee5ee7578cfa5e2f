//! The audit that is part of each night.

use crate::cluster::{Cluster, await_trace, signal};
use crate::nightly::{push_to_origin, sh};
use crate::project::{Project, run};

const PLAIN: &str = "# Mesh\n\n```bash\nmodule load meshkit/2\n```\n";

/// A project whose cluster has the module `meshkit/2`, in `$OUTSIDE/modules`.
pub fn with_meshkit(cluster: &Cluster) -> Project {
    let mut project = cluster.project();
    project.set("MODULESHOME", cluster.vars["CLUSTER_LMOD_INIT"].trim_end_matches("/init/bash"));
    project.set("MODULEPATH", project.outside.join("modules"));
    project.set("GITHUB_STEP_SUMMARY", project.outside.join("summary"));
    project.write("../outside/modules/meshkit/2", "#%Module\nsetenv MESHKIT 2\n");
    project.write("runbooks/mesh.md", PLAIN);
    project
}

/// The step summary of the nights since the last call.
fn take_summary(project: &Project) -> String {
    sh(project, "cat $GITHUB_STEP_SUMMARY; rm $GITHUB_STEP_SUMMARY").1
}

#[test]
fn a_site_with_no_directive_gets_a_whole_night() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    push_to_origin(&project);
    project.run(&["nightly", "--pages-branch", "pages"]).exits(0);
    assert_eq!(
        take_summary(&project),
        "## Pages on local\n\nAudited 1 page and judged 1 claim: 0 errors, 0 warnings.\n\n"
    );
    assert!(sh(&project, "git -C ../origin show pages:runbooks/mesh/index.html").1.contains("meshkit/2"));

    sh(&project, "mv $OUTSIDE/modules/meshkit/{2,3}");
    project.run(&["nightly", "--stage", "verify"]).exits(0);
    let summary = take_summary(&project);
    let listed = summary.split_once("1 error, 0 warnings.\n\n### Out of date\n\n- ").map(|(_, list)| list);
    assert!(
        listed.is_some_and(|list| list.contains("meshkit/2") && list.contains("(runbooks/mesh.md:4)")),
        "{summary}"
    );
}

#[test]
fn without_the_audit_a_night_needs_a_guide() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    project.write("runbook.toml", "nightly.audit = false");
    push_to_origin(&project);
    project.run(&["nightly"]).exits(2).says("no page here has a step to run");
    project.write("runbooks/g.md", run("", "$ true"));
    sh(&project, "git add runbooks; git commit -qm guide; git push -q origin main");
    project.run(&["nightly"]).exits(0);
    assert_eq!(take_summary(&project), "## Guides on local\n\n1 of 1 guide passed.\n\n");
}

#[test]
fn the_audit_gets_no_token_and_a_signal_ends_it_before_anything_is_pushed() {
    let cluster = Cluster::up();
    let mut project = with_meshkit(&cluster);
    project.set("RUNBOOK_TOKEN", "secret");
    let setup = "echo token=$RUNBOOK_TOKEN. >$OUTSIDE/token; touch $OUTSIDE/begun; sleep 30";
    project.write("runbook.toml", format!("cluster.local.setup = '{setup}'"));
    push_to_origin(&project);
    let night = project.start(&["nightly"]);
    await_trace(&project, "begun");
    signal(&night, "TERM");
    project.finish(night).exits(143);
    assert_eq!(sh(&project, "cat $OUTSIDE/token; git -C ../origin branch").1, "token=.\n* main\n");
}
