//! Output that a night finds changed, from then until a person merges it.

use std::fs;

use indoc::indoc;
use regex::Regex;

use crate::forge::Forge;
use crate::nightly::{push_to_origin, sh};
use crate::project::{GUIDE, Project, block, run};

struct Review(Project);

impl Review {
    fn new(project: Project, guide: &str) -> Self {
        let settings = indoc! {r#"
            nightly.notify = '{ echo "$RUNBOOK_EVENT: $RUNBOOK_SUBJECT"; cat; } >>$OUTSIDE/mail'
            cluster.ruby = { env = ["OUTSIDE"], setup = "test ! -e $OUTSIDE/down" }
        "#};
        project.write("runbook.toml", settings);
        project.write("CODEOWNERS", "* @solvers\n");
        project.write(GUIDE, guide);
        push_to_origin(&project);
        Self(project)
    }

    #[track_caller]
    fn by_day(&self, script: &str) -> String {
        let (code, said) = sh(&self.0, script);
        assert_eq!(code, 0, "{said}");
        said
    }

    /// Plays a night, and returns its mail.
    #[track_caller]
    fn night(&self, options: &[&str], code: i32) -> String {
        let mail = self.0.outside.join("mail");
        fs::write(&mail, "").unwrap();
        self.0.run(&[&["nightly", "ruby"], options].concat()).exits(code);
        fs::read_to_string(mail).unwrap()
    }

    /// The guide's heading, the verdicts of its steps, and its state on the status page.
    fn site(&self) -> String {
        let all = |pattern: &str, file: &str| {
            let (pattern, html) = (Regex::new(pattern).unwrap(), self.0.read(&format!("public/{file}")));
            pattern.captures_iter(&html).map(|found| found[1].to_owned()).collect::<Vec<_>>()
        };
        let page = "runbooks/g/index.html";
        let parts = [
            all(r#"class="verdict">(.*?)<"#, page)[0].clone(),
            all(r#"data-verdict="(\w+)""#, page).join(" "),
            all(r#"<td data-on="ruby" data-state="(.*?)""#, "status/index.html").concat(),
        ];
        parts.join(", ")
    }
}

const MERGE: &str = "git fetch -q origin; git merge -q origin/runbook/ruby; git push -q origin main";

#[test]
fn changed_output_is_not_verified_until_it_is_merged_and_its_owner_hears_once() {
    let mut project = Project::new();
    let forge = Forge::github(&mut project);
    let review = Review::new(project, &(run("", "$ cat $OUTSIDE/result\nResult = PASS") + &run("", "$ echo new")));
    review.by_day("echo 'Result = PASS' >$OUTSIDE/result");
    // Output that the page lacks contradicts nothing.
    assert_eq!([review.night(&[], 0), review.site()], ["", "Verified, pass pass, passing"]);

    review.by_day("echo 'Result = FAIL' >$OUTSIDE/result");
    let told = indoc! {"
        opened: the output of 1 guide has changed
        - runbooks/g.md on ruby prints other output at line 1. If it is right, merge `runbook/ruby`

              - Result = PASS
              + Result = FAIL

        Owner: @solvers
    "};
    const CHANGED: &str = "Output changed, drift pass, output-changed";
    assert_eq!([review.night(&[], 1), review.site()], [told, CHANGED]);
    assert!(forge.text_of_issue(2).starts_with(told.split_once('\n').unwrap().1));
    assert!(review.0.read("public/status/feed.xml").contains("runbooks/g.md gave other output on ruby"));
    for options in [&[][..], &["--", "--stale"], &["--stage", "publish"]] {
        assert_eq!([review.night(options, 0), review.site()], ["", CHANGED]);
    }
    review.by_day("touch $OUTSIDE/down");
    assert_eq!([review.night(&[], 0), review.site()], ["", "Could not run, drift pass, not-run"]);
    assert!(review.by_day("git -C ../origin show runbook/ruby:runbooks/g.md").contains("Result = FAIL"));
    review.by_day("rm $OUTSIDE/down");
    assert_eq!([review.night(&[], 0), review.site()], ["", CHANGED]);

    // The records alone accept nothing.
    review.by_day("git fetch -q origin; git checkout -q origin/runbook/ruby .runbook; runbook build");
    assert_eq!(review.site(), CHANGED);
    review.by_day(&format!("git reset -q --hard; {MERGE}; runbook build; runbook status --require-fresh"));
    assert_eq!(review.site(), "Verified, pass pass, passing");
    assert!(!review.0.read("public/runbooks/g/index.html").contains("Result = PASS"));
    let closed = indoc! {"
        closed: Resolved: the output of 1 guide has changed
        - runbooks/g.md on ruby agrees with its page again

        Owner: @solvers
    "};
    assert_eq!([review.night(&["--stage", "publish"], 0), review.site()], [closed, "Verified, pass pass, passing"]);
}

#[test]
fn a_change_that_follows_a_merge_at_once_is_news_again() {
    let guide = block("run", "bash", "cat $OUTSIDE/result") + &block("output", "text", "one");
    let review = Review::new(Project::new(), &guide);
    review.by_day("echo two >$OUTSIDE/result");
    assert!(review.night(&[], 1).contains("- one\n      + two\n"));
    review.by_day(&format!("{MERGE}; echo three >$OUTSIDE/result"));
    assert!(review.night(&[], 1).contains("- two\n      + three\n"));
    review.by_day("echo two >$OUTSIDE/result");
    assert!(review.night(&[], 0).starts_with("closed: Resolved: "));
    assert_eq!(review.site(), "Verified, pass, passing");
}

#[test]
fn two_pages_that_include_one_step_both_wait_for_the_merge() {
    let project = Project::new();
    project.write("runbook.toml", "nightly.build = 'mkdir public; runbook status >public/status'");
    project.write("docs/conf.py", "");
    project.write("docs/step.inc", ".. runbook: run\n\n::\n\n   $ echo new\n   old\n");
    ["a", "b"].iter().for_each(|name| project.write(&format!("docs/{name}.rst"), ".. include:: step.inc\n"));
    push_to_origin(&project);
    let verdicts = |script: &str| {
        let said = sh(&project, script).1;
        let lines = project.read("public/status");
        assert!(!lines.is_empty(), "{said}");
        Vec::from_iter(lines.lines().map(|line| line.split_whitespace().nth(2).unwrap().to_owned()))
    };
    assert_eq!(verdicts("runbook nightly"), ["drift"; 2]);
    assert_eq!(verdicts(&format!("{}; runbook nightly --stage publish", MERGE.replace("ruby", "local"))), ["pass"; 2]);
}
