//! How the scheduler comes to be asked about a command's jobs, and what it means if it does not answer.

use crate::cluster::Cluster;
use crate::project::{Project, file, run};

/// Writes a site's own program, which the guide does not spell out.
fn site_program(project: &mut Project, name: &str, text: &str) {
    project.write(&format!("site/{name}"), format!("#!/bin/sh\n{text}\n"));
    assert!(project.command("chmod", &["+x", &format!("site/{name}")]).status().unwrap().success());
    project.set("PATH", format!("{}:{}", project.root.join("site").display(), project.env["PATH"]));
}

/// Has the real `squeue` leave a line in `$OUTSIDE/asked` each time.
fn count_queries(project: &mut Project) {
    site_program(project, "squeue", "date +%s.%N >>$OUTSIDE/asked; exec /usr/bin/squeue \"$@\"");
}

fn queries(project: &Project) -> Vec<f64> {
    std::fs::read_to_string(project.outside.join("asked"))
        .unwrap_or_default()
        .lines()
        .map(|time| time.parse().unwrap())
        .collect()
}

#[test]
fn steps_that_show_no_sign_of_a_job_share_one_listing() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    count_queries(&mut project);
    project.verify(file("prog", "#!/bin/sh\necho hello") + &run("", "./prog | cat").repeat(20), &[]).exits(0);
    assert_eq!(queries(&project).len(), 1);
}

#[test]
fn a_sites_silent_wrapper_is_waited_for_or_else_judged_at_the_end() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    site_program(&mut project, "by-path", "sbatch -Q --wrap \"sleep 0.3; touch made; exit $1\"");
    site_program(&mut project, "by-directory", "/usr/bin/sbatch -Q --wrap \"exit $1\"");
    project.verify(run("", "by-path 0") + &run("", "ls made"), &[]).ends(0, "pass pass");
    project.verify(run("", "by-path 3") + &run("", "true"), &[]).ends(1, "fail blocked");
    project.verify(run("", "by-directory 0") + &run("", "true"), &[]).ends(0, "pass pass");
    project.verify(run("", "by-directory 3") + &run("", "true"), &[]).ends(1, "fail pass").says("FAILED (exit 3)");
    project.verify(run("", "by-directory 3") + &run("", "sbatch --wrap true"), &[]).exits(1).says("FAILED (exit 3)");
    project.write("runbooks/base.md", run("", "by-directory 3"));
    let guide = format!("<!-- runbook: reset after=base.md -->\n\n{}", run("", "true"));
    project.verify(guide, &[]).ends(1, "fail").says("the prerequisite runbooks/base.md:1 did not pass");
    cluster.assert_queue(&[]);
}

#[test]
fn with_no_listing_a_step_that_may_have_submitted_has_no_pass() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    site_program(&mut project, "squeue", "/usr/bin/squeue \"$@\" >/dev/null; echo something else");
    project.verify(run("", "echo a") + &run("", "sh -c true"), &[]).ends(4, "pass unavailable").says("something else");
    project.write("runbook.toml", "[cluster.local]\nscheduler = 'none'\n");
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn a_scheduler_that_the_cluster_names_must_answer() {
    let mut project = Project::new();
    project.set("SLURM_CONF", "/dev/null");
    project.verify(run("", "sh -c true"), &[]).ends(0, "pass");
    project.write("runbook.toml", "[cluster.local]\nscheduler = 'slurm'\n");
    project.verify_again(&[]).ends(4, "unavailable");
}

#[test]
fn no_two_queries_come_within_the_clusters_interval() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    count_queries(&mut project);
    project.write("runbook.toml", "[cluster.local]\nquery_interval = '2s'\n");
    project.verify(run("", "sbatch --wrap 'sleep 1'") + &run("", "sh -c true"), &[]).ends(0, "pass pass");
    // By the first and the last: a busy machine may start any one of them late.
    let times = queries(&project);
    assert!(times.len() >= 3 && times[times.len() - 1] - times[0] > 2.0 * (times.len() - 1) as f64 - 1.5, "{times:?}");
}
