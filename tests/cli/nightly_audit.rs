//! The audit that is part of each night.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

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

/// The files of the cluster's audit in its branch.
fn audit_in_branch(project: &Project, cluster: &str) -> String {
    sh(project, &format!("git -C ../origin ls-tree --name-only runbook/{cluster}:.runbook/audits/{cluster}")).1
}

#[test]
fn the_later_audit_travels_as_a_whole_directory() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    // A page that `verify` changes for a while must still be audited as it is published.
    project.write("runbooks/g.md", format!("{PLAIN}\n{}", run("", "$ echo new")));
    push_to_origin(&project);
    let (claims, extra) = (".runbook/audits/local/claims.json", ".runbook/audits/local/extra.json");
    let in_branch = || sh(&project, &format!("git -C ../origin show runbook/local:{claims}")).1;
    let by_day =
        format!("runbook audit; echo {{}} >{extra}; git add -A .runbook; git commit -qm day; git push -q origin main");
    let next_second = "second=$(date +%s); while (($(date +%s) == second)); do sleep 0.1; done";

    // An audit that is older than the branch's is replaced, with all its files.
    assert_eq!(sh(&project, &format!("runbook audit; {next_second}; runbook nightly")).0, 0);
    let digest = |claims: &str| {
        serde_json::from_str::<serde_json::Value>(claims).unwrap()["pages"]["runbooks/g.md"]["digest"].take()
    };
    assert_eq!(digest(&in_branch()).as_str().unwrap(), digest(&project.read(claims)));
    assert_eq!(sh(&project, &format!("{}; runbook nightly", by_day.replace("runbook audit; ", ""))).0, 0);
    assert_eq!(audit_in_branch(&project, "local"), "claims.json\ninventory.json\n");

    assert_eq!(sh(&project, &format!("{next_second}; {by_day}; runbook nightly")).0, 0);
    assert_eq!(audit_in_branch(&project, "local"), "claims.json\nextra.json\ninventory.json\n");

    // The second night knows since when the claim has been false.
    sh(&project, "mv $OUTSIDE/modules/meshkit/{2,3}");
    let since = || {
        assert_eq!(sh(&project, &format!("{next_second}; runbook nightly --stage verify")).0, 0);
        in_branch().lines().find(|line| line.contains("\"since\"")).unwrap().to_owned()
    };
    assert_eq!(since(), since());

    project.write("runbook.toml", "nightly.audit = false");
    sh(&project, "git rm -qr .runbook/audits; git add runbook.toml; git commit -qm off; git push -q origin main");
    project.run(&["nightly", "--stage", "verify"]).exits(0);
    assert_eq!(sh(&project, "git -C ../origin ls-tree runbook/local .runbook/audits").1, "");
}

#[test]
fn only_one_cluster_checks_the_links() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let page = format!("# Links\n\nSee [the portal](http://{}/portal).\n", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in server.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
            let _ = (&stream).write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
    });
    for (settings, expected) in
        [("", [true, false]), ("primary = 'b'", [false, true]), ("links.nightly = false", [false, false])]
    {
        let project = Project::new();
        project.write(
            "runbook.toml",
            format!("{settings}\nlinks.private_hosts = ['127.0.0.1']\n[cluster.a]\n[cluster.b]"),
        );
        project.write("runbooks/links.md", &page);
        push_to_origin(&project);
        project.run(&["nightly", "a", "b"]).exits(0);
        assert_eq!(
            ["a", "b"].map(|name| audit_in_branch(&project, name).contains("links.json")),
            expected,
            "{settings}"
        );
    }
}

#[test]
fn a_cluster_that_is_down_is_no_error_of_the_night() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    project.write("runbook.toml", "cluster.local.setup = 'test ! -e $OUTSIDE/down || exit 1'");
    push_to_origin(&project);
    project.run(&["nightly"]).exits(0);
    take_summary(&project);
    project.write("../outside/down", "");
    project.run(&["nightly"]).exits(0).says("local is unavailable");
    assert!(take_summary(&project).contains("**The audit is not complete.**"));
    assert!(sh(&project, "git -C ../origin show runbook/local:.runbook/audits/local/claims.json").1.contains("outage"));
}
