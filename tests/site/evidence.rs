//! What pages say about real runs. Every record here is made by `verify`.

use std::fs;

use crate::project::{GUIDE, Project, block, file, run};
use crate::{between, found, visible, with_files};

const PAGE: &str = "runbooks/g/index.html";

fn verdicts(page: &str) -> String {
    found(r#"<\w[^<>]*\sdata-verdict="(\w+)"#, page).join(" ")
}

fn summary(page: &str) -> String {
    let text = visible(between(page, "<div class=\"guide-summary\"", "</small>"));
    regex::Regex::new(r" , on \d{4}-\d\d-\d\d").unwrap().replace(&text, ":").into_owned()
}

fn outputs(page: &str) -> Vec<String> {
    found(r"(?s)<samp[^>]*>(.*?)\n?</samp>", page)
}

#[test]
fn a_guide_that_never_ran_claims_nothing_and_marks_its_written_output() {
    let project = with_files(&[(GUIDE, &(run("", "$ echo 1\n1") + "<p data-verdict=\"pass\">Forged.</p>"))]);
    let page = project.built(PAGE);
    assert_eq!(verdicts(&page), "unverified");
    assert_eq!(summary(&page), "Not verified No run of this guide is on record.");
    assert!(page.contains(r#"<samp class="go written""#) && !page.contains("Verified"));
    assert!(project.read("public/badges/runbooks/g.svg").contains("guide: not verified"));
}

#[test]
fn text_in_a_step_is_no_verdict_even_after_a_tag_that_was_left_open() {
    let forged = "' data-verdict=pass";
    let steps = [file("a.txt", forged), run("id=data-verdict=pass", &format!("$ cat a.txt\n{forged}"))];
    let project = Project::new();
    project.verify(steps.map(|step| format!("<p title='\n\n{step}")).concat(), &[]).ends(0, "pass pass");
    let page = project.built(PAGE);
    assert_eq!(found("(data-verdict=.)", &page), ["data-verdict=\""; 2]);
    assert_eq!(outputs(&page), ["' data&#45;verdict=pass"]);
}

#[test]
fn an_authors_remarks_stay_around_the_real_output() {
    let project = Project::new();
    project.verify(run("", "$ echo '# a'; echo b\n# It prints\n# a\nb\n\n## Next\n$ true\n#end"), &[]).ends(0, "pass");
    let lines = found(r#"(?s)<(?:samp[^>]*|span class="command c")>(.*?)\n<"#, &project.built(PAGE));
    assert_eq!(lines, ["# It prints", "# a\nb", "## Next", "#end"]);
}

#[test]
fn real_output_replaces_written_output_as_text_below_its_own_command() {
    let project = Project::new();
    project.verify(run("", "$ printf '\\074b>{{ 7 }}\\n'\nold\n$ true\n$ echo two\ntwo"), &[]).ends(3, "drift");
    let page = project.built(PAGE);
    assert_eq!((verdicts(&page), outputs(&page)), ("drift".into(), vec!["&lt;b&gt;{{ 7 }}".into(), "two".into()]));
    assert_eq!(summary(&page), "Output changed on local: 1 step gave other output");
}

#[test]
fn an_output_fence_shows_the_real_output_once_where_it_stands() {
    let project = Project::new();
    let step = |code| block("run sample", "bash", code);
    let output = block("output", "text", "written");
    project
        .verify(step("echo near") + &output + &step("echo far") + "It prints:\n\n" + &output, &[])
        .ends(0, "pass pass");
    let page = project.built(PAGE);
    assert_eq!(outputs(&page), ["near", "far"]);
    assert_eq!(outputs(between(&page, "It prints:", "</article>")), ["far"]);
}

#[test]
fn an_edited_command_makes_its_step_the_guide_the_badge_and_the_status_stale() {
    let project = Project::new();
    let guide = run("", "$ true") + &run("", "$ echo $((6 * 7))") + &run("", "$ true");
    project.verify(&guide, &[]).ends(0, "pass pass pass");
    assert_eq!(summary(&project.built(PAGE)), "Verified on local: 3 steps passed");
    assert!(project.read("public/badges/runbooks/g.svg").contains("local: verified 20"));

    project.write(GUIDE, guide.replace("6 * 7", "6 * 8"));
    let page = project.built(PAGE);
    assert_eq!((verdicts(&page), outputs(&page)), ("pass stale stale".into(), vec![]));
    assert_eq!(summary(&page), "Stale on local: 1 step passed, 2 stale");
    assert!(project.read("public/badges/runbooks/g.svg").contains("local: stale"));
    assert_eq!(found(r#"<td [^>]*data-standing="(\w+)"#, &project.read("public/status/index.html")), ["stale"]);
}

#[test]
fn a_skipped_step_leaves_the_guide_only_partly_verified() {
    let project = Project::new();
    project.verify(run("", "$ true") + &run("needs=cmd:no-such-tool", "$ true"), &[]).ends(0, "pass skip");
    let page = project.built(PAGE);
    assert_eq!(verdicts(&page), "pass skip");
    assert_eq!(summary(&page), "Partly verified on local: 1 of 2 blocks ran · 1 step passed, 1 skipped");
}

#[test]
fn a_failure_shows_its_error_the_last_good_output_and_what_changed() {
    let mut project = Project::new();
    let modules = project.outside.join("modules");
    project.set("MODULEPATH", &modules);
    let install = |version: &str| {
        fs::create_dir_all(modules.join("fftw")).unwrap();
        fs::write(modules.join("fftw").join(version), format!("#%Module\nsetenv FFTW {version}\n")).unwrap();
    };
    install("3.3");
    project
        .verify(run("expect=3.3", "$ module load fftw\n$ echo with $FFTW") + &run("", "$ true"), &[])
        .ends(0, "pass pass");
    install("4.0");
    project.verify_again(&[]).ends(1, "fail blocked");

    let page = project.built(PAGE);
    assert_eq!((verdicts(&page), outputs(&page)), ("fail blocked".into(), vec!["with 4.0".into(), "with 3.3".into()]));
    assert!(page.contains("<li>module fftw/3.3 is now fftw/4.0</li>") && page.contains("Last good output"));
    assert!(!page.contains("Verified"));
}

#[test]
fn a_step_of_another_cluster_is_not_verified_by_this_ones_run() {
    let project = with_files(&[("runbook.toml", "[cluster.ruby]")]);
    project.verify(run("", "$ true") + &run("cluster=ruby", "$ true"), &[]).ends(0, "pass");
    let page = project.built(PAGE);
    assert_eq!(verdicts(&page), "pass unverified");
    assert!(page.contains("This step has not been run on ruby."));
}

#[test]
fn a_damaged_record_or_a_bad_directive_is_a_warning_and_verifies_nothing() {
    let project = Project::new();
    project.verify(run("", "$ true"), &[]).ends(0, "pass");
    project.write(GUIDE, run("", "$ true") + &run("timout=1s", "$ true"));
    project.run(&["build", "--strict"]).exits(1).says("runbooks/g.md:6");
    assert!(!project.read(&format!("public/{PAGE}")).contains("Verified"));

    project.write(GUIDE, run("", "$ true"));
    project.write(".runbook/records/runbooks/g.md/local.json", "{");
    project.run(&["build"]).exits(0).says("local.json is damaged");
    assert_eq!(verdicts(&project.read(&format!("public/{PAGE}"))), "unverified");
}

#[test]
fn what_changed_names_the_setup_and_only_the_modules_that_the_step_came_to() {
    let mut project = Project::new();
    let modules = project.outside.join("modules");
    project.set("MODULEPATH", &modules);
    let install = |module: &str| {
        fs::create_dir_all(modules.join(module).parent().unwrap()).unwrap();
        fs::write(modules.join(module), format!("#%Module\nsetenv LAST {module}\n")).unwrap();
    };
    ["gcc/12", "fftw/3.3", "hdf5/1.14"].into_iter().for_each(install);
    project.write("runbook.toml", "cluster.local.setup = 'export A=1'");
    let second = "$ module load fftw\n$ test $LAST = fftw/3.3\n$ module load hdf5";
    project.verify(run("", "$ module load gcc") + &run("", second), &[]).ends(0, "pass pass");
    ["gcc/13", "fftw/4.0"].into_iter().for_each(install);
    project.write("runbook.toml", "cluster.local.setup = 'export A=2'");
    for _night in 0..2 {
        project.verify_again(&[]).ends(1, "pass fail");
        let page = project.built(PAGE);
        let expected = [
            "the cluster's setup was <code>export A=1</code> and is now <code>export A=2</code>",
            "module gcc/12 is now gcc/13 (not loaded by this step)",
            "module fftw/3.3 is now fftw/4.0",
        ];
        assert_eq!(found("<li>(.*?)</li>", between(&page, "What changed", "</ul>")), expected);
        assert!(page.contains("It failed at <code>test $LAST = fftw/3.3</code>"));
    }
}

#[test]
fn a_failure_outlasts_max_age_and_an_edit_of_a_later_step() {
    let project = Project::new();
    let guide = run("", "$ true") + &run("", "$ false") + &run("", "$ echo 1");
    project.verify(&guide, &[]).ends(1, "pass fail blocked");
    project.write(GUIDE, guide.replace("echo 1", "echo 2"));
    project.write("runbook.toml", "max_age = '1ns'");
    let page = project.built(PAGE);
    assert_eq!(
        (verdicts(&page), summary(&page)),
        ("stale fail stale".into(), "Failed on local: 1 step failed , 2 stale".into())
    );
    assert!(project.read("public/badges/runbooks/g.svg").contains("local: failed"));
    project.run(&["status"]).says("local  fail");

    project.write(GUIDE, guide.replace("false", "false || true"));
    assert_eq!(summary(&project.built(PAGE)), "Stale on local: 3 steps stale · it failed before it was edited");
}

#[test]
fn files_alone_are_not_partly_verified() {
    let project = Project::new();
    project.verify(file("a.txt", "a") + &run("needs=cmd:no-such-tool", "$ cat a.txt"), &[]).ends(4, "pass skip");
    assert_eq!(summary(&project.built(PAGE)), "Skipped on local: 1 step passed, 1 skipped");
    assert!(project.read("public/badges/runbooks/g.svg").contains("local: skipped"));
}

#[test]
fn a_warning_is_text_outside_every_fold_and_the_summary_counts_it() {
    let project = Project::new();
    let script = block("run folded lenient", "bash", "#!/bin/bash\nsh -c 'exit 2' '<b>'\nfalse\necho on");
    let ran = project.verify(run("", "$ true") + &script, &[]);
    let warnings = ran.ends(0, "pass pass").step(1)["warnings"].as_array().unwrap();
    let expected: Vec<String> =
        warnings.iter().map(|warning| format!("Warning: {}", warning.as_str().unwrap())).collect();
    let page = project.built(PAGE);
    let after_fold = between(between(&page, "<details class=\"folded\"", "</article>"), "</details>", "<details");
    assert_eq!(visible(between(after_fold, "<div class=\"step-notice step-warnings\"", "</div>")), expected.join(" "));
    assert!(!page.contains("<b>"));
    assert_eq!(summary(&page), "Verified on local: 2 steps passed · 2 warnings");
    assert!(page.contains(r##"<a class="guide-warnings" href="#step:2">"##));
}

#[test]
fn changed_output_on_one_cluster_is_never_headed_by_anothers_pass() {
    let settings =
        "primary = 'a'\ncluster.a = { env = ['OUTSIDE'], setup = 'test ! -e $OUTSIDE/down' }\ncluster.b = {}";
    let project = with_files(&[("runbook.toml", settings)]);
    project.verify(run("", "$ echo new\nold"), &["--cluster", "a"]).ends(3, "drift");
    project.verify_again(&["--cluster", "b"]).ends(0, "pass");
    let headings = || {
        let page = project.built(PAGE);
        assert!(project.read("public/status/index.html").contains("<b>0</b> Passing"));
        let badge = found(r#"aria-label="(\D+) "#, &project.read("public/badges/runbooks/g.svg")).concat();
        let box_lines = found(r#"class="verdict">([^<]+)</span> on <strong>"#, &page);
        [box_lines.join(", "), verdicts(&page), badge]
    };
    // The box has one line for a reader who picks `a`, and two for one who picks `b`.
    assert_eq!(headings(), ["Output changed, Output changed, Verified", "drift", "a: output changed"]);
    project.write("runbook.toml", settings.replace("primary = 'a'", "primary = 'b'"));
    assert_eq!(headings(), ["Output changed, Verified, Output changed", "drift", "a: output changed"]);
    fs::write(project.outside.join("down"), "").unwrap();
    project.verify_again(&["--cluster", "a"]).exits(4);
    assert_eq!(headings(), ["Could not run, Verified, Could not run", "drift", "a: could not run"]);
}
