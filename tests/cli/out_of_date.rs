//! What the nightly tells people of false claims and of warnings.

use std::fs;

use indoc::indoc;
use regex::Regex;

use crate::forge::Forge;
use crate::nightly::push_to_origin;
use crate::project::Project;

/// Two pages with two owners load `fftw/3.3`, which the cluster has.
fn centre(mut project: Project, settings: &str) -> Project {
    project.set("MODULEPATH", project.outside.join("modules"));
    fs::create_dir_all(project.outside.join("modules/fftw")).unwrap();
    fs::write(project.outside.join("modules/fftw/3.3"), "#%Module\n").unwrap();
    let notify =
        r#"nightly.notify = '{ echo "$RUNBOOK_EVENT to $RUNBOOK_OWNERS: $RUNBOOK_SUBJECT"; cat; } >>$OUTSIDE/mail'"#;
    project.write("runbook.toml", format!("{notify}\n{settings}"));
    project.write("CODEOWNERS", "a.md @ana\nb.md @ben\n");
    let block = "```bash\nmodule load fftw/3.3\n```\n\n";
    project.write("runbooks/a.md", block);
    project.write("runbooks/b.md", block.repeat(2));
    push_to_origin(&project);
    project
}

/// Plays a night, and returns its mail.
#[track_caller]
fn night(project: &Project, code: i32) -> String {
    let mail = project.outside.join("mail");
    fs::write(&mail, "").unwrap();
    project.run(&["nightly"]).exits(code);
    Regex::new(r"\d{4}-\d\d-\d\d").unwrap().replace_all(&fs::read_to_string(mail).unwrap(), "DAY").into_owned()
}

fn rename_fftw(project: &Project, from: &str, to: &str) {
    let directory = project.outside.join("modules/fftw");
    fs::rename(directory.join(from), directory.join(to)).unwrap();
}

#[test]
fn one_false_claim_on_many_pages_is_one_message_and_one_issue_and_one_red_night() {
    let mut project = Project::new();
    let forge = Forge::github(&mut project);
    let project = centre(project, "");
    assert_eq!(night(&project, 0), "");
    rename_fftw(&project, "3.3", "4.0");
    let opened = indoc! {"
        opened to @ana,@ben: 2 pages are out of date: module `fftw/3.3` does not exist on local
        error: module `fftw/3.3` does not exist on local

        help: local has fftw/4.0

        - runbooks/a.md on local is out of date at line 2 since DAY
        - runbooks/b.md on local is out of date at lines 2, 6 since DAY

        Owner: @ana, @ben
    "};
    assert_eq!(night(&project, 1), opened);
    assert_eq!(night(&project, 0), "");
    rename_fftw(&project, "4.0", "3.3");
    let closed = indoc! {"
        closed to @ana,@ben: Resolved: 2 pages are out of date: module `fftw/3.3` does not exist on local
        - runbooks/a.md on local is no longer out of date
        - runbooks/b.md on local is no longer out of date

        Owner: @ana, @ben
    "};
    assert_eq!(night(&project, 0), closed);
    let events = forge.events();
    assert_eq!(
        events[..2],
        ["opened 1: 2 pages are out of date: module `fftw/3.3` does not exist on local", "closed 1"]
    );
    assert!(events.len() == 3 && forge.text_of_issue(1).contains("help: local has fftw/4.0"), "{events:?}");
}

#[test]
fn each_owner_hears_once_of_new_warnings_and_the_night_stays_green() {
    let project = centre(Project::new(), "audit.severity = { unknown-module = 'warning' }");
    rename_fftw(&project, "3.3", "4.0");
    let mail = indoc! {"
        opened to @ana: 1 warning on 1 page
        - runbooks/a.md on local may be wrong at line 2: module `fftw/3.3` does not exist on local; local has fftw/4.0

        Owner: @ana
        opened to @ben: 1 warning on 1 page
        - runbooks/b.md on local may be wrong at lines 2, 6: module `fftw/3.3` does not exist on local; local has fftw/4.0

        Owner: @ben
    "};
    assert_eq!(night(&project, 0), mail);
    assert_eq!(night(&project, 0), "");
}
