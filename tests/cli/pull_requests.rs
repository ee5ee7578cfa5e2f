//! What a pull request is held against, with no cluster.

use crate::cluster::Cluster;
use crate::nightly::{push_to_origin, sh};
use crate::project::{Project, run};

#[test]
fn new_lines_are_held_against_last_nights_audit_on_its_branch() {
    let cluster = Cluster::up();
    let mut project = Project::new();
    project.env.extend(cluster.vars.clone());
    project.set("BASH_ENV", &cluster.vars["CLUSTER_LMOD_INIT"]);
    project.write("runbook.toml", "[cluster.local]\n");
    let old = "```bash\nmodule load gcc/12 gcc/3\nsbatch -p debug job.sh\n```\n\n";
    project.write("docs/a.md", old);
    push_to_origin(&project);
    sh(&project, "runbook nightly local || true; git fetch -q origin");
    project.env.retain(|name, _| ["PATH", "HOME"].contains(&name.as_str()));
    let new = "```bash\nmodule load gcc/99 python/3\nsbatch -p debgu job.sh\nsbatch -p debug -t 9:00:00 job.sh\n```\n";
    project.write("docs/a.md", format!("{old}{new}"));
    let ran = project.run(&["check", "--since", "origin/main"]);
    ran.exits(1)
        .says("no module `gcc/99` on local at the last audit")
        .says("did you mean `debug`?")
        .says("the limit was 30m");
    ran.says("3 errors");
    project.run(&["check"]).exits(0);
}

#[test]
fn verify_since_runs_the_guides_that_a_change_touches() {
    let project = Project::new();
    let touch = |name: &str, options: &str| run(options, &format!("touch $OUTSIDE/{name}"));
    project.write("runbooks/same.md", touch("same", ""));
    project.write("runbooks/edited.md", touch("edited", ""));
    project.write("runbooks/later.md", "<!-- runbook: reset after=edited.md -->\n\n".to_owned() + &touch("later", ""));
    project.write("runbooks/copies.md", touch("copies", "copy=data"));
    project.write("runbooks/data/a.txt", "1");
    push_to_origin(&project);
    project.run(&["verify", "--since", "origin/main"]).exits(0).says("0 guides");
    project.write("runbooks/edited.md", touch("edited", "quiet"));
    project.write("runbooks/data/a.txt", "2");
    project.run(&["verify", "--since", "origin/main"]).exits(0);
    assert_eq!(project.traces(), ["copies", "edited", "later"]);
}

#[test]
fn the_pipelines_job_fails_when_a_change_lowers_the_coverage() {
    let project = Project::new();
    project.write("runbooks/a.md", run("", "$ date"));
    project.run(&["init", "--ci", "github"]).exits(0).says("wrote .github/workflows/runbook-check.yml");
    push_to_origin(&project);
    let workflow = project.read(".github/workflows/runbook-check.yml");
    let commands = workflow.lines().map(|line| line.trim_start_matches([' ', '-']).trim_start_matches("run: "));
    let commands = Vec::from_iter(commands.filter(|line| line.starts_with("runbook ") || line.starts_with("git ")));
    let job = format!("BASE=origin/main RUNNER_TEMP=$(mktemp -d -p $OUTSIDE)\n{}", commands.join("\n"));
    assert_eq!(sh(&project, &job).0, 0);
    project.write("runbooks/a.md", "```console\n$ date\n```\n");
    assert_eq!(sh(&project, &job).0, 1);
}
