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
