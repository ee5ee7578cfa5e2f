use serde_json::json;

use crate::project::{Project, run};
use crate::{NONE, fenced, findings, on_page};

#[test]
fn json_on_standard_output_stands_alone() {
    let project = Project::new();
    project.write("runbooks/g.md", fenced("ls –l"));
    let report: serde_json::Value =
        serde_json::from_str(&project.run(&["check", "--github", "--json", "-"]).stdout).unwrap();
    let finding = json!({"path": "runbooks/g.md", "line": 2, "severity": "error", "code": "typographic-dash",
                         "message": "`–l` has a typographic dash (U+2013)", "help": "write `-l`", "text": "ls –l"});
    assert_eq!(report, json!({"format": 1, "findings": [finding], "pages": 1, "silenced": 0, "in_baseline": 0}));
}

#[test]
fn annotations_name_the_file_from_the_top_of_the_repository() {
    let mut project = Project::new();
    project.write("runbooks/a,b.md", fenced("ls –l"));
    project.set("GITHUB_ACTIONS", "true");
    project.set("GITHUB_WORKSPACE", project.root.with_file_name(""));
    project.run(&["check"]).says(
        "\n::error file=project/runbooks/a%2Cb.md,line=2,title=typographic-dash::\
         `–l` has a typographic dash (U+2013)%0Awrite `-l`\n",
    );
}

#[test]
fn a_comment_silences_its_fence_or_else_the_rest_of_the_page() {
    let (project, ignore, fault) = (Project::new(), "<!-- runbook: ignore typographic-dash -->\n", fenced("ls –l"));
    let ran = on_page(&project, &format!("{ignore}{}{fault}", run("", "$ ls –l")), &["check"]);
    assert_eq!(findings(ran.says("1 silenced")), ["8 typographic-dash"]);
    let ran = on_page(&project, &format!("{fault}{ignore}# Old\n{fault}{fault}[a](gone.md)\n"), &["check"]);
    assert_eq!(findings(&ran), ["2 typographic-dash", "12 broken-link"]);
    let ran = on_page(&project, &format!("<!-- runbook: ignore broken-lnik -->\n{}", fenced("ls")), &["check"]);
    assert_eq!(findings(ran.says("did you mean `broken-link`?")), ["1 bad-directive"]);
}

#[test]
fn settings_silence_by_code_path_and_text() {
    let project = Project::new();
    project.write("runbooks/old/a.md", fenced("ls –l"));
    project.write(
        "runbook.toml",
        "[audit]\nignore = [{ path = 'runbooks/old' }, { code = 'unknown-option', text = '--uenv' }]",
    );
    let ran = on_page(&project, &fenced("#SBATCH --uenv=a\n#SBATCH --view=b"), &["check"]);
    assert_eq!(findings(ran.exits(0).says("2 silenced")), ["3 unknown-option?"]);
    project.write("runbook.toml", "[audit]\nignore = [{ code = 'unknown-opton' }]");
    project.run(&["check"]).exits(2).says("runbook.toml:2").says("did you mean `unknown-option`?");
    project.write("runbook.toml", "[audit]\nignore = [{}]");
    project.run(&["check"]).exits(2).says("would silence every finding");
}

#[test]
fn a_baseline_lets_only_new_findings_fail_wherever_the_old_ones_move() {
    let (project, args) = (Project::new(), ["check", "--baseline", "known.json"]);
    project.write("runbooks/g.md", fenced("ls –l"));
    project.run(&args).exits(2).says("write it with `--json known.json`");
    project.run(&["check", "--json", "known.json"]).exits(1);
    assert_eq!(findings(on_page(&project, &fenced("date\nls –l"), &args).exits(0).says("1 in the baseline")), NONE);
    let ran = on_page(&project, &fenced("ls –a\nls –l\nls –l"), &args);
    assert_eq!(findings(ran.exits(1)), ["2 typographic-dash", "4 typographic-dash"]);
    project
        .run(&["check", "--baseline", "known.json", "--json", "./known.json"])
        .exits(2)
        .says("would replace the baseline");
}

#[test]
fn a_declared_option_or_a_name_is_silenced_alone_and_a_text_as_before() {
    let (project, page) = (Project::new(), fenced("#SBATCH --uenv=a\n#SBATCH --uenvv=b"));
    for (settings, expected) in [
        ("options = ['--uenv']", &["3 unknown-option"][..]),
        ("ignore = [{ name = '--uenv' }]", &["3 unknown-option?"]),
        ("ignore = [{ text = '--uenv' }]", &NONE),
    ] {
        project.write("runbook.toml", format!("[audit]\n{settings}"));
        assert_eq!(findings(&on_page(&project, &page, &["check"])), expected, "{settings}");
    }
    project.write("runbook.toml", "[audit]\noptions = ['uenv']");
    project.run(&["check"]).exits(2).says("runbook.toml:2").says("with its dashes");
}

#[test]
fn one_cause_is_one_entry_with_its_places_and_owners() {
    let project = Project::new();
    project.write("CODEOWNERS", "a.md @apps\n");
    project.write("runbooks/a.md", fenced("#SBATCH --uenv=a"));
    let ran = on_page(&project, &fenced("#SBATCH --uenv=b").repeat(2), &["check"]);
    assert_eq!(ran.stdout.matches("warning: ").count(), 1);
    ran.says("in 2 more places: runbooks/g.md:2, runbooks/g.md:5").says("owner: @apps").says("1 warning in 3 places");
    assert_eq!(
        (&ran.report["causes"][0]["places"], &ran.report["findings"][0]["owners"]),
        (&json!(3), &json!(["@apps"]))
    );
}

#[test]
fn the_settings_choose_a_severity_and_strict_fails_on_a_warning() {
    let project = Project::new();
    project.write("runbooks/g.md", fenced("ls –l"));
    for (level, expected, strict) in [("warning", &["2 typographic-dash?"][..], 1), ("off", &NONE, 0)] {
        project.write("runbook.toml", format!("[audit.severity]\ntypographic-dash = '{level}'"));
        assert_eq!(findings(project.report(&["check"]).exits(0)), expected);
        project.run(&["check", "--strict"]).exits(strict);
    }
    project.write("runbook.toml", "[audit.severity]\nunknown-option = 'error'");
    on_page(&project, &fenced("#SBATCH --uenv=a"), &["check"]).exits(1);
    project.write("runbook.toml", "[audit.severity]\nunknown-opton = 'error'");
    project.run(&["check"]).exits(2).says("did you mean `unknown-option`?");
}

#[test]
fn an_ignore_that_is_not_needed_is_reported_unless_audit_may_need_it() {
    let project = Project::new();
    let entries = "{ text = '--gone' },\n{ path = 'old' },\n{ code = 'unknown-module' },\n{ text = 'gcc/4' }";
    project.write("runbook.toml", format!("[audit]\nignore = [\n{entries}]"));
    let comment = |codes: &str, code: &str| format!("<!-- runbook: ignore {codes} -->\n{}", fenced(code));
    let page = comment("typographic-dash late-option", "ls –l") + &comment("", "ls") + &comment("", "ml gcc/4");
    let ran = on_page(&project, &page, &["check"]);
    assert_eq!(findings(ran.says("no `late-option`")), [3, 4, 1, 5].map(|line| format!("{line} unused-ignore?")));
    assert_eq!(findings(&project.report(&["check", "g.md"])).len(), 2);
}

#[test]
fn a_baseline_follows_a_renamed_page_and_reports_what_is_mended() {
    let (project, args) = (Project::new(), ["check", "--baseline", "known.json"]);
    project.write("runbooks/a.md", fenced("ls –l\nls –a"));
    project.run(&["check", "--json", "known.json"]).exits(1);
    project.write("runbooks/g.md", fenced("ls –l"));
    assert_eq!(findings(&project.report(&args)), ["2 typographic-dash"], "a copy is no rename");
    std::fs::remove_file(project.root.join("runbooks/a.md")).unwrap();
    assert_eq!(findings(project.report(&args).exits(0).says("no longer has: ls –a")), ["0 mended-baseline?"]);
}
