//! The heading of a page, from real runs and real audits of modules.

use std::fs;

use serde_json::json;

use crate::project::{GUIDE, Project, block, file, run};
use crate::{between, found, visible};

const PLAIN: &str = "runbooks/plain.md";

/// A project whose clusters have the module `fftw/3.3`.
fn with_fftw(settings: &str) -> Project {
    let mut project = Project::new();
    project.set("MODULEPATH", project.outside.join("modules"));
    project.write("runbook.toml", settings);
    install(&project, "modules/fftw/3.3");
    project
}

fn install(project: &Project, path: &str) {
    let file = project.outside.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, "#%Module\n").unwrap();
}

fn retire_fftw(project: &Project) {
    fs::remove_file(project.outside.join("modules/fftw/3.3")).unwrap();
    install(project, "modules/fftw/4.0");
}

fn fenced(body: &str) -> String {
    format!("```bash\n{body}\n```\n\n")
}

fn page(project: &Project, path: &str) -> String {
    project.built(&path.replace(".md", "/index.html"))
}

/// The words of the box below the title, without dates.
fn heading(project: &Project, path: &str) -> String {
    let page = page(project, path);
    let lines = found(r#"(?s)<div class="guide-standings">(.*?)</div></div>"#, &page).concat();
    let shown = regex::Regex::new(r#"(?s)<div data-cluster="[^"]*" hidden.*"#).unwrap().replace(&lines, "");
    regex::Regex::new(r" , on \d{4}-\d\d-\d\d").unwrap().replace_all(&visible(&shown), ":").into_owned()
}

fn notices(page: &str) -> Vec<String> {
    found(r#"(?s)<div class="(?:claim|skip)-notice"[^>]*>(.*?)</div>"#, page).iter().map(|html| visible(html)).collect()
}

#[test]
fn a_page_is_verified_only_if_every_block_ran_or_says_why_it_cannot() {
    let (project, step) = (Project::new(), run("", "$ true"));
    project.verify(step.clone() + &fenced("./solve") + &fenced("scp a ruby:"), &[]).ends(0, "pass");
    assert_eq!(heading(&project, GUIDE), "Partly verified on local: 1 of 3 blocks ran · 1 step passed");
    assert!(project.read("public/badges/runbooks/g.svg").contains("local: partly verified"));
    project.run(&["status"]).says("partial      just now: 1 of 3 blocks ran");

    let skipped =
        block("skip it's <b>slow</b>", "bash", "./solve") + &block("skip it is for `ruby`", "bash", "scp a ruby:");
    project.write(GUIDE, step + &skipped);
    assert_eq!(heading(&project, GUIDE), "Verified on local: 1 of 3 blocks ran, 2 cannot be run · 1 step passed");
    assert_eq!(notices(&page(&project, GUIDE)), ["Not run : it's <b>slow</b>", "Not run : it is for ruby"]);
    let counts = &project.report(&["coverage"]).report["pages"][0];
    assert_eq!([&counts["run"], &counts["skipped"], &counts["standing"]], [&json!(1), &json!(2), &json!("pass")]);

    project.write(GUIDE, skipped);
    assert_eq!((heading(&project, GUIDE), notices(&page(&project, GUIDE)).len()), (String::new(), 2));
}

#[test]
fn to_write_a_script_is_not_to_run_it() {
    let (project, script) = (Project::new(), block("file solve.sh", "bash", "#!/bin/bash\ntrue"));
    project.verify(script.clone() + &file("input.txt", "solve.sh"), &[]).ends(0, "pass pass");
    assert_eq!(heading(&project, GUIDE), "Not verified on local: 2 steps passed · no command was run");
    project.verify(script.clone() + &run("", "$ true"), &[]).ends(0, "pass pass");
    assert_eq!(heading(&project, GUIDE), "Partly verified on local: 1 of 2 blocks ran · 2 steps passed");
    project.verify(script + &run("", "$ ./solve.sh"), &[]).ends(0, "pass pass");
    assert_eq!(heading(&project, GUIDE), "Verified on local: 2 steps passed");
}

#[test]
fn a_page_with_no_directive_is_checked_until_its_code_is_edited() {
    let (project, text) = (with_fftw(""), fenced("module load fftw/3.3"));
    project.write(PLAIN, &text);
    project.write("runbooks/prose.md", "# Prose\n");
    project.run(&["audit"]).exits(0);
    assert_eq!(heading(&project, PLAIN), "Checked on local: 1 module · no command was run");
    assert!(project.read("public/badges/runbooks/plain.svg").contains("local: checked 20"));
    assert!(!project.has("public/downloads") && !project.has("public/badges/runbooks/prose.svg"));
    assert!(!page(&project, "runbooks/prose.md").contains("guide-summary"));
    let report = project.report(&["status", "--require-fresh"]);
    let row = &report.exits(0).says("checked      just now: 1 module").report["pages"][0];
    assert_eq!(
        [&row["standing"], &row["held"], &report.report["guides"]],
        [&json!("checked"), &json!({"module": 1}), &json!([])]
    );

    project.write(PLAIN, format!("New words.\n\n{text}").replace('\n', "\r\n"));
    assert!(heading(&project, PLAIN).starts_with("Checked"));
    project.write(PLAIN, text.replace("3.3", "9"));
    assert_eq!(heading(&project, PLAIN), "Stale on local: This page has been edited since it was checked.");
}

#[test]
fn a_false_claim_stands_at_its_place_for_as_long_as_its_line_does() {
    let project = with_fftw("");
    let text = fenced("date") + &fenced("module load fftw/3.3") + "After.\n";
    project.write(PLAIN, &text);
    retire_fftw(&project);
    project.run(&["audit"]).exits(1);
    let said = heading(&project, PLAIN);
    assert!(said.starts_with("Out of date on local: module fftw/3.3 ") && said.contains("fftw/4.0"), "{said}");

    project.write("runbook.toml", "max_age = '1s'");
    project.write(PLAIN, fenced("hostname") + &text);
    let audit = ".runbook/audits/local/claims.json";
    let year = regex::Regex::new(r#""20\d\d-"#).unwrap();
    project.write(audit, &*year.replace_all(&project.read(audit), "\"2020-"));
    assert_eq!(heading(&project, PLAIN), said);
    let html = page(&project, PLAIN);
    let place = between(&html, "<span class=\"runbook-false\">", "After.");
    assert!(
        place.contains(">fftw/3.3</span>") && place.contains("id=\"claim:1\"") && html.contains("href=\"#claim:1\"")
    );
    assert!(notices(place)[0].starts_with("Out of date : module fftw/3.3 ") && !html.contains("data-expires"));
    project.run(&["status"]).says("    error: runbooks/plain.md:10: module `fftw/3.3`");

    project.write(PLAIN, text.replace("3.3", "4.0"));
    assert!(heading(&project, PLAIN).starts_with("Stale") && notices(&page(&project, PLAIN)).is_empty());
}

#[test]
fn a_false_claim_overrules_a_pass_and_is_listed_below_a_failure() {
    let project = with_fftw("");
    project.verify(run("", "$ test ! -e $OUTSIDE/broken") + &fenced("module load fftw/3.3"), &[]).ends(0, "pass");
    project.run(&["audit"]).exits(0);
    let partly = "Partly verified on local: 1 of 2 blocks ran · 1 step passed · also checked: 1 module, 1 path";
    assert_eq!(heading(&project, GUIDE), partly);
    retire_fftw(&project);
    project.run(&["audit"]).exits(1);
    assert!(heading(&project, GUIDE).starts_with("Out of date on local: 1 step passed module fftw/3.3"));
    let row = &project.report(&["status", "--require-fresh"]).exits(1).report["guides"][0].clone();
    assert_eq!(
        [&row["verdict"], &row["standing"], &row["faults"][0]["line"]],
        [&json!("pass"), &json!("out-of-date"), &json!(7)]
    );

    fs::write(project.outside.join("broken"), "").unwrap();
    project.verify_again(&[]).ends(1, "fail");
    assert!(heading(&project, GUIDE).starts_with("Failed on local: 1 step failed module fftw/3.3"));
    let status = project.read("public/status/index.html");
    assert!(status.contains(r#"data-state="newly-failed" data-also="newly-out-of-date""#));
}

#[test]
fn a_fault_on_one_cluster_heads_the_page_and_a_trial_does_not() {
    let cluster = |name| format!("cluster.{name} = {{ env = ['OUTSIDE'], setup = 'module use $OUTSIDE/{name}' }}\n");
    let project = with_fftw(&format!("primary = 'ruby'\n{}{}", cluster("ruby"), cluster("owens")));
    ["ruby/gcc/12", "owens/gcc/13"].iter().for_each(|module| install(&project, module));
    project.write(PLAIN, format!("---\nclusters: [ruby, owens, local]\n---\n{}", fenced("module load gcc/12")));
    project.run(&["audit", "--cluster", "ruby"]).exits(0);
    project.run(&["audit", "--cluster", "local"]).exits(1);
    assert_eq!(heading(&project, PLAIN), "Checked on ruby: 1 module · no command was run");

    project.run(&["audit", "--cluster", "owens"]).exits(1);
    let said = heading(&project, PLAIN);
    assert!(
        said.starts_with("Out of date on owens:") && said.ends_with("Checked on ruby: 1 module · no command was run"),
        "{said}"
    );
    assert!(project.read("public/badges/runbooks/plain.svg").contains("owens: out of date"));
}

#[test]
fn a_cluster_that_does_not_answer_checks_nothing() {
    let project =
        with_fftw("cluster.ruby = { env = ['OUTSIDE', 'MODULEPATH'], setup = 'test ! -e $OUTSIDE/down || exit 1' }");
    project.write(PLAIN, fenced("module load fftw/3.3"));
    project.run(&["audit", "--cluster", "ruby"]).exits(0);
    fs::write(project.outside.join("down"), "").unwrap();
    project.run(&["audit", "--cluster", "ruby"]).exits(4);
    let said = heading(&project, PLAIN);
    assert!(said.starts_with("Could not check on ruby: The cluster did not answer:"), "{said}");
    assert!(
        said.ends_with(": 1 module")
            && project.read("public/status/index.html").contains("<td data-on=\"ruby\" data-state=\"not-run\"")
    );
}

#[test]
fn a_warning_is_for_staff_alone() {
    let project = with_fftw("audit.severity = { unknown-module = 'warning' }");
    project.write(PLAIN, fenced("module load fftw/3.3") + &fenced("module load gone/1"));
    project.run(&["audit"]).exits(0);
    assert_eq!(heading(&project, PLAIN), "Checked on local: 1 module · no command was run");
    assert!(notices(&page(&project, PLAIN)).is_empty());
    let warnings = visible(between(&project.read("public/status/index.html"), "<h2 id=\"warnings\"", "</section>"));
    assert!(
        warnings.starts_with("Warnings 1 page : module gone/1") && warnings.ends_with("on local line 6"),
        "{warnings}"
    );
    project.run(&["status"]).exits(0).says("    warning: runbooks/plain.md:6: module `gone/1`");
}

#[test]
fn the_settings_can_keep_headings_off_pages_with_no_directive() {
    let project = with_fftw("audit.headings = 'guides'");
    project.write(PLAIN, fenced("module load gone/1"));
    project.write(GUIDE, run("", "$ true") + &fenced("module load gone/1"));
    project.run(&["audit"]).exits(1);
    assert!(heading(&project, GUIDE).starts_with("Out of date"));
    assert_eq!((heading(&project, PLAIN), notices(&page(&project, PLAIN)).len()), (String::new(), 0));
    assert!(visible(&project.read("public/status/index.html")).contains("Newly out of date 2 pages : module gone/1"));
}

#[test]
fn the_feed_has_one_entry_when_a_claim_turns_false_and_one_when_it_is_mended() {
    let project = with_fftw("");
    [PLAIN, GUIDE].iter().for_each(|path| project.write(path, fenced("module load fftw/3.3")));
    project.run(&["audit"]).exits(0);
    retire_fftw(&project);
    project.run(&["audit"]).exits(1);
    project.run(&["audit"]).exits(1);
    project.write(PLAIN, "No code now.\n");
    project.run(&["audit"]).exits(1);
    project.run(&["build", "--status-only", "--out", "status"]).exits(0);
    let mut titles = found("<entry><id>[^<]*</id><title>([^`]*`[^`]*`)", &project.read("status/feed.xml"));
    titles.sort();
    let expected =
        ["1 page no longer wrong on local: module `fftw/3.3`", "2 pages out of date on local: module `fftw/3.3`"];
    assert_eq!(titles, expected);
    assert!(project.read("status/badges/runbooks/g.svg").contains("out of date"));
}

#[test]
fn a_page_past_its_review_date_is_listed_for_staff() {
    let project = with_fftw("");
    project.write(PLAIN, "---\nreview: 2020-01-01\nowner: '@ana'\n---\n# Policy\n");
    project.write(GUIDE, fenced("module load fftw/3.3"));
    project.run(&["audit"]).exits(0);
    let listed = project.run(&["status", "--review"]).stdout;
    assert!(listed.starts_with(PLAIN) && listed.ends_with("  @ana\n") && listed.lines().count() == 1, "{listed}");
    project.run(&["status"]).says("1 page to review");
    assert_eq!(heading(&project, PLAIN), "");
    assert!(
        between(&project.read("public/status/index.html"), "<h2 id=\"to-review\"", "</section>").contains("Policy")
    );
}

#[test]
fn a_damaged_audit_is_a_warning_and_checks_nothing() {
    let project = with_fftw("");
    project.write(PLAIN, fenced("module load fftw/3.3"));
    project.write(".runbook/audits/local/claims.json", "{");
    project.run(&["build", "--strict"]).exits(1).says("claims.json is damaged");
    assert_eq!(heading(&project, PLAIN), "");
}

#[test]
fn a_false_claim_in_an_included_file_goes_when_that_file_is_mended() {
    let project = with_fftw("");
    project.write("docs/conf.py", "");
    project.write("docs/index.rst", "Jobs\n====\n\n.. literalinclude:: job.sh\n   :language: bash\n");
    project.write("docs/job.sh", "date\nmodule load gone/1\n");
    project.run(&["audit"]).exits(1);
    project.write("docs/job.sh", "date\ndate\nmodule load gone/1\n");
    project.run(&["status"]).says("out-of-date").says("error: docs/job.sh:3: module `gone/1`");
    project.write("docs/job.sh", "date\nmodule load fftw/3.3\n");
    assert_eq!(project.report(&["status"]).report["pages"][0]["standing"], "stale");
}
