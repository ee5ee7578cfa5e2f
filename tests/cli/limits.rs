//! A guide far beyond real use is refused at once and by name, and one just within the limits runs.

use crate::project::{GUIDE, Project, block, run};

#[test]
fn a_step_past_a_limit_is_refused_by_name() {
    let long = format!("for n in 1; do\n{}done", "true\n".repeat(2000));
    let deep = format!("echo {}{}", "$(".repeat(101), ")".repeat(101));
    for (body, limit) in [
        (format!("echo {}", "x".repeat(1 << 20)), "line length limit of 1 MiB"),
        (long, "limit of 2000 lines"),
        (deep, "nesting limit of 100 levels"),
    ] {
        Project::new().verify(run("", &body), &[]).exits(2).says(limit).says("runbooks/g.md:3");
    }
}

#[test]
fn a_step_within_the_limits_runs() {
    let long = format!("for n in 1; do\n{}echo last\ndone", "true\n".repeat(1997));
    let document = format!("wc -l <<END\n{}END", "x\n".repeat(3000));
    let wide = format!("echo {} | wc -c", "x".repeat(1_000_000));
    let ran = Project::new().verify(run("", &[long, document, wide].join("\n")), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["output"], "last\n3000\n1000001");
}

#[test]
fn prerequisites_that_go_too_deep_or_multiply_are_refused_by_name() {
    for (levels, parts) in [(17, 1), (10, 2)] {
        let project = Project::new();
        let page =
            |next: usize| (format!("<!-- runbook: reset after={next}.md -->\n\n") + &run("", "true")).repeat(parts);
        (1..levels).for_each(|level| project.write(&format!("runbooks/{level}.md"), page(level + 1)));
        project.write(&format!("runbooks/{levels}.md"), run("", "true"));
        project
            .verify(page(1), &[])
            .exits(2)
            .says("runbooks/g.md passes the limit of 1000 prerequisites, in 16 levels");
    }
}

#[test]
fn what_is_too_large_to_be_a_page_or_no_file_is_not_read() {
    let project = Project::new();
    let huge = block("run", "sh", "true") + &"Prose.\n".repeat(3_000_000);
    project.verify(huge, &[]).exits(2).says("page size limit of 16 MiB");
    std::fs::remove_file(project.root.join(GUIDE)).unwrap();
    assert!(project.command("mkfifo", &[GUIDE]).status().unwrap().success());
    project.run(&["verify", GUIDE]).exits(2).says("runbooks/g.md is no ordinary file");
}

#[test]
fn too_many_defaults_are_refused_by_name() {
    let guide =
        |options| format!("<!-- runbook: defaults {}-->\n\n", "reject=x ".repeat(options)).repeat(2) + &run("", "true");
    Project::new().verify(guide(50), &[]).ends(0, "pass");
    Project::new().verify(guide(51), &[]).exits(2).says("limit of 100 options").says("runbooks/g.md:3");
}
