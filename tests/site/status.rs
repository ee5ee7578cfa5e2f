//! The pages of history and the feed. `tests/cli/week.rs` has the status page itself, night by night.

use std::fs;

use crate::project::{GUIDE, Project, run};
use crate::{found, with_files};

#[test]
fn the_history_has_a_bar_for_each_run_and_a_plot_for_each_metric() {
    let project = Project::new();
    let other = run(r"metric='speed /(\d+)/ km/h'", "$ echo 99");
    project.write(GUIDE, other + &run(r"sample metric='speed /(\d+)/ MB/s >=10'", "$ cat $OUTSIDE/speed"));
    for (speed, status) in [("30", 0), ("5", 1), ("20", 0)] {
        fs::write(project.outside.join("speed"), speed).unwrap();
        project.verify_again(&[]).exits(status);
    }
    let status = project.built("status/index.html");
    assert!(status.contains("Latest runs: 1 pass, 1 fail, 1 pass") && status.contains("\"history/runbooks/g.html\""));
    let page = project.read("public/status/history/runbooks/g.html");
    assert_eq!(found(r#"<span data-standing="(\w+)"#, &page), ["pass", "fail", "pass"]);
    assert_eq!(found(r"<title>(\d+) on", &page), ["99", "99", "99", "30", "5", "20"]);
    assert!(page.contains("speed: 20 MB/s</strong>, at least 10") && page.contains(r#"<path class="bound""#));
    assert_eq!(page.matches("class=\"missed\"").count(), 1);
}

#[test]
fn the_feed_is_atom_whatever_a_command_prints_and_its_entries_keep_their_ids() {
    let project = with_files(&[("runbook.toml", "base_url = 'https://docs.example.org/a/'")]);
    let guide = run("", "$ test -e $OUTSIDE/mended || { echo 'fatal: <b>&]]>'; false; }");
    project.write("runbooks/h.md", &guide);
    project.write(GUIDE, format!("# A \u{1}title\n\n{guide}"));
    let entries = || {
        project.run(&["build"]).exits(0);
        let script = "import xml.etree.ElementTree as E\n\
            for e in E.parse('public/status/feed.xml').findall('{http://www.w3.org/2005/Atom}entry'):\n    \
            print(e[0].text, e[1].text, e[3].get('href'))";
        let ran = project.command("python3", &["-c", script]).output().unwrap();
        String::from_utf8(ran.stdout).unwrap().lines().map(str::to_owned).collect::<Vec<_>>()
    };
    project.run(&["verify"]).exits(1);
    let first = entries();
    project.run(&["verify"]).exits(1);
    assert_eq!(entries(), first);
    fs::write(project.outside.join("mended"), "").unwrap();
    project.run(&["verify"]).exits(0);
    let last = entries();
    let link = "https://docs.example.org/a/status/?cluster=local";
    let expected = [
        format!("2 guides recovered on local from: fatal: <b>&]]> {link}"),
        format!("2 guides failed on local: fatal: <b>&]]> {link}"),
    ];
    assert_eq!(Vec::from_iter(last.iter().map(|entry| entry.split_once(' ').unwrap().1)), expected);
    assert_eq!(last[1..], first);
}
